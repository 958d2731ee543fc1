// Addresses: of the server's routes, of rooms, and of invitations. All are worked out from where
// the code was loaded, so that the pages work under any path prefix.
import { ROOT } from "../root.js";

/** @import { Scene } from "../types.js" */

export { ROOT };

/**
 * @param {string} path From the server's root, such as "api/rooms".
 * @param {Record<string, string | null | undefined>} [query] Empty values are left out.
 * @param {URL | string} [root]
 */
export function urlOf(path, query = {}, root = ROOT) {
  const url = new URL(path, root);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  return url.href;
}

/**
 * Fetches JSON from the server. It throws an error with the HTTP `status` if refused.
 * @param {string} path
 * @param {Record<string, string>} [query]
 * @returns {Promise<any>}
 */
export async function getJson(path, query) {
  const response = await fetch(urlOf(path, query));
  const { ok, status } = response;
  if (!ok) throw Object.assign(new Error(`the server answered ${status} for ${path}`), { status });
  return response.json();
}

/** @param {unknown} error As `getJson` throws. */
export const isKeyRefusal = (error) => [401, 403].includes(Object(error).status);

/** A name that cannot be guessed, since it is all that keeps strangers out of an unlisted room. */
export function newRoomName() {
  const letters = "abcdefghijkmnpqrstuvwxyz23456789";
  return Array.from(crypto.getRandomValues(new Uint8Array(10)), (byte) => letters[byte % 32]).join(
    "",
  );
}

/**
 * Hands a scene object to the game page, and returns the address that opens a new room on it. That
 * works in this tab, and in any that this tab opens with `window.open`.
 * @param {Scene} scene
 */
export function handOver(scene) {
  const room = newRoomName();
  sessionStorage.setItem("carom.handover", JSON.stringify({ room, scene }));
  return urlOf("", { room });
}

/**
 * The scene that was handed over for a room, if any.
 * @param {string | undefined} room
 * @returns {Scene | undefined}
 */
export function handedOver(room) {
  try {
    const handover = JSON.parse(sessionStorage.getItem("carom.handover") ?? "{}");
    return handover.room === room ? handover.scene : undefined;
  } catch {
    return undefined; // Storage is blocked, so nothing can have been handed over.
  }
}

/**
 * The address at which other machines reach this server, or null if they cannot.
 * @returns {Promise<string | null>}
 */
export async function publicRoot() {
  const { url } = await getJson("api/server");
  if (/^(.+\.)?localhost$|^127\.|^\[::1?\]$|^0\.0\.0\.0$/.test(ROOT.hostname)) return url;
  // The address that brought us here is known to work. The server's own on a private network may be
  // a container's, so only one that the operator gave it is better.
  const guessed =
    !url || /^http:\/\/(10|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+(:\d+)?\/$/.test(url);
  return guessed ? ROOT.href : url;
}
