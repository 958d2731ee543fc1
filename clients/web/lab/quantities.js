// What can be said of one ball, and of all of them together.

/** @import { Ball, Scene, SceneBall } from "../types.js" */

/** @typedef {Record<keyof typeof UNITS, number>} Quantities */

/** Every quantity, with its SI unit. */
export const UNITS = {
  mass: "kg",
  x: "m",
  y: "m",
  vx: "m/s",
  vy: "m/s",
  speed: "m/s",
  spin: "rad/s",
  px: "kg m/s",
  py: "kg m/s",
  momentum: "kg m/s",
  kinetic: "J",
  potential: "J",
  energy: "J",
};

/** A ball's own constants, with their defaults. */
export const PROPERTIES = { radius: 0, restitution: 1, friction: 0, drag: 0, inertia: 0.5 };

/** Past this many balls, summing the attraction of every pair would take longer than a frame. */
const PAIRED_BALLS_MAX = 1000;

/** A sum that is this small for the size of its terms is their rounding error. */
const CANCELLED = 1e-13;

/** @type {(value: number | "infinite" | undefined, usual: number) => number} */
const amount = (value, usual) => (value === "infinite" ? Infinity : (value ?? usual));

/** @param {number[]} terms */
export function sumOf(terms) {
  let [sum, size] = [0, 0];
  for (const term of terms) [sum, size] = [sum + term, size + Math.abs(term)];
  return Math.abs(sum) < CANCELLED * size ? 0 : sum;
}

/** A scene, and the physics of its balls. */
export class Apparatus {
  /** @type {WeakMap<Ball[], Quantities>} */ #totals = new WeakMap();

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.tickRate = scene.tick_rate ?? 60;
    /** @type {Map<number, SceneBall>} */
    this.definitions = new Map(scene.balls?.map((ball, index) => [ball.id ?? index, ball]));
  }

  /** @param {number} id */
  nameOf(id) {
    return this.definitions.get(id)?.name || `ball${id}`;
  }

  /** @param {number} id */
  massOf(id) {
    return amount(this.definitions.get(id)?.mass, 1);
  }

  /**
   * @param {number} id
   * @param {keyof typeof PROPERTIES} name
   */
  propertyOf(id, name) {
    return amount(this.definitions.get(id)?.[name], PROPERTIES[name]);
  }

  /**
   * The unit of a quantity, or nothing if the scene has units of its own.
   * @param {string} name
   * @returns {string}
   */
  unitOf(name) {
    return (this.scene.experiment?.si && Object(UNITS)[name]) || "";
  }

  /** @param {Ball} ball */
  isFree(ball) {
    return !ball.held && this.massOf(ball.id) < Infinity;
  }

  /** @param {Ball} ball */
  isNameless(ball) {
    return this.isFree(ball) && !this.definitions.get(ball.id)?.name;
  }

  /**
   * Kinetic energy includes turning. Potential energy is that of gravity and of the ball's constant
   * force, from the edge of the table that each pulls toward.
   * @param {Ball} ball
   * @returns {Quantities}
   */
  of({ id, x, y, vx, vy, spin = 0, roll = [0, 0] }) {
    const { size, gravity = [0, 0] } = this.scene;
    const mass = this.massOf(id);
    const m = mass < Infinity ? mass : NaN;
    const force = this.definitions.get(id)?.force ?? [0, 0];
    const [k, radius] = [this.propertyOf(id, "inertia"), this.propertyOf(id, "radius")];
    const turning = k < Infinity ? k * ((spin * radius) ** 2 + roll[0] ** 2 + roll[1] ** 2) : 0;
    const speed = Math.sqrt(vx * vx + vy * vy);
    const kinetic = (m * (vx * vx + vy * vy + turning)) / 2;
    const [fx, fy] = [m * gravity[0] + force[0], m * gravity[1] + force[1]];
    const potential = fx * ((fx > 0 ? size[0] : 0) - x) + fy * ((fy > 0 ? size[1] : 0) - y);
    const [px, py, momentum, energy] = [m * vx, m * vy, m * speed, kinetic + potential];
    return { mass, x, y, vx, vy, speed, spin, px, py, momentum, kinetic, potential, energy };
  }

  /**
   * As `of`, with the potential energy of the ball's springs and of its attraction to the others.
   * @param {Ball} ball
   * @param {Ball[]} balls
   * @returns {Quantities}
   */
  among(ball, balls) {
    const own = this.of(ball);
    const joints = (this.scene.joints ?? []).filter(({ from, to }) => [from, to].includes(ball.id));
    const others = balls.filter((other) => other.id !== ball.id && this.isFree(other));
    const potential = own.potential + springEnergy(joints, balls) + this.#attraction(ball, others);
    return { ...own, potential, energy: own.kinetic + potential };
  }

  /**
   * The free balls as one body, at their centre of mass. Its potential energy includes springs and
   * attraction, and is NaN if too many balls attract each other.
   * @param {Ball[]} balls
   * @returns {Quantities}
   */
  totals(balls) {
    const known = this.#totals.get(balls);
    if (known) return known;
    const free = balls.filter((ball) => this.isFree(ball));
    const parts = free.map((ball) => this.of(ball));
    const sum = (/** @type {(part: Quantities) => number} */ term) => sumOf(parts.map(term));
    const [mass, px, py] = [sum((one) => one.mass), sum((one) => one.px), sum((one) => one.py)];
    const kinetic = sum((one) => one.kinetic);
    const shared = springEnergy(this.scene.joints ?? [], balls) + this.#mutualAttraction(free);
    const potential = sum((one) => one.potential) + shared;
    const momentum = Math.hypot(px, py);
    const totals = {
      ...this.centreOf(balls),
      ...{ vx: px / mass, vy: py / mass, speed: momentum / mass, spin: NaN },
      ...{ mass, px, py, momentum, kinetic, potential, energy: kinetic + potential },
    };
    this.#totals.set(balls, totals);
    return totals;
  }

  /** @param {Ball[]} balls */
  centreOf(balls) {
    let [mass, x, y] = [0, 0, 0];
    for (const ball of balls) {
      const own = this.isFree(ball) ? this.massOf(ball.id) : 0;
      mass += own;
      x += own * ball.x;
      y += own * ball.y;
    }
    return { x: x / mass, y: y / mass };
  }

  /**
   * @param {Ball} ball
   * @param {Ball[]} others
   */
  #attraction({ id, x, y }, others) {
    const { attraction } = this.scene;
    if (!attraction) return 0;
    let sum = 0;
    for (const other of others) sum += this.massOf(other.id) / Math.hypot(x - other.x, y - other.y);
    return -attraction * this.massOf(id) * sum;
  }

  /** @param {Ball[]} free */
  #mutualAttraction(free) {
    if (!this.scene.attraction) return 0;
    if (free.length > PAIRED_BALLS_MAX) return NaN;
    return sumOf(free.map((ball, at) => this.#attraction(ball, free.slice(0, at))));
  }
}

/**
 * @param {import("../types.js").Joint[]} joints
 * @param {Ball[]} balls
 */
function springEnergy(joints, balls) {
  let energy = 0;
  for (const { from, to, length = 0, stiffness } of joints) {
    if (typeof stiffness !== "number") continue;
    const [a, b] = [from, to].map((end) => endOf(end, balls));
    if (!a || !b) continue;
    const [least, most] = typeof length === "number" ? [length, length] : length;
    const now = Math.hypot(a.x - b.x, a.y - b.y);
    energy += (stiffness * Math.max(0, least - now, now - most) ** 2) / 2;
  }
  return energy;
}

/**
 * @param {Ball[]} balls In id order.
 * @param {number} id
 */
export const findBall = (balls, id) =>
  balls[id]?.id === id ? balls[id] : balls.find((ball) => ball.id === id);

/**
 * Where the end of a joint is.
 * @param {number | import("../types.js").Pair} end
 * @param {Ball[]} balls
 */
export const endOf = (end, balls) =>
  typeof end === "number" ? findBall(balls, end) : { x: end[0], y: end[1] };
