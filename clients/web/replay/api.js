// The server's routes for recordings. docs/recordings.md says what the members mean.
import { getJson, urlOf } from "../page/links.js";
import { setting } from "../page/settings.js";

/**
 * @typedef {object} Summary
 * @property {string} room
 * @property {string} title
 * @property {number} started_ms
 * @property {number} first_tick
 * @property {number} last_tick
 * @property {number} tick_rate
 * @property {string[]} players
 * @property {Record<string, number>} score
 */

/** @typedef {{ id: string, finished: boolean, summary: Summary }} Entry */

/**
 * @typedef {object} Description
 * @property {Summary} summary
 * @property {boolean} exact
 * @property {boolean} damaged
 * @property {string | null} previous
 * @property {string | null} next
 * @property {{ tick: number, team: string }[]} goals
 */

/** Behind a fleet's front, each node has its own recordings, so every request and link names it. */
export const node = new URLSearchParams(location.search).get("node") ?? "";

/** @param {string} id */
const pathOf = (id) => `api/recordings/${encodeURIComponent(id)}`;

/** @type {(path: string, query?: Record<string, string>) => Promise<any>} */
const ask = (path, query) => getJson(path, { ...query, node, key: setting("key") });

/** @type {(before: string) => Promise<{ recordings: Entry[], more: boolean }>} */
export const list = (before) => ask("api/recordings", { before });

/** @type {(id: string) => Promise<Description>} */
export const describe = (id) => ask(pathOf(id));

/** @type {(id: string, from: number, to: number, every: number) => Promise<{ messages: any[] }>} */
export const clip = (id, from, to, every) =>
  ask(`${pathOf(id)}/states`, { from: `${from}`, to: `${to}`, every: `${every}` });

/** @param {string} id */
export const fileUrl = (id) => urlOf(`${pathOf(id)}.carom`, { node, key: setting("key") });

/** @param {number} seconds */
export function durationText(seconds) {
  const whole = Math.floor(seconds);
  const two = (/** @type {number} */ count) => String(count % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(whole)}`;
}
