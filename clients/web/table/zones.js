// Paints zones: their colour, a grain where the surface differs, and chevrons down a slope.
import { TAU } from "./arcs.js";
import { clamp } from "./range.js";

/** @import { Box, Pair, Scene, Zone } from "../types.js" */
/** @import { Palette } from "./colors.js" */

const MARKS_MAX = 600; // In one zone.

/**
 * @param {CanvasRenderingContext2D | Path2D} path
 * @param {Zone} zone
 */
export function traceZone(path, { points, x = 0, y = 0, radius = 0 }) {
  if (!points) return path.arc(x, y, Math.abs(radius), 0, TAU);
  for (const point of points) path.lineTo(...point);
  path.closePath();
}

/**
 * @param {Zone} zone
 * @returns {Box}
 */
function boxOf({ points, x = 0, y = 0, radius = 0 }) {
  if (!points) return [x - radius, y - radius, x + radius, y + radius];
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/**
 * Points over a box, with every other row shifted by half a pitch.
 * @param {Box} box
 * @param {number} leastPitch
 * @returns {Generator<Pair>}
 */
function* lattice([left, top, right, bottom], leastPitch) {
  const [width, height] = [right - left, bottom - top];
  const pitch = Math.max(
    leastPitch,
    Math.sqrt((width * height) / MARKS_MAX),
    Math.max(width, height) / MARKS_MAX,
  );
  for (let row = 0; row < height / pitch; row++) {
    for (let column = (row % 2) / 2; column <= width / pitch; column++)
      yield [left + column * pitch, top + (row + 0.5) * pitch];
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Zone} zone
 * @param {number} line
 */
function traceTexture(context, zone, line) {
  const [gx, gy] = zone.gravity ?? [0, 0];
  const size = (2 * line) / Math.hypot(gx, gy);
  const sloped = Number.isFinite(size);
  if (!sloped && !zone.surface) return;
  const [dx, dy] = [gx * size, gy * size];
  const box = boxOf(zone);
  // A small slope has its chevrons closer together, or it might show none.
  const third = Math.min(box[2] - box[0], box[3] - box[1]) / 3;
  for (const [x, y] of lattice(box, sloped ? clamp(third, 6 * line, 14 * line) : 5 * line)) {
    if (sloped) context.moveTo(x - dx - dy, y - dy + dx);
    else context.moveTo(x + line / 10, y);
    context.lineTo(x, y);
    if (sloped) context.lineTo(x - dx + dy, y - dy - dx);
  }
}

/**
 * A zone that has no colour and does nothing to a ball is there for a script, and is not painted.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Palette} palette
 * @param {number} line
 */
export function paintZones(context, { zones = [] }, palette, line) {
  for (const zone of zones) {
    const acts = zone.surface || zone.gravity?.some(Boolean);
    if (zone.enabled === false || !(zone.color || acts)) continue;
    context.save();
    context.beginPath();
    traceZone(context, zone);
    context.fillStyle = zone.color || `${palette.ink}14`;
    context.fill("evenodd");
    context.clip("evenodd");
    context.beginPath();
    traceTexture(context, zone, line);
    context.strokeStyle = zone.color ? "#00000030" : `${palette.ink}30`;
    context.lineWidth = 0.7 * line;
    context.stroke();
    context.restore();
  }
}
