// Draws what is not a disc: joints, paddles and flippers. The context is in scene units.
import { TAU } from "./arcs.js";
import { shade } from "./colors.js";

/** @import { Ball, Flipper, Joint, Pair, Point } from "../types.js" */

const COILS = 9;

/**
 * Everything within `radius` of a segment, with a shadow, a rim and a shine.
 * @param {CanvasRenderingContext2D} context
 * @param {Pair} from
 * @param {Pair} to
 * @param {number} radius
 * @param {string} color
 */
export function drawCapsule(context, from, to, radius, color) {
  /** @type {[number, number, string][]} Each layer's width and drop, in radii, and its colour. */
  const layers = [
    [2.15, 0.18, "#00000040"],
    [2, 0, shade(color, -0.25)],
    [1.55, 0, color],
    [0.45, -0.25, shade(color, 0.35)],
  ];
  context.lineCap = "round";
  for (const [width, drop, style] of layers) {
    context.lineWidth = width * radius;
    context.strokeStyle = style;
    context.beginPath();
    context.moveTo(from[0], from[1] + drop * radius);
    context.lineTo(to[0], to[1] + drop * radius);
    context.stroke();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} centre
 * @param {number} radius
 * @param {string} color
 */
function drawPin(context, { x, y }, radius, color) {
  context.fillStyle = color;
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
  context.fill();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Flipper} flipper
 * @param {number} angle
 * @param {string} color
 */
export function drawFlipper(context, flipper, angle, color) {
  const { x, y, length } = flipper;
  const radius = Math.abs(flipper.radius);
  /** @type {Pair} */
  const tip = [x + length * Math.cos(angle), y + length * Math.sin(angle)];
  drawCapsule(context, [x, y], tip, radius, color);
  drawPin(context, flipper, 0.45 * radius, shade(color, -0.5));
}

/**
 * A spring is a coil, and a rope that is longer than its span hangs in a curve.
 * @param {CanvasRenderingContext2D} context
 * @param {Joint} joint
 * @param {Point} from
 * @param {Point} to
 * @param {number} line
 */
function traceJoint(context, { stiffness, length }, from, to, line) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const span = Math.hypot(dx, dy);
  const side = dx < 0 ? -1 : 1; // So that "across" points down the scene.
  /** @type {(along: number, across: number) => Pair} */
  const at = (along, across) => [
    from.x + along * dx - (side * across * dy) / span,
    from.y + along * dy + (side * across * dx) / span,
  ];
  const slack = Array.isArray(length) && length[0] === 0 ? length[1] - span : 0;
  context.moveTo(from.x, from.y);
  if (slack > 0) {
    // A shallow parabola of this sag is longer than its chord by 8 sag^2 / (3 span).
    const sag = Math.min(span, Math.sqrt((3 * span * slack) / 8));
    return context.quadraticCurveTo(...at(0.5, 2 * sag), to.x, to.y);
  }
  for (let bend = 0; stiffness !== undefined && bend <= 2 * COILS + 1; bend++) {
    const end = bend === 0 || bend > 2 * COILS;
    context.lineTo(...at(0.15 + (0.7 * bend) / (2 * COILS + 1), end ? 0 : 4 * line * (-1) ** bend));
  }
  context.lineTo(to.x, to.y);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Joint[]} joints
 * @param {Ball[]} balls
 * @param {string} usualColor
 * @param {number} line
 */
export function drawJoints(context, joints, balls, usualColor, line) {
  const byId = new Map(balls.map((ball) => [ball.id, ball]));
  /** @type {(end: number | Pair) => Point | undefined} */
  const placeOf = (end) => (Array.isArray(end) ? { x: end[0], y: end[1] } : byId.get(end));
  context.lineCap = context.lineJoin = "round";
  for (const joint of joints) {
    const [from, to] = [placeOf(joint.from), placeOf(joint.to)];
    if (joint.visible === false || !from || !to) continue;
    const color = joint.color || usualColor;
    const isRod = joint.stiffness === undefined && !Array.isArray(joint.length);
    context.strokeStyle = color;
    context.lineWidth = (isRod ? 1 : 0.6) * line;
    context.beginPath();
    traceJoint(context, joint, from, to, line);
    context.stroke();
    if (Array.isArray(joint.from)) drawPin(context, from, 1.5 * line, color);
    if (Array.isArray(joint.to)) drawPin(context, to, 1.5 * line, color);
  }
}
