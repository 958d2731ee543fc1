// The card over the table, which says why play has stopped and what can be done about it.
import { element, refill } from "./dom.js";
import { isTyping } from "./keys.js";

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {(typed: string) => unknown} run
 * @property {boolean} [focus] Whether Enter should do this with no tabbing.
 */

/**
 * @typedef {object} Notice
 * @property {string} title
 * @property {string} [text]
 * @property {Action[]} [actions] The first is the main one.
 * @property {string} [secret] The label of a password field, whose text an action is given.
 * @property {boolean} [small] Keeps out of the way of the table.
 */

export class Notices {
  /** @type {(() => Notice | null | undefined)[]} */ #sources = [];
  #box;

  /** @param {HTMLElement} box */
  constructor(box) {
    this.#box = box;
  }

  /**
   * Each source is asked on every frame, and the first that has a notice is shown.
   * @param {() => Notice | null | undefined} source
   */
  add(source) {
    this.#sources.push(source);
  }

  get showing() {
    return !this.#box.hidden;
  }

  /** Call it once a frame. */
  show() {
    /** @type {Notice | null | undefined} */
    let found;
    for (const source of this.#sources) found ??= source();
    const notice = found;
    const box = this.#box;
    box.hidden = !notice;
    if (!refill(box, notice ?? null, () => (notice ? partsOf(notice) : []))) return;
    box.classList.toggle("small", Boolean(notice?.small));
    const first = box.querySelector("input, [autofocus]");
    if (first instanceof HTMLElement && !isTyping(document.activeElement)) first.focus();
  }
}

/** @param {Notice} notice */
function partsOf({ title, text, actions = [], secret }) {
  const field = element("input", { type: "password", ariaLabel: secret, autocomplete: "off" });
  const buttons = actions.map(({ label, focus = false }, index) =>
    element("button", { className: index ? "" : "primary", autofocus: focus }, label),
  );
  const form = element("form", { className: "row" }, secret && field, ...buttons);
  form.onsubmit = (event) => {
    event.preventDefault();
    const chosen = actions.find((_, index) => buttons[index] === event.submitter) ?? actions[0];
    chosen.run(field.value.trim());
    field.value = "";
  };
  return [element("h2", {}, title), element("p", { className: "muted" }, text), form];
}
