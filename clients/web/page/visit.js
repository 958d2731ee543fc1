// The room that this browser last stepped away from, as by a reload, Back or closing the tab.
import { saveSetting, setting } from "./settings.js";

/**
 * @typedef {object} Visit
 * @property {Record<string, string>} query The room's address.
 * @property {string} title
 * @property {string} server Which start of the server it was.
 * @property {boolean} held Whether our place was to be held, or was given up.
 * @property {string} score Empty if there were no points to lose.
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
export function visitOf({ client: { welcome, status }, session, hasPoints, scoreText }) {
  if (!welcome || status === "closed" || session.query.has("guest")) return null;
  return {
    query: Object.fromEntries(session.query),
    title: titleOf(welcome),
    server: welcome.server,
    held: true,
    score: hasPoints ? scoreText : "",
  };
}

/** @param {import("../types.js").Welcome} welcome */
export const titleOf = ({ scene, scene_name }) => scene.title || scene_name || "Custom table";
