// The buttons around the canvas, made from the tables of tools and commands.
import { byId, element, setText } from "../page/dom.js";
import { COMMANDS } from "./commands.js";
import { iconButton } from "./form.js";
import { TOOLS } from "./tools.js";

/** @import { Editor } from "./commands.js" */

/** What the help lists besides the commands. */
const OTHER_KEYS = [
  ["Cut, copy, paste", "Ctrl+X, C, V"],
  ["Nudge by the grid, or a tenth", "Arrows, Shift+Arrows"],
  ["Add to the selection", "Shift+Click"],
  ["Select what lies beneath", "Click again"],
  ["Part a wall from its neighbour", "Shift+Drag its end"],
  ["Do not snap", "Alt+Drag"],
  ["Pan", "Space+Drag, Right button"],
];

/** The commands that each bar has a button for. */
const BARS = {
  history: ["undo", "redo"],
  actions: ["mirror-x", "mirror-y", "lower", "raise", "duplicate", "delete"],
  drawing: ["symmetry"],
  zoom: ["zoom-out", "zoom-in", "fit", "help"],
};

/** @param {Editor} editor */
function addTools({ gestures, stage }) {
  for (const name of new Set(TOOLS.map(({ group }) => group))) {
    const buttons = TOOLS.filter(({ group }) => group === name).map((tool) => {
      const button = iconButton(tool.name, tool.label, () => {
        gestures.use(tool);
        stage.canvas.focus();
      });
      button.append(element("span", {}, tool.label));
      const title = `${tool.label} (${tool.key.toUpperCase()})`;
      return Object.assign(button, { id: `tool-${tool.name}`, className: "", title });
    });
    byId("tools").append(element("div", {}, ...buttons));
  }
}

/** @param {Editor} editor */
function addCommands(editor) {
  for (const [bar, ids] of Object.entries(BARS)) {
    const buttons = ids.map((id) =>
      Object.assign(
        iconButton(id, COMMANDS[id].label, () => {}),
        { id },
      ),
    );
    byId(bar).append(...buttons);
  }
  for (const [id, { label, keys, run }] of Object.entries(COMMANDS)) {
    const button = document.getElementById(id);
    if (!button) continue;
    button.title = keys.length > 0 ? `${label} (${keys[0]})` : label;
    button.onclick = ({ detail: byPointer }) => {
      // A field that is being typed in takes effect, and the next keys go to the table.
      if (byPointer) editor.stage.canvas.focus();
      run(editor);
    };
  }
}

function fillHelp() {
  const rows = [
    ...TOOLS.map(({ label, key }) => [label, key.toUpperCase()]),
    ...Object.values(COMMANDS).flatMap(({ label, keys }) => (keys[0] ? [[label, keys[0]]] : [])),
    ...OTHER_KEYS,
  ];
  byId("keys").append(
    ...rows.map(([label, key]) =>
      element("li", {}, element("span", {}, label), element("kbd", {}, key)),
    ),
  );
}

/** @param {Editor} editor */
function setUpGrid({ stage }) {
  const grid = byId("grid", HTMLInputElement);
  grid.oninput = () => {
    const step = parseFloat(grid.value.replace(",", "."));
    stage.gridStep = step >= 0 && step < Infinity ? step : undefined;
    stage.redraw();
  };
  grid.onchange = () => (grid.value = String(stage.gridStep ?? ""));
  stage.addEventListener("draw", () => (grid.placeholder = String(stage.grid)));
}

/** @param {Editor} editor */
function update(editor) {
  const { model, library, gestures, stage } = editor;
  for (const tool of TOOLS) byId(`tool-${tool.name}`).ariaPressed = String(tool === gestures.tool);
  for (const [id, { enabled, pressed }] of Object.entries(COMMANDS)) {
    const button = document.getElementById(id);
    if (enabled) button?.toggleAttribute("disabled", !enabled(editor));
    if (pressed) button?.setAttribute("aria-pressed", String(pressed(editor)));
  }
  const point = stage.marks.points?.at(-1);
  setText(byId("hint"), gestures.tool.hint);
  setText(byId("position"), point ? `${point.x}, ${point.y}` : "");
  setText(byId("name"), library.table.name);
  byId("unstored").hidden = library.isStored;
  byId("broken").hidden = !model.fault;
  document.title = `${library.table.name} · Carom editor`;
}

/** @param {Editor} editor */
export function setUpBars(editor) {
  addTools(editor);
  addCommands(editor);
  fillHelp();
  setUpGrid(editor);
  editor.model.addEventListener("view", () => update(editor));
  editor.library.addEventListener("change", () => update(editor));
  editor.gestures.addEventListener("tool", () => update(editor));
  update(editor);
}
