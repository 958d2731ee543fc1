// Panels stand beside the table or below it, one at a time. Unlike a dialog, one hides nothing of
// the match or its notices, and the bat can be steered while it is open.
import { element, icon } from "./dom.js";

export class Panels {
  /** @type {Map<HTMLElement, HTMLElement>} The button of each panel. */ #buttons = new Map();
  #side;

  /** @param {HTMLElement} side */
  constructor(side) {
    this.#side = side;
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  /**
   * Makes a panel, which `button` opens and closes. It gets the event "open" when it does.
   * @param {string} id
   * @param {HTMLElement} heading
   * @param {HTMLElement} button
   */
  add(id, heading, button) {
    const onclick = () => this.close();
    const close = element("button", { className: "icon", ariaLabel: "Close", onclick });
    close.append(icon("close"));
    const panel = element("section", { id, className: "panel", hidden: true, tabIndex: -1 });
    panel.ariaLabel = button.ariaLabel;
    panel.append(element("header", {}, heading, close));
    button.ariaExpanded = "false";
    button.onclick = () => (panel.hidden ? this.open(panel) : this.close());
    this.#buttons.set(panel, button);
    return this.#side.appendChild(panel);
  }

  /** @param {HTMLElement} panel */
  open(panel) {
    this.#showOnly(panel);
    panel.focus();
    panel.dispatchEvent(new Event("open"));
  }

  close() {
    for (const [panel, button] of this.#buttons)
      if (panel.contains(document.activeElement)) button.focus();
    this.#showOnly(null);
  }

  /** @param {HTMLElement | null} shown */
  #showOnly(shown) {
    for (const [panel, button] of this.#buttons) {
      panel.hidden = panel !== shown;
      button.ariaExpanded = String(panel === shown);
    }
  }
}
