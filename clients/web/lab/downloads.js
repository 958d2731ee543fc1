// Saves a run as CSV.
import { button, element, refill, setText } from "../page/dom.js";
import { collisionRows, motionRows } from "./csv.js";
import { timeText } from "./numbers.js";
import { csvSaver } from "./saver.js";

/** @import { Lab, Part } from "./lab.js" */
/** @import { Run } from "./run.js" */

/**
 * @param {Lab} lab
 * @returns {Part}
 */
export function downloads({ notebook }) {
  const which = element("select", { ariaLabel: "Run" });
  const { format, save } = csvSaver();
  const note = element("p", { className: "muted" });
  /** @type {Run[]} */
  let runs = [];

  /** @type {(label: string, rowsOf: typeof motionRows) => HTMLElement} */
  const saver = (label, rowsOf) =>
    button(`Download ${label}`, () => {
      const run = runs[which.selectedIndex];
      const name = `${run.apparatus.scene.title || "Carom"} run ${which.value} ${label}.csv`;
      save(name, rowsOf(run));
    });

  return {
    element: element(
      "div",
      {},
      element("div", { className: "row" }, which, format),
      element(
        "p",
        { className: "row" },
        saver("motion", motionRows),
        saver("collisions", collisionRows),
      ),
      note,
    ),
    update(run) {
      // A table that has been set up but not yet played has less to tell than the run before.
      const { earlier, forgotten } = notebook;
      runs = run.samples.length > 1 || !earlier.length ? [...earlier, run] : [...earlier];
      const options = () =>
        runs.map((_, at) => new Option(`Run ${forgotten + at + 1}`, `${forgotten + at + 1}`));
      if (refill(which, [forgotten, runs.length], options)) which.selectedIndex = runs.length - 1;
      const { samples, hasForgotten, hasGaps, exact } = runs[which.selectedIndex];
      const sentences = [
        `A row for each tick up to ${timeText(samples[samples.length - 1].time)}, with masses, for any spreadsheet.`,
        hasForgotten &&
          `After the first, those before ${timeText(samples[1].time)} are no longer kept.`,
        hasGaps && "This page missed some ticks, and any collisions in them.",
        !exact && "With so many balls, the numbers are rounded.",
      ];
      setText(note, sentences.filter(Boolean).join(" "));
    },
  };
}
