// Turns states, which arrive late and unevenly, into what to draw at this moment.
//
// A player sees the balls, runners and flippers ahead of the latest state, where they will be when
// an input sent now reaches the server, and their own bat at the pointer. Other pointers cannot be
// predicted, so they are blended between states a little in the past. So is everything for a
// spectator, until the engine has loaded, and where predicting the balls would take too long.
import { clamp, rangeOf } from "../table/range.js";
import { blend } from "./blend.js";
import { ArrivalClock, STALL_MS } from "./clock.js";

/** @import { Controls, Point, Scene, State } from "../types.js" */
/** @import { Predictor } from "./predictor.js" */

/**
 * @typedef {object} Player
 * @property {number | null} bat
 * @property {Point | null} target Where the pointer is, if that is what steers.
 * @property {number} pingMs
 * @property {boolean} [paused]
 * @property {boolean} [predict] Whether to predict the balls too. Default true.
 */

/** @typedef {State & { lagging?: Point }} Frame `lagging` is where the server will have our bat. */

const LEAD_MAX_MS = 400;
const LEAD_EASING_MS = 400;
const STATES_KEPT = 24;
const LOAD_RETRY_MS = 5000;

/** @param {Scene} scene */
const tickMsOf = ({ tick_rate: rate = 60, time_scale: scale = 1 }) => 1000 / (rate * scale);

export class Motion {
  #scene;
  #clock;
  /** @type {Predictor | null} */ #predictor = null;
  /** @type {Controls[]} Sent since the last frame. */ #sent = [];
  /** @type {State[]} */ #states = [];
  /** @type {{ nowMs: number, state: State, frame: Frame } | null} */ #last = null;
  /** @type {number | null} */ #leadMs = null;
  #loadAtMs = -Infinity;
  #speed = 1;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#clock = new ArrivalClock(tickMsOf(scene));
  }

  /** Loads the engine. The first frame that could use it does this, so a visit never waits. */
  async load() {
    this.#loadAtMs = Infinity;
    const { Predictor, loadEngine } = await import("./predictor.js");
    await loadEngine();
    this.#predictor ??= new Predictor(this.#scene);
  }

  /**
   * Takes a changed scene, and keeps time if it ticks at the same rate.
   * @param {Scene} scene
   */
  setScene(scene) {
    this.#scene = scene;
    this.#predictor?.setScene(scene);
    this.#clock.tickMs = tickMsOf(scene) / this.#speed;
  }

  /** @param {number} speed The room's share of its usual speed. */
  setSpeed(speed) {
    if (speed === this.#speed) return;
    this.#speed = speed;
    this.#clock.tickMs = tickMsOf(this.#scene) / speed;
    this.#clock.restart();
  }

  /**
   * The point nearest to `target` at which a bat may be.
   * @param {number} bat
   * @param {Point} target
   * @returns {Point}
   */
  allowed(bat, target) {
    if (this.#scene.solver === "discrete") return target;
    const [left, top, right, bottom] = rangeOf(this.#scene, (this.#scene.bats ?? [])[bat]);
    return { x: clamp(target.x, left, right), y: clamp(target.y, top, bottom) };
  }

  /**
   * Notes what has just been sent in a `bat` message.
   * @param {Controls} controls
   */
  control(controls) {
    this.#sent.push(controls);
  }

  /**
   * @param {State} state
   * @param {number} nowMs When it arrived.
   */
  push(state, nowMs) {
    this.#states = [...this.#states.filter(({ tick }) => tick < state.tick), state].slice(
      -STATES_KEPT,
    );
    this.#clock.note(state.tick, nowMs);
  }

  /**
   * What to draw, or null before the first state.
   * @param {number} nowMs
   * @param {Player} player
   * @returns {Frame | null}
   */
  frame(nowMs, player) {
    const state = this.#states.at(-1);
    if (!state) return null;
    const last = this.#last;
    const elapsedMs = nowMs - (last?.nowMs ?? nowMs);
    // A tab that wakes up reads its backlog in a burst. Hold the picture until that is over.
    const racing =
      last && (state.tick - last.state.tick) * this.#clock.tickMs > 2 * elapsedMs + STALL_MS;
    if (player.paused) this.#clock.restart();
    const frame = racing ? last.frame : this.#compose(state, nowMs, elapsedMs, player);
    this.#last = { nowMs, state, frame };
    this.#sent = [];
    return frame;
  }

  /**
   * @param {State} state
   * @param {number} nowMs
   * @param {number} elapsedMs
   * @param {Player} player
   * @returns {Frame}
   */
  #compose(state, nowMs, elapsedMs, { bat, target, pingMs, paused, predict = true }) {
    const past = paused ? state : this.#past(nowMs);
    const tick = this.#inputTick(state, nowMs, elapsedMs, pingMs);
    if (bat === null || paused || !this.#scene.bats?.[bat]) {
      this.#predictor?.forget();
      return past;
    }
    // The discrete solver's faults are there to be seen, so it is never predicted.
    if (this.#scene.solver !== "discrete") {
      const sent = target ? [...this.#sent, { x: target.x, y: target.y }] : this.#sent;
      const view = { states: this.#states, past, tick, elapsedMs, bat, sent, predict };
      const frame = this.#predictor?.frame(view);
      if (frame) return frame;
      if (nowMs >= this.#loadAtMs) this.load().catch(() => (this.#loadAtMs = nowMs + LOAD_RETRY_MS));
    }
    const own = target && this.#scene.bats[bat].control !== "run" && this.allowed(bat, target);
    return { ...past, bats: past.bats.map((each) => (each.id === bat ? { ...each, ...own } : each)) };
  }

  /**
   * A blend that is just late enough for the next state to have come.
   * @param {number} nowMs
   */
  #past(nowMs) {
    const states = this.#states;
    const tick = this.#clock.tickAt(nowMs - 2 * this.#clock.jitterMs) - 1;
    const next = states.findIndex((state) => state.tick >= tick);
    return next < 0
      ? states[states.length - 1]
      : blend(states[Math.max(0, next - 1)], states[next], tick);
  }

  /**
   * The tick that the server will be at when an input sent now gets there.
   * @param {State} state
   * @param {number} nowMs
   * @param {number} elapsedMs
   * @param {number} pingMs
   */
  #inputTick(state, nowMs, elapsedMs, pingMs) {
    const { tickMs, jitterMs } = this.#clock;
    this.#leadMs =
      pingMs + ((this.#leadMs ?? pingMs) - pingMs) * Math.exp(-elapsedMs / LEAD_EASING_MS);
    // When states stop coming, so does the picture.
    const furthest =
      state.tick + 1 + Math.min(LEAD_MAX_MS, this.#leadMs + 4 * jitterMs + 80) / tickMs;
    return Math.max(state.tick, Math.min(furthest, this.#clock.tickAt(nowMs + this.#leadMs)));
  }
}
