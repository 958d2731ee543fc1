// Short lines over the table, which take no clicks and stop nothing.
import { element } from "./dom.js";

const READING_MS = 2500;
const LETTER_MS = 60;
const SHOWN_MAX = 3;

export class Toasts {
  /** @type {Map<string, { line: HTMLElement, untilMs: number }>} By topic. */
  #toasts = new Map();
  #box;

  /** @param {HTMLElement} box */
  constructor(box) {
    this.#box = box;
  }

  /**
   * Shows a line for as long as it takes to read.
   * @param {string} text
   * @param {string} [topic] It takes the place of the last line on this topic.
   */
  say(text, topic = "") {
    this.#set(topic, text, performance.now() + READING_MS + LETTER_MS * text.length);
    const passing = [...this.#toasts.values()].filter(({ untilMs }) => untilMs < Infinity);
    for (const toast of passing.slice(0, -SHOWN_MAX)) toast.untilMs = 0;
  }

  /**
   * Shows a line until it is pinned again with other text, or with none.
   * @param {string} topic
   * @param {string} text
   */
  pin(topic, text) {
    this.#set(topic, text, text ? Infinity : 0);
  }

  /** Takes away what has had its time. Call it once a frame. */
  show() {
    for (const [topic, { line, untilMs }] of this.#toasts) {
      if (untilMs > performance.now()) continue;
      line.remove();
      this.#toasts.delete(topic);
    }
  }

  /**
   * @param {string} topic
   * @param {string} text
   * @param {number} untilMs
   */
  #set(topic, text, untilMs) {
    if (!text && !this.#toasts.has(topic)) return;
    const line = this.#toasts.get(topic)?.line ?? this.#box.appendChild(element("p"));
    if (line.textContent !== text) line.textContent = text;
    this.#toasts.set(topic, { line, untilMs });
  }
}
