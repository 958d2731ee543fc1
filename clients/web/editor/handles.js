// The points by which a selected thing is reshaped.
import { moveJoint, withValue } from "./edits.js";
import {
  boundsOf,
  boxBetween,
  cornersOf,
  distance,
  distanceToLine,
  shapeOf,
  isNumber,
  isNumbers,
  lineOf,
  middleOf,
  pairOf,
  pointOf,
  sizeOf,
  thingsOf,
} from "./shapes.js";
import { roundFinely } from "./snap.js";

/** @import { Point } from "../types.js" */
/** @import { Json, Ref, Thing } from "./types.js" */

/**
 * @typedef {object} Handle
 * @property {Point} at
 * @property {"corner" | "round"} look
 * @property {boolean} [free] It does not snap.
 * @property {(to: Point, alone: boolean) => Json} drag Gives the scene with the handle at `to`.
 *   `alone` leaves joined walls behind.
 */

/** A ball's arrow shows how far it goes in this many seconds. */
export const ARROW_S = 0.25;

/** In screen pixels. Handles keep this far from the middle of a thing, by which it is dragged. */
const CLEARANCE = 18;

/**
 * @param {Json} ball
 * @returns {Point}
 */
export const arrowTipOf = ({ x, y, vx, vy }) => ({
  x: x + ARROW_S * (isNumber(vx) ? vx : 0),
  y: y + ARROW_S * (isNumber(vy) ? vy : 0),
});

/** @type {(scene: Json, ref: Ref, key: string, value: unknown) => Json} */
const withKey = (scene, { list, index }, key, value) => withValue(scene, [list, index, key], value);

/**
 * @param {number[]} box
 * @param {(box: number[]) => Json} set
 * @returns {Handle[]}
 */
function boxHandles(box, set) {
  const corners = cornersOf(box);
  return corners.map((at, corner) => ({
    at,
    look: "corner",
    drag: (to) => set(boxBetween(to, corners[(corner + 2) % 4])),
  }));
}

/**
 * @param {Json} scene
 * @param {Thing} thing
 * @param {number} scale
 * @returns {Handle[]}
 */
function lineHandles(scene, thing, scale) {
  const line = lineOf(thing.item);
  const { from, to } = line;
  /** @type {Handle[]} */
  const ends = ["from", "to"].map((key) => ({
    at: pointOf(thing.item[key]),
    look: "corner",
    drag: (point, alone) =>
      thing.list === "walls" && !alone
        ? moveJoint(scene, thing.item[key], pairOf(point))
        : withKey(scene, thing, key, pairOf(point)),
  }));
  const short = !line.through && distance(pointOf(from), pointOf(to)) * scale < 3 * CLEARANCE;
  if (thing.list === "goals" || short) return ends;
  /** @param {Point} point Back on the chord, it makes the line straight again. */
  const bend = (point) => {
    const straight = distanceToLine({ from, to }, point) * scale < 4;
    return withKey(scene, thing, "through", straight ? undefined : pairOf(point));
  };
  const at = line.through ? pointOf(line.through) : middleOf(line);
  return [...ends, { at, look: "round", drag: bend }];
}

/**
 * @param {Json} scene
 * @param {Thing} thing
 * @param {number} scale
 * @returns {Handle[]}
 */
function circleHandles(scene, thing, scale) {
  const { x, y, radius, area } = thing.item;
  const spare = Math.max(0, CLEARANCE / scale - radius);
  const rim = (radius + spare) * Math.SQRT1_2;
  /** @param {Point} to */
  const resize = (to) => {
    const wanted = Math.max(1 / scale, distance(to, { x, y }) - spare);
    return withKey(scene, thing, "radius", roundFinely(wanted, scale));
  };
  /** @type {Handle[]} */
  const handles = [{ at: { x: x + rim, y: y + rim }, look: "corner", free: true, drag: resize }];
  if (thing.list === "balls") handles.push(velocityHandle(scene, thing, scale));
  if (thing.list !== "bats") return handles;
  const box = isNumbers(area, 4) ? area : [0, 0, ...sizeOf(scene)];
  return [...handles, ...boxHandles(box, (box) => withKey(scene, thing, "area", box))];
}

/**
 * It waits beside a ball at rest, and stops the ball if it is dropped on the centre.
 * @param {Json} scene
 * @param {Thing} thing
 * @param {number} scale
 * @returns {Handle}
 */
function velocityHandle(scene, thing, scale) {
  const { x, y, radius } = thing.item;
  const tip = arrowTipOf(thing.item);
  const slow = distance(tip, { x, y }) * scale < CLEARANCE;
  /** @param {Point} to */
  const aim = (to) => {
    const still = distance(to, { x, y }) * scale < CLEARANCE / 2;
    const speed = (/** @type {number} */ way) =>
      still ? undefined : roundFinely(way / ARROW_S, scale);
    return withKey(withKey(scene, thing, "vx", speed(to.x - x)), thing, "vy", speed(to.y - y));
  };
  const beside = { x, y: y - Math.abs(radius) - CLEARANCE / scale };
  return { at: slow ? beside : tip, look: "round", drag: aim };
}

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
    const drag = (to) => (to.x > 0 && to.y > 0 ? withValue(scene, ["size"], pairOf(to)) : scene);
    return [{ at: pointOf(sizeOf(scene)), look: "corner", drag }];
  }
  const [thing] = selection.length === 1 ? thingsOf(scene, selection) : [];
  switch (thing && shapeOf(thing)) {
    case "line":
      return lineHandles(scene, thing, scale);
    case "circle":
      return circleHandles(scene, thing, scale);
    case "box":
      return boxHandles(thing.item.box, (box) => withKey(scene, thing, "box", box));
    case "rect":
      return boxHandles(boundsOf(thing), (box) =>
        withKey(withKey(scene, thing, "from", box.slice(0, 2)), thing, "to", box.slice(2)),
      );
    default:
      return [];
  }
}
