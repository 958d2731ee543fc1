// The page lab/: an experiment that runs right here, for one student.
import { blend } from "../motion/blend.js";
import { byId, setText } from "../page/dom.js";
import { getJson, handOver, handedOver } from "../page/links.js";
import { Toasts } from "../page/toasts.js";
import { Simulation } from "../simulation.js";
import { Renderer } from "../table/renderer.js";
import { Lab } from "./lab.js";

/** @import { Bench } from "./lab.js" */

const FRAME_MAX_S = 0.1; // A tab that has slept, or a slow phone, does not race to catch up.
const TICKS_A_FRAME_MAX = 60;
const MARGIN = 14;

const toasts = new Toasts(byId("hint"));

/** @implements {Bench} */
class LocalBench {
  renderer = new Renderer(byId("table", HTMLCanvasElement));
  mayControl = true;
  paused = true;
  speed = 1;
  steers = () => false;
  say = (/** @type {string} */ text) => toasts.say(text);
  /** @type {Bench["elsewhere"]} */
  elsewhere = { label: "Share with a class", run: (scene) => location.assign(handOver(scene)) };

  #simulation;
  #lab;
  #previous;
  #ticksOwed = 0;
  #lastMs = 0;

  /** @param {Simulation} simulation */
  constructor(simulation) {
    this.#simulation = simulation;
    this.#lab = new Lab(this);
    byId("side").append(this.#lab.element);
    simulation.scene.bats?.forEach((_, bat) => simulation.seat(bat, "nobody"));
    this.#previous = simulation.state;
    this.#showChange();
    requestAnimationFrame(this.#onFrame);
  }

  /**
   * @param {string} type
   * @param {any} [fields]
   */
  async command(type, fields) {
    if (type === "speed") this.speed = fields.speed;
    else if (type === "restart" || type === "batch") this.#change(fields?.commands ?? [{ type }]);
    else this.paused = type !== "resume";
    if (type === "step") this.#step();
  }

  /** @param {{ type: string }[]} commands */
  #change(commands) {
    try {
      for (const command of commands) this.#simulation.command(command.type, command);
    } catch (error) {
      this.say(Object(error).message);
    }
    this.#showChange();
  }

  #showChange() {
    const { scene, state } = this.#simulation;
    this.renderer.setScene(scene);
    this.#lab.setScene(scene);
    this.#lab.note((this.#previous = state));
  }

  #step() {
    this.#previous = this.#simulation.state;
    this.#simulation.step();
    this.#lab.note(this.#simulation.state);
  }

  /** @param {number} nowMs */
  #onFrame = (nowMs) => {
    requestAnimationFrame(this.#onFrame);
    const { tick_rate: rate = 60, time_scale: scale = 1 } = this.renderer.scene;
    const due = Math.min((nowMs - this.#lastMs) / 1000, FRAME_MAX_S) * this.speed * rate * scale;
    this.#lastMs = nowMs;
    this.#ticksOwed = this.paused ? 1 : Math.min(TICKS_A_FRAME_MAX, this.#ticksOwed + due);
    for (; this.#ticksOwed >= 1 && !this.paused; this.#ticksOwed--) this.#step();
    const { state } = this.#simulation;
    const frame = this.paused
      ? state
      : blend(this.#previous, state, state.tick - 1 + this.#ticksOwed);
    this.renderer.fit(MARGIN);
    this.renderer.draw(frame, { under: () => this.#lab.drawUnder(frame) });
    this.#lab.drawOver(frame);
    toasts.show();
  };
}

async function start() {
  const query = new URLSearchParams(location.search);
  const name = query.get("scene") || "collision-2d";
  const handed = handedOver(query.get("room") ?? undefined);
  if (query.has("room") && !handed)
    throw new Error("its set-up was kept only in the tab that made it");
  const scene = handed ?? (await getJson(`api/scenes/${encodeURIComponent(name)}`));
  document.title = `${scene.title || name} · Carom`;
  setText(byId("title"), scene.title || name);
  const bench = new LocalBench(await Simulation.create(scene, { hits: true, running: true }));
  Object.assign(globalThis, { carom: { table: bench } }); // For the browser's console, and tests.
}

start().catch((error) => {
  toasts.pin("problem", `This experiment did not open: ${error.message}.`);
  toasts.show();
});
