// A client's room on a canvas: it keeps the renderer and the motion in step with the connection.
import { Motion } from "../motion/motion.js";
import { TAU } from "../table/arcs.js";
import { Camera } from "../table/camera.js";
import { Renderer } from "../table/renderer.js";

/** @import { Client } from "../carom.mjs" */
/** @import { Frame } from "../motion/motion.js" */
/** @import { Extras } from "../table/renderer.js" */
/** @import { Controls, Point } from "../types.js" */

export class LiveTable {
  camera = new Camera();
  /** @type {Frame | null} What was last drawn. */ frame = null;
  /** @type {Point | null} Where we have sent our bat. */ target = null;
  /** Whether balls are shown ahead of the latest state. */ predict = true;
  /** @type {Map<number, string>} A label for each bat that needs one. */ names = new Map();

  /** @type {Motion | null} */ #motion = null;
  #client;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Client} client
   */
  constructor(canvas, client) {
    this.#client = client;
    this.renderer = new Renderer(canvas);
    client.on("scene", (scene) => {
      this.renderer.setScene(scene);
      (this.#motion ??= new Motion(scene)).setScene(scene);
    });
    client.on("players", ({ speed = 1 }) => this.#motion?.setSpeed(speed));
    client.on("state", (state) => this.#motion?.push(state, performance.now()));
  }

  /** Our bat as it is drawn, with what the scene says of it. */
  get ownBat() {
    const { bat, scene } = this.#client;
    const [definition, drawn] = [
      scene?.bats?.[bat ?? -1],
      this.frame?.bats.find(({ id }) => id === bat),
    ];
    return definition && drawn && { ...definition, ...drawn };
  }

  /** @param {Point} target */
  move(target) {
    const { bat } = this.#client;
    if (bat === null || !this.#motion) return;
    this.target = this.#motion.allowed(bat, target);
    this.#client.move(this.target.x, this.target.y);
  }

  /** @param {Omit<Controls, "x" | "y">} controls */
  control(controls) {
    if (controls.move) this.target = null;
    this.#motion?.control(controls);
    this.#client.control(controls);
  }

  /**
   * Works out what to draw. Call it once a frame, before `draw`.
   * @param {number} nowMs
   */
  advance(nowMs) {
    const { bat, ping, players, status, welcome } = this.#client;
    const paused = Boolean(players?.paused) || status !== "open" || welcome?.clock === "lockstep";
    const player = { bat, target: this.target, pingMs: ping ?? 0, paused, predict: this.predict };
    return (this.frame = this.#motion?.frame(nowMs, player) ?? null);
  }

  /** @param {Extras} [extras] */
  draw({ under, ...extras } = {}) {
    if (!this.frame) return;
    this.renderer.draw(this.frame, {
      names: this.names,
      ...extras,
      own: this.#client.bat,
      under: () => {
        under?.();
        this.#drawLaggingBat();
      },
    });
  }

  /** A ring shows where our bat really is while its top speed keeps it behind the pointer. */
  #drawLaggingBat() {
    const { context, view, palette, scene } = this.renderer;
    const [bat, lagging] = [this.ownBat, this.frame?.lagging];
    if (!bat?.max_speed || !lagging || bat.present === false) return;
    const usualGap = (2 * bat.max_speed) / (scene.tick_rate ?? 60);
    if (Math.hypot(bat.x - lagging.x, bat.y - lagging.y) < Math.max(bat.radius, usualGap)) return;
    view.useScene(context);
    context.strokeStyle = palette.bats[bat.id];
    context.lineWidth = 1.5 / view.scale;
    context.beginPath();
    context.arc(lagging.x, lagging.y, bat.radius, 0, TAU);
    context.stroke();
  }
}
