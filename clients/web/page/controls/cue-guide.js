// What a shot would do, and where a ball in hand may lie. The engine answers both, on a copy of the
// table that has no rules.
import { Simulation, loadEngine } from "../../simulation.js";
import { TAU } from "../../table/arcs.js";
import { along, bearing, distance } from "../../table/cues.js";

/** @import { CueBall } from "../../table/cues.js" */
/** @import { Renderer } from "../../table/renderer.js" */
/** @import { Controls, GameEvent, Point, Scene, State } from "../../types.js" */

/**
 * @typedef {object} Trace
 * @property {Point[]} approach The ball's path, up to its first impact.
 * @property {Point} [ghost] Where it is at that impact.
 * @property {Point[]} [rebound] The start of its path after that.
 * @property {Point[]} [object] The start of the path of a ball that it has hit.
 */

const APPROACH_S = 4;
const AFTER_S = 0.7;
const AFTER_RADII = 9;
/** Of a path with no impact, only this share is shown: judging the length is left to the player. */
const SHOWN = 0.6;

const BALL_COLUMNS = 10;

/** @type {(event: GameEvent, id: number) => boolean} Whether it ends a free run of that ball. */
const stops = ({ type, ball, other, with: kind }, id) =>
  ["hit", "pocket", "goal", "life"].includes(type) && (ball === id || (kind === "ball" && other === id));

/** @param {Point[]} path */
const lengthOf = (path) => path.reduce((sum, point, n) => sum + distance(point, path[n - 1] ?? point), 0);

/** @type {(path: Point[], length: number) => Point[]} */
function cut(path, length) {
  for (let n = 1; n < path.length; n++) {
    const [from, step] = [path[n - 1], distance(path[n - 1], path[n])];
    if (step > length) return [...path.slice(0, n), along(from, bearing(from, path[n]), length)];
    length -= step;
  }
  return path;
}

export class Guide {
  /** @type {{ scene: Scene, copy: Simulation, start: Uint8Array } | null} */ #table = null;
  /** @type {{ question: string, trace: Trace } | null} */ #last = null;
  #hasEngine = false;

  constructor() {
    loadEngine().then(
      () => (this.#hasEngine = true),
      (error) => console.warn("Carom: there will be no guide line.", error),
    );
  }

  close() {
    this.#table?.copy.close();
    this.#table = this.#last = null;
  }

  /**
   * Where the ball in hand would lie if it were placed at a point, or null if there is no room.
   * @param {Scene} scene
   * @param {State} state
   * @param {number} bat
   * @param {Point} point
   * @returns {Point | null}
   */
  spotFor(scene, state, bat, point) {
    if (!this.#hasEngine) return point; // The server will judge.
    try {
      const copy = this.#copyOf(scene, state);
      copy.command("give_ball", state.hand);
      copy.control({ place: [point.x, point.y] }, bat);
      return this.#positionOf(copy, state.hand?.ball ?? -1);
    } catch {
      return null;
    }
  }

  /**
   * @param {Scene} scene
   * @param {State} state
   * @param {number} bat
   * @param {CueBall} ball
   * @param {NonNullable<Controls["shot"]>} shot
   * @returns {Trace}
   */
  trace(scene, state, bat, ball, shot) {
    if (!this.#hasEngine) return { approach: [] };
    const { id, x, y } = ball;
    const balls = state.balls.map((each) => (each.id === id ? { ...each, x, y, held: false } : each));
    const question = JSON.stringify([balls, shot]);
    if (this.#last?.question === question && this.#table?.scene === scene) return this.#last.trace;
    /** @type {Trace} */
    let trace = { approach: [] };
    try {
      const copy = this.#copyOf(scene, { ...state, balls });
      copy.control({ shot }, bat);
      trace = this.#play(copy, ball);
    } catch {
      // A new scene comes a moment before its first state, and the engine refuses the old one.
    }
    this.#last = { question, trace };
    return trace;
  }

  /**
   * @param {Scene} scene
   * @param {State} state
   */
  #copyOf(scene, { balls, bats, flippers, bricks }) {
    if (this.#table?.scene !== scene) {
      this.close();
      const bare = { ...scene, match: undefined, rules: undefined };
      const copy = new Simulation(bare, { hits: true, running: true });
      this.#table = { scene, copy, start: copy.save() };
    }
    const { copy, start } = this.#table;
    copy.restore(start);
    copy.load({ balls, bats, flippers, bricks });
    return copy;
  }

  /**
   * @param {Simulation} copy
   * @param {number} id
   */
  #positionOf(copy, id) {
    const rows = copy.read("balls");
    let row = 0;
    while (row < rows.length && rows[row] !== id) row += BALL_COLUMNS;
    return { x: rows[row + 2], y: rows[row + 3] };
  }

  /**
   * Steps on, and adds to the path of a ball until something stops it. Gives that event.
   * @param {Simulation} copy
   * @param {number} id
   * @param {Point[]} path
   * @param {number} seconds
   */
  #follow(copy, id, path, seconds) {
    for (let ticks = seconds * (this.#table?.scene.tick_rate ?? 60); ticks > 0; ticks--) {
      copy.step();
      const events = copy.read("events").length ? copy.state.events : [];
      const event = events?.find((each) => stops(each, id));
      if (event) return event;
      path.push(this.#positionOf(copy, id));
    }
  }

  /**
   * @param {Simulation} copy
   * @param {CueBall} ball
   * @returns {Trace}
   */
  #play(copy, { id, x, y, radius }) {
    const before = copy.state.balls;
    const approach = [{ x, y }];
    const hit = this.#follow(copy, id, approach, APPROACH_S);
    if (!hit) return { approach: cut(approach, SHOWN * lengthOf(approach)) };
    if (!hit.point || !hit.normal) return { approach };

    const reach = hit.ball === id ? radius : -radius; // The normal points to the event's own ball.
    const ghost = { x: hit.point[0] + reach * hit.normal[0], y: hit.point[1] + reach * hit.normal[1] };
    const otherId = hit.ball === id ? hit.other : hit.ball;
    const other = hit.with === "ball" && before.find((each) => each.id === otherId && !each.vx && !each.vy);
    const [impact, events] = [copy.save(), copy.state.events ?? []];
    /** @type {(id: number, from: Point) => Point[]} */
    const onward = (id, from) => {
      if (events.filter((each) => stops(each, id)).length > 1) return []; // As in a rack.
      copy.restore(impact);
      const path = [from, this.#positionOf(copy, id)];
      this.#follow(copy, id, path, AFTER_S);
      return cut(path, AFTER_RADII * radius);
    };
    const object = other ? onward(other.id, other) : [];
    return { approach: [...approach, ghost], ghost, rebound: onward(id, ghost), object };
  }
}

/**
 * Strokes the context's path in white, with a dark edge that shows it on a pale table.
 * @param {Renderer} renderer
 * @param {number} alpha
 * @param {number[]} [dashes] In screen pixels.
 */
function strokeLight({ context, view }, alpha, dashes = []) {
  context.setLineDash(dashes.map((dash) => dash / view.scale));
  context.globalAlpha = alpha;
  for (const [color, pixels] of /** @type {const} */ ([["#00000055", 3.25], ["#ffffff", 1.5]])) {
    Object.assign(context, { strokeStyle: color, lineWidth: pixels / view.scale });
    context.stroke();
  }
}

/**
 * @param {Renderer} renderer
 * @param {Trace} trace
 * @param {CueBall} ball
 */
export function drawTrace(renderer, { approach, ghost, rebound = [], object = [] }, { radius }) {
  const { context, view } = renderer;
  /** @type {(path: Point[], alpha: number, dashes?: number[]) => void} */
  const line = (path, alpha, dashes) => {
    context.beginPath();
    for (const { x, y } of path) context.lineTo(x, y);
    strokeLight(renderer, alpha, dashes);
  };
  /** @type {(path: Point[]) => Point[]} Without the part that is inside the ball at its end. */
  const trimmed = (path) => cut(path, Math.max(0, lengthOf(path) - radius)).reverse();
  context.save();
  view.useScene(context);
  line(trimmed(ghost ? trimmed(approach) : [...approach].reverse()), 0.8);
  line(trimmed([...object].reverse()), 1);
  line(trimmed([...rebound].reverse()), 0.65, [3, 4]);
  if (ghost) {
    context.beginPath();
    context.arc(ghost.x, ghost.y, radius, 0, TAU);
    strokeLight(renderer, 0.9);
  }
  context.restore();
}

/**
 * Shows that a ball can be moved, and how far.
 * @param {Renderer} renderer
 * @param {NonNullable<State["hand"]>} hand
 * @param {CueBall} ball
 */
export function drawHand(renderer, { area, from, to }, { x, y, radius }) {
  const { context, view } = renderer;
  context.save();
  view.useScene(context);
  context.beginPath();
  if (area) context.rect(area[0], area[1], area[2] - area[0], area[3] - area[1]);
  else if (from && to) [from, to].forEach((end) => context.lineTo(...end));
  strokeLight(renderer, 0.3, [6, 6]);
  const pixel = 1 / view.scale;
  const arrowTip = radius + 13 * pixel;
  const heading = from && to ? Math.atan2(to[1] - from[1], to[0] - from[0]) : TAU / 8;
  context.translate(x, y);
  context.rotate(heading);
  context.beginPath();
  for (let arrows = area ? 4 : 2, n = 0; n < arrows; n++) {
    context.moveTo(arrowTip - 5 * pixel, -5 * pixel);
    context.lineTo(arrowTip, 0);
    context.lineTo(arrowTip - 5 * pixel, 5 * pixel);
    context.rotate(TAU / arrows);
  }
  strokeLight(renderer, 1);
  context.restore();
}
