// Turns a mouse, a pen or fingers into clicks, drags, pinches and zooms.
import { pointerAt } from "../table/view.js";
import { distance } from "./geometry.js";

/** @import { Point } from "../types.js" */
/** @import { Gestures } from "./gestures.js" */
/** @import { Stage } from "./stage.js" */

/**
 * @typedef {object} Input
 * @property {Point} screen
 * @property {Point} at In the scene.
 * @property {number} reach How near counts as on a thing, in scene units.
 * @property {boolean} extend Shift is down.
 * @property {boolean} free Alt is down, so nothing snaps.
 */

/**
 * What follows a press: moves and a drop, or else a click.
 * @typedef {{ move(input: Input): void, drop?(input: Input): void, click?(): void }} Drag
 */

/** In screen pixels. A press that strays less than half of its reach is a click. */
const MOUSE_REACH = 7;
const FINGER_REACH = 14;

export class Pointers {
  /** Whether the space bar is down, which makes any drag a pan. */
  panning = false;
  /** @type {Map<number, Point>} */ #down = new Map();
  /** @type {{ drag: Drag, start: Input, moved: boolean } | undefined} */ #press;
  #stage;
  #gestures;

  /**
   * @param {Stage} stage
   * @param {Gestures} gestures
   */
  constructor(stage, gestures) {
    this.#stage = stage;
    this.#gestures = gestures;
    const { canvas } = stage;
    canvas.onpointerdown = (event) => this.#start(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = (event) => this.#end(event);
    canvas.onpointercancel = (event) => {
      this.#down.delete(event.pointerId);
      this.cancel();
    };
    canvas.onpointerleave = () => this.#press || gestures.leave();
    canvas.oncontextmenu = (event) => event.preventDefault();
    // A tap would be followed by mouse events, which take the focus from a field that it has opened.
    canvas.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** Calls off the drag that is under way, and says whether there was one. */
  cancel() {
    const pressed = Boolean(this.#press);
    this.#press = undefined;
    this.#gestures.leave();
    return pressed;
  }

  /**
   * @param {PointerEvent} event
   * @returns {Input}
   */
  #inputOf(event) {
    const { canvas, view } = this.#stage;
    const screen = pointerAt(canvas, event);
    const reach = (event.pointerType === "touch" ? FINGER_REACH : MOUSE_REACH) / view.scale;
    return { screen, at: view.toScene(screen), reach, extend: event.shiftKey, free: event.altKey };
  }

  /** @param {PointerEvent} event */
  #start(event) {
    const { canvas } = this.#stage;
    canvas.focus(); // First, so that a field that is being typed in takes effect.
    canvas.setPointerCapture(event.pointerId);
    const start = this.#inputOf(event);
    this.#down.set(event.pointerId, start.screen);
    if (this.#down.size > 1) {
      this.cancel();
      return;
    }
    const gestures = this.#gestures;
    const drag = event.button > 0 || this.panning ? gestures.pan(start) : gestures.press(start);
    if (event.button === 2) drag.click = () => gestures.finish();
    this.#press = { drag, start, moved: false };
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const input = this.#inputOf(event);
    const press = this.#press;
    if (this.#down.size === 2 && this.#down.has(event.pointerId)) {
      this.#pinch(event.pointerId, input.screen);
    } else if (press) {
      const slop = (input.reach * this.#stage.view.scale) / 2;
      press.moved ||= distance(input.screen, press.start.screen) > slop;
      if (press.moved) press.drag.move(input);
    } else if (this.#down.size === 0) {
      this.#gestures.hover(input);
    }
    if (this.#down.has(event.pointerId)) this.#down.set(event.pointerId, input.screen);
  }

  /** @param {PointerEvent} event */
  #end(event) {
    const press = this.#press;
    this.#down.delete(event.pointerId);
    this.#press = undefined;
    if (press?.moved) press.drag.drop?.(this.#inputOf(event));
    else press?.drag.click?.();
  }

  /**
   * One finger moves at a time, so the scene stays pinned between them as their spread changes.
   * @param {number} id
   * @param {Point} to
   */
  #pinch(id, to) {
    const [[firstId, first], [, second]] = this.#down;
    const [from, other] = firstId === id ? [first, second] : [second, first];
    const between = (/** @type {Point} */ { x, y }) => ({
      x: (x + other.x) / 2,
      y: (y + other.y) / 2,
    });
    const factor = Math.max(1, distance(to, other)) / Math.max(1, distance(from, other));
    this.#stage.look(this.#stage.view.toScene(between(from)), between(to), factor);
  }

  /** @param {WheelEvent} event A pinch on a touchpad comes as small steps with Ctrl. */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    const factor = Math.exp(-Math.max(-150, Math.min(150, pixels)) / 500);
    this.#stage.zoom(factor, pointerAt(this.#stage.canvas, event));
  }
}
