// Each collision of the run, with its values just before and just after.
import { element, refill, setText } from "../page/dom.js";
import { numberText, timeText } from "./numbers.js";
import { findBall } from "./quantities.js";

/** @import { Ball } from "../types.js" */
/** @import { Lab, Part } from "./lab.js" */
/** @import { Apparatus, Quantities } from "./quantities.js" */
/** @import { Collision, Run } from "./run.js" */

const SHOWN_MAX = 12;

/** @type {[keyof Quantities, string][]} */
const COLUMNS = [
  ["vx", "vx"],
  ["vy", "vy"],
  ["spin", "spin"],
  ["px", "px"],
  ["py", "py"],
  ["kinetic", "KE"],
];

/**
 * The latest first.
 * @param {Run} run
 * @param {number | null} id Only this ball's.
 */
function latestOf({ samples, cursor }, id) {
  const found = [];
  for (let at = cursor; at >= 0 && found.length < SHOWN_MAX; at--) {
    const own = samples[at].collisions.filter(({ before }) => id === null || findBall(before, id));
    found.push(...own.reverse());
  }
  return found.slice(0, SHOWN_MAX);
}

/**
 * @param {Collision} collision
 * @param {Apparatus} apparatus
 */
function tableOf({ time, other, before, after }, apparatus) {
  const spins = [...before, ...after].some(({ spin }) => spin);
  const columns = COLUMNS.filter(([name]) => spins || name !== "spin");
  /** @type {(title: string, read: (balls: Ball[]) => Partial<Quantities>) => HTMLElement} */
  const group = (title, read) => {
    const rows = Object.entries({ before, after }).map(([when, balls]) => {
      const values = read(balls);
      const cells = columns.map(([name]) =>
        element("td", {}, name in values ? numberText(Number(values[name])) : ""),
      );
      return element("tr", {}, element("th", {}, `${title} ${when}`), ...cells);
    });
    return element("tbody", {}, ...rows);
  };
  const groups = before.map(({ id }, side) =>
    group(apparatus.nameOf(id), (balls) => apparatus.of(balls[side])),
  );
  const total = group("Total", (balls) => {
    const { px, py, kinetic } = apparatus.totals(balls);
    return { px, py, kinetic };
  });
  total.className = "total";
  const heads = columns.map(([name, text]) =>
    element("th", {}, text, element("small", {}, apparatus.unitOf(name))),
  );
  const caption = `${apparatus.nameOf(before[0].id)} and ${other}, at ${timeText(time)}`;
  return element(
    "table",
    {},
    element("caption", {}, caption),
    element("thead", {}, element("tr", {}, element("th"), ...heads)),
    ...groups,
    before.length > 1 && total,
  );
}

/**
 * @param {Lab} lab
 * @returns {Part}
 */
export function collisions(lab) {
  const note = element("p", { className: "muted" });
  const list = element("div", { id: "lab-collisions" });
  return {
    element: element("div", {}, list, note),
    update(run) {
      const { apparatus } = run;
      const shown = latestOf(run, lab.picked);
      refill(list, shown, () => shown.map((collision) => tableOf(collision, apparatus)));
      const whose = lab.picked === null ? "" : ` of ${apparatus.nameOf(lab.picked)}`;
      let text = shown.length ? "" : `No collision${whose} yet.`;
      if (shown.length === SHOWN_MAX) text = `These are the latest${whose}. Data has them all.`;
      setText(note, run.exact ? text : "This table has too many balls for exact values.");
    },
  };
}
