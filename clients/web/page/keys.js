// Which key presses are the page's to act on.

const FIELDS = "dialog, textarea, select, input:not([type=checkbox], [readonly])";

/** @param {EventTarget | null} target */
export const isTyping = (target) => target instanceof Element && target.closest(FIELDS) !== null;

/**
 * Whether a key press is meant for the game, and not for a field or the browser.
 * @param {KeyboardEvent} event
 */
export const isGameKey = ({ target, ctrlKey, metaKey, altKey }) =>
  !(isTyping(target) || ctrlKey || metaKey || altKey);
