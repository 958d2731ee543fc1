// A formula that is worked out for each sample of a run. docs/lab.md lists its words.
import { parse, partsOf } from "./formula.js";
import { PROPERTIES, UNITS, findBall, sumOf } from "./quantities.js";

/** @import { Ball, Pair } from "../types.js" */
/** @import { Tree } from "./formula.js" */
/** @import { Apparatus } from "./quantities.js" */
/** @import { Run, Sample } from "./run.js" */

/**
 * What a formula can see.
 * @typedef {object} Moment
 * @property {number} time
 * @property {Ball[]} balls
 * @property {Sample["collisions"]} collisions
 * @property {Memory[]} memories One for each function that looks back in time.
 * @property {Ball} [ball] Inside `sum` and `average`.
 * @property {Pair} [normal] Inside `before` and `after`.
 * @property {number} [v] For a density of speeds.
 */

/** @typedef {(moment: Moment) => number} Term */
/** @typedef {number[]} Memory Its first number is the function's value. */
/** @typedef {(last: Memory | undefined, moment: Moment, ...operands: Term[]) => Memory} Tracker */

const TERMS_MAX = 2000; // Definitions that use each other could otherwise double it at each step.

/** @type {(a: number, b: number) => number} The arithmetic-geometric mean. */
function agm(a, b) {
  for (let round = 0; round < 12; round++) [a, b] = [(a + b) / 2, Math.sqrt(a * b)];
  return a;
}

/** @type {Map<string, (...values: number[]) => number>} */
const FUNCTIONS = new Map(
  Object.entries({
    "+": (/** @type {number} */ a, /** @type {number} */ b) => a + b,
    "-": (/** @type {number} */ a, /** @type {number} */ b) => a - b,
    "*": (/** @type {number} */ a, /** @type {number} */ b) => a * b,
    "/": (/** @type {number} */ a, /** @type {number} */ b) => a / b,
    ...{ "^": Math.pow, abs: Math.abs, sqrt: Math.sqrt, exp: Math.exp, ln: Math.log, agm },
    ...{ sin: Math.sin, cos: Math.cos, tan: Math.tan, tanh: Math.tanh, hypot: Math.hypot },
    ...{ asin: Math.asin, acos: Math.acos, atan2: Math.atan2, min: Math.min, max: Math.max },
  }),
);

/**
 * Reads its operand at the run's first collision between two balls.
 * @param {"before" | "after"} side
 * @returns {Tracker}
 */
const atCollision = (side) => (last, moment, x) => {
  const first = !last?.[1] && moment.collisions.find((each) => each[side].length === 2);
  if (!first) return last ?? [NaN];
  const balls = moment.balls.map((ball) => findBall(first[side], ball.id) ?? ball);
  return [x({ ...moment, balls, normal: first.normal }), 1];
};

/** @type {Record<string, Tracker>} */
const TRACKERS = {
  start: (last, now, x) => last ?? [x(now)],
  highest: (last, now, x) => [Math.max(last?.[0] ?? -Infinity, x(now))],
  lowest: (last, now, x) => [Math.min(last?.[0] ?? Infinity, x(now))],
  mean(last, now, x) {
    const [mean, count] = last ?? [0, 0];
    return [mean + (x(now) - mean) / (count + 1), count + 1];
  },
  rate(last, now, x) {
    const value = x(now);
    return [last ? (value - last[1]) / (now.time - last[2]) : NaN, value, now.time];
  },
  integral(last, now, x) {
    const value = x(now);
    return [last ? last[0] + ((value + last[1]) * (now.time - last[2])) / 2 : 0, value, now.time];
  },
  when(last, now, condition, x) {
    if (last && !Number.isNaN(last[0])) return last;
    const [level, value] = [condition(now), x(now)];
    if (!last || !(last[1] < 0 && level >= 0)) return [NaN, level, value];
    return [last[2] + ((value - last[2]) * last[1]) / (last[1] - level)];
  },
  period(last, now, x) {
    const [period, old, then, first, count] = last ?? [NaN, NaN, 0, 0, 0];
    const value = x(now);
    if (!(old <= 0 && value > 0)) return [period, value, now.time, first, count];
    const at = then + ((now.time - then) * old) / (old - value);
    return [count ? (at - first) / count : NaN, value, now.time, count ? first : at, count + 1];
  },
  before: atCollision("before"),
  after: atCollision("after"),
};

export class Meter {
  /** Why the formula cannot be worked out, if it cannot. Its value is then NaN. */
  problem = "";

  #apparatus;
  #terms = 0;
  /** @type {Term} */ #term = () => NaN;
  /** @type {((last: Memory | undefined, moment: Moment) => Memory)[]} Inner ones first. */
  #trackers = [];
  /** @type {Map<string, string>} */ #definitions = new Map();
  /** @type {WeakMap<Sample, { value: number, memories: Memory[] }>} */ #readings = new WeakMap();

  /**
   * @param {string} formula
   * @param {Apparatus} apparatus
   */
  constructor(formula, apparatus) {
    this.#apparatus = apparatus;
    for (const part of partsOf(apparatus.scene.experiment?.definitions)) {
      const [name, text = ""] = part.split("=");
      this.#definitions.set(name.trim(), text);
    }
    try {
      this.#term = this.#compile(parse(formula), []);
    } catch (error) {
      this.problem = `${formula}: ${Object(error).message}`;
      this.#trackers = [];
    }
  }

  /**
   * Its value at one of a run's samples.
   * @param {Run} run
   */
  read({ samples, cursor }, index = cursor) {
    let known = index;
    while (known >= 0 && !this.#readings.has(samples[known])) known--;
    for (let next = known + 1; next <= index; next++) {
      const last = this.#readings.get(samples[next - 1])?.memories;
      /** @type {Moment} */
      const moment = { ...samples[next], memories: [] };
      this.#trackers.forEach((track, at) => moment.memories.push(track(last?.[at], moment)));
      this.#readings.set(samples[next], { value: this.#term(moment), memories: moment.memories });
    }
    return this.#readings.get(samples[index])?.value ?? NaN;
  }

  /**
   * Its present value for the speed `v`.
   * @param {Run} run
   * @param {number} v
   */
  readAtSpeed(run, v) {
    this.read(run);
    return this.#term({ ...run.now, memories: this.#readings.get(run.now)?.memories ?? [], v });
  }

  /**
   * @param {Tree} tree
   * @param {string[]} within The definitions and sums that it is a part of.
   * @returns {Term}
   */
  #compile(tree, within) {
    if (++this.#terms > TERMS_MAX) throw new Error("it is too long, with its definitions");
    if (typeof tree === "number") return () => tree;
    const { name, operands } = tree;
    if (operands) return this.#call(name, operands, within);
    const definition = this.#definitions.get(name);
    if (definition === undefined) return this.#word(name);
    if (within.includes(name)) throw new Error(`${name} is defined by itself`);
    return this.#compile(parse(definition), [...within, name]);
  }

  /**
   * @param {string} name
   * @param {Tree[]} trees
   * @param {string[]} within
   * @returns {Term}
   */
  #call(name, trees, within) {
    const overBalls = name === "sum" || name === "average";
    const [plain, tracker] = [FUNCTIONS.get(name), Object.hasOwn(TRACKERS, name) && TRACKERS[name]];
    if (!plain && !tracker && !overBalls) throw new Error(`there is no function ${name}`);
    const count = plain?.length ?? (tracker ? tracker.length - 2 : 1);
    if (trees.length !== count) throw new Error(`${name} takes ${count} in its brackets`);
    if (!plain && within.includes("sum()")) throw new Error(`${name} cannot be inside a sum`);
    const terms = trees.map((tree) =>
      this.#compile(tree, overBalls ? [...within, "sum()"] : within),
    );
    const [a, b] = terms;
    if (plain) return b ? (now) => plain(a(now), b(now)) : (now) => plain(a(now));
    if (tracker) {
      const at = this.#trackers.push((last, now) => tracker(last, now, ...terms)) - 1;
      return (now) => now.memories[at][0];
    }
    return (now) => {
      const balls = now.balls.filter((ball) => this.#apparatus.isNameless(ball));
      return sumOf(balls.map((ball) => a({ ...now, ball }))) / (name === "sum" ? 1 : balls.length);
    };
  }

  /**
   * @param {string} word
   * @returns {Term}
   */
  #word(word) {
    const apparatus = this.#apparatus;
    const { gravity = [0, 0], attraction = 0, surface } = apparatus.scene;
    const dot = word.lastIndexOf(".");
    if (dot > 0) return this.#member(word.slice(0, dot), word.slice(dot + 1));
    if (Object.hasOwn(UNITS, word)) return (now) => Object(apparatus.totals(now.balls))[word];
    /** @type {Record<string, Term>} */
    const words = {
      t: (now) => now.time,
      v: (now) => now.v ?? NaN,
      nx: (now) => now.normal?.[0] ?? NaN,
      ny: (now) => now.normal?.[1] ?? NaN,
      pi: () => Math.PI,
      g: () => Math.hypot(...gravity),
      G: () => attraction,
      sliding: () => surface?.sliding ?? 0,
    };
    if (!Object.hasOwn(words, word)) throw new Error(`nothing is called ${word}`);
    return words[word];
  }

  /**
   * @param {string} owner
   * @param {string} name
   * @returns {Term}
   */
  #member(owner, name) {
    const apparatus = this.#apparatus;
    const joint = apparatus.scene.joints?.find((each, at) => owner === `joint${each.id ?? at}`);
    if (joint && (name === "length" || name === "stiffness")) {
      const value = Number([joint[name]].flat().at(-1));
      return () => value;
    }
    const ids = [...apparatus.definitions.keys()];
    const id = ids.find((each) => owner === apparatus.nameOf(each) || owner === `ball${each}`);
    if (id === undefined && owner !== "ball")
      throw new Error(joint ? `a joint has no ${name}` : `no ball is called ${owner}`);
    const read = this.#readerOf(name);
    return (now) => {
      const ball = id === undefined ? now.ball : findBall(now.balls, id);
      return ball ? read(ball, now.balls) : NaN;
    };
  }

  /**
   * @param {string} name
   * @returns {(ball: Ball, balls: Ball[]) => number}
   */
  #readerOf(name) {
    const apparatus = this.#apparatus;
    if (name === "potential" || name === "energy")
      return (ball, balls) => apparatus.among(ball, balls)[name];
    if (Object.hasOwn(UNITS, name)) return (ball) => Object(apparatus.of(ball))[name];
    if (name === "slip")
      return ({ vx, vy, roll = [0, 0] }) => Math.hypot(vx - roll[0], vy - roll[1]);
    if (!Object.hasOwn(PROPERTIES, name)) throw new Error(`a ball has no ${name}`);
    return ({ id }) => apparatus.propertyOf(id, /** @type {keyof typeof PROPERTIES} */ (name));
  }
}
