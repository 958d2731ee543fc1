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

/**
 * @typedef {object} Match
 * @property {"finished" | "abandoned" | "unfinished" | "free"} status
 * @property {string} recording
 * @property {string} room
 * @property {string} title
 * @property {number} started_ms
 * @property {number} first_tick
 * @property {number} last_tick
 * @property {number} tick_rate
 * @property {string | null} winner
 * @property {Record<string, number>} score
 * @property {{ id: number | null, name: string, bat: number, team: string | null, departed?: boolean }[]} players
 */

/**
 * @typedef {object} Description
 * @property {Summary} summary
 * @property {boolean | null} exact
 * @property {boolean} damaged
 * @property {string | null} previous
 * @property {string | null} next
 * @property {{ tick: number, team: string }[]} goals
 * @property {Match[]} matches
 */

/** Where a fleet's nodes share no disk, a link names its node, and so does all that follows it. */
export const node = new URLSearchParams(location.search).get("node") ?? "";

/** @param {string} id */
const pathOf = (id) => `api/recordings/${encodeURIComponent(id)}`;

/** @type {(path: string, query?: Record<string, string>) => Promise<any>} */
const ask = (path, query) => getJson(path, { ...query, node, key: setting("key") });

/** @type {(before: string) => Promise<{ matches: Match[], next: string | null }>} */
export const list = (before) => ask("api/matches", { before });

/** @type {(id: string) => Promise<Description>} */
export const describe = (id) => ask(pathOf(id));

/** @type {(id: string, from: number, to: number, every: number) => Promise<{ messages: any[] }>} */
export const clip = (id, from, to, every) =>
  ask(`${pathOf(id)}/states`, { from: `${from}`, to: `${to}`, every: `${every}` });

/** @param {string} id */
export const fileUrl = (id) => urlOf(`${pathOf(id)}.carom`, { node, key: setting("key") });

/** @type {(id: string, from: number, to: number) => string} */
export const tableUrl = (id, from, to) =>
  urlOf(`${pathOf(id)}.csv`, { from: `${from}`, to: `${to}`, node, key: setting("key") });

/** @param {number} seconds */
export function durationText(seconds) {
  const whole = Math.floor(seconds);
  const two = (/** @type {number} */ count) => String(count % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(whole)}`;
}
