// A runner's gamepad, in the standard layout: the left stick or the cross, and the face buttons.

/** @import { Wish } from "./run.js" */

/** A stick does nothing within the first of these, and is at full tilt from the second. */
const TILT = { least: 0.2, full: 0.85 };

const CROSS = { up: 12, down: 13, left: 14, right: 15 };

/** The buttons of each action. The right shoulder and trigger work the first too. */
const ACTIONS = [[0, 5, 7], [1], [2], [3]];

/**
 * What a stick asks for.
 * @param {number} x From -1 to 1.
 * @param {number} y
 */
export function tiltOf(x, y) {
  const length = Math.hypot(x, y);
  const share = Math.min(1, (length - TILT.least) / (TILT.full - TILT.least));
  return share > 0 ? { x: (x * share) / length, y: (y * share) / length } : { x: 0, y: 0 };
}

/**
 * A gamepad has no events, so ask for this in every frame.
 * @returns {Wish}
 */
export function gamepadWish() {
  /** @type {Wish} */
  const wish = { x: 0, y: 0, actions: [] };
  // A page that is not served securely may have no gamepads at all.
  const pads = document.hasFocus() && !document.hidden ? navigator.getGamepads?.() : [];
  for (const pad of pads ?? []) {
    if (!pad) continue;
    const down = (/** @type {number} */ index) => Number(pad.buttons[index]?.pressed ?? false);
    const stick = tiltOf(pad.axes[0] ?? 0, pad.axes[1] ?? 0);
    wish.x += stick.x + down(CROSS.right) - down(CROSS.left);
    wish.y += stick.y + down(CROSS.down) - down(CROSS.up);
    wish.actions.push(...ACTIONS.flatMap((buttons, at) => (buttons.some(down) ? [at] : [])));
  }
  return wish;
}
