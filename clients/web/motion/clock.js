// Works out which tick is arriving at a given time, on average.

/** A state this far from its expected time restarts the clock. */
export const STALL_MS = 250;

export class ArrivalClock {
  /** The mean distance of arrivals from their expected times. */
  jitterMs = 0;
  #zeroMs = 0;
  #samples = 0;

  /** @param {number} tickMs */
  constructor(tickMs) {
    this.tickMs = tickMs;
  }

  restart() {
    this.#samples = 0;
  }

  /**
   * @param {number} tick
   * @param {number} nowMs
   */
  note(tick, nowMs) {
    const error = nowMs - tick * this.tickMs - this.#zeroMs;
    if (Math.abs(error) > STALL_MS) this.restart();
    if (this.#samples) this.jitterMs += 0.02 * (Math.abs(error) - this.jitterMs);
    this.#zeroMs += error / Math.min(++this.#samples, 60);
  }

  /** @param {number} nowMs */
  tickAt(nowMs) {
    return (nowMs - this.#zeroMs) / this.tickMs;
  }
}
