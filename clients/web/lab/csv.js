// A run as tables for a spreadsheet. Every number reads back as the same double.
import { findBall } from "./quantities.js";

/** @import { Ball } from "../types.js" */
/** @import { Apparatus, Quantities } from "./quantities.js" */
/** @import { Run } from "./run.js" */

/** @typedef {(string | number)[][]} Rows */

/** @type {(keyof Quantities)[]} */
const TOTALS = ["px", "py", "kinetic", "potential", "energy"];
/** @type {(keyof Quantities)[]} */
const OF_BALL = ["mass", "x", "y", "vx", "vy", "spin", "px", "py", "kinetic"];

/** @type {(apparatus: Apparatus, words: string, quantity: string) => string} */
function heading(apparatus, words, quantity) {
  const unit = apparatus.unitOf(quantity);
  return unit ? `${words} (${unit})` : words;
}

/**
 * A row for each tick.
 * @param {Run} run
 * @returns {Rows}
 */
export function motionRows({ apparatus, samples }) {
  const ids = [...apparatus.definitions.keys()];
  const header = [
    "time (s)",
    ...TOTALS.map((name) => heading(apparatus, `total ${name}`, name)),
    ...ids.flatMap((id) =>
      OF_BALL.map((name) => heading(apparatus, `${apparatus.nameOf(id)} ${name}`, name)),
    ),
  ];
  const rows = samples.map(({ time, balls }) => [
    time,
    ...TOTALS.map((name) => apparatus.totals(balls)[name]),
    ...ids.flatMap((id) => cellsOf(apparatus, findBall(balls, id), OF_BALL)),
  ]);
  return [header, ...rows];
}

/**
 * Two rows for each collision, so that what it conserves stands twice in a column.
 * @param {Run} run
 * @returns {Rows}
 */
export function collisionRows({ apparatus, samples }) {
  const [totals, own] = [
    TOTALS.slice(0, 3),
    OF_BALL.filter((name) => name !== "x" && name !== "y"),
  ];
  const header = [
    ...["collision", "time (s)", "when", "first", "second"],
    ...totals.map((name) => heading(apparatus, `total ${name}`, name)),
    ...["first", "second"].flatMap((side) =>
      own.map((name) => heading(apparatus, `${side} ${name}`, name)),
    ),
  ];
  const rows = samples
    .flatMap(({ collisions }) => collisions)
    .flatMap((collision, index) =>
      /** @type {const} */ (["before", "after"]).map((when) => {
        const balls = collision[when];
        return [
          ...[index + 1, collision.time, when, apparatus.nameOf(balls[0].id), collision.other],
          ...totals.map((name) => apparatus.totals(balls)[name]),
          ...[balls[0], balls[1]].flatMap((ball) => cellsOf(apparatus, ball, own)),
        ];
      }),
    );
  return [header, ...rows];
}

/** @type {(apparatus: Apparatus, ball: Ball | undefined, names: (keyof Quantities)[]) => number[]} */
function cellsOf(apparatus, ball, names) {
  const quantities = ball && apparatus.of(ball);
  return names.map((name) => quantities?.[name] ?? NaN);
}

/**
 * A spreadsheet that writes 1,5 expects semicolons between cells. The byte order mark tells it that
 * names are in UTF-8, and an apostrophe that one is not a formula.
 * @param {Rows} rows
 * @param {boolean} decimalComma
 */
export function csvText(rows, decimalComma) {
  const cell = (/** @type {string | number} */ value) => {
    if (typeof value === "number")
      return Number.isFinite(value) ? `${value}`.replace(".", decimalComma ? "," : ".") : "";
    const text = value.replace(/^\s*[-+=@]/, "'$&");
    return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return `\ufeff${rows.map((row) => `${row.map(cell).join(decimalComma ? ";" : ",")}\r\n`).join("")}`;
}
