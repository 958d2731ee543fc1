// Aiming a cue on the table itself, and by the keyboard.
import { TAU } from "../../table/arcs.js";
import { bearing, distance } from "../../table/cues.js";
import { pointerAt } from "../../table/view.js";
import { isGameKey } from "../keys.js";

/** @import { Point } from "../../types.js" */
/** @import { Game } from "../game.js" */
/** @import { Cue } from "./cue.js" */

// In screen pixels.
const GRIP = { mouse: 10, touch: 26 }; // How far outside a ball in hand it can be picked up.
const TAP_SLIP = 6; // A finger that moves less than this has tapped.
const STEADY = 20; // Nearer to the ball than this, a finger's bearing is too jumpy to follow.

const POWER_PER_WHEEL_NOTCH = 0.02;

/** Aiming takes the keyboard back from whichever button was last pressed. */
export function claimKeys() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/**
 * A mouse points the cue while its button is down. A finger would hide the mark, so a tap points the
 * cue, and a drag anywhere turns it from where it was.
 * @param {Cue} cue
 * @param {Game} game
 * @param {AbortSignal} signal
 */
export function listenToPointer(cue, { table }, signal) {
  const { canvas, view } = table.renderer;
  const pointOf = (/** @type {PointerEvent} */ event) => view.toScene(pointerAt(canvas, event));
  const pixels = (/** @type {Point} */ a, /** @type {Point} */ b) => distance(a, b) * view.scale;
  const aimAt = (/** @type {Point} */ point) => cue.ball && cue.adjust({ angle: bearing(cue.ball, point) });
  /** @type {((to: Point) => void) | null} What a drag does. */ let drag = null;
  /** @type {Point | null} Where a press began, until it has moved too far to be a tap. */ let tap = null;

  /** @type {(ball: Point, from: Point) => typeof drag} */
  const carry = ({ x, y }, from) => (to) => cue.place({ x: x + to.x - from.x, y: y + to.y - from.y });

  /** @type {(ball: Point, from: Point) => typeof drag} */
  const swing = (ball, from) => (to) => {
    const isSteady = Math.min(pixels(ball, from), pixels(ball, to)) > STEADY;
    if (isSteady) cue.adjust({ angle: cue.angle + bearing(ball, to) - bearing(ball, from) });
    from = to;
  };

  const begin = (/** @type {PointerEvent} */ event) => {
    const { ball } = cue;
    if (!event.isPrimary || event.button !== 0) return;
    drag = tap = null;
    if (!ball || !cue.isOurTurn) return;
    claimKeys();
    const [point, isTouch] = [pointOf(event), event.pointerType === "touch"];
    if (cue.choose((other) => distance(other, point) < other.radius)) return;
    const gap = pixels(ball, point) - ball.radius * view.scale;
    if (cue.hand && gap < (isTouch ? GRIP.touch : GRIP.mouse)) drag = carry(ball, point);
    else drag = isTouch ? swing(ball, point) : aimAt;
    if (drag === aimAt) aimAt(point);
    else if (gap > 0) tap = point;
  };
  const move = (/** @type {PointerEvent} */ event) => {
    if (!cue.isOurTurn) drag = tap = null;
    if (!event.isPrimary || !drag || (tap && pixels(tap, pointOf(event)) < TAP_SLIP)) return;
    tap = null;
    drag(pointOf(event));
  };
  const end = (/** @type {PointerEvent} */ { type, isPrimary }) => {
    if (!isPrimary) return;
    if (tap && type === "pointerup") aimAt(tap);
    drag = tap = null;
  };
  const wheel = (/** @type {WheelEvent} */ { deltaY, ctrlKey }) =>
    ctrlKey || cue.adjust({ power: cue.power - POWER_PER_WHEEL_NOTCH * Math.sign(deltaY) });
  canvas.addEventListener("pointerdown", begin, { signal });
  canvas.addEventListener("wheel", wheel, { signal, passive: true });
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", end, { signal });
  addEventListener("pointercancel", end, { signal });
}

// A tap on a key is one step. Held, it makes more and more steps a second. Shift makes them finer.
const STEP = { angle: TAU / 1440, power: 0.01, tip: 0.1, pixels: 3 };
const HOLD = { delayMs: 180, rampMs: 1200, first: 15, most: 60, mostForAngle: 400 };
const FINE = 0.1;

/**
 * @param {Cue} cue
 * @param {Game} game
 * @param {AbortSignal} signal
 */
export function listenToKeys(cue, { table, onFrame }, signal) {
  const { view } = table.renderer;
  /** @type {Point | null} While there is no room for the ball, the keys move this on past. */
  let blockedAt = null;

  /** @typedef {(steps: number) => void} Action */
  /** @type {(sign: number) => Action} */
  const turn = (sign) => (steps) => cue.adjust({ angle: cue.angle + sign * steps * STEP.angle });
  /** @type {(sign: number) => Action} */
  const draw = (sign) => (steps) => cue.adjust({ power: cue.power + sign * steps * STEP.power });
  /** @type {(right: number, up: number) => Action} */
  const spin = (right, up) => (steps) => {
    const [[side, top], step] = [cue.tip, steps * STEP.tip];
    cue.adjust({ tip: right || up ? [side + right * step, top + up * step] : [0, 0] });
  };
  /** @type {(right: number, down: number) => Action} */
  const carry = (right, down) => (steps) => {
    if (!cue.ball || !cue.hand) return;
    const [{ x, y }, step] = [view.toScreen(blockedAt ?? cue.ball), steps * STEP.pixels];
    const point = view.toScene({ x: x + right * step, y: y + down * step });
    blockedAt = cue.place(point) ? null : point;
  };

  /** @type {Record<string, Action | undefined>} By position, so they are the same on any layout. */
  const actions = {
    ...{ ArrowLeft: turn(-1), ArrowRight: turn(1), ArrowUp: draw(1), ArrowDown: draw(-1) },
    ...{ KeyW: carry(0, -1), KeyA: carry(-1, 0), KeyS: carry(0, 1), KeyD: carry(1, 0) },
    ...{ KeyT: spin(0, 1), KeyF: spin(-1, 0), KeyV: spin(0, -1), KeyG: spin(1, 0), KeyX: spin(0, 0) },
  };
  /** @type {Map<string, number>} How long each key has been down, in milliseconds. */
  const held = new Map();
  let scale = 1;

  const press = (/** @type {KeyboardEvent} */ event) => {
    const { code, repeat, target } = event;
    scale = event.shiftKey ? FINE : 1;
    if (!isGameKey(event)) return;
    if (code === "Space" && target === document.body && !repeat) cue.shoot();
    if (code === "KeyN" && !repeat) cue.choose(() => true);
    if (!actions[code] || !cue.isOurTurn) return;
    event.preventDefault();
    if (repeat) return;
    claimKeys();
    held.set(code, 0);
    actions[code](scale);
  };
  const release = (/** @type {KeyboardEvent} */ { code, shiftKey }) => {
    scale = shiftKey ? FINE : 1;
    held.delete(code);
    if (held.size === 0) blockedAt = null;
  };
  const hold = (/** @type {number} */ elapsedMs) => {
    if (!cue.isOurTurn) held.clear();
    const stepMs = Math.min(elapsedMs, 50);
    for (const [code, heldMs] of held) {
      held.set(code, heldMs + stepMs);
      if (heldMs < HOLD.delayMs) continue;
      const most = code === "ArrowLeft" || code === "ArrowRight" ? HOLD.mostForAngle : HOLD.most;
      const ramp = Math.min(1, (heldMs - HOLD.delayMs) / HOLD.rampMs) ** 2;
      actions[code]?.((scale * (HOLD.first + ramp * (most - HOLD.first)) * stepMs) / 1000);
    }
  };
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", release, { signal });
  addEventListener("blur", () => held.clear(), { signal });
  onFrame.add(hold);
  signal.addEventListener("abort", () => onFrame.delete(hold));
}
