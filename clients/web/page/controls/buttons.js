// Plays a seat that has only buttons: by keyboard, by gamepad, and by any number of fingers.
import { byId, element } from "../dom.js";
import { isGameKey } from "../keys.js";

/** @import { Scene } from "../../types.js" */
/** @import { Game } from "../game.js" */

/**
 * @typedef {object} Binding
 * @property {string} label Of its main key.
 * @property {string[]} keys By position, as `code`.
 * @property {number[]} pad Buttons of the standard gamepad.
 * @property {"left" | "right"} [side] The half of the screen that holds it.
 */

/** @typedef {Binding & { name: string, flips: boolean }} Button */

/** @type {Record<"left" | "right", Binding>} */
const SIDES = {
  left: { side: "left", label: "←", keys: ["ArrowLeft", "KeyA", "ShiftLeft"], pad: [4, 6, 14] },
  right: { side: "right", label: "→", keys: ["ArrowRight", "KeyD", "ShiftRight"], pad: [5, 7, 15] },
};

/** @type {Binding[]} For the other buttons, in the scene's order. */
const OTHERS = [
  { label: "Space", keys: ["Space", "ArrowDown", "KeyS"], pad: [0, 13] },
  { label: "↑", keys: ["ArrowUp", "KeyW"], pad: [1, 12] },
  ...[..."123456789"].map((digit, index) => ({
    label: digit,
    keys: [`Digit${digit}`],
    pad: index < 2 ? [2 + index] : [],
  })),
];

/** @type {Binding} */
const ONLY_ON_SCREEN = { label: "", keys: [], pad: [] };

/**
 * The buttons of a seat: all of the scene's but those that work only the flippers of others. A
 * button has the side that it is named after, or else the side of the table that its flipper is on.
 * @param {Scene} scene
 * @param {number} bat
 * @returns {Button[]}
 */
export function buttonsOf({ size: [width], buttons = [], flippers = [] }, bat) {
  const [sides, others] = [new Map(Object.entries(SIDES)), [...OTHERS]];
  return buttons.flatMap((name) => {
    const worked = flippers.filter(({ button }) => button === name);
    const ours = worked.find((flipper) => flipper.bat === bat);
    if (worked.length && !ours) return [];
    const side = sides.has(name) || !ours ? name : ours.x < width / 2 ? "left" : "right";
    const binding = sides.get(side) ?? others.shift() ?? ONLY_ON_SCREEN;
    sides.delete(side);
    return [{ name, flips: Boolean(ours), ...binding }];
  });
}

/**
 * @param {Button} button
 * @param {boolean} touch
 */
function describe({ name, label, side, flips }, touch) {
  const what = flips ? `the ${name} flipper` : name;
  if (touch && side) return `the ${side} side for ${what}`;
  return touch || !label ? `the ${name} button` : `${label} for ${what}`;
}

/** @type {import("../features/controls.js").Scheme} */
export const buttons = {
  suits: ({ control }) => control === "buttons",
  hint(touch, scene, bat) {
    const ways = buttonsOf(scene, bat).map((button) => describe(button, touch));
    return ways.length ? `${touch ? "Touch" : "Press"} ${new Intl.ListFormat("en").format(ways)}` : "";
  },
  start(game, signal) {
    const { scene, bat } = game.client;
    const all = scene && bat !== null ? buttonsOf(scene, bat) : [];
    const pads = new Map(all.filter(({ side }) => !side).map((button) => [padOf(button), button]));
    const row = byId("stage").appendChild(element("div", { id: "pads" }, ...pads.keys()));

    /** @type {Map<string, Button>} By what holds it: a key, a finger or a gamepad's button. */
    const held = new Map();
    const send = () => {
      const down = new Set(held.values());
      game.table.control({ buttons: all.filter((one) => down.has(one)).map(({ name }) => name) });
      for (const [pad, button] of pads) pad.classList.toggle("down", down.has(button));
    };
    /** @type {Hold} */
    const hold = (holder, button) => {
      if (held.get(holder) === button) return;
      if (button) held.set(holder, button);
      else held.delete(holder);
      send();
    };
    const letGo = () => (held.clear(), send());

    followKeys(all, hold, signal);
    followFingers(game, all, pads, hold, signal);
    const poll = () => pollGamepads(all, hold);
    game.onFrame.add(poll);
    addEventListener("blur", letGo, { signal });
    signal.addEventListener("abort", () => (game.onFrame.delete(poll), row.remove(), letGo()));
  },
};

/** @typedef {(holder: string, button?: Button) => void} Hold Without a button, it lets go. */

/**
 * It takes no focus, or Space would press it as well as its own button.
 * @param {Button} button
 * @returns {HTMLElement}
 */
const padOf = ({ name, label }) =>
  element("div", { className: "pad", role: "button" }, name, label && element("kbd", {}, label));

/**
 * @param {Button[]} all
 * @param {Hold} hold
 * @param {AbortSignal} signal
 */
function followKeys(all, hold, signal) {
  const press = (/** @type {KeyboardEvent} */ event) => {
    const button = all.find(({ keys }) => keys.includes(event.code));
    if (!button || !isGameKey(event)) return;
    event.preventDefault();
    hold(event.code, button);
  };
  const release = (/** @type {KeyboardEvent} */ event) => {
    const isOurs = all.some(({ keys }) => keys.includes(event.code)) && isGameKey(event);
    if (isOurs) event.preventDefault(); // Firefox clicks the focused button as Space comes up.
    hold(event.code);
  };
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", release, { signal });
}

/**
 * A finger keeps the button that it came down on, wherever it slides.
 * @param {Game} game
 * @param {Button[]} all
 * @param {Map<Element, Button>} pads
 * @param {Hold} hold
 * @param {AbortSignal} signal
 */
function followFingers({ table }, all, pads, hold, signal) {
  const { canvas } = table.renderer;
  const press = (/** @type {PointerEvent} */ { target, clientX, pointerId }) => {
    const { left, right } = canvas.getBoundingClientRect();
    const half = clientX < (left + right) / 2 ? "left" : "right";
    const button =
      target === canvas ? all.find(({ side }) => side === half) : pads.get(Object(target));
    hold(`pointer ${pointerId}`, button);
  };
  const release = (/** @type {PointerEvent} */ { pointerId }) => hold(`pointer ${pointerId}`);
  addEventListener("pointerdown", press, { signal });
  addEventListener("pointerup", release, { signal });
  addEventListener("pointercancel", release, { signal });
  // A thumb that holds a flipper up is a long press.
  byId("stage").addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
}

/**
 * @param {Button[]} all
 * @param {Hold} hold
 */
function pollGamepads(all, hold) {
  const gamepads = navigator.getGamepads?.() ?? []; // Firefox has none over plain HTTP.
  for (const button of all) {
    const down = gamepads.some((one) => button.pad.some((index) => one?.buttons[index]?.pressed));
    hold(`gamepad ${button.name}`, down ? button : undefined);
  }
}
