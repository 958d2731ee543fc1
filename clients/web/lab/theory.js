// An experiment's question, and each of its measurements beside the theory.
import { element, setText } from "../page/dom.js";
import { Meter } from "./meter.js";
import { numberText } from "./numbers.js";
import { drawHistogram } from "./plot.js";

/** @import { Part } from "./lab.js" */
/** @import { Apparatus } from "./quantities.js" */
/** @import { Run } from "./run.js" */

/** @param {Apparatus} apparatus */
export const metersOf = (apparatus) =>
  (apparatus.scene.measurements ?? []).map((measurement) => ({
    ...measurement,
    measured: new Meter(measurement.measured, apparatus),
    theory: measurement.theory ? new Meter(measurement.theory, apparatus) : null,
  }));

/** @type {(measured: number, theory: number) => string} */
function differenceText(measured, theory) {
  const percent = measured === theory ? 0 : 100 * Math.abs(measured / theory - 1);
  if (!Number.isFinite(percent)) return "";
  return percent >= 1000 ? ">999%" : `${percent.toFixed(percent < 10 ? 2 : 0)}%`;
}

/** @returns {Part & { note: (run: Run) => void }} */
export function theory() {
  const section = element("div", { id: "lab-theory" });
  const histogram = element("canvas", { role: "img", ariaLabel: "The histogram of speeds" });
  /** @type {Apparatus | null} */ let apparatus = null;
  /** @type {Meter | null} */ let density = null;
  /** @type {(ReturnType<typeof metersOf>[number] & { cells: HTMLElement[] })[]} */ let rows = [];

  /** @param {Apparatus} next */
  function build(next) {
    apparatus = next;
    const { question = "", speed_density: formula } = next.scene.experiment ?? {};
    density = formula ? new Meter(formula, next) : null;
    rows = metersOf(next).map((row) => ({ ...row, cells: [0, 1, 2].map(() => element("td")) }));
    const head = element(
      "tr",
      {},
      ...["", "Measured", "Theory", "Off by"].map((text) => element("th", {}, text)),
    );
    const body = rows.map(({ name, unit, law, cells }) => {
      const title = element(
        "th",
        {},
        unit ? `${name} (${unit})` : name,
        law && element("small", {}, law),
      );
      return element("tr", {}, title, ...cells);
    });
    const problems = [density, ...rows.flatMap((row) => [row.measured, row.theory])].map(
      (meter) => meter?.problem && element("p", { className: "problem" }, meter.problem),
    );
    const caption = element(
      "figcaption",
      { className: "muted" },
      "Speeds: bars are measured, and the line is theory.",
    );
    const parts = element(
      "div",
      {},
      question && element("p", { className: "question" }, question),
      rows.length > 0 && element("table", {}, head, ...body),
      ...problems,
      density && element("figure", {}, caption, histogram),
    );
    section.replaceChildren(parts);
  }

  return {
    element: section,
    // Meters are read at every sample, since a long run forgets its early ones.
    note(run) {
      if (run.apparatus !== apparatus) build(run.apparatus);
      for (const { measured, theory } of rows)
        for (const meter of [measured, theory]) meter?.read(run);
    },
    update(run) {
      for (const row of rows) {
        const [measured, predicted] = [row.measured.read(run), row.theory?.read(run) ?? NaN];
        const texts = [
          numberText(measured),
          numberText(predicted),
          differenceText(measured, predicted),
        ];
        row.cells.forEach((cell, at) => setText(cell, texts[at]));
      }
      if (density) drawHistogram(histogram, run, density);
    },
  };
}
