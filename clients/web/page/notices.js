// The card over the table, which says why play has stopped and what can be done about it.
import { element, refill, setText } from "./dom.js";
import { isTyping } from "./keys.js";

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {(typed: string) => unknown} [run]
 * @property {string} [href] In place of `run`: a page to open in a new tab.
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
  /** @type {Notice | null} */ #question = null;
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

  /**
   * Asks before something is done that cannot be undone. Enter says no.
   * @param {{ title: string, text: string, yes: string }} question
   * @param {() => unknown} proceed
   */
  confirm({ title, text, yes }, proceed) {
    const close = () => (this.#question = null);
    const actions = [
      { label: "Cancel", run: close, focus: true },
      { label: yes, run: () => (close(), proceed()) },
    ];
    this.#question = { title, text, actions };
  }

  get showing() {
    return !this.#box.hidden;
  }

  /** Call it once a frame. */
  show() {
    /** @type {Notice | null | undefined} */
    let found = this.#question;
    for (const source of this.#sources) found ??= source();
    const notice = found;
    const box = this.#box;
    box.hidden = !notice;
    // The text may count seconds, and must not take a button from under a finger as it does.
    const rebuilt = refill(box, { ...notice, text: "" }, () => (notice ? partsOf(notice) : []));
    if (notice) setText(box.children[1], notice.text ?? "");
    if (!rebuilt) return;
    box.classList.toggle("small", Boolean(notice?.small));
    const first = box.querySelector("input, [autofocus]");
    if (first instanceof HTMLElement && !isTyping(document.activeElement)) first.focus();
  }
}

/** @param {Notice} notice */
function partsOf({ title, actions = [], secret }) {
  const field = element("input", { type: "password", ariaLabel: secret, autocomplete: "off" });
  const buttons = actions.map(({ label, href, focus = false }, index) => {
    const className = index ? "button" : "button primary";
    if (href) return element("a", { className, href, target: "_blank", rel: "noopener" }, label);
    return element("button", { className, autofocus: focus }, label);
  });
  const form = element("form", { className: "row" }, secret && field, ...buttons);
  form.onsubmit = (event) => {
    event.preventDefault();
    const chosen = actions.find((_, index) => buttons[index] === event.submitter) ?? actions[0];
    chosen.run?.(field.value.trim());
    field.value = "";
  };
  return [element("h2", {}, title), element("p", { className: "muted" }), form];
}
