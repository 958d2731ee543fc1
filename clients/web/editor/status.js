// Has the server check each change, and shows what it says: in the status bar, and at the thing.
import { byId, setText } from "../page/dom.js";
import { saveSetting } from "../page/settings.js";
import { checkScene, problemOf } from "./server.js";
import { listOf } from "./shapes.js";

/** @import { Inspector } from "./inspector.js" */
/** @import { Model } from "./model.js" */
/** @import { Check } from "./server.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Json } from "./types.js" */

/** A check waits this long for the next change. */
const DEBOUNCE_MS = 150;
const RETRY_MS = 3000;

const TEXTS = {
  valid: "Ready to play.",
  invalid: "",
  off: "Play is off: this server takes no scenes from clients, nor checks them. You can still save.",
  locked: "Checks and Play need this server's access key.",
  unreachable: "The server cannot be reached, so this is not checked. You can still save.",
};

/**
 * What a valid scene may still lack.
 * @param {Json} scene
 */
function hintFor(scene) {
  const has = (/** @type {string} */ list) => listOf(scene, list).length > 0;
  if (!has("balls")) return "No faults, but there is no ball yet.";
  if (!has("bats")) return "No faults, but with no bat, people can only watch.";
  const scores = has("goals") || has("pockets") || has("bricks");
  return scene.match?.points && !scores
    ? "No faults, but there is no goal to score in."
    : undefined;
}

export class Status {
  /** @type {{ text: string, result: Promise<Check> } | undefined} */ #asked;
  /** @type {ReturnType<typeof setTimeout> | undefined} */ #timer;
  #model;
  #stage;
  #inspector;

  /**
   * @param {Model} model
   * @param {Stage} stage
   * @param {Inspector} inspector
   */
  constructor(model, stage, inspector) {
    this.#model = model;
    this.#stage = stage;
    this.#inspector = inspector;
    byId("show-problem").onclick = () => inspector.showProblem();
    const key = byId("key", HTMLInputElement);
    key.onchange = () => {
      saveSetting("key", key.value);
      this.check();
    };
    model.addEventListener("change", () => {
      // The numbers of things may have changed, so the old problem can point at none.
      byId("status").ariaBusy = "true";
      stage.invalid = [];
      this.#checkIn(DEBOUNCE_MS);
    });
    stage.addEventListener("draw", () => this.#placeCallout());
    this.check();
  }

  /** Gives the result on the file as it is now. */
  async check() {
    const { text, fault } = this.#model;
    clearTimeout(this.#timer);
    if (this.#asked?.text !== text) this.#asked = { text, result: checkScene(text) };
    const asked = this.#asked;
    const result = await asked.result;
    const looked = result.state === "valid" || result.state === "invalid";
    if (!looked && this.#asked === asked) this.#asked = undefined;
    if (text !== this.#model.text) return result;
    this.#show(fault && !looked ? { state: "invalid", problem: problemOf(fault) } : result);
    if (result.state === "unreachable") this.#checkIn(RETRY_MS);
    return result;
  }

  /** @param {number} delayMs */
  #checkIn(delayMs) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.check(), delayMs);
  }

  /** @param {Check} result */
  #show({ state, problem }) {
    const advice = state === "valid" ? hintFor(this.#model.scene) : undefined;
    Object.assign(byId("status"), { className: state, ariaBusy: "false" });
    setText(byId("result"), problem?.message ?? advice ?? TEXTS[state]);
    setText(byId("callout"), problem?.message ?? "");
    byId("show-problem").hidden = !problem?.path.length && !problem?.line;
    byId("key").hidden = state !== "locked";
    byId("play", HTMLButtonElement).disabled = state === "off";
    this.#inspector.setProblem(problem);
    this.#stage.invalid = problem?.refs ?? [];
    this.#stage.redraw();
  }

  /** Above the thing if there is room, and otherwise below it. */
  #placeCallout() {
    const { invalid, view } = this.#stage;
    const callout = byId("callout");
    const box = this.#stage.screenBoxOf(invalid.slice(0, 1));
    callout.hidden = !box?.inView || this.#model.shown !== this.#model.scene;
    if (!box || callout.hidden) return;
    const { offsetWidth: width, offsetHeight: height } = callout;
    const left = Math.max(4, Math.min(view.width - width - 4, box.middle.x - width / 2));
    const above = box.near.y - height - 28;
    const top = above > 44 ? above : Math.min(view.height - height - 4, box.far.y + 16);
    callout.style.translate = `${left}px ${top}px`;
  }
}
