// Building elements. Strings always become text, never markup.
import { ROOT } from "../root.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style">> & { color?: string }} [properties]
 *   `color` sets the custom property `--color`.
 * @param {(Node | string | false | null | undefined)[]} children
 */
export function element(tag, { color, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  if (color) made.style.setProperty("--color", color);
  made.append(...children.flatMap((child) => child || []));
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/** @type {(label: string, onclick: () => unknown) => HTMLButtonElement} */
export const button = (label, onclick) => element("button", { type: "button", onclick }, label);

/** @param {string} symbol Its id in icons.svg. */
export function icon(symbol) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  use.setAttribute("href", new URL(`icons.svg#${symbol}`, ROOT).href);
  svg.append(use);
  return svg;
}

/**
 * The element with this id, which must be of the given class.
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {Kind} */ (found);
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Rebuilds an element's children only if what they show has changed, so that it can be called on
 * every frame without taking a button from under a click. Gives whether it did.
 * @param {Element} parent
 * @param {unknown} content Whatever the children depend on, as JSON.
 * @param {() => (Node | string)[]} build
 */
export function refill(parent, content, build) {
  const key = JSON.stringify(content);
  if (shown.get(parent) === key) return false;
  shown.set(parent, key);
  parent.replaceChildren(...build());
  return true;
}

/**
 * @param {Element} parent
 * @param {string} text
 */
export function setText(parent, text) {
  if (parent.textContent !== text) parent.textContent = text;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
