// The game page's row of buttons.
import { byId, element, icon } from "./dom.js";
import { isGameKey } from "./keys.js";

/**
 * @typedef {object} Tool
 * @property {string} id
 * @property {string} icon A symbol of icons.svg.
 * @property {string} label
 * @property {string} [key] A letter that presses it.
 * @property {() => unknown} [onclick]
 */

/**
 * Adds a button after those that are there.
 * @param {Tool} tool
 */
export function addTool({ id, key, onclick, ...face }) {
  const button = byId("tools").appendChild(element("button", { id, className: "icon", onclick }));
  if (key) button.ariaKeyShortcuts = key;
  setFace(button, face.icon, face.label);
  addEventListener("keydown", (event) => {
    const pressed = event.key?.toUpperCase() === key && isGameKey(event) && !event.repeat;
    if (!key || !pressed || button.hidden) return;
    event.preventDefault(); // Or the letter would be typed into a field that the button opens.
    button.click();
  });
  return button;
}

/**
 * @param {HTMLElement} button
 * @param {string} symbol
 * @param {string} label
 */
export function setFace(button, symbol, label) {
  if (button.ariaLabel === label) return;
  button.ariaLabel = label;
  button.title = button.ariaKeyShortcuts ? `${label} (${button.ariaKeyShortcuts})` : label;
  button.querySelector("svg")?.remove();
  button.prepend(icon(symbol));
}
