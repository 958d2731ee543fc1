// The tool bar's tools: Select, Pan, and those of each kind of thing.
import { KINDS } from "./kinds.js";

/** @import { Tool } from "./types.js" */

/** @type {Tool} */
export const SELECT = { name: "select", group: "view", label: "Select", key: "v", hint: "" };

/** @type {Tool} */
export const PAN = {
  name: "pan",
  group: "view",
  label: "Pan",
  key: "h",
  hint: "Drag to move the view.",
};

/** @type {Tool[]} */
const MAKERS = Object.entries(KINDS).flatMap(([list, { tools, toolGroup }]) =>
  tools.map((tool) => ({
    ...tool,
    name: tool.label.toLowerCase(),
    group: toolGroup,
    list,
    make: (points, scene) => [
      ...[tool.make(points, scene)].flat().map((item) => ({ list, item })),
      ...(tool.needs?.(scene) ?? []),
    ],
  })),
);

export const TOOLS = [SELECT, PAN, ...MAKERS];
