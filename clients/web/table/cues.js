// Cues. A cue's bat stands behind its ball on the line of the shot, further back for more power.
// That is all that a state says of an aim, so opponents, spectators and replays draw it from there.
import { clamp } from "./range.js";

/** @import { Ball, Layers, Point, Scene, SceneBall, State } from "../types.js" */
/** @import { Renderer } from "./renderer.js" */

/** @typedef {SceneBall & Ball} CueBall */
/** @typedef {{ angle: number, power: number }} Aim The shot's heading, and its power from 0 to 1. */

// Lengths are in radii of the ball.
const ADDRESS = 2; // From the ball's centre to the bat, at no power.
const BACKSWING = 6; // And this much further at full power.
const STICK = { length: 36, tip: 0.24, butt: 0.52 };

/** @type {(seer: Layers, seen: Layers) => boolean} */
const sees = ({ mask }, { group = ["default"] }) => group.some((name) => !mask || mask.includes(name));

/** @type {(a: Layers, b: Layers) => boolean} */
export const layersMeet = (a, b) => sees(a, b) && sees(b, a);

/** @type {(from: Point, angle: number, length: number) => Point} */
export const along = ({ x, y }, angle, length) => ({
  x: x + length * Math.cos(angle),
  y: y + length * Math.sin(angle),
});

/** @type {(from: Point, to: Point) => number} */
export const bearing = (from, to) => Math.atan2(to.y - from.y, to.x - from.x);

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {Scene} scene */
export const hasCues = ({ bats = [] }) => bats.some(({ control }) => control === "cue");

/** @param {SceneBall} ball Whether a stroke off its centre makes a difference. */
export const takesSpin = ({ rolls, friction }) => Boolean(rolls && friction);

/** @type {(ball: CueBall, aim: Aim) => Point} Where the bat of a cue with this aim stands. */
export const stanceFor = (ball, { angle, power }) =>
  along(ball, angle, -(ADDRESS + BACKSWING * power) * ball.radius);

/**
 * The balls that a seat may strike now: the one in its hand, or else those at rest that its layers
 * meet, with the nearest to its bat first.
 * @param {Scene} scene
 * @param {Pick<State, "balls" | "bats" | "match" | "hand">} state
 * @param {number | null} id
 * @returns {CueBall[]}
 */
export function cueBalls(scene, { balls, bats, match, hand }, id) {
  const [seat, bat] = [scene.bats?.[id ?? -1], bats.find((each) => each.id === id)];
  if (seat?.control !== "cue" || !bat || bat.present === false) return [];
  if (match && match.phase !== "playing") return [];
  const inHand = hand && (hand.bat ?? id) === id ? hand.ball : null;
  const definitions = new Map(scene.balls?.map((ball, index) => [ball.id ?? index, ball]));
  return balls
    .filter((ball) => (inHand === null ? !ball.held : ball.id === inHand) && !ball.vx && !ball.vy)
    .map((ball) => ({ radius: 0, ...definitions.get(ball.id), ...ball }))
    .filter((ball) => ball.radius && ball.mass !== "infinite" && layersMeet(seat, ball))
    .sort((a, b) => distance(a, bat) - distance(b, bat));
}

/**
 * A billiard ball gets a stick. A putt or a flick gets a wedge that grows with its power.
 * @param {Renderer} renderer
 * @param {number} id The seat.
 * @param {CueBall} ball
 * @param {Aim} aim
 */
export function drawCue({ context, view, palette }, id, ball, aim) {
  context.save();
  view.useScene(context);
  context.translate(ball.x, ball.y);
  context.rotate(aim.angle);
  context.scale(ball.radius, ball.radius);
  (takesSpin(ball) ? paintStick : paintWedge)(context, ADDRESS + BACKSWING * aim.power, palette.bats[id]);
  context.restore();
}

/**
 * Paints in radii of a ball that is at the origin, and is to go toward +x.
 * @typedef {(context: CanvasRenderingContext2D, behind: number, color: string) => void} CuePainter
 */

/** @type {CuePainter} */
function paintWedge(context, behind, color) {
  const halfWidth = 0.3 + 0.06 * behind;
  context.beginPath();
  context.arc(-behind, 0, halfWidth, Math.PI / 2, -Math.PI / 2);
  context.lineTo(-1.25, 0);
  context.closePath();
  Object.assign(context, { fillStyle: color, strokeStyle: "#000000a0", lineWidth: 0.12, lineJoin: "round" });
  context.globalAlpha = 0.85;
  context.fill();
  context.stroke();
}

/** @type {CuePainter} */
function paintStick(context, behind, color) {
  const { length, tip, butt } = STICK;
  const halfWidth = (/** @type {number} */ share) => tip + (butt - tip) * share;
  /** @type {(from: number, to: number, style: string | CanvasGradient, shift?: number) => void} */
  const band = (from, to, style, shift = 0) => {
    context.beginPath();
    for (const [share, side] of [[from, 1], [to, 1], [to, -1], [from, -1]])
      context.lineTo(-length * share, side * halfWidth(share) + shift);
    context.fillStyle = style;
    context.fill();
  };
  context.translate(0.6 - behind, 0);
  band(0, 1, "#00000038", 0.45);
  band(0, 1, "#e8cb9a");
  band(0, 0.008, "#4d8fd1");
  band(0.008, 0.03, "#fbfaf4");
  band(0.58, 1, "#2b1a12");
  band(0.68, 0.9, color);
  const roundness = context.createLinearGradient(0, -butt, 0, butt);
  ["#00000050", "#ffffff38", "#00000070"].forEach((tint, n) => roundness.addColorStop(n / 2, tint));
  band(0, 1, roundness);
}

/**
 * Draws the cue of each seat that is aiming, but for the viewer's own.
 * @param {Renderer} renderer
 * @param {Parameters<typeof cueBalls>[1]} state
 * @param {number | null} [own]
 */
export function drawCues(renderer, state, own) {
  for (const bat of state.bats) {
    const [ball] = bat.id === own ? [] : cueBalls(renderer.scene, state, bat.id);
    if (!ball) continue;
    const power = clamp((distance(bat, ball) / ball.radius - ADDRESS) / BACKSWING, 0, 1);
    drawCue(renderer, bat.id, ball, { angle: bearing(bat, ball), power });
  }
}
