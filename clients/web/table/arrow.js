/** @import { Point } from "../types.js" */

/**
 * Draws an arrow between two points of the screen, unless it is too short to have a direction.
 * @param {CanvasRenderingContext2D} context
 * @param {Point} from
 * @param {Point} to
 * @param {string} color
 * @param {number} [width]
 */
export function drawArrow(context, from, to, color, width = 2) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  if (length < 3) return;
  const head = Math.min(4.5 * width, length / 2);
  context.save();
  context.translate(from.x, from.y);
  context.rotate(Math.atan2(to.y - from.y, to.x - from.x));
  context.fillStyle = color;
  context.beginPath();
  context.rect(0, -width / 2, length - head, width);
  context.moveTo(length, 0);
  context.lineTo(length - head, head / 2);
  context.lineTo(length - head, -head / 2);
  context.fill();
  context.restore();
}
