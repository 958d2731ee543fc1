// The values of the picked ball, or of all together. A host can type over a ball's.
import { element, refill, setText } from "../page/dom.js";
import { moveCommands } from "./dragging.js";
import { fieldText, numberText, readNumber } from "./numbers.js";
import { LAYERS } from "./overlay.js";
import { findBall } from "./quantities.js";

/** @import { Lab, Part } from "./lab.js" */
/** @import { Run } from "./run.js" */

const LABELS = {
  ...{ mass: "Mass", x: "x", y: "y" },
  ...{ speed: "Speed", vx: "vx", vy: "vy" },
  ...{ momentum: "Momentum", px: "px", py: "py" },
  ...{ energy: "Energy", kinetic: "Kinetic", potential: "Potential" },
  ...{ spin: "Spin", restitution: "Bounciness", friction: "Friction", drag: "Drag" },
};
const SIGNED = ["x", "y", "vx", "vy", "spin"]; // A phone's number pad may have no minus.
const TYPED = [...SIGNED, "mass", "restitution", "friction", "drag"];
const LISTED_MAX = 200;

/**
 * @param {Run} run
 * @param {number | null} id
 * @returns {Record<string, number>}
 */
function valuesOf({ apparatus, now }, id) {
  if (id === null) return apparatus.totals(now.balls);
  const ball = findBall(now.balls, id);
  if (!ball) return {};
  const properties = /** @type {const} */ (["restitution", "friction", "drag"]);
  const own = properties.map((name) => [name, apparatus.propertyOf(id, name)]);
  return { ...apparatus.among(ball, now.balls), ...Object.fromEntries(own) };
}

/**
 * @param {Lab} lab
 * @param {number} id
 * @param {string} name
 */
function field(lab, id, name) {
  const input = element("input", { name, autocomplete: "off", enterKeyHint: "done" });
  if (!SIGNED.includes(name)) input.inputMode = "decimal";
  input.onfocus = () => input.select();
  input.onkeydown = ({ key }) => key === "Enter" && input.blur();
  input.onchange = () => {
    const value = readNumber(input.value);
    if (Number.isNaN(value)) return lab.bench.say(`"${input.value}" is not a number`);
    lab.edit(
      id,
      (ball, run) =>
        name === "x" || name === "y"
          ? moveCommands(run, ball, { x: ball.x, y: ball.y, [name]: value })
          : [{ type: "set_ball", ball: id, [name]: value }],
      name,
    );
  };
  return input;
}

/**
 * @param {Lab} lab
 * @returns {Part}
 */
export function inspector(lab) {
  const picker = element("select", { ariaLabel: "Ball" });
  picker.onchange = () => lab.pick(picker.value ? Number(picker.value) : null);
  const grid = element("div", { id: "lab-values" });
  const hint = element("p", { className: "muted" });
  /** @type {Map<string, HTMLElement>} */
  const outputs = new Map();

  /** @param {Run} run */
  function build(run) {
    const { picked, mayEdit } = lab;
    outputs.clear();
    return Object.entries(LABELS)
      .filter(
        ([name]) => picked !== null || !["spin", "restitution", "friction", "drag"].includes(name),
      )
      .map(([name, words]) => {
        const typed = picked !== null && mayEdit && TYPED.includes(name);
        const output = typed ? field(lab, picked, name) : element("b");
        outputs.set(name, output);
        const unit = run.apparatus.unitOf(name);
        return element(
          "label",
          {},
          element("span", {}, unit ? `${words} (${unit.replace(" ", "·")})` : words),
          output,
        );
      });
  }

  return {
    element: element("div", {}, picker, grid, hint),
    update(run) {
      const { picked, mayEdit } = lab;
      const { apparatus } = run;
      const ids = [...apparatus.definitions.keys()].filter(
        (id, at) => at < LISTED_MAX || id === picked,
      );
      const names = ids.map((id) => apparatus.nameOf(id));
      refill(picker, [ids, names], () => [
        new Option("All balls, at their centre of mass", ""),
        ...ids.map((id, at) => new Option(names[at], `${id}`)),
      ]);
      if (document.activeElement !== picker) picker.value = `${picked ?? ""}`;
      refill(grid, [picked, mayEdit], () => build(run));
      const values = valuesOf(run, picked);
      for (const [name, output] of outputs) {
        const value = values[name] ?? NaN;
        if (!(output instanceof HTMLInputElement)) setText(output, numberText(value));
        else if (document.activeElement !== output && !lab.isSending)
          output.value = Number.isNaN(value) ? "" : fieldText(value);
      }
      const editing = "Drag a ball, or the green ring of its arrow. That starts a new run.";
      setText(hint, mayEdit ? editing : "Tap a ball on the table to pick it.");
    },
  };
}

/**
 * What is drawn on the table.
 * @param {Lab} lab
 * @returns {Part}
 */
export function layers({ overlay: { shown } }) {
  const toggles = Object.entries(LAYERS).map(([name, color]) => {
    const box = element("input", { type: "checkbox", checked: shown.has(name) });
    box.onchange = () => (box.checked ? shown.add(name) : shown.delete(name));
    return element("label", { color }, box, name);
  });
  return { element: element("div", { className: "toggles" }, ...toggles), update() {} };
}
