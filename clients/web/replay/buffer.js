// The states around the moment being watched. The server steps the recording, and they are fetched
// from it a few seconds at a time, so a long recording costs no more memory than a short one.
import { blend } from "../motion/blend.js";
import { clip } from "./api.js";
import { partAt } from "./stretch.js";

/** @import { Player, Scene, State } from "../types.js" */
/** @import { Stretch } from "./stretch.js" */

/** @typedef {{ state: State, scene: Scene, players: Player[], every: number }} Frame */

const AHEAD_S = 3;
const FRAMES_BEHIND = 120;
const FRAMES_PER_S = 60;
const RETRY_MS = 1000;

/** With more balls than this there are fewer frames, down to a sixth as many. */
const BALLS_AT_FULL_RATE = 300;

export class PlaybackBuffer {
  /** @type {unknown} Why the last fetch failed, if it did. */
  error = null;

  /** @type {Frame[]} */ #frames = [];
  /** The frames cover the ticks from here to the last of them. */
  #start = 0;
  #decimation = 1;
  #busy = false;

  /** @param {Stretch} stretch */
  constructor(stretch) {
    this.stretch = stretch;
  }

  get #end() {
    return this.#frames.at(-1)?.state.tick ?? -Infinity;
  }

  /**
   * The picture at `tick`, or null until it has come. Where ticks went unrecorded, it is the first
   * one after them.
   * @param {number} tick
   * @returns {Frame | null}
   */
  at(tick) {
    if (tick < this.#start || tick > this.#end) return null;
    const index = this.#frames.findIndex(({ state }) => state.tick >= tick);
    const [before, after] = [this.#frames[index - 1], this.#frames[index]];
    if (index > 2 * FRAMES_BEHIND) {
      this.#frames.splice(0, FRAMES_BEHIND);
      this.#start = this.#frames[0].state.tick;
    }
    if (!before || after.state.tick - before.state.tick > after.every) return after;
    return { ...after, state: blend(before.state, after.state, tick) };
  }

  /**
   * The events of the states after one tick, up to and including another.
   * @param {number} after
   * @param {number} until
   */
  eventsIn(after, until) {
    return this.#frames.flatMap(({ state: { tick, events = [] } }) =>
      tick > after && tick <= until ? events : [],
    );
  }

  /**
   * Fetches what playing on from `tick` will need, if it is not here or on its way.
   * @param {number} tick
   * @param {number} speed 0 while paused, which wants the very state of that tick.
   */
  prefetch(tick, speed) {
    const { tick_rate, last_tick } = this.stretch.summary;
    const pace = speed || 1 / this.#decimation;
    const ahead = Math.ceil(AHEAD_S * tick_rate * pace);
    const wanted = Math.round((this.#decimation * speed * tick_rate) / FRAMES_PER_S);
    const every = Math.max(1, wanted);
    // Frames that were fetched for a higher speed are too far apart: a blend cuts a bounce's corner.
    const coarse = (this.at(tick)?.every ?? 0) > every;
    const isNear = !coarse && tick >= this.#start && tick <= this.#end + ahead / 4;
    if (this.#busy || (isNear && this.#end >= Math.min(last_tick, tick + ahead))) return;
    const from = Math.min(last_tick, isNear ? this.#end + every : Math.floor(tick));
    const part = partAt(this.stretch, from);
    const to = Math.max(from, Math.min(from + ahead, last_tick, part.last_tick));
    this.#busy = true;
    clip(part.id, from, to, every).then(
      ({ messages }) => {
        if (!isNear) [this.#frames, this.#start] = [[], from];
        this.#add(messages, every);
        [this.#busy, this.error] = [false, null];
      },
      (error) => {
        this.error = error;
        setTimeout(() => (this.#busy = false), RETRY_MS);
      },
    );
  }

  /**
   * @param {any[]} messages
   * @param {number} every
   */
  #add(messages, every) {
    let { scene, players } = this.#frames.at(-1) ?? { scene: undefined, players: [] };
    for (const message of messages) {
      // Each clip repeats the scene, and a new object would have the table painted again.
      if (message.type === "scene" && JSON.stringify(message.scene) !== JSON.stringify(scene)) {
        scene = message.scene;
      }
      if (message.type === "players") players = message.players;
      if (message.type !== "state" || !scene || message.tick <= this.#end) continue;
      this.#frames.push({ state: message, scene, players, every });
      this.#decimation = Math.min(6, Math.ceil((message.balls.length + 1) / BALLS_AT_FULL_RATE));
    }
  }
}
