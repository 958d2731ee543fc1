// Turns the mouse, a finger or the keyboard into a target for our bat.
import { pointerAt } from "../table/view.js";

/** @import { Point } from "../types.js" */
/** @import { View } from "../table/view.js" */

/**
 * @typedef {object} Steered
 * @property {() => (Point & { radius: number, max_speed?: number }) | undefined} bat As it is drawn.
 * @property {(target: Point) => void} move
 */

/** The bat's edge stays this far above a finger, in screen pixels. */
export const FINGER_CLEARANCE = 30;

/** Keys go by position, so WASD is the same four on any layout. */
const KEYS = new Map([
  ["ArrowLeft", [-1, 0]],
  ["KeyA", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["KeyD", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["KeyW", [0, -1]],
  ["ArrowDown", [0, 1]],
  ["KeyS", [0, 1]],
]);

const KEY_SPEED = 0.9; // Lengths of the table a second.
const KEY_RAMP_MS = 160; // A tap moves the bat a little, and holding brings it up to speed.

/**
 * Whether a key press is meant for the game, and not for a field, a dialog or the browser.
 * @param {KeyboardEvent} event
 */
export function isGameKey({ target, ctrlKey, metaKey, altKey }) {
  const typing =
    target instanceof Element && target.closest("dialog, input:not([type=checkbox]), select");
  return !(typing || ctrlKey || metaKey || altKey);
}

export class Steering {
  /** @type {Set<string>} */ #held = new Set();
  #heldMs = 0;
  #view;
  #steered;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {View} view
   * @param {Steered} steered
   */
  constructor(canvas, view, steered) {
    this.#view = view;
    this.#steered = steered;
    const point = (/** @type {PointerEvent} */ event) => {
      // A mouse that overshoots the canvas still steers. A finger that began elsewhere does not.
      if (
        event.pointerType === "mouse"
          ? document.querySelector("dialog[open]")
          : event.target !== canvas
      )
        return;
      if (!event.isPrimary) return;
      const at = pointerAt(canvas, event);
      if (event.pointerType === "touch")
        at.y -= FINGER_CLEARANCE + (steered.bat()?.radius ?? 0) * view.scale;
      steered.move(view.toScene(at));
    };
    addEventListener("pointerdown", point);
    addEventListener("pointermove", point);
    addEventListener("keydown", (event) => {
      if (!KEYS.has(event.code) || !isGameKey(event)) return;
      event.preventDefault();
      this.#held.add(event.code);
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
  }

  /**
   * Moves the target by the keys that are held. Call it once a frame.
   * @param {number} elapsedMs
   * @param {number} tableLength
   */
  followKeys(elapsedMs, tableLength) {
    const bat = this.#steered.bat();
    const [right, down] = [0, 1].map((axis) =>
      Math.sign([...this.#held].reduce((sum, code) => sum + (KEYS.get(code)?.[axis] ?? 0), 0)),
    );
    this.#heldMs = right || down ? this.#heldMs + elapsedMs : 0;
    if (!bat || !this.#heldMs) return;
    const ramp = Math.min(1, 0.3 + this.#heldMs / KEY_RAMP_MS);
    const speed = ramp * Math.min(KEY_SPEED * tableLength, bat.max_speed ?? Infinity);
    const pixels =
      (speed * this.#view.scale * Math.min(elapsedMs, 50)) / 1000 / Math.hypot(right, down);
    const { x, y } = this.#view.toScreen(bat);
    this.#steered.move(this.#view.toScene({ x: x + right * pixels, y: y + down * pixels }));
  }
}
