// When a moving disc first touches a wall. The server has the exact solver; this one has only to
// be right for the fraction of a second that the page looks ahead.
import { arcOf, arcSpans } from "../table/arcs.js";

/** @import { Box, Layers, Pair, Point, Scene, Wall } from "../types.js" */
/** @import { Arc } from "../table/arcs.js" */

/** @typedef {Point & Layers & { vx: number, vy: number, radius: number }} Disc */
/** @typedef {Wall & { arc: Arc | null, box: Box, border?: boolean, brick?: number }} Obstacle */

/**
 * The time until a touch, and the unit normal there, which points toward the disc.
 * @typedef {{ time: number, nx: number, ny: number }} Touch
 */

/**
 * @param {Layers} a
 * @param {Layers} b
 */
export function layersMeet(a, b) {
  /** @type {(seer: Layers, seen: Layers) => boolean} */
  const sees = ({ mask }, { group = ["default"] }) =>
    group.some((name) => !mask || mask.includes(name));
  return sees(a, b) && sees(b, a);
}

/**
 * @param {Wall} wall
 * @returns {Obstacle}
 */
export function obstacleOf(wall) {
  const arc = arcOf(wall);
  const points = [wall.from, wall.to];
  for (const [dx, dy] of [
    [1, 0],
    [0, 1],
    [-1, 0],
    [0, -1],
  ]) {
    if (arc && arcSpans(arc, dx, dy))
      points.push([arc.x + dx * arc.radius, arc.y + dy * arc.radius]);
  }
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return {
    ...wall,
    arc,
    box: [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)],
  };
}

/** @param {Box} box */
function sidesOf([left, top, right, bottom]) {
  /** @type {Pair[]} */
  const corners = [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
  return corners.map((from, index) => obstacleOf({ from, to: corners[(index + 1) % 4] }));
}

/**
 * The border, the walls that are switched on, and the sides of the bricks.
 * @param {Scene} scene
 * @returns {Obstacle[]}
 */
export function obstaclesOf({ size, border = true, walls = [], bricks = [] }) {
  return [
    ...(border ? sidesOf([0, 0, ...size]).map((side) => ({ ...side, border })) : []),
    ...walls.filter((wall) => wall.enabled !== false).map(obstacleOf),
    ...bricks.flatMap(({ box }, brick) => sidesOf(box).map((side) => ({ ...side, brick }))),
  ];
}

/**
 * Whether a disc could come near an obstacle by travelling `distance`.
 * @param {Disc} disc
 * @param {Obstacle} obstacle
 * @param {number} distance
 */
export function isNear({ x, y, radius }, { box }, distance) {
  const reach = radius + distance;
  return x + reach >= box[0] && y + reach >= box[1] && x - reach <= box[2] && y - reach <= box[3];
}

/**
 * When a point at (x, y) from a centre, with the velocity (vx, vy), comes within `distance` of it.
 * @type {(x: number, y: number, vx: number, vy: number, distance: number) => Touch | null}
 */
export const touchCircle = (x, y, vx, vy, distance) => {
  const closing = -(x * vx + y * vy);
  const speed2 = vx * vx + vy * vy;
  if (closing <= 1e-9 * distance * Math.sqrt(speed2)) return null;
  const gap = x * x + y * y - distance * distance;
  const root2 = closing * closing - speed2 * gap;
  if (root2 < 0) return null;
  const time = Math.max(0, gap / (closing + Math.sqrt(root2)));
  const length = Math.hypot(x + vx * time, y + vy * time);
  return { time, nx: (x + vx * time) / length, ny: (y + vy * time) / length };
};

/**
 * @param {Disc} disc
 * @param {Obstacle} wall
 * @returns {Touch | null}
 */
function touchSegment({ x, y, vx, vy, radius }, { from, to, side = "both" }) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  if (!length) return null;
  const [ux, uy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
  const toLeft = (x - from[0]) * uy - (y - from[1]) * ux;
  if (side === (toLeft > 0 ? "right" : "left")) return null;
  const [nx, ny] = toLeft > 0 ? [uy, -ux] : [-uy, ux];
  const closing = -(vx * nx + vy * ny);
  if (closing <= 1e-9 * Math.hypot(vx, vy)) return null;
  const time = Math.max(0, (Math.abs(toLeft) - radius) / closing);
  const along = (x + vx * time - from[0]) * ux + (y + vy * time - from[1]) * uy;
  return along >= 0 && along <= length ? { time, nx, ny } : null;
}

/**
 * @param {Disc} disc
 * @param {Arc} arc
 * @param {Wall["side"]} side
 * @returns {Touch | null}
 */
function touchArc({ vx, vy, radius, ...at }, arc, side) {
  const [x, y] = [at.x - arc.x, at.y - arc.y];
  const [inner, outer] = arc.sweep > 0 ? ["right", "left"] : ["left", "right"];
  if (side !== inner && Math.hypot(x, y) > arc.radius) {
    const touch = touchCircle(x, y, vx, vy, arc.radius + radius);
    if (touch && arcSpans(arc, touch.nx, touch.ny)) return touch;
  }
  // From within, the centre leaves a circle that is smaller than the arc by the disc's radius.
  const speed2 = vx * vx + vy * vy;
  if (side === outer || radius >= arc.radius || !speed2) return null;
  const outward = x * vx + y * vy;
  const root2 = outward * outward - speed2 * (x * x + y * y - (arc.radius - radius) ** 2);
  const time = Math.max(0, (Math.sqrt(Math.max(0, root2)) - outward) / speed2);
  const [px, py] = [x + vx * time, y + vy * time];
  const length = Math.hypot(px, py);
  return length < arc.radius && arcSpans(arc, px, py)
    ? { time, nx: -px / length, ny: -py / length }
    : null;
}

/**
 * The first of the obstacles that a disc touches within `duration`.
 * @param {Disc} disc
 * @param {Obstacle[]} obstacles
 * @param {number} duration
 * @returns {(Touch & { obstacle: Obstacle }) | null}
 */
export function firstTouch(disc, obstacles, duration) {
  const { x, y, vx, vy, radius } = disc;
  const distance = Math.hypot(vx, vy) * duration;
  let first = null;
  for (const obstacle of obstacles) {
    if (!isNear(disc, obstacle, distance)) continue;
    const { arc, side = "both", from, to } = obstacle;
    const touches = [arc ? touchArc(disc, arc, side) : touchSegment(disc, obstacle)];
    if (side === "both")
      touches.push(...[from, to].map((end) => touchCircle(x - end[0], y - end[1], vx, vy, radius)));
    for (const touch of touches) {
      if (touch && touch.time < (first?.time ?? duration)) first = { ...touch, obstacle };
    }
  }
  return first;
}

/**
 * Where a disc ends up if it is pushed toward a point, sliding along whatever is in the way.
 * @param {Disc} disc
 * @param {Point} target
 * @param {Obstacle[]} obstacles
 * @returns {Point}
 */
export function slide({ x, y, radius }, target, obstacles) {
  const disc = { x, y, radius, vx: target.x - x, vy: target.y - y };
  for (let leg = 0; leg < 8; leg++) {
    const touch = firstTouch(disc, obstacles, 1);
    if (!touch)
      return leg ? { x: disc.x + disc.vx, y: disc.y + disc.vy } : { x: target.x, y: target.y };
    disc.x += disc.vx * touch.time;
    disc.y += disc.vy * touch.time;
    // Go on toward the target, less the part that points into the wall. Turning a little away from
    // the wall lets the disc follow a hollow arc by chords.
    const [dx, dy] = [target.x - disc.x, target.y - disc.y];
    const into = Math.min(0, dx * touch.nx + dy * touch.ny);
    const [tx, ty] = [dx - into * touch.nx, dy - into * touch.ny];
    const away = touch.obstacle.arc ? 0.1 * Math.hypot(tx, ty) : 0;
    disc.vx = tx + away * touch.nx;
    disc.vy = ty + away * touch.ny;
  }
  return { x: disc.x, y: disc.y };
}
