// What the lab has seen. A run goes from one set-up to the next, and can be wound back.
//
// Nobody is told of a rewind. The host puts the balls back where they were, and each page finds that
// moment among its own samples. Any other change to a paused table starts a new run.
import { Apparatus, findBall } from "./quantities.js";

/** @import { Ball, GameEvent, Pair, Point, Scene, State } from "../types.js" */

/**
 * @typedef {object} Collision
 * @property {number} time
 * @property {string} other The name of what the first ball met.
 * @property {number} impulse
 * @property {Pair} point
 * @property {Pair} normal
 * @property {Ball[]} before One ball or two, at the instant of the impact.
 * @property {Ball[]} after
 */

/**
 * @typedef {object} Sample
 * @property {number} tick The table's, which counts on through a rewind.
 * @property {number} step Ticks since the start of the run.
 * @property {number} time
 * @property {Ball[]} balls
 * @property {Collision[]} collisions Since the sample before.
 */

const SAMPLES_MAX = 36_000;
const BODIES_MAX = 200_000; // In all the samples of a run, and again in those of earlier runs.
const EARLIER_RUNS_MAX = 9;
const MOTION_KEYS = new Set(["x", "y", "vx", "vy", "spin", "angle", "roll"]);

/**
 * The nearest place that a host may put a ball. One that rests on the border has sunk in a little.
 * @param {Apparatus} apparatus
 * @param {Point & { id: number }} ball
 * @returns {Point}
 */
export function insideBorder(apparatus, { id, x, y }) {
  const { size, border = true } = apparatus.scene;
  const radius = apparatus.propertyOf(id, "radius");
  /** @type {(value: number, side: number) => number} */
  const clamp = (value, side) => Math.min(side - radius, Math.max(radius, value));
  return border ? { x: clamp(x, size[0]), y: clamp(y, size[1]) } : { x, y };
}

export class Run {
  /** @type {Sample[]} The first is always kept. A long run forgets the oldest of the others. */
  samples = [];
  /** The index of the sample that the table is at. */
  cursor = 0;
  hasForgotten = false;
  /** Whether ticks were missed, as while the lab was closed or the link was down. */
  hasGaps = false;

  /**
   * @param {Apparatus} apparatus
   * @param {State} state
   */
  constructor(apparatus, { tick, balls, hash }) {
    this.apparatus = apparatus;
    this.exact = hash !== undefined;
    this.samples.push({ tick, step: 0, time: 0, balls, collisions: [] });
  }

  get now() {
    return this.samples[this.cursor];
  }

  get size() {
    return this.samples.length * this.now.balls.length;
  }

  /**
   * Goes on from the cursor.
   * @param {State} state
   * @param {number} ticks Since the last state.
   */
  extend({ tick, balls, events = [] }, ticks) {
    const { samples, apparatus } = this;
    const step = this.now.step + ticks;
    const collisions = events
      .filter((event) => event.before)
      .map((hit) => this.#collisionOf(hit, step - (tick - hit.tick)));
    this.hasGaps ||= ticks > 1;
    samples.length = this.cursor + 1;
    samples.push({ tick, step, time: step / apparatus.tickRate, balls, collisions });
    if (samples.length > SAMPLES_MAX || this.size > BODIES_MAX) {
      samples.splice(1, Math.floor(samples.length / 10));
      this.hasForgotten = true;
    }
    this.cursor = samples.length - 1;
  }

  /**
   * Moves the cursor to the first sample that has these very balls, unless it is at one that has.
   * Gives whether there is one.
   * @param {Ball[]} balls
   */
  seek(balls) {
    if (this.#matches(this.now, balls)) return true;
    const index = this.samples.findIndex((sample) => this.#matches(sample, balls));
    if (index >= 0) this.cursor = index;
    return index >= 0;
  }

  /** The index of the last sample in which the balls were not as they are now. */
  get lastChange() {
    const { balls } = this.now;
    return this.samples.findLastIndex(
      (sample, at) => at < this.cursor && !this.#matches(sample, balls),
    );
  }

  /**
   * The commands that put the table back as it was at a sample.
   * @param {number} index
   */
  commandsFor(index) {
    return this.samples[index].balls.flatMap((was) => {
      const { id: ball, vx, vy, spin, angle, roll } = was;
      const place = { type: "place_ball", ball, ...insideBorder(this.apparatus, was), vx, vy };
      return spin === undefined ? [place] : [place, { type: "set_ball", ball, spin, angle, roll }];
    });
  }

  /** The scene as it stood at the start of the run. */
  get setUp() {
    const { scene, definitions } = this.apparatus;
    const balls = this.samples[0].balls.map((ball) => {
      const { id, vx, vy, spin, angle, roll } = ball;
      const motion = { ...insideBorder(this.apparatus, ball), vx, vy, spin, angle, roll };
      return { radius: 0, ...definitions.get(id), ...motion };
    });
    return { ...scene, balls };
  }

  /**
   * @param {Sample} sample
   * @param {Ball[]} balls
   */
  #matches(sample, balls) {
    if (sample.balls.length !== balls.length) return false;
    return sample.balls.every((was, at) => {
      const is = balls[at];
      if (is.vx !== was.vx || is.vy !== was.vy || is.spin !== was.spin) return false;
      const [a, b] = [was, is].map((ball) => insideBorder(this.apparatus, ball));
      return a.x === b.x && a.y === b.y;
    });
  }

  /**
   * @param {GameEvent} hit
   * @param {number} step The one that it came in.
   * @returns {Collision}
   */
  #collisionOf(hit, step) {
    const { ball = 0, other = 0, impulse = 0, time = 0, point = [0, 0], normal = [0, 0] } = hit;
    const { apparatus } = this;
    const [before, after] = [hit.before, hit.after].map((motions = []) =>
      motions.map(([vx, vy, spin], side) => {
        const id = side ? other : ball;
        const reach = (side ? -1 : 1) * apparatus.propertyOf(id, "radius");
        return {
          id,
          x: point[0] + reach * normal[0],
          y: point[1] + reach * normal[1],
          vx,
          vy,
          spin,
        };
      }),
    );
    return {
      time: (step - 1 + time) / apparatus.tickRate,
      other: hit.with === "ball" ? apparatus.nameOf(other) : `a ${hit.with}`,
      ...{ impulse, point, normal, before, after },
    };
  }
}

/** Cuts a stream of states into runs. */
export class Notebook {
  /** @type {Run | null} */ run = null;
  /** @type {Run[]} Those that were played, the latest last. */ earlier = [];
  /** The number of runs before the first of `earlier`. */ forgotten = 0;

  /** @type {Apparatus | null} */ #apparatus = null;
  #signature = "";
  #tick = NaN;

  /**
   * A scene that differs only in where its bodies are is the same apparatus.
   * @param {Scene} scene
   */
  setScene(scene) {
    const signature = JSON.stringify(scene, (key, value) =>
      MOTION_KEYS.has(key) ? undefined : value,
    );
    if (signature !== this.#signature) this.#apparatus = new Apparatus(scene);
    this.#signature = signature;
  }

  /** @param {State} state */
  note(state) {
    const [run, apparatus, ticks] = [this.run, this.#apparatus, state.tick - this.#tick];
    if (!apparatus) return;
    this.#tick = state.tick;
    const goesOn =
      run?.apparatus === apparatus &&
      run.exact === (state.hash !== undefined) &&
      !state.events?.some(({ type }) => type === "reset");
    if (goesOn && ticks > 0) return run.extend(state, ticks);
    if (goesOn && ticks === 0 && run.seek(state.balls)) return;
    if (run && run.samples.length > 1) this.#keep(run);
    this.run = new Run(apparatus, state);
  }

  /** @param {Run} run */
  #keep(run) {
    const { earlier } = this;
    earlier.push(run);
    const size = () => earlier.reduce((sum, each) => sum + each.size, 0);
    while (earlier.length > 1 && (earlier.length > EARLIER_RUNS_MAX || size() > BODIES_MAX)) {
      earlier.shift();
      this.forgotten++;
    }
  }
}

/**
 * The net force on a ball over the last tick in which nothing struck it.
 * @param {Run} run
 * @param {number} id
 * @returns {Point}
 */
export function forceOn({ samples, cursor, apparatus }, id) {
  for (let at = cursor; at > Math.max(0, cursor - 3); at--) {
    const [then, now] = [samples[at - 1], samples[at]];
    const [was, is] = [findBall(then.balls, id), findBall(now.balls, id)];
    if (!was || !is || !apparatus.isFree(is)) break;
    if (now.collisions.some(({ before }) => findBall(before, id))) continue;
    const scale = apparatus.massOf(id) / (now.time - then.time);
    return { x: scale * (is.vx - was.vx), y: scale * (is.vy - was.vy) };
  }
  return { x: 0, y: 0 };
}
