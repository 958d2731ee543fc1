// A player's frames, from predictions that are smoothed and kept within a frame's time. This and
// the engine load only once the game is on the screen.
import { jumped } from "./blend.js";
import { STALL_MS } from "./clock.js";
import { Corrections } from "./corrections.js";
import { Inputs } from "./inputs.js";
import { Prediction } from "./prediction.js";

/** @import { Body, Controls, Point, Scene, State } from "../types.js" */
/** @import { Frame } from "./motion.js" */
/** @import { Bodies } from "./prediction.js" */

/**
 * @typedef {object} View
 * @property {State[]} states The latest is last.
 * @property {State} past A blend of them, for what is not predicted.
 * @property {number} tick The one to predict.
 * @property {number} elapsedMs Since the last frame.
 * @property {number} bat Ours.
 * @property {Controls[]} sent Since the last frame.
 * @property {boolean} predict Whether to predict the balls too.
 */

export { loadEngine } from "../simulation.js";

// A prediction may take a third of a frame. Once so many more frames have gone over that than
// under, the balls are interpolated for a while.
const BUDGET_MS = 5;
const OVERRUNS_MAX = 30;
const REST_MS = 20_000;

/** Frames in a row, after which it is not tried again on the same scene. */
const FAILURES_MAX = 120;

/** An offset under this share of the table, or of a radian, cannot be seen. */
const UNSEEN = 1e-4;

export class Predictor {
  #scene;
  /** @type {Prediction | null} Made when first needed. */ #prediction = null;
  #failures = 0;
  #inputs = new Inputs();
  #corrections = { balls: new Corrections(), bats: new Corrections(), flippers: new Corrections() };
  /** @type {State | null} What the last frame was predicted from. */ #old = null;
  #overruns = 0;
  #restMs = 0;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
  }

  /** @param {Scene} scene */
  setScene(scene) {
    this.#prediction?.close();
    [this.#scene, this.#prediction, this.#old, this.#failures] = [scene, null, null, 0];
  }

  /** Drops our inputs, for when we have lost our seat or the game stands still. */
  forget() {
    [this.#inputs, this.#old] = [new Inputs(), null];
  }

  /**
   * Gives null if the engine refuses the scene or the state. That lasts a moment when a new scene
   * has come before its first state, and for good if the server has become a later release.
   * @param {View} view
   * @returns {Frame | null}
   */
  frame(view) {
    if (this.#failures === FAILURES_MAX) return null;
    try {
      const prediction = (this.#prediction ??= new Prediction(this.#scene));
      const startMs = performance.now();
      const frame = this.#compose(prediction, view);
      this.#account(performance.now() - startMs, view.elapsedMs);
      this.#failures = 0;
      return frame;
    } catch (error) {
      if (++this.#failures === FAILURES_MAX) console.warn("Carom: cannot predict this game.", error);
      this.#old = null;
      return null;
    }
  }

  /**
   * @param {number} costMs
   * @param {number} elapsedMs
   */
  #account(costMs, elapsedMs) {
    this.#restMs -= elapsedMs;
    this.#overruns = Math.max(0, this.#overruns + (costMs > BUDGET_MS ? 1 : -1));
    if (this.#overruns > OVERRUNS_MAX) [this.#restMs, this.#overruns] = [REST_MS, 0];
  }

  /**
   * @param {Prediction} prediction
   * @param {View} view
   * @returns {Frame}
   */
  #compose(prediction, view) {
    const { states, past, tick, bat } = view;
    const state = states[states.length - 1];
    const rate = this.#scene.tick_rate ?? 60;
    const isRecent = (/** @type {State} */ old) => Math.abs(state.tick - old.tick) < (STALL_MS * rate) / 1000;
    const old = this.#old && isRecent(this.#old) ? this.#old : state;
    this.#old = state;
    for (const controls of view.sent) this.#inputs.add(controls, tick);

    const withBalls = view.predict && prediction.coversBalls && this.#restMs <= 0;
    const run = (/** @type {State} */ from) =>
      prediction.run(withBalls ? from : { ...from, balls: [] }, tick, bat, this.#inputs.after(from));
    const ahead = run(state);
    const smooth = this.#smooth(prediction, ahead, old === state ? ahead : run(old), old, view);
    this.#inputs.settle(state, rate);

    const lagging = ahead.bats.find(({ id }) => id === bat);
    const { target } = this.#inputs;
    const bats = past.bats.map((each) => {
      const control = this.#scene.bats?.[each.id]?.control ?? "pointer";
      if (control === "run" && (withBalls || each.id === bat)) return smooth.bats[each.id] ?? each;
      if (each.id !== bat || !lagging || !target) return each;
      const place = control === "pointer" ? prediction.reach(lagging, target, state) : target;
      return { ...each, ...place };
    });
    const base = withBalls ? { ...state, tick, balls: smooth.balls } : past;
    return { ...base, bats, flippers: smooth.flippers, lagging };
  }

  /**
   * @param {Prediction} prediction
   * @param {Bodies} ahead
   * @param {Bodies} expected By the old state.
   * @param {State} old
   * @param {View} view
   * @returns {Bodies}
   */
  #smooth(prediction, ahead, expected, old, { states, elapsedMs }) {
    const state = states[states.length - 1];
    const fresh = states.filter(({ tick }) => tick > old.tick);
    const side = Math.max(...this.#scene.size);
    const seconds = (state.tick - old.tick) / (this.#scene.tick_rate ?? 60);
    /** @type {(kind: "balls" | "bats", id: number, offset: Point) => boolean} */
    const glides = (kind, id, offset) =>
      Math.hypot(offset.x, offset.y) > UNSEEN * side &&
      !fresh.some((each) => jumped(each, kind === "balls" ? id : -1)) &&
      !teleported(old[kind], state[kind], id, seconds, side / 50);
    const { balls, bats, flippers } = this.#corrections;
    const angles = (/** @type {Bodies} */ bodies) =>
      (bodies.flippers ?? []).map(({ angle }, id) => ({ id, x: angle, y: 0 }));
    return {
      balls: balls.apply(ahead.balls, expected.balls, elapsedMs, (ball, offset) =>
        !ball.held && glides("balls", ball.id, offset) ? prediction.nudge(ball, offset, state) : null,
      ),
      bats: bats.apply(ahead.bats, expected.bats, elapsedMs, (bat, offset) =>
        glides("bats", bat.id, offset) ? { ...bat, x: bat.x + offset.x, y: bat.y + offset.y } : null,
      ),
      flippers:
        ahead.flippers &&
        flippers
          .apply(angles(ahead), angles(expected), elapsedMs, (each, { x }) =>
            Math.abs(x) > UNSEEN ? { ...each, x: each.x + x } : null,
          )
          .map(({ x }) => ({ angle: x })),
    };
  }
}

/**
 * Whether a body has gone further than its speed explains, as when a host places it.
 * @param {Body[]} before
 * @param {Body[]} after
 * @param {number} id
 * @param {number} seconds
 * @param {number} slack
 */
function teleported(before, after, id, seconds, slack) {
  const [from, to] = [before, after].map((bodies) => bodies.find((body) => body.id === id));
  if (!from || !to) return true;
  const speed = Math.hypot(from.vx, from.vy) + Math.hypot(to.vx, to.vy);
  return Math.hypot(to.x - from.x, to.y - from.y) > speed * seconds + slack;
}
