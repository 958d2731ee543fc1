// Plays a runner: it joins what the keyboard, a gamepad and the screen ask for into one control.
import { gamepadWish } from "./run-gamepad.js";
import { followRunKeys } from "./run-keys.js";
import { followThumbs } from "./run-touch.js";

/** @import { Pair, Point, Scene, SceneBat } from "../../types.js" */
/** @import { View } from "../../table/view.js" */

/**
 * What one device asks for.
 * @typedef {object} Wish
 * @property {number} x The way to run on the screen, from -1 to 1.
 * @property {number} y
 * @property {number[]} actions Those held, by their place in the seat's list of actions.
 */

/** An action that is no button of the scene: it is sent as a move upward. */
const JUMP = Symbol("jump");

/** A stick jumps only when it is pushed well up, since a thumb strays as it runs. */
const JUMP_TILT = 0.7;

/** A jump is asked for this long at least, so that a tap outlasts a hiccup or a late landing. */
const JUMP_MS = 100;

/** A stick is read in these steps, and no more often than this, or it would flood the server. */
const STICK = { steps: 20, everyMs: 30 };

/**
 * @param {SceneBat} bat
 * @param {Scene} scene
 * @param {number} id
 * @returns {(string | typeof JUMP)[]}
 */
function actionsOf({ kick, jump }, { buttons = [], flippers = [] }, id) {
  const worked = flippers.filter(({ bat }) => bat === id).map(({ button }) => button);
  const names = new Set([...buttons.filter((name) => name !== "kick"), ...worked]);
  /** @type {(typeof JUMP)[]} */
  const jumps = jump ? [JUMP] : [];
  return [...new Set([...(kick ? ["kick"] : []), ...jumps, ...names])];
}

/**
 * @param {View} view
 * @param {Point} way On the screen, on which the table may be turned.
 * @returns {Pair}
 */
function wayInScene({ turn }, { x, y }) {
  const round = (/** @type {number} */ share) =>
    Math.round(Math.max(-1, Math.min(1, share)) * STICK.steps) / STICK.steps + 0;
  return turn ? [round(turn * y), round(-turn * x)] : [round(x), round(y)];
}

/** @type {import("../features/controls.js").Scheme} */
export const run = {
  suits: ({ control }) => control === "run",
  hint(touch, { bats = [] }, id) {
    const { kick, jump } = bats[id];
    const action = kick ? "kick" : jump && "jump";
    if (touch) return `Drag anywhere to run${action ? `, and tap the button to ${action}` : ""}`;
    return `Run with the arrow keys, WASD or a gamepad${action ? `, and ${action} with Space or X` : ""}`;
  },
  start(game, signal) {
    const { client, table, onFrame } = game;
    const [scene, id] = [client.scene, client.bat];
    const bat = scene?.bats?.[id ?? -1];
    if (!scene || !bat || id === null) return;
    const actions = actionsOf(bat, scene, id);
    let [sent, sentAt, jumpedAt] = ["", -Infinity, -Infinity];

    function send() {
      const wishes = [keys(), thumbs(), gamepadWish()];
      const sum = (/** @type {"x" | "y"} */ axis) =>
        wishes.reduce((total, wish) => total + wish[axis], 0);
      const held = actions.filter((_, at) => wishes.some((wish) => wish.actions.includes(at)));
      const move = wayInScene(table.renderer.view, { x: sum("x"), y: sum("y") });
      const now = performance.now();
      if (bat?.jump) {
        if (held.includes(JUMP) || move[1] <= -JUMP_TILT) jumpedAt = now;
        move[1] = now - jumpedAt < JUMP_MS && !document.hidden ? -1 : 0;
      }
      const controls = { move, buttons: held.filter((action) => action !== JUMP) };
      if (JSON.stringify(controls) === sent) return;
      [sent, sentAt] = [JSON.stringify(controls), now];
      table.control(controls);
    }
    const poll = () => void (performance.now() - sentAt >= STICK.everyMs && send());

    const keys = followRunKeys(signal, send);
    const labels = actions.map((action) => (action === JUMP ? "jump" : action));
    const thumbs = followThumbs(table.renderer.canvas, labels, signal, send);
    onFrame.add(poll);
    // A hidden page gets no frames, and so must not wait for one to let go.
    document.addEventListener("visibilitychange", send, { signal });
    signal.addEventListener("abort", () => {
      onFrame.delete(poll);
      table.control({ move: [0, 0], buttons: [] });
    });
  },
};
