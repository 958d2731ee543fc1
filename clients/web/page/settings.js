// What this browser remembers between visits.

/** @typedef {"name" | "bots" | "key" | "admin" | "muted" | "visit"} Setting */

/** @type {Map<Setting, string>} Stands in where the user has blocked storage. */
const session = new Map();

/**
 * The admin token goes with its tab, so that it is not left behind on a classroom's computer.
 * So does the last visit, since each tab has a seat of its own.
 * @param {Setting} name
 */
const storageOf = (name) => (["admin", "visit"].includes(name) ? sessionStorage : localStorage);

/** @param {Setting} name */
export function setting(name) {
  try {
    return storageOf(name).getItem(`carom.${name}`) ?? "";
  } catch {
    return session.get(name) ?? "";
  }
}

/**
 * @param {Setting} name
 * @param {string} value
 */
export function saveSetting(name, value) {
  try {
    storageOf(name).setItem(`carom.${name}`, value);
  } catch {
    session.set(name, value);
  }
}

/** The strength of bots to ask for. A first-time visitor gets one that they can beat. */
export const chosenBots = () => setting("bots") || "easy";
