// Balls and bats as small cached pictures: so that each is shaded once and not on every frame.
import { TAU } from "./arcs.js";
import { shade } from "./colors.js";

/** @typedef {(context: CanvasRenderingContext2D, color: string) => void} Painter */

/** How far a sprite reaches from its centre, in radii. Its shadow needs the room. */
export const SPRITE_REACH = 1.3;
const RADIUS_MAX = 256;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} radius
 * @param {string | CanvasGradient} fill
 */
function disc(context, radius, fill) {
  context.fillStyle = fill;
  context.beginPath();
  context.arc(0, 0, radius, 0, TAU);
  context.fill();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} radius
 * @param {string} color
 * @param {number} gloss
 */
function dome(context, radius, color, gloss) {
  const light = context.createRadialGradient(-0.35 * radius, -0.4 * radius, 0, 0, 0, 1.1 * radius);
  light.addColorStop(0, shade(color, gloss));
  light.addColorStop(0.45, color);
  light.addColorStop(1, shade(color, -0.22));
  disc(context, radius, light);
}

/** @param {CanvasRenderingContext2D} context */
function shadow(context) {
  const dark = context.createRadialGradient(0.04, 0.1, 0.8, 0.04, 0.1, 1.18);
  dark.addColorStop(0, "#0006");
  dark.addColorStop(1, "#0000");
  disc(context, SPRITE_REACH, dark);
}

/** @type {Painter} */
export function paintBall(context, color) {
  shadow(context);
  dome(context, 1, color, 0.5);
}

/** @type {Painter} */
export function paintFlat(context, color) {
  disc(context, 1, color);
}

/** @type {Painter} */
export function paintBat(context, color) {
  shadow(context);
  dome(context, 1, color, 0.25);
  disc(context, 0.76, shade(color, -0.24));
  dome(context, 0.46, color, 0.55);
}

/** @type {Painter} */
export function paintRunner(context, color) {
  shadow(context);
  disc(context, 1, shade(color, -0.6));
  dome(context, 0.86, color, 0.2);
}

/** @type {Painter} */
export function paintShadow(context) {
  shadow(context);
}

/**
 * The light on a ball, to lay over its markings.
 * @type {Painter}
 */
export function paintGloss(context) {
  const light = context.createRadialGradient(-0.35, -0.4, 0, 0, 0, 1.05);
  light.addColorStop(0, "#ffffff80");
  light.addColorStop(0.3, "#ffffff00");
  light.addColorStop(0.6, "#00000008");
  light.addColorStop(1, "#00000060");
  disc(context, 1, light);
}

/** The sprites that have been painted so far. */
export class Sprites {
  /** @type {Map<string, HTMLCanvasElement>} */
  #cache = new Map();

  /**
   * @param {Painter} painter Paints a body of radius 1 at the origin.
   * @param {string} color
   * @param {number} radius In device pixels. The sprite is at least this sharp.
   */
  get(painter, color, radius) {
    const side = Math.ceil(2 * SPRITE_REACH * Math.min(RADIUS_MAX, Math.max(1, radius)));
    const key = `${painter.name} ${color} ${side}`;
    let sprite = this.#cache.get(key);
    if (!sprite) {
      sprite = Object.assign(document.createElement("canvas"), { width: side, height: side });
      const context = /** @type {CanvasRenderingContext2D} */ (sprite.getContext("2d"));
      const scale = side / (2 * SPRITE_REACH);
      context.setTransform(scale, 0, 0, scale, side / 2, side / 2);
      painter(context, color);
      this.#cache.set(key, sprite);
    }
    return sprite;
  }
}
