// What the game and the replay sound like. Impacts and flippers are heard from the picture, so that
// they come when they are seen and not a round trip later.
import { clamp } from "../table/range.js";
import { saveSetting, setting } from "./settings.js";
import { Synth } from "./synth.js";
import { setFace } from "./toolbar.js";

/** @import { Ball, GameEvent, Scene, State } from "../types.js" */

const REPEAT_MS = 45; // No sound starts again sooner.
const HEARD_BALLS_MAX = 64; // Among more, only the bats are heard.

/** The least and the loudest impact, in lengths of the view a second. Play on cloth is slower. */
const JOLTS = { plain: [0.07, 1.2], cloth: [0.015, 0.8] };

/**
 * The change in a ball's velocity that mere slowing does not explain, if it is sudden.
 * @param {Ball} before
 * @param {Ball} after
 */
function joltOf({ vx, vy }, after) {
  const speed = Math.hypot(vx, vy);
  const kept = speed && clamp((after.vx * vx + after.vy * vy) / speed ** 2, 0, 1);
  const jolt = Math.hypot(after.vx - kept * vx, after.vy - kept * vy);
  return jolt > 0.3 * speed ? jolt : 0;
}

/**
 * The hardest impact between two pictures. On cloth, balls click on each other and thud on a cushion.
 * @param {Map<number, Ball>} before
 * @param {State} state
 * @param {Scene} scene
 * @returns {{ sound: string, force: number } | undefined}
 */
export function impactIn(before, { balls, view }, { size, surface }) {
  const length = view ? Math.max(view[2] - view[0], view[3] - view[1]) : Math.max(...size);
  const cloth = Boolean(surface?.sliding);
  const [least, loudest] = JOLTS[cloth ? "cloth" : "plain"];
  let [hardest, setOff] = [0, false];
  for (const ball of balls) {
    const old = before.get(ball.id);
    const jolt = old && !old.held && !ball.held ? joltOf(old, ball) / length : 0;
    if (!old || jolt < least) continue;
    hardest = Math.max(hardest, jolt);
    setOff ||= Math.hypot(ball.vx, ball.vy) > Math.hypot(old.vx, old.vy);
  }
  if (!hardest) return undefined;
  const sound = cloth ? (setOff ? "click" : "thud") : "bounce";
  return { sound, force: Math.min(1, hardest / loudest) };
}

export class Sounds {
  muted = setting("muted") === "yes";
  /** @type {Synth | undefined} */ #synth;
  /** @type {Map<number, Ball>} */ #balls = new Map();
  /** @type {boolean[]} */ #lifted = [];
  /** @type {Map<string, number>} */ #playedMs = new Map();

  constructor() {
    // Browsers allow sound only after a gesture, which may have been on the way from the lobby.
    const wake = () => (this.#synth ??= new Synth()).audio.resume();
    for (const type of ["pointerup", "keydown"]) addEventListener(type, wake);
    if (navigator.userActivation?.hasBeenActive) wake();
  }

  /** @param {GameEvent} event */
  announce({ type, name = "" }) {
    this.#play(type === "effect" ? name : type);
  }

  /**
   * Sounds what has changed since the last picture.
   * @param {State} state
   * @param {Scene} scene
   */
  listen(state, scene) {
    const { balls, flippers = [] } = state;
    const many = balls.length > HEARD_BALLS_MAX;
    const impact = many ? undefined : impactIn(this.#balls, state, scene);
    if (impact) this.#play(impact.sound, impact.force);
    if (many && balls.some(({ handled }) => handled)) this.#play("bounce", 0.1);
    this.#balls = new Map(many ? [] : balls.map((ball) => [ball.id, ball]));

    const lifted = (scene.flippers ?? []).map(
      ({ rest, raised }, id) => ((flippers[id]?.angle ?? rest) - rest) / (raised - rest) > 0.1,
    );
    if (lifted.some((now, id) => now && !this.#lifted[id])) this.#play("flipper");
    this.#lifted = lifted;
  }

  /**
   * @param {string} name
   * @param {number} [force]
   */
  #play(name, force) {
    const nowMs = performance.now();
    const tooSoon = nowMs - (this.#playedMs.get(name) ?? -Infinity) < REPEAT_MS;
    if (this.muted || document.hidden || tooSoon) return;
    this.#playedMs.set(name, nowMs);
    this.#synth?.play(name, force);
  }
}

/**
 * Makes a button switch the sound off and on, and remembers the choice.
 * @param {HTMLElement} button
 * @param {Sounds} sounds
 */
export function muteWith(button, sounds) {
  const show = () =>
    sounds.muted ? setFace(button, "muted", "Unmute") : setFace(button, "sound", "Mute");
  show();
  button.onclick = () => {
    sounds.muted = !sounds.muted;
    saveSetting("muted", sounds.muted ? "yes" : "");
    show();
  };
}
