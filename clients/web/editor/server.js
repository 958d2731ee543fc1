// What the editor asks of the server.
import { connect } from "../carom.mjs";
import { ROOT, urlOf } from "../page/links.js";
import { setting } from "../page/settings.js";
import { isNumbers } from "./geometry.js";
import { LISTS } from "./kinds.js";

/** @import { Scene } from "../types.js" */
/** @import { Json, Path, Problem, Ref } from "./types.js" */

/**
 * What the server makes of a scene. Unless it is valid or invalid, it has not been looked at.
 * @typedef {object} Check
 * @property {"valid" | "invalid" | "off" | "locked" | "unreachable"} state
 * @property {Problem} [problem]
 * @property {Problem[]} [warnings] Of a valid scene.
 */

const BUSY_TRIES = 5;
const TIMEOUT_MS = 20_000;

/**
 * @param {string} path
 * @param {BodyInit} body
 * @returns {Promise<{ status: number, json: Json }>} The status is 0 if nothing answered.
 */
async function post(path, body, tries = BUSY_TRIES) {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(urlOf(path, { key: setting("key") }), {
      method: "POST",
      body,
      signal,
    });
    const { status } = response;
    if (status === 503 && tries > 1) {
      await new Promise((resolve) => setTimeout(resolve, 200 + 600 * Math.random()));
      return post(path, body, tries - 1);
    }
    // A proxy in between may refuse a long body in words of its own.
    const fallback = { message: `the server answered ${status}` };
    return { status, json: await response.json().catch(() => fallback) };
  } catch {
    return { status: 0, json: { message: "the server cannot be reached" } };
  }
}

/**
 * @param {string} place Such as "balls[3].radius".
 * @returns {Path}
 */
const pathOf = (place) =>
  [...place.matchAll(/\[(\d+)\]|[^.[]+/g)].map(([key, index]) => (index ? Number(index) : key));

/**
 * @param {Path} path
 * @returns {Ref[]}
 */
function refsAt([name, index]) {
  const list = LISTS.find((list) => list === name);
  return list && typeof index === "number" ? [{ list, index }] : [];
}

/**
 * @param {Json} error As the server sends it.
 * @returns {Problem}
 */
export function problemOf({ message, place = "", line, column }) {
  const cause = place ? message.slice(place.length + ": ".length) : message;
  const other = /^starts overlapping (\S+)$/.exec(cause)?.[1] ?? "";
  const path = pathOf(place);
  return { message, cause, path, refs: [path, pathOf(other)].flatMap(refsAt), line, column };
}

/**
 * @param {Json} warning As the server sends it.
 * @returns {Problem}
 */
export function warningOf({ code, path: place, message, name, box }) {
  const path = pathOf(place ?? "");
  const part = isNumbers(box, 4) ? box : undefined;
  return { code, message, name, cause: message, path, refs: refsAt(path), box: part };
}

/**
 * @param {string} text
 * @returns {Promise<Check>}
 */
export async function checkScene(text) {
  const { status, json } = await post("api/check", text);
  if (json.ok) return { state: "valid", warnings: (json.warnings ?? []).map(warningOf) };
  if (status === 422 || status === 413) return { state: "invalid", problem: problemOf(json) };
  if (json.code === "bad_key") return { state: "locked" };
  return { state: json.code === "over_limit" ? "off" : "unreachable" };
}

/**
 * It throws an error that gives the server's reason.
 * @param {Blob} file
 * @returns {Promise<{ scene: Json, warnings: string[] }>}
 */
export async function importStadium(file) {
  const { scene, warnings, message } = (await post("api/import", file)).json;
  if (!scene) throw new Error(message);
  return { scene, warnings };
}

/**
 * Makes a room and leaves it again, since only a join can tell whether the server has a place for
 * one. It throws an error that says why not.
 * @param {string} room
 * @param {Scene} scene
 */
export async function openRoom(room, scene) {
  const client = connect({ server: ROOT });
  /** @type {Promise<never>} The client itself would go on trying for ever. */
  const lost = new Promise((_, reject) =>
    client.on("status", (status) => status === "reconnecting" && reject(client.error)),
  );
  try {
    const key = setting("key") || undefined;
    await Promise.race([client.join({ room, scene, key, role: "spectator" }), lost]);
  } catch (error) {
    const reason = /** @type {Error | null} */ (error)?.message;
    throw new Error(
      reason ? `The server says: ${reason}.` : "The server cannot be reached, or is full.",
      { cause: error },
    );
  } finally {
    client.close();
  }
}
