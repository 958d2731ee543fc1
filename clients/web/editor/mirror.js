// Mirror images across the middle of the table.
import { add, copiesOf } from "./edits.js";
import { listOf, plus, sizeOf } from "./geometry.js";
import { KINDS } from "./kinds.js";
import { axisOfPlay, teamsOf } from "./teams.js";
import { anchorsOf, boundsOf, mapPoints, thingsOf } from "./things.js";

/** @import { Axis, Json, Piece, Ref } from "./types.js" */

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
 * @param {Piece} piece
 * @param {Axis} axis
 * @param {number} span The table's size along the axis.
 * @param {Map<unknown, string>} swaps
 */
function imageOf(piece, axis, span, swaps) {
  const { list, item } = piece;
  const image = {
    ...mapPoints(piece, (point) => ({ ...point, [axis]: plus(span, -point[axis]) })),
    ...KINDS[list].mirror?.(item, axis),
  };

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
function shapeKey(piece) {
  const { shape, radius, through } = piece.item;
  const anchors = anchorsOf(piece).map(({ x, y }) => [x, y]);
  // Either pair of opposite corners gives the same rect.
  const points = shape === "rect" ? boundsOf(piece) : anchors.sort();
  return JSON.stringify([piece.list, shape, radius, points, through]);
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
    .map((piece) => ({ ...piece, item: imageOf(piece, axis, span, swaps) }))
    .filter((image) => !taken.has(shapeKey(image)));
  return add(scene, images);
}
