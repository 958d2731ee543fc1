// Mirror images across the middle of the table.
import { add, copiesOf, homeOf, teamsOf } from "./edits.js";
import { isNumber, isNumbers, listOf, mapPoints, plus, sizeOf, thingsOf } from "./shapes.js";

/** @import { Json, Piece, Ref } from "./types.js" */

/** @typedef {"x" | "y"} Axis The coordinate that a mirror reverses. */

const OTHER_SIDE = new Map([
  ["left", "right"],
  ["right", "left"],
]);

/**
 * The axis along which the teams face each other.
 * @param {Json} scene
 * @returns {Axis}
 */
export function axisOfPlay(scene) {
  const [a, b] = teamsOf(scene).map((team) => homeOf(scene, team));
  const [x, y] = a && b ? [a.x - b.x, a.y - b.y] : sizeOf(scene);
  return Math.abs(y) > Math.abs(x) ? "y" : "x";
}

/**
 * What each of two teams' names and colours becomes, if the mirror stands between them.
 * @param {Json} scene
 * @param {Axis} axis
 * @returns {Map<unknown, string>}
 */
function swapsOf(scene, axis) {
  const names = teamsOf(scene);
  if (names.length !== 2 || axis !== axisOfPlay(scene)) return new Map();
  const colors = listOf(scene, "teams").map((team) => team?.color);
  const pairs = [names, colors].filter(([a, b]) => typeof a === "string" && typeof b === "string");
  return new Map(
    pairs.flatMap(([a, b]) => [
      [a, b],
      [b, a],
    ]),
  );
}

/**
 * @param {Json} item
 * @param {Axis} axis
 * @param {number} span The table's size along the axis.
 * @param {Map<unknown, string>} swaps
 */
function imageOf(item, axis, span, swaps) {
  const image = mapPoints(item, (point) => ({ ...point, [axis]: plus(span, -point[axis]) }));
  const [speed, along] = [`v${axis}`, axis === "x" ? 0 : 1];
  if (isNumber(item[speed])) image[speed] = 0 - item[speed];
  if (isNumbers(item.force, 2)) {
    image.force = [...item.force];
    image.force[along] = 0 - item.force[along];
  }
  if (OTHER_SIDE.has(item.side)) image.side = OTHER_SIDE.get(item.side);

  /** @param {unknown} value A name, or a colour that may have an alpha after the team's own. */
  const swap = (value) => {
    const tint =
      typeof value === "string" && /^#\w{8}$/.test(value) && swaps.get(value.slice(0, 7));
    return tint && tint.length === 7 ? tint + value.slice(7) : (swaps.get(value) ?? value);
  };
  for (const key of ["team", "color", "fill", "group", "mask"]) {
    if (key in item) image[key] = Array.isArray(item[key]) ? item[key].map(swap) : swap(item[key]);
  }
  return image;
}

/**
 * The same for two things that take up the same room.
 * @param {Piece} piece
 */
function shapeKey({ list, item: { shape, x, y, radius, box, from, to, through } }) {
  const ends =
    shape === "rect" ? [[from[0], to[0]].sort(), [from[1], to[1]].sort()] : [from, to].sort();
  return JSON.stringify([list, shape, x, y, radius, box, ends, through]);
}

/**
 * Adds the mirror image of each thing, unless it is there already.
 * @param {Json} scene
 * @param {Ref[]} refs
 * @param {Axis} axis
 */
export function mirror(scene, refs, axis) {
  const [span, swaps] = [sizeOf(scene)[axis === "x" ? 0 : 1], swapsOf(scene, axis)];
  const taken = new Set(thingsOf(scene).map(shapeKey));
  const images = copiesOf(scene, refs)
    .map(({ list, item }) => ({ list, item: imageOf(item, axis, span, swaps) }))
    .filter((image) => !taken.has(shapeKey(image)));
  return add(scene, images);
}
