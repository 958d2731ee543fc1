// Synthesised sounds. Impacts are heard from the picture, as a sudden change in a ball's velocity,
// so that they come when they are seen and not a round trip later.
import { saveSetting, setting } from "../settings.js";
import { addTool, setFace } from "../toolbar.js";

/** @import { Ball, GameEvent, Scene } from "../../types.js" */

const IMPACT_GAP_MS = 45;
const HEARD_BALLS_MAX = 64; // Among more, only the bats are heard.

/** @type {Record<string, number[]>} The notes for each event, in hertz. */
const TUNES = {
  goal: [523, 659, 784],
  pocket: [330, 220],
  brick: [880],
  life: [294, 220, 165],
  serve: [660],
  over: [523, 659, 784, 1047],
};

/** @type {import("../game.js").Feature} */
export function sounds({ client, table, drawOver }) {
  const player = new Sounds();
  const button = addTool({ id: "mute", icon: "sound", label: "Mute", key: "M" });
  const mute = (/** @type {boolean} */ muted) => {
    player.muted = muted;
    setFace(button, muted ? "muted" : "sound", muted ? "Unmute" : "Mute");
  };
  mute(player.muted);
  button.onclick = () => mute(!player.muted);
  client.on("event", (event) => player.announce(event));
  drawOver.add(({ balls }) => player.listen(balls, table.renderer.scene, performance.now()));
}

class Sounds {
  #muted = setting("muted") === "yes";
  /** @type {AudioContext | undefined} */ #audio;
  /** @type {Map<number, Ball>} */ #before = new Map();
  #impactMs = 0;

  constructor() {
    // Browsers allow sound only after a gesture, which may have been on the way from the lobby.
    const wake = () => (this.#audio ??= new AudioContext()).resume();
    for (const type of ["pointerup", "keydown"]) addEventListener(type, wake);
    if (navigator.userActivation?.hasBeenActive) wake();
  }

  get muted() {
    return this.#muted;
  }

  set muted(muted) {
    this.#muted = muted;
    saveSetting("muted", muted ? "yes" : "");
  }

  /** @param {GameEvent} event */
  announce({ type }) {
    TUNES[type]?.forEach((hertz, index) => this.#tone(hertz, 0.14, 0.22, index * 0.09));
  }

  /**
   * Sounds the hardest impact since the last frame.
   * @param {Ball[]} balls
   * @param {Scene} scene
   * @param {number} nowMs
   */
  listen(balls, scene, nowMs) {
    const many = balls.length > HEARD_BALLS_MAX;
    let hardest = many && balls.some((ball) => ball.handled) ? 0.2 : 0;
    for (const { id, vx, vy, held } of many ? [] : balls) {
      const before = this.#before.get(id);
      if (!before || before.held || held) continue;
      const change = Math.hypot(vx - before.vx, vy - before.vy);
      const sudden = change > 0.5 * Math.hypot(before.vx, before.vy);
      if (sudden) hardest = Math.max(hardest, change / Math.max(...scene.size));
    }
    this.#before = new Map(many ? [] : balls.map((ball) => [ball.id, ball]));
    if (hardest < 0.1 || nowMs - this.#impactMs < IMPACT_GAP_MS) return;
    this.#impactMs = nowMs;
    const force = Math.min(1, hardest / 2);
    this.#tone(380 + 420 * force, 0.08 + 0.3 * force, 0.07, 0, 0.5);
  }

  /**
   * @param {number} hertz
   * @param {number} volume
   * @param {number} seconds
   * @param {number} delaySeconds
   * @param {number} [fall] The share of its pitch that is left at the end.
   */
  #tone(hertz, volume, seconds, delaySeconds, fall = 1) {
    const audio = this.#audio;
    if (this.#muted || document.hidden || audio?.state !== "running") return;
    const start = audio.currentTime + delaySeconds;
    const voice = new OscillatorNode(audio, { type: "triangle" });
    const level = new GainNode(audio);
    voice.frequency
      .setValueAtTime(hertz, start)
      .exponentialRampToValueAtTime(hertz * fall, start + seconds);
    level.gain.setValueAtTime(volume, start).exponentialRampToValueAtTime(0.001, start + seconds);
    voice.connect(level).connect(audio.destination);
    voice.start(start);
    voice.stop(start + seconds);
  }
}
