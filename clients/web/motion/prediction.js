// Runs a state a few ticks ahead in the engine, with the inputs that the server has yet to see.
import { Simulation } from "../simulation.js";
import { mixBodies, mixFlippers } from "./blend.js";
import { Reach } from "./reach.js";

/** @import { Ball, Bat, Controls, Point, Scene, State } from "../types.js" */

/** @import { Input } from "./inputs.js" */
/** @typedef {Pick<State, "balls" | "bats" | "flippers">} Bodies */

// The engine's tables, from docs/simulation.md.
const [BALL_COLUMNS, BAT_COLUMNS, IN_PLAY] = [10, 6, 0];
const [EVENT_COLUMNS, EVENT_BALL] = [7, 2];
const TAKING_EVENTS = new Set([0, 4, 5]); // A goal, a freed ball and a lost life.

/** With more balls than this, even one try could take a phone's whole frame. */
const BALLS_MAX = 256;

/** A hand keeps its speed for about this long, which foretells most strokes that have begun. */
const COAST_S = 0.07;

export class Prediction {
  #scene;
  #balls;
  #game;
  #reach;
  #tickSeconds;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#tickSeconds = 1 / (scene.tick_rate ?? 60);
    this.#balls = new Map(scene.balls?.map((ball, index) => [ball.id ?? index, ball]));
    /** If false, `run` takes only states with no balls. */
    this.coversBalls = this.#balls.size <= BALLS_MAX;
    const kept = this.coversBalls ? scene : { ...scene, balls: [], joints: [] };
    this.#game = new Simulation(kept, { running: true });
    this.#reach = new Reach(scene);
  }

  close() {
    this.#game.close();
    this.#reach.close();
  }

  /**
   * As near to `target` as a bat can get without passing through a wall, whatever its top speed.
   * @param {Bat} bat
   * @param {Point} target
   * @param {State} state
   */
  reach(bat, target, { bricks }) {
    const { size, bats = [] } = this.#scene;
    return this.#reach.slide({ area: [0, 0, ...size], ...bats[bat.id] }, bat, target, bricks);
  }

  /**
   * A ball moved by `offset`, as far as the walls allow.
   * @param {Ball} ball
   * @param {Point} offset
   * @param {State} state
   * @returns {Ball}
   */
  nudge(ball, offset, { bricks }) {
    const definition = this.#balls.get(ball.id);
    const target = { x: ball.x + offset.x, y: ball.y + offset.y };
    return { ...ball, ...(definition && this.#reach.slide(definition, ball, target, bricks)) };
  }

  /**
   * The bodies at `tick`, which may be fractional. Other seats keep the controls that they hold,
   * and their pointers coast to a stop.
   * @param {State} state
   * @param {number} tick
   * @param {number} own The id of our bat.
   * @param {Input[]} inputs In order. Those that came before the state apply at once.
   * @returns {Bodies}
   */
  run(state, tick, own, inputs) {
    const game = this.#game;
    const { bats, flippers, bricks, match, score, turn_bat } = state;
    const balls = state.balls.filter(({ id }) => this.#balls.has(id));
    const hand = balls.some(({ id }) => id === state.hand?.ball) ? state.hand : undefined;
    game.load({ tick: state.tick, balls, bats, flippers, bricks, match, score, turn_bat, hand });
    /** @type {Set<number>} */
    const waiting = new Set(balls.flatMap(({ id, held }) => (held && id !== hand?.ball ? [id] : [])));
    /** @type {Bodies} */
    let after = { balls, bats, flippers };
    let [before, next] = [after, 0];
    for (let now = state.tick; now < tick; now++) {
      for (; inputs[next]?.tick < now + 1; next++) this.#control(inputs[next].controls, own);
      this.#coast(bats, own, (now + 1 - state.tick) * this.#tickSeconds);
      game.step();
      before = after;
      after = {
        balls: this.#readBalls(before.balls, waiting, state),
        bats: this.#readBats(bats),
        flippers: flippers && Array.from(game.read("flippers"), (angle) => ({ angle })),
      };
    }
    const share = tick - Math.ceil(tick) + 1;
    return {
      balls: mixBodies(before.balls, after.balls, share),
      bats: mixBodies(before.bats, after.bats, share),
      flippers: mixFlippers(before.flippers, after.flippers, share),
    };
  }

  /**
   * @param {Bat[]} bats As the state has them.
   * @param {number} own
   * @param {number} seconds From the state to the end of the next step.
   */
  #coast(bats, own, seconds) {
    if (seconds > COAST_S) return;
    for (const { id, x, y, vx, vy } of bats) {
      if (id === own || !(vx || vy) || this.#scene.bats?.[id].control === "run") continue;
      this.#game.move(x + vx * seconds, y + vy * seconds, id);
    }
  }

  /**
   * @param {Controls} controls
   * @param {number} bat
   */
  #control({ x, y, ...others }, bat) {
    try {
      if (x !== undefined && y !== undefined) this.#game.move(x, y, bat);
      if (Object.keys(others).length) this.#game.control(others, bat);
    } catch {
      // The server will refuse it too, as it does a shot out of turn, and will say why.
    }
  }

  /**
   * What the rules do with a ball is the server's to say, so one that they take or hold waits.
   * @param {Ball[]} balls As they were a tick ago.
   * @param {Set<number>} waiting
   * @param {State} state
   * @returns {Ball[]}
   */
  #readBalls(balls, waiting, state) {
    const [rows, events] = [this.#game.read("balls"), this.#game.read("events")];
    const taken = new Set();
    for (let at = 0; at < events.length; at += EVENT_COLUMNS) {
      if (TAKING_EVENTS.has(events[at])) taken.add(events[at + EVENT_BALL]);
    }
    const seconds = this.#tickSeconds;
    let at = 0;
    return balls.map((ball) => {
      while (rows[at] < ball.id) at += BALL_COLUMNS;
      if (waiting.has(ball.id)) return ball;
      const [, presence, x, y, vx, vy, spin, angle, ...roll] = rows.subarray(at, at + BALL_COLUMNS);
      if (ball.held && presence !== IN_PLAY) return { ...ball, x, y }; // It is still in hand.
      if (presence !== IN_PLAY || (taken.has(ball.id) && !this.#scene.match?.play_on)) {
        waiting.add(ball.id);
        return this.nudge(ball, { x: ball.vx * seconds, y: ball.vy * seconds }, state);
      }
      const turning = ball.spin === undefined ? null : { spin, angle };
      const rolling = ball.roll && { roll: /** @type {[number, number]} */ ([roll[0], roll[1]]) };
      return { ...ball, x, y, vx, vy, ...turning, ...rolling, ...(ball.held && { held: false }) };
    });
  }

  /** @param {Bat[]} bats */
  #readBats(bats) {
    const rows = this.#game.read("bats");
    return bats.map((bat) => {
      const [, , x, y, vx, vy] = rows.subarray(bat.id * BAT_COLUMNS, (bat.id + 1) * BAT_COLUMNS);
      return { ...bat, x, y, vx, vy };
    });
  }
}
