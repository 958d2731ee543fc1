// A runner's thumb stick, which comes to wherever a finger lands, and its buttons.
import { pointerAt } from "../../table/view.js";
import { element } from "../dom.js";
import { tiltOf } from "./run-gamepad.js";

/** @import { Point } from "../../types.js" */
/** @import { Wish } from "./run.js" */

/** How far the knob travels, in screen pixels. */
const THROW = 40;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string[]} labels Of the seat's actions.
 * @param {AbortSignal} signal
 * @param {() => void} onChange Is told of presses and releases, and not of every move of the stick.
 * @returns {() => Wish}
 */
export function followThumbs(canvas, labels, signal, onChange) {
  const knob = element("div", {});
  const stick = element("div", { className: "stick" }, knob);
  const buttons = labels.map((label) => element("button", { tabIndex: -1 }, label));
  const actions = element("div", { className: "actions" }, ...buttons);
  const overlay = element("div", { id: "run" }, stick, actions);
  canvas.after(overlay);
  signal.addEventListener("abort", () => overlay.remove());

  /** @type {{ id: number, centre: Point, offset: Point } | null} */
  let thumb = null;
  /** @type {Map<number, number>} The action that each finger holds. */
  const pressed = new Map();

  function show() {
    const { centre, offset } = thumb ?? {};
    stick.classList.toggle("held", thumb !== null);
    stick.style.left = centre ? `${centre.x}px` : "";
    stick.style.top = centre ? `${centre.y}px` : "";
    knob.style.translate = offset ? `${offset.x}px ${offset.y}px` : "";
    buttons.forEach((button, at) =>
      button.classList.toggle("held", [...pressed.values()].includes(at)),
    );
  }

  const land = (/** @type {PointerEvent} */ event) => {
    const { target, pointerId: id, pointerType, button } = event;
    const action = buttons.findIndex((each) => each === target);
    if (button !== 0 || (action < 0 && (target !== canvas || thumb))) return;
    if (pointerType === "touch") overlay.classList.add("touched");
    if (action >= 0) pressed.set(id, action);
    else thumb = { id, centre: pointerAt(canvas, event), offset: { x: 0, y: 0 } };
    show();
    onChange();
  };
  // Past its rim the stick follows the thumb, so that turning back takes the same short way.
  const drag = (/** @type {PointerEvent} */ event) => {
    if (event.pointerId !== thumb?.id) return;
    const at = pointerAt(canvas, event);
    const [x, y] = [at.x - thumb.centre.x, at.y - thumb.centre.y];
    const share = Math.min(1, THROW / Math.hypot(x, y));
    thumb.offset = { x: x * share, y: y * share };
    thumb.centre = { x: at.x - thumb.offset.x, y: at.y - thumb.offset.y };
    show();
  };
  const lift = (/** @type {number[]} */ ...ids) => {
    for (const id of ids) pressed.delete(id);
    if (thumb && ids.includes(thumb.id)) thumb = null;
    show();
    onChange();
  };
  addEventListener("pointerdown", land, { signal });
  addEventListener("pointermove", drag, { signal });
  addEventListener("pointerup", ({ pointerId }) => lift(pointerId), { signal });
  addEventListener("pointercancel", ({ pointerId }) => lift(pointerId), { signal });
  addEventListener("blur", () => lift(...pressed.keys(), thumb?.id ?? NaN), { signal });
  overlay.oncontextmenu = (event) => event.preventDefault(); // A long press is a held kick.

  return () => ({
    ...tiltOf((thumb?.offset.x ?? 0) / THROW, (thumb?.offset.y ?? 0) / THROW),
    actions: [...pressed.values()],
  });
}
