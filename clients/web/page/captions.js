// What a rule script or a referee shows to everyone: a message, a score card and timers.
import { element, setText } from "./dom.js";

/** @import { Card, State } from "../types.js" */

const WIDE = matchMedia("(min-width: 900px) and (min-height: 500px)");

/**
 * The card would cover the play on a small screen, or one that a `view` fills. There it opens only
 * this long after a change.
 */
const GLANCE_MS = 3500;

/** @param {Card["rows"]} rows */
const rowsOf = (rows) =>
  rows.map((row, index) =>
    element("tr", {}, ...row.map((cell) => element(index ? "td" : "th", {}, String(cell)))),
  );

export class Captions {
  #message = element("p", { className: "message", role: "status" });
  #timers = element("p", { className: "timers" });
  #title = element("summary", {});
  #rows = element("table", {});
  #card = element("details", { hidden: true }, this.#title, element("div", {}, this.#rows));
  #cardJson = "";
  /** @type {ReturnType<typeof setTimeout> | undefined} */ #closing;

  /** @param {HTMLElement} stage */
  constructor(stage) {
    const parts = [this.#message, this.#timers, this.#card];
    stage.append(element("div", { className: "captions" }, ...parts));
    this.#title.onclick = () => clearTimeout(this.#closing);
    this.#card.onpointerdown = (event) => event.stopPropagation(); // It is not a move.
  }

  /** @param {Pick<State, "message" | "card" | "timers" | "view">} state */
  show({ message = "", card, timers = {}, view }) {
    setText(this.#message, message);
    const clocks = Object.entries(timers).map(([name, left]) => `${name} ${Math.ceil(left)} s`);
    setText(this.#timers, clocks.join(" · "));
    const json = card ? JSON.stringify(card) : "";
    if (json === this.#cardJson) return;
    this.#cardJson = json;
    this.#card.hidden = !card;
    if (!card) return;
    setText(this.#title, card.title || "Score card");
    this.#rows.replaceChildren(...rowsOf(card.rows));
    this.#card.open = true;
    clearTimeout(this.#closing);
    if (view || !WIDE.matches) this.#closing = setTimeout(() => (this.#card.open = false), GLANCE_MS);
  }
}
