// What the lab draws on the table: trails, arrows, names, the centre of mass and the axes.
import { TAU } from "../table/arcs.js";
import { drawArrow } from "../table/arrow.js";
import { windowOf } from "./plot.js";
import { findBall } from "./quantities.js";
import { forceOn } from "./run.js";

/** @import { Ball, Point, Scene, State } from "../types.js" */
/** @import { Lab } from "./lab.js" */
/** @import { Run } from "./run.js" */

export const LAYERS = {
  Velocity: "#4fd6a0",
  "Net force": "#ff8fc7",
  Normals: "#ffc94a",
  Trails: "#7cc0ff",
  "Centre of mass": "#ffffff",
};

const CROWD = 32; // Of more balls only an even sample is marked, since more would hide the table.
const MARKED_IN_CROWD = 4;
const SHORT_TRAIL_S = 1.5;
const NORMAL_S = 0.8;
const NORMALS_MAX = 20;
const FORCE_PIXELS = 56; // The length of the largest force seen lately.
const DOT_PIXELS = 4; // A ball that is smaller than this is drawn as a dot.
const HANDLE_GAP_PIXELS = 22;

/**
 * A velocity arrow ends where the ball would be after this long, which suits the scene's speeds.
 * @param {Scene} scene
 */
function arrowSecondsFor({ size, balls = [], gravity = [0, 0], time_scale: scale = 1 }) {
  const falling = Math.sqrt(Math.hypot(...gravity) * size[1]) / 2;
  const fastest = balls.reduce(
    (most, { vx = 0, vy = 0 }) => Math.max(most, Math.hypot(vx, vy)),
    falling,
  );
  return Math.min(
    (balls.length > CROWD ? 0.06 : 0.15) * (Math.max(...size) / fastest),
    0.5 * scale,
  );
}

export class Overlay {
  /** The names of the layers that are drawn. */
  shown = new Set(["Velocity", "Normals", "Trails", "Centre of mass"]);
  arrowSeconds = 0;

  #lab;
  #largestForce = 0;

  /** @param {Lab} lab */
  constructor(lab) {
    this.#lab = lab;
  }

  /**
   * Only the first scene counts, or arrows would change their scale while one is dragged.
   * @param {Scene} scene
   */
  setScene(scene) {
    this.arrowSeconds ||= arrowSecondsFor(scene);
  }

  /**
   * Where on the screen a ball's velocity can be taken hold of: the tip, or beside a slow ball.
   * @param {Ball} ball
   * @param {Run} run
   * @returns {Point}
   */
  handleOf(ball, run) {
    const { view } = this.#lab.bench.renderer;
    const [centre, tip] = [view.toScreen(ball), view.toScreen(this.#tipOf(ball))];
    const least = run.apparatus.propertyOf(ball.id, "radius") * view.scale + HANDLE_GAP_PIXELS;
    if (Math.hypot(tip.x - centre.x, tip.y - centre.y) >= least) return tip;
    const angle = Math.atan2(tip.y - centre.y, tip.x - centre.x);
    return { x: centre.x + least * Math.cos(angle), y: centre.y + least * Math.sin(angle) };
  }

  /**
   * @param {State} frame
   * @param {Run} run
   */
  drawUnder(frame, run) {
    if (!this.shown.has("Trails")) return;
    const { context, view } = this.#lab.bench.renderer;
    const { apparatus, samples, now } = run;
    const { experiment, time_scale: scale = 1, bats } = apparatus.scene;
    const isLong = experiment && !bats?.length && frame.balls.length <= CROWD;
    const oldest = now.time - (isLong ? windowOf(apparatus) : SHORT_TRAIL_S * scale);
    view.useScreen(context);
    Object.assign(context, { lineWidth: 1.5, lineJoin: "round" });
    for (const ball of this.#marked(frame, run)) {
      const color = isLong && apparatus.definitions.get(ball.id)?.color;
      Object.assign(context, { strokeStyle: color || LAYERS.Trails, globalAlpha: 0.5 });
      const head = view.toScreen(ball);
      context.beginPath();
      context.moveTo(head.x, head.y);
      for (let at = run.cursor; at >= 0 && samples[at].time >= oldest; at--) {
        const was = findBall(samples[at].balls, ball.id);
        if (!was || was.held) break;
        const { x, y } = view.toScreen(was);
        if (samples[at].tick <= frame.tick) context.lineTo(x, y);
      }
      context.stroke();
    }
    context.globalAlpha = 1;
  }

  /**
   * @param {State} frame
   * @param {Run} run
   */
  drawOver(frame, run) {
    const { context, view } = this.#lab.bench.renderer;
    const marked = this.#marked(frame, run);
    view.useScreen(context);
    Object.assign(context, { font: "600 13px system-ui, sans-serif", textAlign: "center" });
    context.textBaseline = "middle";
    if (this.shown.has("Velocity")) {
      for (const ball of marked)
        drawArrow(context, view.toScreen(ball), view.toScreen(this.#tipOf(ball)), LAYERS.Velocity);
    }
    if (this.shown.has("Net force") && run.exact) this.#drawForces(marked, run);
    if (this.shown.has("Normals")) this.#drawNormals(run);
    if (this.shown.has("Centre of mass") && frame.balls.length > 1) this.#drawCentre(frame, run);
    for (const ball of marked) this.#drawName(ball, run);
    this.#drawPicked(frame, run);
    this.#drawAxes();
  }

  /** @param {Ball} ball */
  #tipOf({ x, y, vx, vy }) {
    return { x: x + vx * this.arrowSeconds, y: y + vy * this.arrowSeconds };
  }

  /**
   * @param {State} frame
   * @param {Run} run
   */
  #marked({ balls }, { apparatus: { definitions } }) {
    const every = Math.ceil(
      definitions.size / (definitions.size > CROWD ? MARKED_IN_CROWD : CROWD),
    );
    return balls.filter(({ id, held }) => !held && (id % every === 0 || id === this.#lab.picked));
  }

  /** @type {(from: Point, vector: Point, pixels: number, color: string) => void} */
  #drawVector = (from, vector, pixels, color) => {
    const { context, view } = this.#lab.bench.renderer;
    const scale = pixels / view.scale;
    const to = { x: from.x + vector.x * scale, y: from.y + vector.y * scale };
    drawArrow(context, view.toScreen(from), view.toScreen(to), color);
  };

  /** @type {(at: Point, radius: number, color: string, how: "fill" | "stroke") => void} */
  #drawCircle = ({ x, y }, radius, color, how) => {
    const { context } = this.#lab.bench.renderer;
    Object.assign(context, { fillStyle: color, strokeStyle: color, lineWidth: 2 });
    context.beginPath();
    context.arc(x, y, radius, 0, TAU);
    context[how]();
  };

  /**
   * @param {Ball[]} marked
   * @param {Run} run
   */
  #drawForces(marked, run) {
    const forces = marked.map(({ id }) => forceOn(run, id));
    const sizes = forces.map(({ x, y }) => Math.hypot(x, y));
    this.#largestForce = Math.max(0.998 * this.#largestForce, ...sizes);
    if (!this.#largestForce) return;
    const pixels = FORCE_PIXELS / this.#largestForce;
    marked.forEach((ball, at) => this.#drawVector(ball, forces[at], pixels, LAYERS["Net force"]));
  }

  /** @param {Run} run */
  #drawNormals({ samples, cursor, now, apparatus }) {
    const { context } = this.#lab.bench.renderer;
    const life = NORMAL_S * (apparatus.scene.time_scale ?? 1);
    const { picked } = this.#lab;
    const isCrowded = now.balls.length > CROWD;
    let left = NORMALS_MAX;
    for (let at = cursor; at >= 0 && now.time - samples[at].time < life; at--) {
      context.globalAlpha = 1 - ((now.time - samples[at].time) / life) ** 2;
      for (const { point, normal, before } of samples[at].collisions) {
        if ((isCrowded && !findBall(before, picked ?? -1)) || left-- <= 0) continue;
        this.#drawVector(
          { x: point[0], y: point[1] },
          { x: normal[0], y: normal[1] },
          36,
          LAYERS.Normals,
        );
      }
    }
    context.globalAlpha = 1;
  }

  /**
   * @param {State} frame
   * @param {Run} run
   */
  #drawCentre({ balls }, { apparatus }) {
    const { context, view } = this.#lab.bench.renderer;
    const { x, y } = view.toScreen(apparatus.centreOf(balls));
    this.#drawCircle({ x, y }, 4, LAYERS["Centre of mass"], "stroke");
    context.fillRect(x - 8, y - 0.5, 16, 1);
    context.fillRect(x - 0.5, y - 8, 1, 16);
  }

  /**
   * @param {Ball} ball
   * @param {Run} run
   */
  #drawName(ball, { apparatus }) {
    const { context, view, palette } = this.#lab.bench.renderer;
    const {
      name = "",
      radius = 0,
      color = palette.balls,
    } = apparatus.definitions.get(ball.id) ?? {};
    const { x, y } = view.toScreen(ball);
    const standsOut = apparatus.definitions.size <= CROWD || ball.id === this.#lab.picked;
    if (standsOut && radius * view.scale < DOT_PIXELS / 2)
      this.#drawCircle({ x, y }, DOT_PIXELS, color, "fill");
    if (!apparatus.scene.experiment) return; // A game's names are for its script.
    const fits =
      context.measureText(name).width < 1.4 * radius * view.scale && radius * view.scale > 7;
    context.fillStyle = fits ? "#0b1117" : "#eef3f6";
    context.fillText(name, x, fits ? y + 1 : y - Math.max(DOT_PIXELS, radius * view.scale) - 10);
  }

  /**
   * @param {State} frame
   * @param {Run} run
   */
  #drawPicked({ balls }, run) {
    const { picked, bench, mayEdit } = this.#lab;
    const ball = findBall(balls, picked ?? -1);
    if (!ball) return;
    const { view } = bench.renderer;
    const radius = Math.max(DOT_PIXELS, run.apparatus.propertyOf(ball.id, "radius") * view.scale);
    this.#drawCircle(view.toScreen(ball), radius + 4, LAYERS.Normals, "stroke");
    if (mayEdit && bench.paused)
      this.#drawCircle(this.handleOf(ball, run), 9, LAYERS.Velocity, "stroke");
  }

  /** Since y grows downward, and a phone may turn the table. */
  #drawAxes() {
    const { context, view } = this.#lab.bench.renderer;
    const origin = view.toScreen({ x: 0, y: 0 });
    /** @type {(x: number, y: number) => Point} */
    const inward = (x, y) => view.toScreen({ x: x / view.scale, y: y / view.scale });
    context.fillStyle = "#93a3b1";
    drawArrow(context, origin, inward(30, 0), "#93a3b1", 1.5);
    drawArrow(context, origin, inward(0, 30), "#93a3b1", 1.5);
    for (const [name, { x, y }] of Object.entries({ x: inward(30, 11), y: inward(11, 28) }))
      context.fillText(name, x, y);
  }
}
