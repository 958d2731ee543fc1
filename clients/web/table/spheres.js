// Balls whose markings turn with them. A state gives a sphere's spin and roll but not which way it
// faces, so each viewer adds that up from frame to frame.
import { channels } from "./colors.js";
import { FONT } from "./table.js";
import { quarterTurned } from "./view.js";

/** @import { Ball, SceneBall } from "../types.js" */

/** @typedef {[number, number, number]} Vector On the screen: right, down, and toward the viewer. */

const SIDE_MAX = 96; // Of the picture, in device pixels.
const LABEL_SIDE = 48;
const SPOT = 0.5; // The radius of the white spot round a label, as a share of the ball's.
const BAND = 0.58; // Half the width of a stripe.
const DOT = 0.16;
const IVORY = [248, 245, 234];
const INK = [20, 20, 24];

/** @type {(a: Vector, b: Vector) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/**
 * Rodrigues' rotation.
 * @param {Vector} v
 * @param {Vector} turn Its direction is the axis, and its length the angle.
 * @returns {Vector}
 */
export function rotated(v, turn) {
  const angle = Math.hypot(...turn);
  const k = /** @type {Vector} */ (turn.map((part) => part / angle));
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const across = [k[1] * v[2] - k[2] * v[1], k[2] * v[0] - k[0] * v[2], k[0] * v[1] - k[1] * v[0]];
  const along = dot(k, v) * (1 - cos);
  return /** @type {Vector} */ (v.map((part, i) => part * cos + across[i] * sin + k[i] * along));
}

/**
 * A square of pixels, opaque where the letters are.
 * @param {string} label
 */
function stencilOf(label) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: LABEL_SIDE,
    height: LABEL_SIDE,
  });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.font = `800 ${0.74 * LABEL_SIDE}px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillText(label, LABEL_SIDE / 2, 0.54 * LABEL_SIDE, 0.8 * LABEL_SIDE);
  return context.getImageData(0, 0, LABEL_SIDE, LABEL_SIDE).data;
}

export class Sphere {
  /** @type {Vector[]} The label's right, its down, and its outward direction. */
  axes = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];

  #canvas = document.createElement("canvas");
  #stale = true;
  #color;
  #striped;
  #stencil;

  /**
   * @param {Pick<SceneBall, "label" | "striped">} looks
   * @param {string} color
   */
  constructor({ label, striped = false }, color) {
    this.#color = channels(color);
    this.#striped = striped;
    this.#stencil = label ? stencilOf(label) : undefined;
  }

  /**
   * @param {Ball} ball
   * @param {number} radius In scene units.
   * @param {number} seconds Since the last call.
   * @param {number} viewTurn
   */
  roll({ spin = 0, roll: [x, y] = [0, 0] }, radius, seconds, viewTurn) {
    const { x: right, y: down } = quarterTurned({ x, y }, viewTurn);
    /** @type {Vector} The top of the ball goes the way that it rolls. */
    const turn = [(-down * seconds) / radius, (right * seconds) / radius, spin * seconds];
    if (!(Math.hypot(...turn) > 1e-6)) return;
    this.axes = this.axes.map((axis) => rotated(axis, turn));
    this.#stale = true;
  }

  /**
   * The markings alone, unlit, filling a square.
   * @param {number} radius In device pixels.
   */
  picture(radius) {
    const side = Math.min(SIDE_MAX, Math.ceil(3 * radius));
    if (this.#stale || this.#canvas.width !== side) {
      Object.assign(this.#canvas, { width: side, height: side });
      this.#canvas.getContext("2d")?.putImageData(this.#paint(side), 0, 0);
      this.#stale = false;
    }
    return this.#canvas;
  }

  /** @param {number} side */
  #paint(side) {
    const image = new ImageData(side, side);
    const half = side / 2;
    /** @type {Vector} */
    const point = [0, 0, 0];
    for (let at = 0; at < side * side; at++) {
      point[0] = ((at % side) + 0.5) / half - 1;
      point[1] = (Math.floor(at / side) + 0.5) / half - 1;
      const out = point[0] ** 2 + point[1] ** 2;
      point[2] = Math.sqrt(Math.max(0, 1 - out));
      const [right, down, front] = this.axes;
      const color = this.#colorAt(dot(point, right), dot(point, down), dot(point, front));
      for (let channel = 0; channel < 3; channel++) image.data[4 * at + channel] = color[channel];
      image.data[4 * at + 3] = 255 * (half * (1 - Math.sqrt(out)) + 0.5);
    }
    return image;
  }

  /**
   * A label is on two opposite sides. A ball with no markings gets six dots, so that it is seen to roll.
   * @param {number} u
   * @param {number} v
   * @param {number} w
   */
  #colorAt(u, v, w) {
    if (this.#stencil && u * u + v * v < SPOT * SPOT) {
      const column = Math.floor(((Math.sign(w) * u) / SPOT + 1) * 0.5 * LABEL_SIDE);
      const row = Math.floor((v / SPOT + 1) * 0.5 * LABEL_SIDE);
      return this.#stencil[4 * (row * LABEL_SIDE + column) + 3] > 127 ? INK : IVORY;
    }
    if (this.#striped) return Math.abs(v) < BAND ? this.#color : IVORY;
    const dotted = !this.#stencil && Math.max(u * u, v * v, w * w) > 1 - DOT * DOT;
    return dotted ? this.#color.map((value) => 0.55 * value) : this.#color;
  }
}
