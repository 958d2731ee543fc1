// Our recent controls, each by the tick at which it should reach the server.

/** @import { Controls, State } from "../types.js" */

/** @typedef {{ tick: number, controls: Controls }} Input */

/** A shot that no state shows this many seconds after it was due has been refused. */
const SHOT_PATIENCE_S = 0.25;

export class Inputs {
  /** @type {Controls} What was due before the latest state, and still holds. */ #held = {};
  /** @type {Input[]} */ #pending = [];
  /** @type {Input | null} */ #shot = null;

  /** The point that we last aimed at, unless a `move` has replaced it. */
  get target() {
    const steers = (/** @type {Input} */ { controls }) => controls.move || controls.x !== undefined;
    const { x, y } = this.#pending.findLast(steers)?.controls ?? this.#held;
    return x === undefined || y === undefined ? null : { x, y };
  }

  /**
   * @param {Controls} controls
   * @param {number} tick
   */
  add({ x, y, move, buttons, shot }, tick) {
    // Placing a ball in hand is left out: the server says where that lands.
    const controls = { ...(x !== undefined && { x, y }), ...(move && { move }), ...(buttons && { buttons }) };
    const last = this.#pending.at(-1);
    if (shot) this.#shot = { tick, controls: { shot } };
    // While states stand still so does the tick, and only the latest target counts.
    if (last?.tick === tick && !last.controls.buttons && controls.x !== undefined) {
      this.#pending.pop();
    }
    if (Object.keys(controls).length) this.#pending.push({ tick, controls });
  }

  /**
   * Forgets those that were due before this state, but for what they still hold.
   * @param {State} state
   * @param {number} tickRate
   */
  settle(state, tickRate) {
    this.#held = this.#heldAt(state.tick);
    this.#pending = this.#pending.filter(({ tick }) => tick >= state.tick);
    if (this.#shot && state.tick > this.#shot.tick + SHOT_PATIENCE_S * tickRate) this.#shot = null;
  }

  /**
   * What to apply to a state, in order. The server may play a shot a little before or after it was
   * due, so that applies for as long as its ball stands still.
   * @param {State} state
   * @returns {Input[]}
   */
  after(state) {
    const held = this.#heldAt(state.tick);
    const inputs = Object.keys(held).length ? [{ tick: -1, controls: held }] : [];
    const struck = state.balls.find(({ id }) => id === this.#shot?.controls.shot?.ball);
    const shots = this.#shot && struck && !struck.vx && !struck.vy ? [this.#shot] : [];
    const pending = this.#pending.filter(({ tick }) => tick >= state.tick);
    return [...inputs, ...pending, ...shots].sort((a, b) => a.tick - b.tick);
  }

  /** @param {number} end */
  #heldAt(end) {
    let { buttons, ...steering } = this.#held;
    for (const { tick, controls } of this.#pending) {
      if (tick >= end) continue;
      const { buttons: pressed, ...steered } = controls;
      buttons = pressed ?? buttons;
      if (Object.keys(steered).length) steering = steered;
    }
    return { ...steering, ...(buttons && { buttons }) };
  }
}
