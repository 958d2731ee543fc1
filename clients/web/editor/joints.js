// Joints, whose ends may be balls. Balls are named by id, and ids change as balls come and go.
import {
  boxBetween,
  distance,
  distanceToLine,
  isNumber,
  isNumbers,
  listOf,
  pairOf,
  pointOf,
} from "./geometry.js";
import { CIRCLE } from "./shapes.js";
import { isObject } from "./source.js";

/** @import { Pair, Point } from "../types.js" */
/** @import { Json, Kind, Shape } from "./types.js" */

/** Where a joint's two ends are, once it has been placed in a scene. */
const PLACES = Symbol("places");
const ENDS = ["from", "to"];

/** @type {WeakMap<object, Map<number, Json>>} */
const known = new WeakMap();

/**
 * A scene's balls by id. One that gives no id has one more than the last.
 * @param {Json} scene
 */
export function ballsById(scene) {
  const balls = listOf(scene, "balls");
  let byId = known.get(balls);
  if (!byId) {
    let id = -1;
    byId = new Map(balls.map((ball) => [(id = isNumber(ball?.id) ? ball.id : id + 1), ball]));
    known.set(balls, byId);
  }
  return byId;
}

/** @type {(ball: unknown) => boolean} */
const isDisc = (ball) => isObject(ball) && CIRCLE.fits(ball);

/** @type {(end: any, scene: Json) => Pair | undefined} */
function placeOfEnd(end, scene) {
  if (isNumbers(end, 2)) return end;
  const ball = ballsById(scene).get(end);
  return ball && isDisc(ball) ? [ball.x, ball.y] : undefined;
}

/**
 * An end that is put on a ball takes hold of it.
 * @param {any} end
 * @param {Json} scene
 */
function held(end, scene) {
  if (!isNumbers(end, 2)) return end;
  const under = [...ballsById(scene)]
    .filter(([, ball]) => isDisc(ball) && CIRCLE.distance(ball, pointOf(end)) <= 0)
    .map(([id, { x, y }]) => ({ id, away: distance({ x, y }, pointOf(end)) }));
  return under.reverse().sort((a, b) => a.away - b.away)[0]?.id ?? end;
}

/** @type {Shape} */
const JOINT = {
  fits: (joint) => Boolean(joint[PLACES]?.every(Boolean)),
  bounds: (joint) => boxBetween(pointOf(joint[PLACES][0]), pointOf(joint[PLACES][1])),
  distance: ({ [PLACES]: [from, to] }, point) => distanceToLine({ from, to }, point),
  anchors: (joint) => (joint[PLACES] ?? [joint.from, joint.to]).map(pointOf),
  map: (joint, map) =>
    Object.fromEntries(
      ENDS.filter((key) => isNumbers(joint[key], 2)).map((key) => [
        key,
        pairOf(map(pointOf(joint[key]))),
      ]),
    ),
  grips: (joint) =>
    ENDS.map((key, at) => ({
      at: pointOf(joint[PLACES][at]),
      look: "corner",
      drag: (to) => ({ [key]: pairOf(to) }),
    })),
  trace(context, { [PLACES]: [from, to] }) {
    context.moveTo(from[0], from[1]);
    context.lineTo(to[0], to[1]);
  },
};

const HINT = "Drag from a ball to another, or to a point of the table.";

/** @type {(points: Point[]) => Json} */
const rod = ([from, to]) => ({ from: pairOf(from), to: pairOf(to) });

/** @type {(points: Point[], scene: Json) => Json} Its ball bobs about once a second. */
function spring(points, scene) {
  const joint = rod(points);
  const masses = ENDS.map((key) => ballsById(scene).get(held(joint[key], scene))?.mass);
  return { ...joint, stiffness: Number((40 * (masses.find(isNumber) ?? 1)).toPrecision(2)) };
}

/** @type {(joint: Json, scene: Json) => Json} */
const bind = (joint, scene) => Object.fromEntries(ENDS.map((key) => [key, held(joint[key], scene)]));

/** @type {Kind} */
export const joints = {
  toolGroup: "mechanics",
  depth: 1.5,
  shape: () => JOINT,
  tools: [
    { label: "Rod", key: "j", hint: HINT, points: 2, make: rod },
    { label: "Spring", key: "q", hint: HINT, points: 2, make: spring },
  ],
  place: (joint, scene) => ({
    ...joint,
    [PLACES]: ENDS.map((key) => placeOfEnd(joint[key], scene)),
  }),
  detach: ({ [PLACES]: [from, to], ...joint }) => ({ ...joint, from, to }),
  attach: bind,
  // Only an end that has moved lets go, or takes hold. A copy does so once its balls are added.
  settle(joint, was, scene) {
    if (!was[PLACES]) return {};
    const moved = ENDS.filter((key) => String(joint[key]) !== String(was[key]));
    return Object.fromEntries(moved.map((key) => [key, held(joint[key], scene)]));
  },
  follow(joint, before, after) {
    const ids = new Map([...ballsById(after)].map(([id, ball]) => [ball, id]));
    const ends = ENDS.map((key) => {
      const ball = ballsById(before).get(joint[key]);
      return ball ? ids.get(ball) : joint[key];
    });
    return ends.includes(undefined) ? undefined : { from: ends[0], to: ends[1] };
  },
};
