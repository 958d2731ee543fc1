// The three figures of the lesson. They draw what the server answers.
import { Figure } from "./figure.js";

/** @import { Client } from "../carom.mjs" */
/** @import { Pair } from "../types.js" */

/**
 * @typedef {object} Topic
 * @property {Record<string, { at: Pair, color: string }>} points
 * @property {(points: Record<string, Pair>) => object | string} query The fields to ask with, or
 *   the reason why these points have no answer.
 * @property {(figure: Figure, points: Record<string, Pair>, answer: any) => string} show Draws the
 *   answer, and puts it in words.
 */

const [BLUE, RED, GREEN, GOLD, GREY] = ["#7cc0ff", "#ff8a80", "#4fd6a0", "#ffc94a", "#93a3b1"];
/** @type {Pair} */
const IMPACT = [8, 6];
const NO_ANSWER = "The server did not answer. Move a point to ask again.";

/** @param {number} value */
const number = (value) => String(Number(value.toFixed(3))).replace("-", "−");
/** @param {Pair} point */
const pair = ([x, y]) => `(${number(x)}, ${number(y)})`;
/** @type {(from: Pair, by: Pair, times?: number) => Pair} */
const along = (from, by, times = 1) => [from[0] + times * by[0], from[1] + times * by[1]];

/** @type {Record<string, Topic>} By the name of the query. */
const TOPICS = {
  orient: {
    points: {
      a: { at: [3, 7], color: BLUE },
      b: { at: [13, 5], color: BLUE },
      c: { at: [7, 2], color: GOLD },
    },
    query: (points) => points,
    show(figure, { a, b, c }, { value, sign }) {
      const direction = along(b, a, -1);
      figure.fill([a, b, c], `${sign > 0 ? GREEN : RED}40`);
      figure.line(along(a, direction, -20), along(a, direction, 20), GREY, 1, [4, 6]);
      figure.arrow(a, b, BLUE, 14);
      const side = [
        "c is to the left of a → b",
        "a, b and c are in line",
        "c is to the right of a → b",
      ][sign + 1];
      return `orient(${pair(a)}, ${pair(b)}, ${pair(c)}) = ${number(value)}\n${side}`;
    },
  },
  intersect: {
    points: {
      a: { at: [2, 7], color: BLUE },
      b: { at: [14, 3], color: BLUE },
      c: { at: [9, 1], color: RED },
      d: { at: [12, 9], color: RED },
    },
    query: (points) => points,
    show(figure, { a, b, c, d }, { meet, t_first: tFirst, t_last: tLast, first, last }) {
      figure.line(c, d, RED);
      figure.arrow(a, b, BLUE, 14);
      if (meet === "none") return "The segments do not meet.";
      figure.line(first, last, GOLD, meet === "point" ? 13 : 8);
      if (meet === "point") return `t = ${number(tFirst)}\nThey meet at ${pair(first)}.`;
      return `t = ${number(tFirst)} to ${number(tLast)}\nThey overlap from ${pair(first)} to ${pair(last)}.`;
    },
  },
  reflect: {
    points: { d: { at: [2, 3], color: BLUE }, n: { at: [8, 2], color: GREEN } },
    query: ({ d, n }) =>
      n[0] === IMPACT[0] && n[1] === IMPACT[1]
        ? "With no length, n has no direction.\nMove it off the point of impact."
        : { direction: along(IMPACT, d, -1), normal: along(n, IMPACT, -1) },
    show(figure, { d, n }, { reflected, normal }) {
      const [left, right] = [-20, 20].map((times) => along(IMPACT, [normal[1], -normal[0]], times));
      figure.fill([left, right, along(right, normal, -20), along(left, normal, -20)], "#ffffff12");
      figure.line(left, right, GREY);
      figure.line(IMPACT, n, GREEN, 1, [4, 6]);
      figure.arrow(IMPACT, along(IMPACT, normal), GREEN);
      figure.arrow(d, IMPACT, BLUE);
      const [direction, toN] = [along(IMPACT, d, -1), along(n, IMPACT, -1)];
      const isLeaving = direction[0] * toN[0] + direction[1] * toN[1] > 0;
      figure.arrow(IMPACT, along(IMPACT, isLeaving ? direction : reflected), GOLD);
      const outcome = isLeaving
        ? "d · n > 0, so it does not bounce."
        : `r = ${pair(reflected)}`;
      return `d = ${pair(direction)}, n = ${pair(normal)}\n${outcome}`;
    },
  },
};

/** @param {Client} client */
export function showGeometry(client) {
  for (const [op, topic] of Object.entries(TOPICS)) {
    const output = /** @type {Element} */ (document.querySelector(`#${op} output`));
    const figure = new Figure(
      /** @type {Element} */ (document.querySelector(`#${op} figure`)),
      topic.points,
    );
    let [asking, moved] = [false, false];
    // One question is under way at a time, so that a fast drag cannot build up a queue.
    figure.onChange = async () => {
      moved = true;
      if (asking) return;
      asking = true;
      while (moved) {
        moved = false;
        const points = { ...figure.points };
        const query = topic.query(points);
        const answer =
          typeof query === "string"
            ? query
            : await client.request("geometry", { op, ...query }).catch(() => NO_ANSWER);
        figure.clear();
        output.textContent =
          typeof answer === "string" ? answer : topic.show(figure, points, answer);
      }
      asking = false;
    };
    client.on("status", (status) => status === "open" && figure.onChange());
  }
}
