// The lab: a panel beside a table, and what it draws on it. It works the same on a room's table
// (room.js) and on one that runs in the page (alone.js).
import { button, element } from "../page/dom.js";
import { collisions } from "./collisions.js";
import { downloads } from "./downloads.js";
import { listenForDrags } from "./dragging.js";
import { inspector, layers } from "./inspector.js";
import { Overlay } from "./overlay.js";
import { plotter } from "./plotter.js";
import { findBall } from "./quantities.js";
import { Notebook } from "./run.js";
import { theory } from "./theory.js";
import { transport } from "./transport.js";

/** @import { Renderer } from "../table/renderer.js" */
/** @import { Ball, Scene, State } from "../types.js" */
/** @import { Run } from "./run.js" */

/**
 * The table that the lab works on.
 * @typedef {object} Bench
 * @property {Renderer} renderer
 * @property {boolean} mayControl
 * @property {boolean} paused
 * @property {number} speed
 * @property {(type: string, fields?: object) => Promise<unknown>} command One of a host's messages.
 *   It settles once the table has shown the result, and tells the user itself of a refusal.
 * @property {() => boolean} steers Whether the pointer is a bat's, not the lab's.
 * @property {(text: string) => void} say
 * @property {{ label: string, run: (setUp: Scene) => void }} elsewhere The other place to run it.
 */

/** @typedef {{ element: HTMLElement, update: (run: Run) => void }} Part A part of the panel. */

const UPDATE_MS = 80; // Digits that change faster cannot be read.

export class Lab {
  notebook = new Notebook();
  overlay = new Overlay(this);
  /** @type {number | null} The id of a ball, or null for all of them. */ picked = null;
  /** @type {State | null} What was last drawn. */ frame = null;
  isSending = false;

  #theory = theory();
  #always;
  #tabs;
  #tab = "";
  #updatedMs = 0;
  #elsewhere;
  #reset;
  /** @type {Map<unknown, () => Promise<unknown>>} What waits to be sent, in order. */
  #waiting = new Map();

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
    const plot = plotter(this);
    this.#always = transport(this);
    this.#tabs = Object.entries({
      Results: [this.#theory, plot],
      Balls: [inspector(this), plot, layers(this)],
      Collisions: [collisions(this)],
      Data: [downloads(this)],
    }).map(([name, parts]) => ({ name, parts, button: button(name, () => this.#showTab(name)) }));
    this.#reset = button("Reset the table", () =>
      ["pause", "restart"].forEach((type) => this.send(type)),
    );
    this.#elsewhere = button(
      bench.elsewhere.label,
      () => this.run && bench.elsewhere.run(this.run.setUp),
    );
    const tabs = element("nav", {}, ...this.#tabs.map((tab) => tab.button));
    this.body = element("div", { className: "parts" });
    const footer = element("div", { className: "row" }, this.#elsewhere, this.#reset);
    const scroller = element("div", { className: "scroller" }, this.body, footer);
    this.element = element(
      "aside",
      { id: "lab-panel", ariaLabel: "Lab" },
      this.#always.element,
      tabs,
      scroller,
    );
    this.#showTab("Results");
    listenForDrags(this);
  }

  get run() {
    return this.notebook.run;
  }

  get isOpen() {
    return !this.element.hidden;
  }

  /** In a match the rules decide where the balls are. */
  get mayEdit() {
    return this.bench.mayControl && !this.run?.apparatus.scene.match;
  }

  get mayRewind() {
    return this.mayEdit && Boolean(this.run?.exact);
  }

  /** @param {Scene} scene */
  setScene(scene) {
    this.notebook.setScene(scene);
    this.overlay.setScene(scene);
  }

  /** @param {State} state */
  note(state) {
    const before = this.run?.now;
    this.notebook.note(state);
    const { run, bench } = this;
    if (!run) return;
    this.#theory.note(run);
    if (this.picked !== null && !run.apparatus.definitions.has(this.picked)) this.picked = null;
    const { duration = Infinity } = run.apparatus.scene.experiment ?? {};
    const hasEnded = before && before.time < duration && run.now.time >= duration;
    if (!hasEnded || !bench.mayControl || bench.paused) return;
    // A room plays on while the pause is on its way, so it is wound back to the very end.
    if (this.mayRewind)
      this.rewind(({ samples }) => samples.findIndex(({ time }) => time >= duration));
    else this.send("pause");
  }

  /** @param {number | null} id */
  pick(id) {
    this.picked = id;
    if (this.#tab !== "Collisions") this.#showTab("Balls");
    this.#update(); // Or what is typed before the next frame would go to the last ball.
  }

  /**
   * Sends a message to the table, after those that are on their way.
   * @param {string} type
   * @param {object} [fields]
   */
  send(type, fields) {
    return this.#enqueue(Symbol(), () => this.bench.command(type, fields));
  }

  /**
   * Pauses, and changes a ball.
   * @param {number} id
   * @param {(ball: Ball, run: Run) => object[]} commandsFor
   * @param {string} [kind] It takes the place of a change of this kind that is yet to be sent.
   */
  edit(id, commandsFor, kind = "drag") {
    this.#change(`${kind} ${id}`, (run) => {
      const ball = findBall(run.now.balls, id);
      return ball ? commandsFor(ball, run) : [];
    });
  }

  /** @param {(run: Run) => number} indexIn The sample to go to. */
  rewind(indexIn) {
    this.#change("rewind", (run) =>
      run.commandsFor(Math.max(0, Math.min(run.samples.length - 1, indexIn(run)))),
    );
  }

  /** @param {State} frame */
  drawUnder(frame) {
    if (this.isOpen && this.run) this.overlay.drawUnder(frame, this.run);
  }

  /** @param {State} frame */
  drawOver(frame) {
    const { run } = this;
    this.frame = frame;
    if (!this.isOpen || !run) return;
    this.overlay.drawOver(frame, run);
    if (performance.now() - this.#updatedMs > UPDATE_MS) this.#update();
  }

  #update() {
    const { run } = this;
    this.#updatedMs = performance.now();
    if (!run) return;
    this.#reset.hidden = !this.mayEdit;
    this.#elsewhere.hidden = Boolean(run.apparatus.scene.match);
    const parts = this.#tabs.find(({ name }) => name === this.#tab)?.parts ?? [];
    for (const part of [this.#always, ...parts]) part.update(run);
  }

  /** @param {string} shown */
  #showTab(shown) {
    if (shown === this.#tab) return;
    this.#tab = shown;
    for (const { name, parts, button } of this.#tabs) {
      button.ariaPressed = String(name === shown);
      if (name === shown) this.body.replaceChildren(...parts.map((part) => part.element));
    }
    this.body.parentElement?.scrollTo(0, 0);
    this.#update();
  }

  /**
   * @param {string} key
   * @param {(run: Run) => object[]} commandsFor It is asked once the table stands still.
   */
  #change(key, commandsFor) {
    this.#enqueue(key, async () => {
      if (!this.bench.paused) await this.bench.command("pause");
      if (this.run) await this.bench.command("batch", { commands: commandsFor(this.run) });
    });
  }

  /**
   * One message is on its way at a time, so that a drag over a slow link sends only where it is now.
   * @param {unknown} key
   * @param {() => Promise<unknown>} job
   */
  async #enqueue(key, job) {
    this.#waiting.set(key, job);
    if (this.isSending) return;
    this.isSending = true;
    for (const [next, send] of this.#waiting) {
      this.#waiting.delete(next);
      await send();
    }
    this.isSending = false;
  }
}
