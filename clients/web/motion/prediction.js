// Runs a state a few ticks ahead, with the inputs that the server has yet to see.
import { clamp, rangeOf } from "../table/range.js";
import { accelerationOf, ballsById, massOf } from "./forces.js";
import {
  firstTouch,
  isNear,
  layersMeet,
  obstacleOf,
  obstaclesOf,
  slide,
  touchCircle,
} from "./sweep.js";

/** @import { Ball, Bat, Point, Scene, SceneDisc, State } from "../types.js" */
/** @import { Disc, Obstacle, Touch } from "./sweep.js" */

/**
 * A ball or a bat in a prediction. `stopped` is set once nothing more can be predicted of it.
 * @typedef {Disc & Ball & { definition: SceneDisc, inverseMass: number, stopped?: boolean }} Body
 */

// A prediction is made on every frame, so its work is bounded. It is counted in pairs of things that
// might touch, all of which are looked at for each impact.
const PAIRS_MAX = 20_000;
const PAIRS_A_TICK = 2 * PAIRS_MAX;
const BALLS_MAX = 64;
const IMPACTS_MAX = 48;

/** @param {Body} body */
function capSpeed(body) {
  const share = (body.definition.max_speed ?? Infinity) / Math.hypot(body.vx, body.vy);
  if (share >= 1) return;
  body.vx *= share;
  body.vy *= share;
}

export class Prediction {
  #scene;
  #balls;
  #obstacles;
  /** @type {Obstacle[]} Goal lines, at which a match takes the ball away. */ #goals;
  /** @type {Map<SceneDisc, Obstacle[]>} */ #obstaclesByBody = new Map();
  /** @type {number[] | undefined} */ #bricks;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#balls = ballsById(scene);
    this.#obstacles = obstaclesOf(scene);
    this.#goals = scene.match ? (scene.goals ?? []).map(obstacleOf) : [];
    this.tickSeconds = 1 / (scene.tick_rate ?? 60);
  }

  /**
   * Whether the balls of this state can be predicted. The discrete solver's faults are there to be
   * seen, so it never is.
   * @param {State} state
   */
  covers({ balls, bats }) {
    const inBudget = balls.length <= BALLS_MAX && this.#pairsOf(balls, bats) <= PAIRS_MAX;
    return inBudget && this.#scene.solver !== "discrete";
  }

  /**
   * The point nearest to `target` at which a bat may be.
   * @param {number} id
   * @param {Point} target
   * @returns {Point}
   */
  allowed(id, target) {
    if (this.#scene.solver === "discrete") return target;
    const [left, top, right, bottom] = rangeOf(this.#scene, (this.#scene.bats ?? [])[id]);
    return { x: clamp(target.x, left, right), y: clamp(target.y, top, bottom) };
  }

  /**
   * As near to `target` as a bat can get without passing through a wall.
   * @param {Bat} bat
   * @param {Point} target
   */
  reach(bat, target) {
    const definition = this.#scene.bats?.[bat.id];
    if (!definition || this.#scene.solver === "discrete") return target;
    const walls = this.#solidFor(definition).filter((wall) => !wall.border);
    return this.allowed(
      bat.id,
      slide({ ...bat, radius: definition.radius }, this.allowed(bat.id, target), walls),
    );
  }

  /**
   * A ball moved by `offset`, as far as the walls allow.
   * @param {Ball} ball
   * @param {Point} offset
   */
  nudge(ball, offset) {
    const definition = this.#balls.get(ball.id);
    if (!definition) return ball;
    const target = { x: ball.x + offset.x, y: ball.y + offset.y };
    return {
      ...ball,
      ...slide({ ...ball, radius: definition.radius }, target, this.#solidFor(definition)),
    };
  }

  /**
   * The balls and bats at `tick`, which may be fractional. Other players' bats stand still.
   * @param {State} state
   * @param {number} tick
   * @param {number} own The id of our bat.
   * @param {(tick: number) => Point | undefined} targetAt Its target in the step that ends at a tick.
   * @returns {{ balls: Ball[], bats: Bat[] }}
   */
  run(state, tick, own, targetAt) {
    this.#bricks = state.bricks;
    /** @type {(body: Ball, definition: SceneDisc | undefined, mass: number) => Body[]} */
    const bodyOf = (body, definition, mass) =>
      definition ? [{ ...body, definition, radius: definition.radius, inverseMass: 1 / mass }] : [];
    const balls = state.balls.flatMap((ball) =>
      bodyOf(ball, this.#balls.get(ball.id), massOf(this.#balls.get(ball.id))),
    );
    const present = state.bats.filter((bat) => bat.present !== false);
    const bats = present.flatMap((bat) =>
      bodyOf({ ...bat, vx: 0, vy: 0 }, this.#scene.bats?.[bat.id], Infinity),
    );
    const moving = state.match?.phase === "over" ? [] : balls.filter((ball) => !ball.held);
    const ownBat = bats.find((bat) => bat.id === own);
    for (let now = state.tick; now < tick; now++) {
      const seconds = Math.min(1, tick - now) * this.tickSeconds;
      const target = targetAt(now + 1);
      if (ownBat && target) this.#steer(ownBat, target);
      this.#accelerate(moving, seconds / 2);
      this.#sweep(moving, bats, seconds);
      this.#accelerate(moving, seconds / 2);
    }
    return { balls, bats };
  }

  /**
   * @param {unknown[]} balls
   * @param {unknown[]} bats
   */
  #pairsOf(balls, bats) {
    return balls.length * (balls.length + bats.length + this.#obstacles.length);
  }

  /** @param {SceneDisc} definition */
  #solidFor(definition) {
    let obstacles = this.#obstaclesByBody.get(definition);
    if (!obstacles) {
      obstacles = this.#obstacles.filter(
        (obstacle) => obstacle.border || layersMeet(definition, obstacle),
      );
      this.#obstaclesByBody.set(definition, obstacles);
    }
    const bricks = this.#bricks;
    return bricks
      ? obstacles.filter(({ brick }) => brick === undefined || bricks[brick] > 0)
      : obstacles;
  }

  /**
   * @param {Body} bat
   * @param {Point} target
   */
  #steer(bat, target) {
    const { x, y } = this.allowed(bat.id, target);
    const stride = (bat.definition.max_speed ?? Infinity) * this.tickSeconds;
    const share = Math.min(1, stride / Math.hypot(x - bat.x, y - bat.y));
    const end = this.reach(bat, { x: bat.x + (x - bat.x) * share, y: bat.y + (y - bat.y) * share });
    bat.vx = (end.x - bat.x) / this.tickSeconds;
    bat.vy = (end.y - bat.y) / this.tickSeconds;
  }

  /**
   * @param {Body[]} balls
   * @param {number} seconds
   */
  #accelerate(balls, seconds) {
    for (const ball of balls) {
      if (!ball.inverseMass || ball.stopped) continue;
      const { x, y } = accelerationOf(ball, balls, this.#scene, this.#balls);
      const kept = (this.#balls.get(ball.id)?.damping ?? 1) ** seconds;
      ball.vx = (ball.vx + x * seconds) * kept;
      ball.vy = (ball.vy + y * seconds) * kept;
      capSpeed(ball);
    }
  }

  /**
   * Moves everything from one impact to the next. If the work runs out, the rest of the tick is
   * skipped, so that nothing tunnels.
   * @param {Body[]} balls
   * @param {Body[]} bats
   * @param {number} seconds
   */
  #sweep(balls, bats, seconds) {
    const bodies = [...balls, ...bats];
    const walls = balls.map((ball) => (ball.inverseMass ? this.#solidFor(ball.definition) : []));
    const allowed = Math.min(IMPACTS_MAX, PAIRS_A_TICK / this.#pairsOf(balls, bats));
    for (let impacts = 0; seconds > 0 && impacts < allowed; impacts++) {
      /** @type {(Touch & { ball: Body, other?: Body, obstacle?: Obstacle }) | null} */
      let first = null;
      for (const [index, ball] of balls.entries()) {
        if (ball.stopped) continue;
        const wall = firstTouch(ball, walls[index], first?.time ?? seconds);
        if (wall) first = { ...wall, ball };
        for (let next = index + 1; next < bodies.length; next++) {
          const other = bodies[next];
          if (other.stopped || !(ball.inverseMass + other.inverseMass)) continue;
          const distance = ball.radius + other.radius;
          const touch = touchCircle(
            ball.x - other.x,
            ball.y - other.y,
            ball.vx - other.vx,
            ball.vy - other.vy,
            distance,
          );
          if (
            touch &&
            touch.time < (first?.time ?? seconds) &&
            layersMeet(ball.definition, other.definition)
          ) {
            first = { ...touch, ball, other };
          }
        }
      }
      const time = first?.time ?? seconds;
      for (const ball of balls) this.#travel(ball, time);
      for (const bat of bats)
        Object.assign(bat, { x: bat.x + bat.vx * time, y: bat.y + bat.vy * time });
      if (first) this.#bounce(first.ball, first.other, first);
      seconds -= time;
    }
  }

  /**
   * Moves a ball straight on. It stops in a goal or a pocket, and waits for the server's word.
   * @param {Body} ball
   * @param {number} seconds
   */
  #travel(ball, seconds) {
    if (ball.stopped) return;
    const distance = Math.hypot(ball.vx, ball.vy) * seconds;
    const goals = this.#balls.get(ball.id)?.scores === false ? [] : this.#goals;
    const near = goals.some((goal) => isNear(ball, goal, distance));
    const scored = near && firstTouch({ ...ball, radius: 0 }, goals, seconds) !== null;
    ball.x += ball.vx * seconds;
    ball.y += ball.vy * seconds;
    ball.stopped =
      scored ||
      this.#scene.pockets?.some(({ x, y, radius }) => Math.hypot(ball.x - x, ball.y - y) < radius);
  }

  /**
   * @param {Body} ball
   * @param {Body | undefined} other
   * @param {Touch & { obstacle?: Obstacle }} touch
   */
  #bounce(ball, other, { nx, ny, obstacle }) {
    const closing = -((ball.vx - (other?.vx ?? 0)) * nx + (ball.vy - (other?.vy ?? 0)) * ny);
    const product =
      (ball.definition.restitution ?? 1) * ((other?.definition ?? obstacle)?.restitution ?? 1);
    // A bounce adds energy only if every body that it moves has a top speed.
    const bounded = [ball, other].every((body) => !body?.inverseMass || body.definition.max_speed);
    const restitution = bounded ? product : Math.min(1, product);
    // A little more than the impulse due parts a resting or grazing contact, which would otherwise
    // use up the tick's impacts.
    const parting = Math.max(restitution * closing, 0.02 * Math.hypot(ball.vx, ball.vy));
    const impulse = (closing + parting) / (ball.inverseMass + (other?.inverseMass ?? 0));
    for (const [body, sign] of /** @type {const} */ ([
      [ball, 1],
      [other, -1],
    ])) {
      if (!body?.inverseMass) continue;
      body.vx += sign * impulse * body.inverseMass * nx;
      body.vy += sign * impulse * body.inverseMass * ny;
      capSpeed(body);
    }
  }
}
