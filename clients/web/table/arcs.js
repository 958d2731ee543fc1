// Circular arcs, which scenes give as three points.

/** @import { Line } from "../types.js" */

/**
 * It runs from the angle `start` through `sweep` radians, clockwise on a screen if positive.
 * @typedef {{ x: number, y: number, radius: number, start: number, sweep: number }} Arc
 */

export const TAU = 2 * Math.PI;

/** @param {number} angle */
const wrap = (angle) => angle - TAU * Math.floor(angle / TAU);

/**
 * The arc of a wall or a marking, or null if it is straight.
 * @param {Line} line
 * @returns {Arc | null}
 */
export function arcOf({ from, to, through }) {
  if (!through) return null;
  const [bx, by, cx, cy] = [
    through[0] - from[0],
    through[1] - from[1],
    to[0] - from[0],
    to[1] - from[1],
  ];
  const [b2, c2, cross] = [bx * bx + by * by, cx * cx + cy * cy, bx * cy - by * cx];
  // A canvas works in single precision, and draws a flatter arc than this in the wrong place.
  if (Math.abs(cross) <= 1e-4 * Math.sqrt(b2 * c2)) return null;
  const [ux, uy] = [(cy * b2 - by * c2) / (2 * cross), (bx * c2 - cx * b2) / (2 * cross)];
  const start = Math.atan2(-uy, -ux);
  const clockwise = wrap(Math.atan2(cy - uy, cx - ux) - start);
  const sweep = cross > 0 ? clockwise : clockwise - TAU;
  return { x: from[0] + ux, y: from[1] + uy, radius: Math.hypot(ux, uy), start, sweep };
}

/**
 * Whether the ray from an arc's centre in the direction (dx, dy) meets the arc.
 * @param {Arc} arc
 * @param {number} dx
 * @param {number} dy
 */
export function arcSpans({ start, sweep }, dx, dy) {
  return wrap(Math.sign(sweep) * (Math.atan2(dy, dx) - start)) <= Math.abs(sweep);
}

/**
 * Adds a segment or an arc to a path.
 * @param {CanvasPath} path
 * @param {Line} line
 */
export function traceLine(path, line) {
  const arc = arcOf(line);
  path.moveTo(...line.from);
  if (arc) path.arc(arc.x, arc.y, arc.radius, arc.start, arc.start + arc.sweep, arc.sweep < 0);
  else path.lineTo(...line.to);
}
