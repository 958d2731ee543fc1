// The strip beside the table that a cue seat has: spin, fine aim, power and Shoot.
import { TAU } from "../../table/arcs.js";
import { byId, element, setText } from "../dom.js";
import { claimKeys } from "./cue-input.js";

/** @import { Box, Point } from "../../types.js" */
/** @import { Cue } from "./cue.js" */

const FINE_AIM_PER_PIXEL = TAU / 360 / 30;

/** The spin dial is this many radii across: little more than the part of a ball that can be struck. */
const SPIN_FACE = 1.4;
const SNAP = 0.06; // Within this share of the dial from either axis, the tip is on it.

/** On an upright screen a table that is squarer than this needs the width, so the strip goes below. */
const LONG = 1.4;

/** @type {(name: string, label: string, keys: string) => [HTMLElement, HTMLElement]} */
function dial(name, label, keys) {
  const face = element("div", { id: `cue-${name}`, role: "img" }, element("i"));
  const caption = element("span", { ariaHidden: "true" }, label);
  return [face, element("div", { className: `dial ${name}`, title: keys }, face, caption)];
}

export class CuePanel {
  #spin = dial("spin", "Spin", "Spin: T top, V back, F left, G right, X none");
  #aim = dial("aim", "Fine aim", "Aim: ← and →, finer with Shift");
  #power = dial("power", "Power", "Power: ↑ and ↓, or the wheel");
  #shoot = element("button", { id: "cue-shoot", className: "primary", title: "Space" }, "Shoot");
  #panel = element("div", { id: "cue" }, this.#spin[1], this.#aim[1], this.#power[1], this.#shoot);
  #shown = "";
  #cue;
  #signal;

  /**
   * @param {Cue} cue
   * @param {AbortSignal} signal
   */
  constructor(cue, signal) {
    this.#cue = cue;
    this.#signal = signal;
    this.#shoot.onclick = () => cue.shoot();
    this.#onDrag(this.#spin[0], ({ x, y }, _, { width, height }) => {
      const tip = (/** @type {number} */ share) => (Math.abs(share) < SNAP ? 0 : SPIN_FACE * share);
      cue.adjust({ tip: [tip(x / width - 0.5), tip(0.5 - y / height)] });
    });
    this.#onDrag(this.#aim[0], (to, from) => {
      const pixels = this.#isBelow ? to.x - from.x : to.y - from.y;
      cue.adjust({ angle: cue.angle + FINE_AIM_PER_PIXEL * pixels });
    });
    this.#onDrag(this.#power[0], ({ x, y }, _, { width, height }) =>
      cue.adjust({ power: this.#isBelow ? x / width : 1 - y / height }),
    );
    byId("stage").append(this.#panel);
    signal.addEventListener("abort", () => this.#panel.remove());
  }

  get #isBelow() {
    return this.#panel.classList.contains("below");
  }

  /** @param {Box} box The part of the table that is in view. */
  show([left, top, right, bottom]) {
    const { angle, power, tip, isOurTurn, canShoot, takesSpin } = this.#cue;
    const shape = (right - left) / (bottom - top);
    const isBelow = innerHeight > innerWidth && Math.max(shape, 1 / shape) < LONG;
    const key = String([angle, power, tip, isOurTurn, canShoot, takesSpin, isBelow]);
    if (key === this.#shown) return;
    this.#shown = key;

    const panel = this.#panel;
    panel.classList.toggle("below", isBelow);
    panel.classList.toggle("waiting", !isOurTurn);
    const values = { power, side: tip[0], top: tip[1], wheel: `${angle / FINE_AIM_PER_PIXEL}px` };
    for (const [name, value] of Object.entries(values)) panel.style.setProperty(`--${name}`, String(value));
    this.#spin[1].hidden = !takesSpin;
    const percent = (/** @type {number} */ share) => `${Math.round(100 * share)}%`;
    this.#spin[0].ariaLabel = `Spin: ${percent(2 * tip[0])} right, ${percent(2 * tip[1])} top`;
    this.#aim[0].ariaLabel = `Aim: ${((360 * (angle / TAU + 1)) % 360).toFixed(1)}°`;
    this.#power[0].ariaLabel = `Power: ${percent(power)}`;
    setText(this.#power[1].children[1], `Power ${percent(power)}`);
    this.#shoot.disabled = !canShoot;
    setText(this.#shoot, isOurTurn && !canShoot ? "Aim first" : "Shoot");
  }

  /**
   * @param {HTMLElement} face
   * @param {(to: Point, from: Point, size: DOMRect) => void} onMove Points are from its corner.
   */
  #onDrag(face, onMove) {
    const signal = this.#signal;
    /** @type {{ pointerId: number, from?: Point } | null} */
    let drag = null;
    const move = (/** @type {PointerEvent} */ { pointerId, clientX, clientY }) => {
      if (drag?.pointerId !== pointerId) return;
      const box = face.getBoundingClientRect();
      const to = { x: clientX - box.left, y: clientY - box.top };
      onMove(to, drag.from ?? to, box);
      drag.from = to;
    };
    face.onpointerdown = (event) => {
      if (event.button !== 0) return;
      claimKeys();
      drag = { pointerId: event.pointerId };
      move(event);
    };
    addEventListener("pointermove", move, { signal });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (drag = null), { signal });
  }
}
