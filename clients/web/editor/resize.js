// A new size for the table, with what was laid out by its edges and middle.
import { changeAll, withKeys, withValue } from "./edits.js";
import { clamp, isNumbers, mapBox, plus, sizeOf } from "./geometry.js";
import { KINDS } from "./kinds.js";
import { boundsOf, mapPoints, thingsOf } from "./things.js";

/** @import { Point } from "../types.js" */
/** @import { Json, Piece } from "./types.js" */

/**
 * Moves a thing as little as it takes to lie in a box.
 * @param {Piece} piece
 * @param {number[]} box
 */
export function movedInto(piece, box) {
  const bounds = boundsOf(piece);
  const [dx, dy] = [0, 1].map((at) => clamp(0, box[at] - bounds[at], box[at + 2] - bounds[at + 2]));
  return mapPoints(piece, ({ x, y }) => ({ x: plus(x, dx), y: plus(y, dy) }), false);
}

/**
 * Bats' areas follow the edges and the middle. On a pitch with such areas and no walls, so does
 * everything else. Any other scene is a drawing, and stays as it was drawn.
 * @param {Json} scene
 * @param {unknown} size
 * @returns {Json}
 */
export function resize(scene, size) {
  const next = withValue(scene, ["size"], size);
  const [before, after] = [sizeOf(scene), sizeOf(next)];
  if (before !== scene.size || after !== size) return next;

  /**
   * Edges stay edges. Any other point goes with the edge that `centre` is nearer, or the middle.
   * @type {(point: Point, centre?: Point) => Point}
   */
  const follow = (point, centre = point) => {
    const [x, y] = /** @type {const} */ (["x", "y"]).map((axis, at) => {
      if (point[axis] === 0) return 0;
      if (point[axis] === before[at]) return after[at];
      const share = (Math.sign(plus(centre[axis], -before[at] / 2)) + 1) / 2;
      return plus(point[axis], share * (after[at] - before[at]));
    });
    return { x, y };
  };

  /** @type {(piece: Piece) => string | undefined} */
  const regionOf = ({ list, item }) => {
    const { region } = KINDS[list];
    return region && isNumbers(item[region], 4) ? region : undefined;
  };
  const things = thingsOf(scene);
  const isPitch = things.some(regionOf) && !things.some(({ list }) => KINDS[list].encloses);
  const laidOut = changeAll(next, isPitch ? things : things.filter(regionOf), (thing) => {
    const [left, top, right, bottom] = boundsOf(thing);
    const centre = { x: (left + right) / 2, y: (top + bottom) / 2 };
    const item = isPitch ? mapPoints(thing, (point) => follow(point, centre)) : thing.item;
    const region = regionOf(thing);
    if (!region) return item;
    const box = mapBox(thing.item[region], follow);
    return withKeys(movedInto({ ...thing, item }, box), { [region]: box });
  });
  const field = scene.match?.field;
  return isPitch && isNumbers(field, 4)
    ? withValue(laidOut, ["match", "field"], mapBox(field, follow))
    : laidOut;
}
