// Where things are. It goes by an item's keys, so one function serves every kind of thing.
import { TAU, arcOf, arcSpans } from "../table/arcs.js";
import { isObject } from "./source.js";

/** @import { Box, Line, Pair, Point } from "../types.js" */
/** @import { ListName, Json, Piece, Ref, Thing } from "./types.js" */

/** @type {ListName[]} From the top of the pile to the bottom. */
export const LISTS = ["bats", "balls", "goals", "walls", "bricks", "pockets", "markings"];

/** @type {Pair} Stands in for a size that is missing or wrong. */
const USUAL_SIZE = [1000, 600];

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

/** @type {(a: Ref, b: Ref) => boolean} */
export const sameRef = (a, b) => a.list === b.list && a.index === b.index;

/** @type {(ref: Ref) => string} */
export const placeOf = ({ list, index }) => `${list}[${index}]`;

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

/**
 * How a thing takes up room, or null if it lacks the keys to have a place.
 * @param {Piece} piece
 */
export function shapeOf({ list, item }) {
  if (!isObject(item)) return null;
  if (list === "bricks") return isNumbers(item.box, 4) ? "box" : null;
  const shape = list === "markings" ? item.shape : /walls|goals/.test(list) ? "line" : "circle";
  const centred = isNumber(item.x) && isNumber(item.y);
  if (shape === "circle") return centred && isNumber(item.radius) ? "circle" : null;
  if (shape === "text") return centred ? "text" : null;
  const ended = isNumbers(item.from, 2) && isNumbers(item.to, 2);
  return !ended ? null : shape === "line" ? "line" : shape === "rect" ? "rect" : null;
}

/**
 * The things that have a place, from the top of the pile down.
 * @param {Json} scene
 * @param {Ref[]} [refs] Only these.
 * @returns {Thing[]}
 */
export function thingsOf(scene, refs) {
  refs ??= LISTS.flatMap((list) =>
    listOf(scene, list)
      .map((_, index) => ({ list, index }))
      .reverse(),
  );
  return refs
    .map(({ list, index }) => ({ list, index, item: listOf(scene, list)[index] }))
    .filter(shapeOf);
}

/** @type {(item: Json) => Line} */
export const lineOf = ({ from, to, through }) => ({
  from,
  to,
  through: isNumbers(through, 2) ? through : undefined,
});

/**
 * @param {Piece} piece
 * @returns {Box}
 */
export function boundsOf(piece) {
  const { x, y, radius, size, text, box, from, to } = piece.item;
  const shape = shapeOf(piece);
  if (shape === "box") return boxBetween(pointOf(box), pointOf(box.slice(2)));
  if (shape === "circle" || shape === "text") {
    const up = shape === "circle" ? radius : isNumber(size) ? size / 2 : 0;
    const across = shape === "circle" ? radius : 0.62 * up * Math.max(1, String(text).length);
    return boxBetween({ x: x - across, y: y - up }, { x: x + across, y: y + up });
  }
  const ends = boxBetween(pointOf(from), pointOf(to));
  const arc = shape === "line" && arcOf(lineOf(piece.item));
  if (!arc) return ends;
  const extremes = [0, 1, 2, 3]
    .map((quarter) => [Math.cos((quarter * TAU) / 4), Math.sin((quarter * TAU) / 4)])
    .filter(([dx, dy]) => arcSpans(arc, dx, dy))
    .map(([dx, dy]) => ({ x: arc.x + arc.radius * dx, y: arc.y + arc.radius * dy }));
  return unionOf([ends, ...extremes.map((point) => boxBetween(point, point))]);
}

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

/**
 * A painted shape counts only at its outline, or the floor would catch every click.
 * @param {Piece} piece
 * @param {Point} point
 */
function distanceTo(piece, point) {
  const { list, item } = piece;
  const shape = shapeOf(piece);
  if (shape === "line") return distanceToLine(lineOf(item), point);
  const [left, top, right, bottom] = boundsOf(piece);
  const outside =
    shape === "circle"
      ? Math.hypot(point.x - item.x, point.y - item.y) - Math.abs(item.radius)
      : Math.max(left - point.x, point.x - right, top - point.y, point.y - bottom);
  return list === "markings" && shape !== "text" ? Math.abs(outside) : Math.max(0, outside);
}

/**
 * The things within reach of a point: the nearest first, but paint after everything else.
 * @param {Json} scene
 * @param {Point} point
 * @param {number} reach
 */
export function thingsAt(scene, point, reach) {
  const isPaint = (/** @type {Ref} */ { list }) => Number(list === "markings");
  return thingsOf(scene)
    .map((thing) => ({ thing, gap: distanceTo(thing, point) }))
    .filter(({ gap }) => gap <= reach)
    .sort((a, b) => isPaint(a.thing) - isPaint(b.thing) || a.gap - b.gap)
    .map(({ thing }) => thing);
}

/**
 * The things that lie wholly in a box.
 * @param {Json} scene
 * @param {Box} box
 */
export function thingsIn(scene, [left, top, right, bottom]) {
  return thingsOf(scene).filter((thing) => {
    const box = boundsOf(thing);
    return box[0] >= left && box[1] >= top && box[2] <= right && box[3] <= bottom;
  });
}

/**
 * The points by which a thing is placed, and to which others snap.
 * @param {Piece} piece
 * @returns {Point[]}
 */
export function anchorsOf(piece) {
  const { x, y, box, from, to } = piece.item;
  const shape = shapeOf(piece);
  if (shape === "box") return cornersOf(box);
  return shape === "line" || shape === "rect" ? [pointOf(from), pointOf(to)] : [{ x, y }];
}

/**
 * A copy of an item with each of its points mapped.
 * @param {Json} item
 * @param {(point: Point) => Point} map
 */
export function mapPoints(item, map) {
  const copy = { ...item };
  if (isNumber(item.x) && isNumber(item.y)) Object.assign(copy, map({ x: item.x, y: item.y }));
  for (const key of ["from", "to", "through"]) {
    if (isNumbers(item[key], 2)) copy[key] = pairOf(map(pointOf(item[key])));
  }
  for (const key of ["box", "area"]) {
    if (!isNumbers(item[key], 4)) continue;
    const [near, , far] = cornersOf(item[key]);
    copy[key] = boxBetween(map(near), map(far));
  }
  return copy;
}
