// What this browser remembers between visits.

/** @typedef {"admin" | "jwt" | "guest" | `password ${string}`} TabSetting */
/** @typedef {"name" | "bots" | "key" | "muted" | "visit" | "matches" | `taught ${string}` | TabSetting} Setting */

/** @type {Map<Setting, string>} Stands in where the user has blocked storage. */
const session = new Map();

/**
 * A person's secrets go with their tab, so that they are not left behind on a classroom's computer.
 * @param {Setting} name
 */
const storageOf = (name) => (/^(admin|jwt|guest|password)/.test(name) ? sessionStorage : localStorage);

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
