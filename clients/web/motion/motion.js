// Turns states, which arrive late and unevenly, into what to draw at this moment.
//
// A player sees the balls ahead of the latest state, where they will be when an input sent now
// reaches the server, and their own bat at the pointer. Other bats cannot be predicted, so they are
// blended between states a little in the past. So is everything for a spectator, and in a scene that
// the prediction does not cover.
import { blend, jumped } from "./blend.js";
import { Prediction } from "./prediction.js";

/** @import { Ball, Point, Scene, State } from "../types.js" */

/**
 * @typedef {object} Player
 * @property {number | null} bat
 * @property {Point | null} target Where the pointer is.
 * @property {number} pingMs
 * @property {boolean} [paused]
 * @property {boolean} [predict] Default true.
 */

/** @typedef {State & { lagging?: Point }} Frame `lagging` is where the server will have our bat. */

const LEAD_MAX_MS = 400;
const STALL_MS = 250; // A state this far from its expected time restarts the clock.
const CORRECTION_MS = 45; // The time constant with which a wrong prediction is put right.
const LEAD_EASING_MS = 400;
const STATES_KEPT = 24;

/** Works out which tick is arriving at a given time, on average. */
class ArrivalClock {
  /** The mean distance of arrivals from their expected times. */
  jitterMs = 0;
  #zeroMs = 0;
  #samples = 0;

  /** @param {number} tickMs */
  constructor(tickMs) {
    this.tickMs = tickMs;
  }

  restart() {
    this.#samples = 0;
  }

  /**
   * @param {number} tick
   * @param {number} nowMs
   */
  note(tick, nowMs) {
    const error = nowMs - tick * this.tickMs - this.#zeroMs;
    if (Math.abs(error) > STALL_MS) this.restart();
    if (this.#samples) this.jitterMs += 0.02 * (Math.abs(error) - this.jitterMs);
    this.#zeroMs += error / Math.min(++this.#samples, 60);
  }

  /** @param {number} nowMs */
  tickAt(nowMs) {
    return (nowMs - this.#zeroMs) / this.tickMs;
  }
}

export class Motion {
  #scene;
  #prediction;
  #clock;
  /** @type {State[]} */ #states = [];
  /** @type {(Point & { tick: number })[]} Our recent targets, by the tick they reach. */ #inputs =
    [];
  /** @type {Map<number, Point>} What is left to put right, by ball. */ #errors = new Map();
  /** @type {{ nowMs: number, state: State, frame: Frame } | null} */ #last = null;
  /** @type {number | null} */ #leadMs = null;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#prediction = new Prediction(scene);
    this.#clock = new ArrivalClock(1000 * this.#prediction.tickSeconds);
  }

  /**
   * Takes a changed scene, and keeps time if it ticks at the same rate.
   * @param {Scene} scene
   */
  setScene(scene) {
    this.#scene = scene;
    this.#prediction = new Prediction(scene);
    this.#clock.tickMs = 1000 * this.#prediction.tickSeconds;
  }

  /**
   * The point nearest to `target` at which a bat may be.
   * @param {number} bat
   * @param {Point} target
   */
  allowed(bat, target) {
    return this.#prediction.allowed(bat, target);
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
    if (bat === null || paused) return past;
    const tick = this.#inputTick(state, nowMs, elapsedMs, pingMs);
    if (target) this.#inputs.push({ ...target, tick });
    while (this.#inputs[1]?.tick < state.tick - STATES_KEPT) this.#inputs.shift();
    if (this.#inputs.at(-2)?.tick === tick) this.#inputs.splice(-2, 1);

    const predicted = predict && this.#prediction.covers(state);
    const ahead = this.#ahead(predicted ? state : { ...state, balls: [] }, tick, bat);
    const lagging = ahead.bats.find(({ id }) => id === bat);
    const own = lagging && target ? this.#prediction.reach(lagging, target) : null;
    const bats = past.bats.map((other) => (other.id === bat ? { ...other, ...own } : other));
    if (!predicted) return { ...past, bats, lagging };
    return {
      ...state,
      tick,
      balls: this.#corrected(ahead.balls, state, tick, bat, elapsedMs),
      bats,
      lagging,
    };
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

  /**
   * @param {State} state
   * @param {number} tick
   * @param {number} bat
   */
  #ahead(state, tick, bat) {
    return this.#prediction.run(state, tick, bat, (end) =>
      this.#inputs.findLast((input) => input.tick < end),
    );
  }

  /**
   * A new state may overturn the prediction, as when the opponent strikes. The ball then glides from
   * the old path to the new one.
   * @param {Ball[]} balls
   * @param {State} state
   * @param {number} tick
   * @param {number} bat
   * @param {number} elapsedMs
   */
  #corrected(balls, state, tick, bat, elapsedMs) {
    const old = this.#last?.state ?? state;
    const fresh = this.#states.filter((each) => each.tick > old.tick);
    const comparable = old !== state && (state.tick - old.tick) * this.#clock.tickMs < STALL_MS;
    const expected = comparable ? this.#ahead(old, tick, bat).balls : [];
    const kept = Math.exp(-elapsedMs / CORRECTION_MS);
    const errors = this.#errors;
    this.#errors = new Map();
    return balls.map(({ id, x, y, vx, vy, colliding, handled, held }) => {
      const ball = { id, x, y, vx, vy, colliding, handled, held };
      const was = expected.find((other) => other.id === id) ?? ball;
      const before = errors.get(id) ?? { x: 0, y: 0 };
      const error = { x: (before.x + was.x - x) * kept, y: (before.y + was.y - y) * kept };
      const size = Math.hypot(error.x, error.y);
      const placed = fresh.some((each) => jumped(each, id)) || this.#teleported(id, old, state);
      if (held || placed || size < 1e-6 * Math.max(...this.#scene.size)) return ball;
      this.#errors.set(id, error);
      return this.#prediction.nudge(ball, error);
    });
  }

  /**
   * Whether a ball has gone further than its speed explains, as when a host places it.
   * @param {number} id
   * @param {State} before
   * @param {State} after
   */
  #teleported(id, before, after) {
    const [from, to] = [before, after].map(({ balls }) => balls.find((ball) => ball.id === id));
    if (!from || !to) return true;
    const speed = Math.hypot(from.vx, from.vy) + Math.hypot(to.vx, to.vy);
    const travel = speed * (after.tick - before.tick) * this.#prediction.tickSeconds;
    return Math.hypot(to.x - from.x, to.y - from.y) > travel + Math.max(...this.#scene.size) / 50;
  }
}
