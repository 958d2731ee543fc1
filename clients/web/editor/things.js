// Finding and measuring the things of a scene, whatever their kind.
import { isNumbers, listOf, mapBox } from "./geometry.js";
import { KINDS, LISTS } from "./kinds.js";
import { isObject } from "./source.js";

/** @import { Box, Point } from "../types.js" */
/** @import { Json, Piece, Ref, Shape, Thing } from "./types.js" */

/** @type {(a: Ref, b: Ref) => boolean} */
export const sameRef = (a, b) => a.list === b.list && a.index === b.index;

/** @type {(ref: Ref) => string} */
export const placeOf = ({ list, index }) => `${list}[${index}]`;

/** @type {(piece: Piece) => Shape} For a thing that has a place. */
export const shapeOf = ({ list, item }) => /** @type {Shape} */ (KINDS[list].shape(item));

/** @type {(piece: Piece) => boolean} A thing in an invalid file may lack the keys for one. */
export const hasPlace = ({ list, item }) =>
  isObject(item) && Boolean(KINDS[list].shape(item)?.fits(item));

/** @type {(piece: Piece) => Box} */
export const boundsOf = (piece) => shapeOf(piece).bounds(piece.item);

/** @type {(piece: Piece) => Point[]} */
export const anchorsOf = (piece) => shapeOf(piece).anchors(piece.item);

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
    .map(({ list, index }) => {
      const item = listOf(scene, list)[index];
      return { list, index, item: (isObject(item) && KINDS[list].place?.(item, scene)) || item };
    })
    .filter(hasPlace);
}

/**
 * @param {Piece} piece
 * @param {Point} point
 */
function distanceTo(piece, point) {
  const signed = shapeOf(piece).distance(piece.item, point);
  return KINDS[piece.list].hollow?.(piece.item) ? Math.abs(signed) : Math.max(0, signed);
}

/**
 * The things within reach of a point: the nearest first, but paint after everything else.
 * @param {Json} scene
 * @param {Point} point
 * @param {number} reach
 */
export function thingsAt(scene, point, reach) {
  const isPaint = (/** @type {Ref} */ { list }) => Number(Boolean(KINDS[list].paint));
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
 * A copy of a thing with each of its points mapped.
 * @param {Piece} piece
 * @param {(point: Point) => Point} map
 * @returns {Json}
 */
export function mapPoints(piece, map, withRegion = true) {
  const { list, item } = piece;
  const { region } = KINDS[list];
  const copy = { ...item, ...shapeOf(piece).map(item, map) };
  if (withRegion && region && isNumbers(item[region], 4)) copy[region] = mapBox(item[region], map);
  return copy;
}
