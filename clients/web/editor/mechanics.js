// The kinds of thing that act on a ball without being in its way, and flippers.
import {
  OTHER_SIDE,
  boxBetween,
  cornersOf,
  distance,
  isNumber,
  isNumbers,
  lengthFor,
  listOf,
  pairOf,
  sizeOf,
  tidy,
} from "./geometry.js";
import { CIRCLE, FLIPPER, LINE, POLYGON, angleOf, tipOf } from "./shapes.js";

/** @import { Point } from "../types.js" */
/** @import { Json, Kind } from "./types.js" */

/** @type {(value: number) => number} */
const rough = (value) => Number(value.toPrecision(2));

// ---- Flippers

const SWING = 0.9; // In radians.

/** @type {(scene: Json) => number} -1 if there is none. */
const seatWithButtons = (scene) =>
  listOf(scene, "bats").findIndex((bat) => bat?.control === "buttons");

/** @type {(points: Point[], scene: Json) => Json} It swings up the screen. */
function newFlipper([pivot, tip], scene) {
  const [seat, rest] = [seatWithButtons(scene), angleOf(pivot, tip)];
  const pointsRight = tip.x >= pivot.x;
  const length = Number(distance(pivot, tip).toPrecision(3));
  return {
    x: pivot.x,
    y: pivot.y,
    length,
    radius: rough(length / 9),
    rest,
    raised: tidy(rest + (pointsRight ? -SWING : SWING)),
    speed: 20,
    bat: seat < 0 ? listOf(scene, "bats").length : seat,
    button: pointsRight ? "left" : "right",
    restitution: 0.3,
  };
}

/** @type {Kind} */
export const flippers = {
  toolGroup: "mechanics",
  depth: 1.7,
  shape: () => FLIPPER,
  tools: [
    {
      label: "Flipper",
      key: "i",
      hint: "Drag from its pivot to where its tip rests.",
      points: 2,
      make: newFlipper,
      needs(scene) {
        const [[width, height], radius] = [sizeOf(scene), lengthFor(scene, 0.02)];
        const item = { x: width / 2, y: tidy(height - 2 * radius), radius, control: "buttons" };
        return seatWithButtons(scene) < 0 ? [{ list: "bats", item }] : [];
      },
    },
  ],
  grips: (flipper) =>
    isNumber(flipper.raised)
      ? [
          {
            at: tipOf(flipper, flipper.raised),
            look: "round",
            free: true,
            drag: (to) => ({ raised: angleOf(/** @type {Point} */ (flipper), to, flipper.rest) }),
          },
        ]
      : [],
  mirror({ rest, raised, button }, axis) {
    const flip = (/** @type {number} */ angle) => tidy((axis === "x" ? 3.142 : 0) - angle);
    return {
      rest: flip(rest),
      ...(isNumber(raised) && { raised: flip(raised) }),
      ...(axis === "x" && OTHER_SIDE.has(button) && { button: OTHER_SIDE.get(button) }),
    };
  },
  guides(flipper, pen) {
    if (isNumber(flipper.raised)) pen.dashes(FLIPPER, { ...flipper, rest: flipper.raised });
  },
  // One whose seat has gone passes to the first.
  follow(flipper, before, after) {
    const seat = listOf(before, "bats")[flipper.bat];
    return seat ? { bat: Math.max(0, listOf(after, "bats").indexOf(seat)) } : {};
  },
};

// ---- Zones and boosters

/** @type {(scene: Json) => Json} Sand, which stops a ball from half a table a second in a tenth of one. */
function sand(scene) {
  const slowing = rough(1.25 * Math.max(...sizeOf(scene)));
  return { surface: { sliding: slowing, rolling: slowing }, color: "#e6d08a" };
}

/** @type {Kind} */
export const zones = {
  toolGroup: "mechanics",
  depth: 5.5,
  shape: ({ points }) => (points === undefined ? CIRCLE : POLYGON),
  paint: true,
  tools: [
    {
      label: "Zone",
      key: "z",
      hint: "Sand, a slope or a fan. Drag out a box, then move and add corners.",
      points: 2,
      make: ([a, b], scene) => ({ points: cornersOf(boxBetween(a, b)).map(pairOf), ...sand(scene) }),
    },
    {
      label: "Patch",
      key: "u",
      hint: "A round zone. Click to place one, or drag out its size.",
      points: 1,
      make: ([{ x, y }, rim], scene) => ({
        x,
        y,
        radius: rim ? Number(distance({ x, y }, rim).toPrecision(3)) : lengthFor(scene, 0.1),
        ...sand(scene),
      }),
    },
  ],
  hides: ({ points }) => (points === undefined ? ["points"] : ["x", "y", "radius"]),
  mirror: ({ gravity }, axis) =>
    isNumbers(gravity, 2)
      ? { gravity: axis === "x" ? [0 - gravity[0], gravity[1]] : [gravity[0], 0 - gravity[1]] }
      : {},
  guides: (zone, pen) => pen.dashes(zone.points ? POLYGON : CIRCLE, zone),
};

/** @type {Kind} */
export const boosters = {
  toolGroup: "mechanics",
  depth: 3.5,
  shape: () => LINE,
  tools: [
    {
      label: "Booster",
      key: "e",
      hint: "Drag a line that throws balls onward.",
      points: 2,
      make: ([from, to], scene) => ({
        from: pairOf(from),
        to: pairOf(to),
        speed: rough(Math.max(...sizeOf(scene))),
        color: "#ffc94a",
      }),
    },
  ],
  mirror: ({ side }) => (OTHER_SIDE.has(side) ? { side: OTHER_SIDE.get(side) } : {}),
  guides: (booster, pen) => booster.color || pen.dashes(LINE, booster),
};
