// The tools, and what each makes of the points that it is given.
import { copiesOf, homeOf, teamsOf, withValue } from "./edits.js";
import { axisOfPlay } from "./mirror.js";
import {
  boxBetween,
  cornersOf,
  distance,
  isNumbers,
  middleOf,
  pairOf,
  sizeOf,
  thingsOf,
  tidy,
} from "./shapes.js";

/** @import { Point } from "../types.js" */
/** @import { ListName, Json, Piece } from "./types.js" */

/**
 * @typedef {object} Tool
 * @property {string} name Also the id of its icon.
 * @property {string} label
 * @property {string} key
 * @property {string} hint
 * @property {number} [points] How many it needs. A drag gives one more than a click.
 * @property {boolean} [chains] The next starts where the last one ended.
 * @property {(points: Point[], scene: Json) => Piece[]} [make]
 */

/** @type {(scene: Json, share: number) => number} A round length, in proportion to the table. */
const lengthFor = (scene, share) => Number((Math.min(...sizeOf(scene)) * share).toPrecision(1));

/** @type {(points: Point[]) => Json} */
const line = ([from, to, through]) => ({
  from: pairOf(from),
  to: pairOf(to),
  ...(through && { through: pairOf(through) }),
});

/**
 * A disc as large as the drag, or else of the usual radius.
 * @param {Point[]} points
 * @param {number} usual
 */
function disc([centre, rim], usual) {
  const radius = rim ? Number(distance(centre, rim).toPrecision(3)) : usual;
  return { x: centre.x, y: centre.y, radius };
}

/**
 * What a new thing takes from the last of its kind that fits, so that it belongs in this scene.
 * @param {Json} scene
 * @param {ListName} list
 * @param {(item: Json) => boolean} [fits]
 * @returns {Json | undefined}
 */
function lastOf(scene, list, fits = () => true) {
  const last = thingsOf(scene).find((thing) => thing.list === list && fits(thing.item));
  if (!last) return undefined;
  const { vx, vy, ...pattern } = copiesOf(scene, [last])[0].item;
  return pattern;
}

/**
 * The team in whose half a point lies, and the other. There are none unless there are two teams.
 * @param {Json} scene
 * @param {Point} point
 */
function sidesAt(scene, point) {
  const teams = teamsOf(scene);
  if (teams.length !== 2) return undefined;
  const [axis, [width, height]] = [axisOfPlay(scene), sizeOf(scene)];
  const middle = (axis === "x" ? width : height) / 2;
  const [first, second] = teams.map((team) => homeOf(scene, team)?.[axis] ?? middle);
  const near = point[axis] <= middle;
  const [own, other] = near === first <= second ? teams : [...teams].reverse();
  const half =
    axis === "x"
      ? [near ? 0 : middle, 0, near ? middle : width, height]
      : [0, near ? 0 : middle, width, near ? middle : height];
  return { own, other, half };
}

/** @type {(points: Point[], scene: Json) => Json} The first ball of a match slows down. */
function ball(points, scene) {
  const limits = scene.match && { damping: 0.8, max_speed: tidy(1.5 * Math.max(...sizeOf(scene))) };
  const like = lastOf(
    scene,
    "balls",
    (ball) => ball.mass !== "infinite" && ball.scores !== false,
  );
  const body = disc(points, like?.radius ?? lengthFor(scene, 0.03));
  return { ...body, ...(like ?? limits), ...body };
}

/** @type {(points: Point[], scene: Json) => Json} A bat for the team whose half it is in. */
function bat(points, scene) {
  const sides = sidesAt(scene, points[0]);
  const like = lastOf(scene, "bats", (bat) => !sides || bat.team === sides.own);
  const { radius, max_speed } = like ?? lastOf(scene, "bats") ?? {};
  const body = disc(points, radius ?? lengthFor(scene, 0.05));
  const limits = sides &&
    scene.solver !== "discrete" && {
      area: sides.half,
      max_speed: max_speed ?? tidy(2.4 * Math.max(...sizeOf(scene))),
    };
  /** @type {Json} */
  const made = { ...body, ...(sides && { team: sides.own }), ...(like ?? limits), ...body };
  const [left, top, right, bottom] = isNumbers(made.area, 4) ? made.area : [];
  const room = Math.min(body.x - left, right - body.x, body.y - top, bottom - body.y);
  return room < body.radius ? withValue(made, ["area"], undefined) : made;
}

/** @type {(points: Point[], scene: Json) => Json} */
const pocket = (points, scene) =>
  disc(points, lastOf(scene, "pockets")?.radius ?? lengthFor(scene, 0.03));

/** @type {(points: Point[], scene: Json) => Json} A goal for the team that attacks it. */
function goal([from, to], scene) {
  const middle = middleOf({ from: pairOf(from), to: pairOf(to) });
  const byPlace = middle.x > sizeOf(scene)[0] / 2 ? "left" : "right";
  const teams = teamsOf(scene).filter((team) => team !== "left" && team !== "right");
  return { ...line([from, to]), team: sidesAt(scene, middle)?.other ?? teams[0] ?? byPlace };
}

/**
 * @param {ListName} list
 * @param {(points: Point[], scene: Json) => Json} make
 * @returns {Tool["make"]}
 */
const one = (list, make) => (points, scene) => [{ list, item: make(points, scene) }];

/** @type {(points: Point[]) => Piece[]} */
function fourWalls([a, b]) {
  const corners = cornersOf(boxBetween(a, b));
  return corners.map((from, at) => ({ list: "walls", item: line([from, corners[(at + 1) % 4]]) }));
}

const CHAIN = "Click from corner to corner, or drag for just one.";
const DISC = "Click to place one, or drag out its size.";
const CORNERS = "Drag from one corner to the other.";

/** @type {Tool[][]} In the groups of the tool bar. */
export const TOOL_GROUPS = [
  [
    { name: "select", label: "Select", key: "v", hint: "" },
    { name: "pan", label: "Pan", key: "h", hint: "Drag to move the view." },
  ],
  [
    {
      name: "wall",
      label: "Wall",
      key: "w",
      hint: CHAIN,
      points: 2,
      chains: true,
      make: one("walls", line),
    },
    {
      name: "arc",
      label: "Arc",
      key: "a",
      hint: "Click its two ends, then a point that it passes through.",
      points: 3,
      make: one("walls", line),
    },
    {
      name: "box",
      label: "Box",
      key: "x",
      hint: `Four walls. ${CORNERS}`,
      points: 2,
      make: fourWalls,
    },
  ],
  [
    { name: "ball", label: "Ball", key: "b", hint: DISC, points: 1, make: one("balls", ball) },
    {
      name: "bat",
      label: "Bat",
      key: "p",
      hint: `Each bat seats a player. ${DISC}`,
      points: 1,
      make: one("bats", bat),
    },
    {
      name: "goal",
      label: "Goal",
      key: "g",
      hint: "Drag the line that a ball must cross.",
      points: 2,
      make: one("goals", goal),
    },
    {
      name: "pocket",
      label: "Pocket",
      key: "o",
      hint: DISC,
      points: 1,
      make: one("pockets", pocket),
    },
    {
      name: "brick",
      label: "Brick",
      key: "k",
      hint: CORNERS,
      points: 2,
      make: one("bricks", ([a, b]) => ({ box: boxBetween(a, b) })),
    },
  ],
  [
    {
      name: "line",
      label: "Line",
      key: "l",
      hint: `Paint. ${CHAIN}`,
      points: 2,
      chains: true,
      make: one("markings", (points) => ({ shape: "line", ...line(points) })),
    },
    {
      name: "rect",
      label: "Rect",
      key: "r",
      hint: `Paint. ${CORNERS}`,
      points: 2,
      make: one("markings", (points) => ({ shape: "rect", ...line(points) })),
    },
    {
      name: "circle",
      label: "Circle",
      key: "c",
      hint: `Paint. ${DISC}`,
      points: 1,
      make: one("markings", (points, scene) => ({
        shape: "circle",
        ...disc(points, lengthFor(scene, 0.1)),
      })),
    },
    {
      name: "text",
      label: "Text",
      key: "t",
      hint: "Click where the words go.",
      points: 1,
      make: one("markings", ([{ x, y }], scene) => ({
        shape: "text",
        x,
        y,
        text: "Text",
        size: lengthFor(scene, 0.05),
      })),
    },
  ],
];

export const TOOLS = TOOL_GROUPS.flat();
export const [SELECT, PAN] = TOOLS;
