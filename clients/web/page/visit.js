// The room that this tab last went away from without leaving it, as by a reload or for the lobby.
import { saveSetting, setting } from "./settings.js";

/**
 * @typedef {object} Visit
 * @property {Record<string, string>} query The room's address.
 * @property {string} title
 * @property {string} token
 * @property {number} tick
 * @property {number[]} score
 */

const ROOM_LIFE_MS = 600_000; // How long the server keeps a room that nobody is connected to.

/** @param {Visit | null} visit */
export const saveVisit = (visit) =>
  saveSetting("visit", visit ? JSON.stringify({ ...visit, atMs: Date.now() }) : "");

/** @returns {Visit | null} */
export function lastVisit() {
  const visit = JSON.parse(setting("visit") || "null");
  return visit && Date.now() - visit.atMs < ROOM_LIFE_MS ? visit : null;
}

/**
 * @param {import("./game.js").Game} game
 * @returns {Visit | null}
 */
export function visitOf({ client: { welcome, state, status }, session }) {
  if (!welcome || !state || status === "closed") return null;
  return {
    query: Object.fromEntries(session.query),
    title: titleOf(welcome),
    token: welcome.token,
    tick: state.tick,
    score: Object.values(state.score ?? {}),
  };
}

/** @param {import("../types.js").Welcome} welcome */
export const titleOf = ({ scene, scene_name }) => scene.title || scene_name || "Custom table";
