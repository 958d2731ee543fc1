// Every kind of thing that a scene can hold, one entry each, with those of joints.js and mechanics.js. The rest of the editor knows kinds
// only through this table; `Kind` in types.d.ts says what an entry can have.
import { TAU } from "../table/arcs.js";
import {
  OTHER_SIDE,
  boxBetween,
  clamp,
  cornersOf,
  distance,
  isNumber,
  isNumbers,
  lengthFor,
  listOf,
  middleOf,
  pairOf,
  plus,
  roundFinely,
  sizeOf,
  tidy,
} from "./geometry.js";
import { joints } from "./joints.js";
import { boosters, flippers, zones } from "./mechanics.js";
import { BOX, CIRCLE, CLEARANCE, LINE, PADDLE, RECT, SEGMENT, TEXT } from "./shapes.js";
import { ORIGIN, isObject } from "./source.js";
import { axisOfPlay, sidesAt, teamsOf } from "./teams.js";

/** @import { Line, Point } from "../types.js" */
/** @import { Grip, Json, Kind } from "./types.js" */

const CHAIN = "Click from corner to corner, or drag for just one.";
const DISC = "Click to place one, or drag out its size.";
const CORNERS = "Drag from one corner to the other.";

/** @type {(points: Point[]) => Line} */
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
 * @param {string} list
 * @param {(item: Json) => boolean} [fits]
 * @returns {Json | undefined}
 */
function lastOf(scene, list, fits = () => true) {
  const last = listOf(scene, list).findLast(
    (item) => isObject(item) && CIRCLE.fits(item) && fits(item),
  );
  if (!last) return undefined;
  const { id, vx, vy, spin, roll, name, label, [ORIGIN]: origin, ...pattern } = last;
  return pattern;
}

// ---- Walls

/** @type {Kind} */
const walls = {
  toolGroup: "walls",
  depth: 3,
  shape: () => LINE,
  snaps: true,
  joins: true,
  encloses: true,
  tools: [
    { label: "Wall", key: "w", hint: CHAIN, points: 2, chains: true, make: line },
    {
      label: "Arc",
      key: "a",
      hint: "Click its two ends, then a point that it passes through.",
      points: 3,
      make: line,
    },
    {
      label: "Box",
      key: "x",
      hint: `Four walls. ${CORNERS}`,
      points: 2,
      make: ([a, b]) =>
        cornersOf(boxBetween(a, b)).map((from, at, all) => line([from, all[(at + 1) % 4]])),
    },
  ],
  mirror: ({ side }) => (OTHER_SIDE.has(side) ? { side: OTHER_SIDE.get(side) } : {}),
  guides(wall, pen) {
    if (wall.visible === false) pen.dashes(LINE, wall);
    if (wall.side !== "left" && wall.side !== "right") return;
    // Halfway along, an arc runs parallel to its chord. The arrow is on the side that it stops.
    const heading = Math.atan2(wall.to[1] - wall.from[1], wall.to[0] - wall.from[0]);
    const angle = heading + (wall.side === "right" ? TAU : -TAU) / 4;
    const [from, length] = [middleOf(/** @type {Line} */ (wall)), 12 / pen.scale];
    pen.arrow(from, { x: from.x + length * Math.cos(angle), y: from.y + length * Math.sin(angle) });
  },
};

// ---- Balls

/** A ball's arrow shows how far it goes in this many seconds. */
const ARROW_S = 0.25;

/** @type {(ball: Json) => Point} */
const arrowTipOf = ({ x, y, vx, vy }) => ({
  x: x + ARROW_S * (isNumber(vx) ? vx : 0),
  y: y + ARROW_S * (isNumber(vy) ? vy : 0),
});

/** @type {(ball: Json) => boolean} */
const canScore = (ball) => ball.mass !== "infinite" && ball.scores !== false;

/** @type {(scene: Json) => number} */
const ballRadiusIn = (scene) => lastOf(scene, "balls", canScore)?.radius ?? lengthFor(scene, 0.03);

/** @type {(points: Point[], scene: Json) => Json} The first ball of a match slows down. */
function newBall(points, scene) {
  const limits = scene.match && { damping: 0.8, max_speed: tidy(1.5 * Math.max(...sizeOf(scene))) };
  const body = disc(points, ballRadiusIn(scene));
  return { ...body, ...(lastOf(scene, "balls", canScore) ?? limits), ...body };
}

/**
 * It waits beside a ball at rest, and stops the ball if it is dropped on the centre.
 * @param {Json} ball
 * @param {number} scale
 * @returns {Grip}
 */
function velocityGrip(ball, scale) {
  const { x, y, radius } = ball;
  const tip = arrowTipOf(ball);
  const slow = distance(tip, { x, y }) * scale < CLEARANCE;
  /** @param {Point} to */
  const drag = (to) => {
    const still = distance(to, { x, y }) * scale < CLEARANCE / 2;
    const speed = (/** @type {number} */ way) =>
      still ? undefined : roundFinely(way / ARROW_S, scale);
    return { vx: speed(to.x - x), vy: speed(to.y - y) };
  };
  const beside = { x, y: y - Math.abs(radius) - CLEARANCE / scale };
  return { at: slow ? beside : tip, look: "round", drag };
}

/** @type {Kind} */
const balls = {
  toolGroup: "play",
  depth: 1,
  shape: () => CIRCLE,
  tools: [{ label: "Ball", key: "b", hint: DISC, points: 1, make: newBall }],
  grips: (ball, scale) => [velocityGrip(ball, scale)],
  mirror(ball, axis) {
    const [speed, { force }] = [`v${axis}`, ball];
    return {
      ...(isNumber(ball.spin) && { spin: 0 - ball.spin }),
      ...(isNumber(ball[speed]) && { [speed]: 0 - ball[speed] }),
      ...(isNumbers(force, 2) && {
        force: axis === "x" ? [0 - force[0], force[1]] : [force[0], 0 - force[1]],
      }),
    };
  },
  guides: (ball, pen) => pen.arrow({ x: ball.x, y: ball.y }, arrowTipOf(ball)),
};

// ---- Bats

/** @type {(bat: Json) => string} */
const styleOf = ({ control = "pointer", span }) => (span ? "paddle" : control);

/** The keys that only a runner may have. */
const RUNNING = [
  "mass", "force", "damping", "growth", "acceleration", "jump", "kick", "kicks",
  "armed_acceleration", "armed_damping",
];

/**
 * A bat for the team whose half it is in, like the last of its style.
 * @type {(points: Point[], scene: Json, style?: string) => Json}
 */
function newBat(points, scene, style = "pointer") {
  const [centre] = points;
  const isAlike = (/** @type {Json} */ bat) => styleOf(bat) === style;
  const first = listOf(scene, "bats").length === 0;
  const sides = sidesAt(scene, centre, axisOfPlay(first ? { ...scene, bats: [centre] } : scene));
  const like = lastOf(scene, "bats", (bat) => isAlike(bat) && (!sides || bat.team === sides.own));
  const { radius, max_speed } = like ?? lastOf(scene, "bats", isAlike) ?? {};
  const body = disc(points, radius ?? lengthFor(scene, 0.05));
  const limits = sides &&
    style !== "run" &&
    scene.solver !== "discrete" && {
      area: sides.half,
      max_speed: max_speed ?? tidy(2.4 * Math.max(...sizeOf(scene))),
    };
  /** @type {Json} */
  const made = { ...body, ...(sides && { team: sides.own }), ...(like ?? limits), ...body };
  const [left, top, right, bottom] = isNumbers(made.area, 4) ? made.area : [];
  const room = Math.min(body.x - left, right - body.x, body.y - top, bottom - body.y);
  if (room < body.radius) delete made.area;
  return made;
}

/** @type {(points: Point[], scene: Json) => Json} */
function newPaddle([from, to], scene) {
  const like = lastOf(scene, "bats", ({ span }) => span);
  const radius = like?.radius ?? lengthFor(scene, 0.015);
  const centre = { x: tidy((from.x + to.x) / 2), y: tidy((from.y + to.y) / 2) };
  const bat = newBat([centre, { x: centre.x + radius, y: centre.y }], scene, "paddle");
  return { ...bat, span: [plus(to.x, -from.x), plus(to.y, -from.y)] };
}

/** @type {(points: Point[], scene: Json) => Json} It runs ten of its radii a second. */
function newRunner(points, scene) {
  const bat = newBat(points, scene, "run");
  const times = (/** @type {number} */ factor) => Number((factor * bat.radius).toPrecision(2));
  const { x, y, radius, team, area, ...legs } = lastOf(scene, "bats", (other) => other.control === "run") ?? {
    control: "run",
    mass: 2,
    damping: 0.09,
    restitution: 0.5,
    acceleration: times(24),
    kick: { reach: times(0.3), impulse: times(20) },
  };
  return { ...bat, ...legs, ...bat };
}

/** @type {Kind} */
const bats = {
  toolGroup: "play",
  depth: 0,
  shape: ({ span }) => (isNumbers(span, 2) && span.some(Boolean) ? PADDLE : CIRCLE),
  region: "area",
  tools: [
    { label: "Bat", key: "p", hint: `Each bat seats a player. ${DISC}`, points: 1, make: newBat },
    { label: "Paddle", key: "d", hint: "Drag from one end to the other.", points: 2, make: newPaddle },
    { label: "Runner", key: "n", hint: `It runs and kicks. ${DISC}`, points: 1, make: newRunner },
  ],
  hides: ({ control }) => (control === "run" ? ["span", "aim"] : RUNNING),
  mirror: ({ span }) => (isNumbers(span, 2) && span.every(Boolean) ? { span: [-span[0], span[1]] } : {}),
  guides(bat, pen) {
    if (bat.area) pen.dashes(BOX, { box: bat.area }, "bats");
    if (bat.control === "cue" || bat.control === "buttons") pen.dashes(CIRCLE, bat, "bats");
  },
  // One that is taken to the other half changes sides, unless it is its team's last.
  settle(bat, was, scene) {
    const [from, to] = [was, bat].map(({ x, y }) => sidesAt(scene, { x, y }));
    if (!from || !to || from.own !== bat.team || to.own === bat.team) return {};
    if (listOf(scene, "bats").filter((other) => other?.team === bat.team).length < 2) return {};
    const like = lastOf(scene, "bats", ({ team }) => team === to.own);
    return { team: to.own, area: bat.area && (like?.area ?? to.half) };
  },
};

// ---- Goals

/**
 * A goal counts a ball's centre, which the border keeps a radius away. So a goal that lies along
 * the border, and no farther in than that, is moved in by the ball's width.
 * @param {Json} goal
 * @param {Json} scene
 * @returns {Json} The keys that change.
 */
export function clearOfBorder({ from, to }, scene) {
  if (scene.border === false) return {};
  const radius = Math.abs(ballRadiusIn(scene));
  const ends = [[...from], [...to]];
  sizeOf(scene).forEach((span, at) => {
    const atEdge =
      ends.every((end) => end[at] <= radius) || ends.every((end) => end[at] >= span - radius);
    if (!atEdge || span <= 4 * radius) return;
    for (const end of ends) end[at] = clamp(end[at], 2 * radius, plus(span, -2 * radius));
  });
  return { from: ends[0], to: ends[1] };
}

/** @type {(points: Point[], scene: Json) => Json} A goal for the team that attacks it. */
function newGoal(points, scene) {
  const goal = line(points);
  const middle = middleOf(goal);
  const axis = axisOfPlay({ ...scene, goals: [...listOf(scene, "goals"), goal] });
  const byPlace = middle[axis] > sizeOf(scene)[axis === "x" ? 0 : 1] / 2 ? "left" : "right";
  const [named] = teamsOf(scene).filter((team) => team !== "left" && team !== "right");
  const team = sidesAt(scene, middle, axis)?.other ?? named ?? byPlace;
  return { ...goal, ...clearOfBorder(goal, scene), team };
}

/** @type {Kind} */
const goals = {
  toolGroup: "play",
  depth: 2,
  shape: () => SEGMENT,
  snaps: true,
  tools: [
    {
      label: "Goal",
      key: "g",
      hint: "Drag the line that a ball must cross.",
      points: 2,
      make: newGoal,
    },
  ],
  // One that is taken to the other half scores for the other team.
  settle(goal, was, scene) {
    const [from, to] = [was, goal].map(({ from, to }) => sidesAt(scene, middleOf({ from, to })));
    const follows = to && (goal.team === from?.other || !teamsOf(scene).includes(goal.team));
    return { ...clearOfBorder(goal, scene), ...(follows && { team: to.other }) };
  },
};

// ---- Pockets, bricks and paint

/** @type {Kind} */
const pockets = {
  toolGroup: "play",
  depth: 5,
  shape: () => CIRCLE,
  tools: [
    {
      label: "Pocket",
      key: "o",
      hint: DISC,
      points: 1,
      make: (points, scene) =>
        disc(points, lastOf(scene, "pockets")?.radius ?? lengthFor(scene, 0.03)),
    },
  ],
};

/** @type {Kind} */
const bricks = {
  toolGroup: "play",
  depth: 4,
  shape: () => BOX,
  tools: [
    {
      label: "Brick",
      key: "k",
      hint: CORNERS,
      points: 2,
      make: ([a, b]) => ({ box: boxBetween(a, b) }),
    },
  ],
};

const PAINTED = new Map(Object.entries({ line: LINE, rect: RECT, circle: CIRCLE, text: TEXT }));

/** @type {Kind} */
const markings = {
  toolGroup: "paint",
  depth: 6,
  shape: ({ shape }) => PAINTED.get(shape),
  paint: true,
  hollow: ({ shape }) => shape !== "text",
  tools: [
    {
      label: "Line",
      key: "l",
      hint: `Paint. ${CHAIN}`,
      points: 2,
      chains: true,
      make: (points) => ({ shape: "line", ...line(points) }),
    },
    {
      label: "Rect",
      key: "r",
      hint: `Paint. ${CORNERS}`,
      points: 2,
      make: (points) => ({ shape: "rect", ...line(points) }),
    },
    {
      label: "Circle",
      key: "c",
      hint: `Paint. ${DISC}`,
      points: 1,
      make: (points, scene) => ({ shape: "circle", ...disc(points, lengthFor(scene, 0.1)) }),
    },
    {
      label: "Text",
      key: "t",
      hint: "Click where the words go.",
      points: 1,
      focus: "Text",
      make: ([{ x, y }], scene) => ({
        shape: "text",
        x,
        y,
        text: "Text",
        size: lengthFor(scene, 0.05),
      }),
    },
  ],
};

/** @type {Record<string, Kind>} By their list in a scene, in the order of the tool bar. */
export const KINDS = {
  walls,
  balls,
  bats,
  goals,
  pockets,
  bricks,
  joints,
  flippers,
  zones,
  boosters,
  markings,
};

/** From the top of the pile to the bottom. */
export const LISTS = Object.keys(KINDS).sort((a, b) => KINDS[a].depth - KINDS[b].depth);
