// The points by which a selected thing, or the table, is reshaped.
import { changeAll, moveCorner, settled, withKeys } from "./edits.js";
import { isNumbers, pairOf, pointOf, sizeOf } from "./geometry.js";
import { KINDS } from "./kinds.js";
import { resize } from "./resize.js";
import { cornerGrips } from "./shapes.js";
import { shapeOf, thingsOf } from "./things.js";

/** @import { Point } from "../types.js" */
/** @import { Grip, Json, Ref } from "./types.js" */

/**
 * A grip whose `drag` gives the whole scene. `alone` leaves joined walls behind.
 * @typedef {Omit<Grip, "drag"> & { drag(to: Point, alone: boolean): Json }} Handle
 */

/**
 * The handles of a lone selected thing, or with no selection, the corner that sizes the table.
 * @param {Json} scene
 * @param {Ref[]} selection
 * @param {number} scale
 * @returns {Handle[]}
 */
export function handlesOf(scene, selection, scale) {
  if (selection.length === 0) {
    /** @param {Point} to */
    const drag = (to) => (to.x > 0 && to.y > 0 ? resize(scene, pairOf(to)) : scene);
    return [{ at: pointOf(sizeOf(scene)), look: "corner", drag }];
  }
  const [thing] = selection.length === 1 ? thingsOf(scene, selection) : [];
  if (!thing) return [];
  const { list, item } = thing;
  const { grips, region, joins } = KINDS[list];
  const box = region && isNumbers(item[region], 4) ? item[region] : [0, 0, ...sizeOf(scene)];
  return [
    ...shapeOf(thing).grips(item, scale),
    ...(grips?.(item, scale) ?? []),
    ...(region ? cornerGrips(box, (box) => ({ [region]: box })) : []),
  ].map((grip) => ({
    ...grip,
    drag: (to, alone) =>
      joins && grip.isEnd && !alone
        ? moveCorner(scene, pairOf(grip.at), pairOf(to))
        : changeAll(scene, [thing], () => settled(withKeys(item, grip.drag(to)), thing, scene)),
  }));
}
