// A new state may overturn a prediction, as when the opponent strikes. What is drawn then glides
// from the old path to the new one.

/** @import { Body, Point } from "../types.js" */

/** The time constant with which a wrong prediction is put right. */
const CORRECTION_MS = 45;

/** What is left to put right, for each body of one kind. */
export class Corrections {
  /** @type {Map<number, Point>} */ #offsets = new Map();

  /**
   * @template {Pick<Body, "id" | "x" | "y">} Kind
   * @param {Kind[]} bodies As they are now predicted.
   * @param {Kind[]} expected As the state before predicts them for the same tick.
   * @param {number} elapsedMs
   * @param {(body: Kind, offset: Point) => Kind | null} shift Gives null to drop the offset.
   */
  apply(bodies, expected, elapsedMs, shift) {
    const kept = Math.exp(-elapsedMs / CORRECTION_MS);
    const [offsets, old] = [this.#offsets, new Map(expected.map((body) => [body.id, body]))];
    this.#offsets = new Map();
    return bodies.map((body) => {
      const [was, left] = [old.get(body.id) ?? body, offsets.get(body.id) ?? { x: 0, y: 0 }];
      const offset = { x: (left.x + was.x - body.x) * kept, y: (left.y + was.y - body.y) * kept };
      const shifted = shift(body, offset);
      if (shifted) this.#offsets.set(body.id, offset);
      return shifted ?? body;
    });
  }
}
