// Chooses what to plot: a quantity of the picked ball or of all, or any formulas.
import { element } from "../page/dom.js";
import { partsOf } from "./formula.js";
import { Plot } from "./plot.js";

/** @import { Lab, Part } from "./lab.js" */
/** @import { Apparatus } from "./quantities.js" */

/** @type {Record<string, string[]>} */
const PRESETS = {
  Energy: ["kinetic", "potential", "energy"],
  Momentum: ["px", "py", "momentum"],
  Position: ["x", "y"],
  Velocity: ["vx", "vy", "speed"],
  Spin: ["spin"],
};
const [SUGGESTED, TYPED] = ["Suggested", "Formulas"];

/**
 * @param {Lab} lab
 * @returns {Part}
 */
export function plotter(lab) {
  const plot = new Plot();
  const choice = element("select", { ariaLabel: "Plot" });
  const formulas = element("input", { ariaLabel: "Formulas to plot", spellcheck: false });
  Object.assign(formulas, { autocapitalize: "off", maxLength: 256 });
  formulas.oninput = () => (choice.value = TYPED);
  /** @type {{ apparatus?: Apparatus, text?: string }} */
  let plotted = {};

  /** @param {Apparatus} apparatus */
  function ownerPrefix(apparatus) {
    if (lab.picked === null) return "";
    const name = apparatus.nameOf(lab.picked);
    return /^\p{L}[\p{L}\d_]*$/u.test(name) ? `${name}.` : `ball${lab.picked}.`;
  }

  return {
    element: element(
      "div",
      {},
      element("div", { className: "row" }, choice, formulas),
      plot.element,
    ),
    update(run) {
      const { apparatus } = run;
      const suggested = apparatus.scene.experiment?.plot;
      if (!choice.length) {
        const names = [...(suggested ? [SUGGESTED] : []), ...Object.keys(PRESETS), TYPED];
        choice.append(...names.map((name) => new Option(name)));
      }
      const preset = PRESETS[choice.value]?.map((name) => ownerPrefix(apparatus) + name).join("; ");
      const text = choice.value === TYPED ? formulas.value : (preset ?? suggested ?? "");
      if (formulas.value !== text) formulas.value = text;
      if (plotted.apparatus !== apparatus || plotted.text !== text)
        plot.setFormulas(partsOf(text), apparatus);
      plotted = { apparatus, text };
      plot.draw(run);
    },
  };
}
