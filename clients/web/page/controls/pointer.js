// Turns the mouse, a finger or the keyboard into a target for our bat.
import { pointerAt } from "../../table/view.js";
import { isGameKey } from "../keys.js";
import { FINGER_CLEARANCE } from "../layout.js";

/** @import { Point } from "../../types.js" */
/** @import { Game } from "../game.js" */

/** Keys go by position, so WASD is the same four on any layout. */
export const KEYS = new Map([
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

/** @type {import("../features/controls.js").Scheme} */
export const pointer = {
  suits: () => true,
  hint: (touch, { experiment }) =>
    `Move the ringed bat ${touch || experiment ? "by dragging" : "with the mouse or the arrow keys"}`,
  start(game, signal) {
    followPointer(game, signal, (target) => game.table.move(target));
    followKeys(game, signal);
  },
};

/**
 * @param {Game} game
 * @param {AbortSignal} signal
 * @param {(target: Point, touch: boolean) => void} onPoint Is given where the bat should be.
 */
export function followPointer(game, signal, onPoint) {
  const { table } = game;
  const { canvas, view } = table.renderer;
  const point = (/** @type {PointerEvent} */ event) => {
    // A mouse that overshoots the canvas still steers. A finger that began elsewhere does not.
    const { target, pointerType, isPrimary } = event;
    const onPanel = target instanceof Element && target.closest("#side");
    if (!isPrimary || (pointerType === "mouse" ? onPanel : target !== canvas)) return;
    if (!game.pointerSteers()) return;
    const at = pointerAt(canvas, event);
    const touch = pointerType === "touch";
    if (touch) at.y -= FINGER_CLEARANCE + (table.ownBat?.radius ?? 0) * view.scale;
    onPoint(view.toScene(at), touch);
  };
  addEventListener("pointerdown", point, { signal });
  addEventListener("pointermove", point, { signal });
}

/**
 * @param {Game} game
 * @param {AbortSignal} signal
 */
export function followKeys({ table, onFrame }, signal) {
  /** @type {Set<string>} */
  const held = new Set();
  let heldMs = 0;
  const press = (/** @type {KeyboardEvent} */ event) => {
    if (!KEYS.has(event.code) || !isGameKey(event)) return;
    event.preventDefault();
    held.add(event.code);
  };
  const steer = (/** @type {number} */ elapsedMs) => {
    const { view, scene } = table.renderer;
    const bat = table.ownBat;
    const [right, down] = [0, 1].map((axis) =>
      Math.sign([...held].reduce((sum, code) => sum + (KEYS.get(code)?.[axis] ?? 0), 0)),
    );
    heldMs = right || down ? heldMs + elapsedMs : 0;
    if (!bat || !heldMs) return;
    const ramp = Math.min(1, 0.3 + heldMs / KEY_RAMP_MS);
    const speed = ramp * Math.min(KEY_SPEED * Math.max(...scene.size), bat.max_speed ?? Infinity);
    const pixels = (speed * view.scale * Math.min(elapsedMs, 50)) / 1000 / Math.hypot(right, down);
    const { x, y } = view.toScreen(bat);
    table.move(view.toScene({ x: x + right * pixels, y: y + down * pixels }));
  };
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", ({ code }) => held.delete(code), { signal });
  addEventListener("blur", () => held.clear(), { signal });
  onFrame.add(steer);
  signal.addEventListener("abort", () => onFrame.delete(steer));
}
