// The lab overlay: arrows, contact normals and trails on the table, and charts beside it.
import { accelerationOf, ballsById, massOf, totalsOf } from "../../motion/forces.js";
import { drawArrow } from "../../table/arrow.js";
import { byId, element } from "../dom.js";
import { addTool } from "../toolbar.js";
import { Plot } from "./plot.js";

/** @import { Ball, GameEvent, Point, Scene, SceneBall, State } from "../../types.js" */
/** @import { Renderer } from "../../table/renderer.js" */

/** @typedef {keyof typeof COLORS} Layer */

const COLORS = { velocity: "#4fd6a0", force: "#ff8fc7", normals: "#ffc94a", trails: "#7cc0ff" };
const MARKED_MAX = 60; // Of more balls an even sample is marked, since more would hide the table.
const NORMALS_MAX = 80;
const NORMAL_SECONDS = 0.8;
const TRAIL_SECONDS = 1.5;
const VELOCITY_SECONDS = 0.2; // A velocity arrow ends where the ball would be after this long.
const FORCE_PIXELS = 56; // The length of the largest force seen lately.

/**
 * The join fields that the lab wants, as far as the scene's size allows. Rounded velocities would
 * show as noise in the momentum of a heavy ball.
 * @param {Scene} scene
 */
function streamForLab({ balls = [] }) {
  return { exact: balls.length <= 100, hits: balls.length <= 1000 };
}

/** @type {import("../game.js").Feature} */
export function lab(game) {
  const { client, session } = game;
  const panel = byId("side").appendChild(labPanel());
  const overlay = new Lab(game.table.renderer);
  const button = addTool({ id: "lab", icon: "lab", label: "Lab", key: "L" });
  const show = (/** @type {boolean} */ open) => {
    panel.hidden = !open;
    button.ariaPressed = String(open);
  };
  show(session.query.has("lab"));
  button.onclick = () => {
    show(Boolean(panel.hidden));
    game.panels.close();
    session.join();
  };
  session.fields.add(() => (client.scene && !panel.hidden ? streamForLab(client.scene) : {}));
  // What the lab asks for depends on the scene, which the first welcome brings.
  const stopWaiting = client.on("welcome", () => {
    stopWaiting();
    if (!panel.hidden) session.join();
  });
  client.on("scene", (scene) => overlay.setScene(scene));
  client.on("event", (event) => overlay.note(event));
  game.drawUnder.add((frame) => panel.hidden || overlay.drawUnder(frame));
  game.drawOver.add((frame) => panel.hidden || overlay.drawOver(frame, client.state ?? frame));
}

function labPanel() {
  const toggles = Object.entries(COLORS).map(([layer, color]) => {
    const box = element("input", { id: `lab-${layer}`, type: "checkbox", checked: true });
    return element("label", { color }, box, layer[0].toUpperCase() + layer.slice(1));
  });
  const figures = ["Energy", "Momentum"].map((name) =>
    element("figure", { id: `lab-${name.toLowerCase()}` }, element("figcaption", {}, name)),
  );
  const row = element("div", { className: "toggles" }, ...toggles);
  return element("aside", { id: "lab-panel" }, row, ...figures);
}

class Lab {
  #renderer;
  /** @type {Map<number, SceneBall>} */ #balls = new Map();
  /** @type {Map<number, (Point & { tick: number })[]>} */ #trails = new Map();
  /** @type {GameEvent[]} */ #hits = [];
  #largestForce = 0;
  /** @type {State | null} */ #plotted = null;
  #energy = new Plot(byId("lab-energy"), {
    Kinetic: "#4fd6a0",
    Potential: "#7cc0ff",
    Total: "#ffffff",
  });
  #momentum = new Plot(byId("lab-momentum"), { x: "#ff8fc7", y: "#ffc94a", Size: "#ffffff" });

  /** @param {Renderer} renderer */
  constructor(renderer) {
    this.#renderer = renderer;
  }

  /** @param {Scene} scene */
  setScene(scene) {
    this.#balls = ballsById(scene);
  }

  /** @param {GameEvent} event */
  note(event) {
    if (event.type === "hit") {
      if (this.#isMarked(event.ball ?? 0) && this.#hits.push(event) > NORMALS_MAX)
        this.#hits.shift();
    } else if (event.type === "reset") {
      this.#trails.clear();
    } else if (["serve", "freed"].includes(event.type)) {
      this.#trails.delete(event.ball ?? 0);
    }
  }

  /**
   * Draws the trails, which go under the bodies.
   * @param {State} frame
   */
  drawUnder({ balls, tick }) {
    const { context, view } = this.#renderer;
    const oldest = tick - TRAIL_SECONDS * this.#tickRate;
    const marked = balls.filter(({ id, held }) => !held && this.#isMarked(id));
    this.#trails = new Map(
      marked.map(({ id, x, y }) => {
        const kept = (this.#trails.get(id) ?? []).filter(
          (point) => point.tick > oldest && point.tick < tick,
        );
        return [id, [...kept, { x, y, tick }]];
      }),
    );
    if (!this.#shows("trails")) return;
    view.useScene(context);
    context.strokeStyle = `${COLORS.trails}80`;
    context.lineWidth = 1.5 / view.scale;
    context.lineJoin = "round";
    for (const trail of this.#trails.values()) {
      context.beginPath();
      for (const { x, y } of trail) context.lineTo(x, y);
      context.stroke();
    }
  }

  /**
   * @param {State} frame What is drawn.
   * @param {State} state The server's latest, from which the charts are taken.
   */
  drawOver(frame, state) {
    const { context, view, scene } = this.#renderer;
    const marked = frame.balls.filter(({ id }) => this.#isMarked(id));
    view.useScreen(context);
    if (this.#shows("velocity")) {
      for (const { x, y, vx, vy } of marked) {
        const ahead = { x: x + vx * VELOCITY_SECONDS, y: y + vy * VELOCITY_SECONDS };
        drawArrow(context, view.toScreen({ x, y }), view.toScreen(ahead), COLORS.velocity);
      }
    }
    if (this.#shows("force")) this.#drawForces(marked, frame.balls);
    if (this.#shows("normals")) this.#drawNormals(state.tick);
    if (state === this.#plotted) return;
    this.#plotted = state;
    const { kinetic, potential, momentum, motion } = totalsOf(state.balls, scene, this.#balls);
    this.#energy.add(state.tick / this.#tickRate, [kinetic, potential, kinetic + potential]);
    this.#momentum.add(state.tick / this.#tickRate, [
      momentum.x,
      momentum.y,
      Math.hypot(momentum.x, momentum.y),
    ]);
    this.#energy.draw();
    this.#momentum.draw(motion);
  }

  get #tickRate() {
    return this.#renderer.scene.tick_rate ?? 60;
  }

  /** @param {Layer} layer */
  #shows(layer) {
    return byId(`lab-${layer}`, HTMLInputElement).checked;
  }

  /** @param {number} id */
  #isMarked(id) {
    return id % Math.ceil(this.#balls.size / MARKED_MAX) === 0;
  }

  /**
   * @param {Point} from
   * @param {Point} vector
   * @param {number} pixels The length on the screen of a vector of length 1.
   * @param {string} color
   */
  #drawVector(from, vector, pixels, color) {
    const { context, view } = this.#renderer;
    const to = {
      x: from.x + (vector.x * pixels) / view.scale,
      y: from.y + (vector.y * pixels) / view.scale,
    };
    drawArrow(context, view.toScreen(from), view.toScreen(to), color);
  }

  /**
   * The sum of gravity, constant forces, attraction and drag. Impacts are impulses, not forces.
   * @param {Ball[]} marked
   * @param {Ball[]} balls
   */
  #drawForces(marked, balls) {
    const forces = marked.map((ball) => {
      const definition = this.#balls.get(ball.id);
      const mass = massOf(definition) === Infinity ? 0 : massOf(definition);
      const drag = Math.log(definition?.damping ?? 1);
      const { x, y } = accelerationOf(ball, balls, this.#renderer.scene, this.#balls);
      return { x: mass * (x + drag * ball.vx), y: mass * (y + drag * ball.vy) };
    });
    this.#largestForce = Math.max(
      0.998 * this.#largestForce,
      ...forces.map(({ x, y }) => Math.hypot(x, y)),
    );
    if (!this.#largestForce) return;
    marked.forEach((ball, index) =>
      this.#drawVector(ball, forces[index], FORCE_PIXELS / this.#largestForce, COLORS.force),
    );
  }

  /** @param {number} now The latest tick. */
  #drawNormals(now) {
    const { context } = this.#renderer;
    for (const { tick, point = [0, 0], normal = [0, 0] } of this.#hits) {
      const age = (now - tick) / this.#tickRate / NORMAL_SECONDS;
      if (age < 0 || age >= 1) continue;
      context.globalAlpha = 1 - age * age;
      this.#drawVector(
        { x: point[0], y: point[1] },
        { x: normal[0], y: normal[1] },
        36,
        COLORS.normals,
      );
    }
    context.globalAlpha = 1;
  }
}
