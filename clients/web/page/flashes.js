// What an `effect` event looks like: a glow and a ring at its point, and its text floating up.
import { TAU } from "../table/arcs.js";
import { clamp } from "../table/range.js";
import { FONT } from "../table/table.js";

/** @import { Renderer } from "../table/renderer.js" */
/** @import { GameEvent, Pair, Point } from "../types.js" */

/** @typedef {{ color: string, size: number }} Look */

const FLASH_S = 0.35;
const TEXT_S = 1.1;
const SHOWN_MAX = 24;
const CALM = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {Look} */
const PLAIN = { color: "#ffffff", size: 1 };

/** @type {Map<string | undefined, Look>} */
const LOOKS = new Map(
  Object.entries({
    foul: { color: "#ff6b6b", size: 1.3 },
    drain: { color: "#ff6b6b", size: 1.3 },
    splash: { color: "#8fd8ff", size: 1.4 },
    bumper: { color: "#fff0a0", size: 1.1 },
    bonus: { color: "#ffd84d", size: 1.4 },
    cheer: { color: "#ffd84d", size: 2.2 },
    jackpot: { color: "#ffd84d", size: 2.2 },
  }),
);

export class Flashes {
  /** @type {(Look & { point: Pair, text?: string, startS: number })[]} */
  #showing = [];

  /**
   * @param {GameEvent} event Any but an effect with a point is ignored.
   * @param {number} nowS By any clock, which in a replay may stop or go back.
   */
  add({ type, name, point, text }, nowS) {
    if (type !== "effect" || !point) return;
    const flash = { ...(LOOKS.get(name) ?? PLAIN), point, text, startS: nowS };
    this.#showing = [...this.#showing, flash].slice(-SHOWN_MAX);
  }

  /**
   * @param {Renderer} renderer
   * @param {number} nowS
   */
  draw({ context, view }, nowS) {
    this.#showing = this.#showing.filter(({ startS }) => nowS >= startS && nowS < startS + TEXT_S);
    const unit = clamp(Math.min(view.width, view.height) / 28, 13, 22);
    for (const { point, text, color, size, startS } of this.#showing) {
      const at = view.toScreen({ x: point[0], y: point[1] });
      const age = nowS - startS;
      context.save();
      view.useScreen(context);
      if (age < FLASH_S && !CALM.matches) drawFlash(context, at, size * unit, color, age / FLASH_S);
      if (text) drawText(context, text, at, size * unit, color, age / TEXT_S, view.width);
      context.restore();
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} at
 * @param {number} pixels
 * @param {string} color
 * @param {number} progress From 0 to 1.
 */
function drawFlash(context, { x, y }, pixels, color, progress) {
  const radius = pixels * (1.2 + 1.6 * Math.sqrt(progress));
  const glow = context.createRadialGradient(x, y, 0, x, y, radius);
  glow.addColorStop(0, color);
  glow.addColorStop(1, `${color}00`);
  context.globalAlpha = 0.85 * (1 - progress);
  Object.assign(context, { fillStyle: glow, strokeStyle: color, lineWidth: 2 * (1 - progress) });
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
  context.fill();
  context.stroke();
}

/**
 * The text is kept on the canvas, since goals and cups lie near its edges.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {Point} at
 * @param {number} pixels
 * @param {string} color
 * @param {number} progress From 0 to 1.
 * @param {number} width Of the canvas.
 */
function drawText(context, text, at, pixels, color, progress, width) {
  context.font = `800 ${pixels}px ${FONT}`;
  const half = Math.min(width, context.measureText(text).width + pixels) / 2;
  const rise = pixels * (1.2 + (CALM.matches ? 0 : 1.5 * Math.sqrt(progress)));
  const [x, y] = [clamp(at.x, half, width - half), Math.max(pixels, at.y - rise)];
  context.globalAlpha = Math.min(1, 3 * (1 - progress));
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  Object.assign(context, { fillStyle: color, strokeStyle: "#000000c0", lineWidth: pixels / 5 });
  context.strokeText(text, x, y, 2 * half);
  context.fillText(text, x, y, 2 * half);
}
