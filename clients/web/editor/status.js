// Has the server check each change, and shows what it says: in the status bar, and at the thing.
import { byId, setText } from "../page/dom.js";
import { saveSetting } from "../page/settings.js";
import { listOf } from "./geometry.js";
import { checkScene, problemOf } from "./server.js";
import { sameRef } from "./things.js";
import { fixFor } from "./warnings.js";

/** @import { Inspector } from "./inspector.js" */
/** @import { Model } from "./model.js" */
/** @import { Check } from "./server.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Json, Problem } from "./types.js" */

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
  if (!has("bats"))
    return scene.match ? "No faults, but with no bat, people can only watch." : "Ready to run.";
  const scores = has("goals") || has("pockets") || has("bricks");
  return scene.match?.points && !scores
    ? "No faults, but there is no goal to score in."
    : undefined;
}

export class Status {
  /** @type {Problem | undefined} The fault, or the warning whose turn it is. */ #shown;
  #checks = 0;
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
    byId("next-warning").onclick = () => {
      const { warnings } = stage;
      const at = warnings.findIndex((warning) => warning === this.#shown);
      const next = warnings[(at + 1) % warnings.length];
      this.#showWarning(next);
      stage.reveal(next.refs, next.box);
    };
    let { selection } = model;
    model.addEventListener("view", () => {
      if (selection === model.selection) return;
      selection = model.selection;
      const warning = this.#warningOnSelection();
      if (warning) this.#showWarning(warning);
    });
    const key = byId("key", HTMLInputElement);
    key.onchange = () => {
      saveSetting("key", key.value);
      this.check();
    };
    model.addEventListener("change", () => {
      // The numbers of things may have changed, so the old problem can point at none.
      byId("status").ariaBusy = "true";
      stage.invalid = [];
      stage.warnings = [];
      this.#shown = undefined;
      for (const id of ["fix", "next-warning"]) byId(id).hidden = true;
      this.#checkIn(DEBOUNCE_MS);
    });
    stage.addEventListener("draw", () => this.#placeCallout());
    this.check();
  }

  /** Asks the server about the file as it is now. */
  async check() {
    const { text, fault } = this.#model;
    const turn = ++this.#checks;
    clearTimeout(this.#timer);
    const result = await checkScene(text);
    const looked = result.state === "valid" || result.state === "invalid";
    if (turn !== this.#checks || text !== this.#model.text) return result;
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
  #show({ state, problem, warnings = [] }) {
    const hint = state === "valid" ? hintFor(this.#model.scene) : undefined;
    const className = warnings.length > 0 ? "warned" : state;
    Object.assign(byId("status"), { className, ariaBusy: "false" });
    byId("callout").className = className;
    byId("key").hidden = state !== "locked";
    byId("play", HTMLButtonElement).disabled = state === "off";
    byId("next-warning").hidden = warnings.length < 2;
    this.#stage.invalid = problem?.refs ?? [];
    this.#stage.warnings = warnings;
    if (warnings.length > 0) this.#showWarning(this.#warningOnSelection() ?? warnings[0]);
    else this.#showProblem(problem, problem?.message ?? hint ?? TEXTS[state]);
  }

  #warningOnSelection() {
    const [first] = this.#model.selection;
    const { warnings } = this.#stage;
    return warnings.find(({ refs }) => first && refs.some((ref) => sameRef(ref, first)));
  }

  /** @param {Problem} warning */
  #showWarning(warning) {
    const { warnings } = this.#stage;
    const fix = fixFor(this.#model.scene, warning);
    setText(byId("next-warning"), `${warnings.indexOf(warning) + 1}/${warnings.length} ›`);
    this.#showProblem(warning, warning.message, fix);
  }

  /**
   * @param {Problem | undefined} problem
   * @param {string} text
   * @param {import("./warnings.js").Fix} [fix]
   */
  #showProblem(problem, text, fix) {
    this.#shown = problem;
    setText(byId("result"), text);
    setText(byId("callout"), problem?.message ?? "");
    byId("show-problem").hidden = !problem?.path.length && !problem?.line;
    const onclick = () => fix && this.#model.commit(fix.scene);
    Object.assign(byId("fix"), { hidden: !fix, textContent: fix?.label, onclick });
    this.#inspector.setProblem(problem);
    this.#stage.redraw();
  }

  /** Above the thing if there is room, and otherwise below it. */
  #placeCallout() {
    const { view } = this.#stage;
    const callout = byId("callout");
    const box = this.#stage.screenBoxOf(this.#shown?.refs.slice(0, 1) ?? [], this.#shown?.box);
    callout.hidden = !box?.inView || this.#model.shown !== this.#model.scene;
    if (!box || callout.hidden) return;
    const { offsetWidth: width, offsetHeight: height } = callout;
    const left = Math.max(4, Math.min(view.width - width - 4, box.middle.x - width / 2));
    const above = box.near.y - height - 28;
    const top = above > 44 ? above : Math.min(view.height - height - 4, box.far.y + 16);
    callout.style.translate = `${left}px ${top}px`;
  }
}
