// Numbers, points, boxes and lines.
import { arcOf, arcSpans } from "../table/arcs.js";

/** @import { Box, Line, Pair, Point } from "../types.js" */
/** @import { Json } from "./types.js" */

/** @type {Pair} Stands in for a size that is missing or wrong. */
const USUAL_SIZE = [1000, 600];

export const OTHER_SIDE = new Map(Object.entries({ left: "right", right: "left" }));

/** @param {unknown} value */
export const isNumber = (value) => typeof value === "number" && Math.abs(value) <= 1e32;

/**
 * @param {unknown} value
 * @param {number} count
 */
export const isNumbers = (value, count) =>
  Array.isArray(value) && value.length === count && value.every(isNumber);

/**
 * Rounds away the noise of binary arithmetic, so that 0.1 + 0.2 is saved as 0.3.
 * @param {number} value
 */
export const tidy = (value) => Number(value.toPrecision(13)) + 0;

/**
 * A tidy sum. Its noise is as large as its terms make it, however small the sum itself is.
 * @param {number} a
 * @param {number} b
 */
export function plus(a, b) {
  if (a === 0 || b === 0) return b === 0 ? a : tidy(b);
  const decimals = 12 - Math.floor(Math.log10(Math.max(Math.abs(a), Math.abs(b))));
  return Number((a + b).toFixed(Math.max(0, Math.min(100, decimals)))) + 0;
}

/** @type {(pair: number[]) => Point} */
export const pointOf = ([x, y]) => ({ x, y });

/** @type {(point: Point) => Pair} */
export const pairOf = ({ x, y }) => [x, y];

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(a: Point, b: Point) => Box} */
export const boxBetween = (a, b) => [
  Math.min(a.x, b.x),
  Math.min(a.y, b.y),
  Math.max(a.x, b.x),
  Math.max(a.y, b.y),
];

/** @type {(box: number[]) => Point[]} Clockwise from the top left. */
export const cornersOf = ([left, top, right, bottom]) => [
  { x: left, y: top },
  { x: right, y: top },
  { x: right, y: bottom },
  { x: left, y: bottom },
];

/** @type {(boxes: Box[]) => Box} */
export const unionOf = (boxes) =>
  boxes.reduce((a, b) => [
    Math.min(a[0], b[0]),
    Math.min(a[1], b[1]),
    Math.max(a[2], b[2]),
    Math.max(a[3], b[3]),
  ]);

/** @type {(scene: Json) => Pair} */
export const sizeOf = ({ size }) =>
  isNumbers(size, 2) && size[0] > 0 && size[1] > 0 ? size : USUAL_SIZE;

/** @type {(scene: Json, list: string) => any[]} */
export const listOf = (scene, list) => (Array.isArray(scene[list]) ? scene[list] : []);

/** @type {(box: number[], map: (point: Point) => Point) => Box} */
export const mapBox = (box, map) => boxBetween(map(pointOf(box)), map(pointOf(box.slice(2))));

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** @type {(scene: Json, share: number) => number} A round length, in proportion to the table. */
export const lengthFor = (scene, share) =>
  Number((Math.min(...sizeOf(scene)) * share).toPrecision(1));

/** @type {(value: number, step: number) => number} */
export const roundTo = (value, step) => tidy(Math.round(value / step) * step);

/**
 * Rounds to a power of ten that is finer than a pixel, so that free points make short numbers.
 * @param {number} value
 * @param {number} scale
 */
export const roundFinely = (value, scale) => roundTo(value, 10 ** Math.floor(-Math.log10(scale)));

/** @type {(item: Json) => Line} */
export const lineOf = ({ from, to, through }) => ({
  from,
  to,
  through: isNumbers(through, 2) ? through : undefined,
});

/**
 * The point halfway along a segment or an arc.
 * @param {Line} line
 * @returns {Point}
 */
export function middleOf(line) {
  const arc = arcOf(line);
  if (!arc) return { x: (line.from[0] + line.to[0]) / 2, y: (line.from[1] + line.to[1]) / 2 };
  const angle = arc.start + arc.sweep / 2;
  return { x: arc.x + arc.radius * Math.cos(angle), y: arc.y + arc.radius * Math.sin(angle) };
}

/**
 * @param {Line} line
 * @param {Point} point
 */
export function distanceToLine(line, point) {
  const [from, to, arc] = [pointOf(line.from), pointOf(line.to), arcOf(line)];
  if (arc) {
    return arcSpans(arc, point.x - arc.x, point.y - arc.y)
      ? Math.abs(distance(point, arc) - arc.radius)
      : Math.min(distance(point, from), distance(point, to));
  }
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const t = Math.max(0, Math.min(1, along));
  return distance(point, { x: from.x + t * dx, y: from.y + t * dy });
}
