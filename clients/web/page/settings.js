// What this browser remembers between visits.

/** @typedef {"name" | "bots" | "key" | "muted"} Setting */

/** @type {Map<Setting, string>} Stands in where the user has blocked storage. */
const session = new Map();

/** @param {Setting} name */
export function setting(name) {
  try {
    return localStorage.getItem(`carom.${name}`) ?? "";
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
    localStorage.setItem(`carom.${name}`, value);
  } catch {
    session.set(name, value);
  }
}
