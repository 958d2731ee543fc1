// A runner's keys.
import { isGameKey, isTyping } from "../keys.js";
import { KEYS as WAYS } from "./pointer.js";

/** @import { Wish } from "./run.js" */

/** The keys of a seat's first action, its second, and so on. */
const ACTIONS = [["Space", "KeyX"], ["KeyZ"], ["KeyQ"], ["KeyE"]];

/**
 * @param {AbortSignal} signal
 * @param {() => void} onChange
 * @returns {() => Wish}
 */
export function followRunKeys(signal, onChange) {
  /** @type {Set<string>} */
  const held = new Set();
  const press = (/** @type {KeyboardEvent} */ event) => {
    const { code, target } = event;
    if (!isGameKey(event) || !(WAYS.has(code) || ACTIONS.flat().includes(code))) return;
    if (code === "Space" && target instanceof Element && target.closest(".panel")) return;
    event.preventDefault();
    held.add(code);
    onChange();
  };
  const release = (/** @type {KeyboardEvent} */ event) => {
    // While the Command key is down, macOS tells of no other key that is let go.
    if (event.key === "Meta") return letGo();
    if (!held.delete(event.code)) return;
    event.preventDefault(); // Or Space would click the button that has the focus.
    onChange();
  };
  const letGo = () => {
    held.clear();
    onChange();
  };
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", release, { signal });
  addEventListener("blur", letGo, { signal });
  addEventListener("focusin", ({ target }) => isTyping(target) && letGo(), { signal });

  const along = (/** @type {number} */ axis) =>
    Math.sign([...held].reduce((sum, code) => sum + (WAYS.get(code)?.[axis] ?? 0), 0));
  return () => ({
    x: along(0),
    y: along(1),
    actions: ACTIONS.flatMap((codes, at) => (codes.some((code) => held.has(code)) ? [at] : [])),
  });
}
