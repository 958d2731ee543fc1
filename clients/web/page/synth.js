// The vocabulary of sounds. Each is a few notes of an oscillator or of filtered noise, so the page
// fetches no audio.

/**
 * @typedef {object} Note
 * @property {number} hertz Its pitch, or the middle of the band of a noise.
 * @property {number} volume
 * @property {number} seconds
 * @property {OscillatorType | "noise"} [wave]
 * @property {number} [glide] Its pitch at the end, as a share of that at the start.
 * @property {number} [delay] Seconds before it starts.
 * @property {number} [swell] Seconds that it takes to reach its volume.
 */

/** @type {(pitches: number[], step?: number, wave?: OscillatorType) => Note[]} */
const tune = (pitches, step = 0.09, wave = "triangle") =>
  pitches.map((hertz, index) => ({
    ...{ hertz, wave, seconds: 0.22, delay: index * step },
    volume: wave === "triangle" ? 0.14 : 0.05,
  }));

/** @type {(hertz: number, volume: number, seconds: number, more?: Partial<Note>) => Note} */
const tone = (hertz, volume, seconds, more) => ({ hertz, volume, seconds, wave: "sine", ...more });

/** @type {typeof tone} */
const noise = (hertz, volume, seconds, more) => tone(hertz, volume, seconds, { wave: "noise", ...more });

/** @type {(hertz: number) => Note[]} A struck bar, whose overtone dies first. */
const chime = (hertz) => [tone(hertz, 0.16, 0.6), tone(2.76 * hertz, 0.06, 0.2)];

/** @type {Map<string, Note[]>} */
const SOUNDS = new Map(
  Object.entries({
    // Two close pitches beat, as the pea of a whistle does.
    whistle: [2750, 2790].map((hertz) => tone(hertz, 0.09, 0.55, { swell: 0.2 })),
    foul: tune([156, 147], 0.16, "sawtooth"),
    cheer: [700, 1600].map((hertz) => noise(hertz, 0.35, 2.2, { swell: 0.3, glide: 1.25 })),
    groan: [noise(520, 0.4, 1.3, { swell: 0.2, glide: 0.5 })],
    kick: [tone(170, 0.45, 0.11, { glide: 0.35 }), noise(900, 0.2, 0.04)],
    thud: [tone(150, 0.4, 0.1, { glide: 0.55 }), noise(400, 0.2, 0.05)],
    click: [tone(2900, 0.25, 0.025, { glide: 0.8 }), noise(4200, 0.5, 0.02)],
    bounce: [tone(620, 0.38, 0.07, { wave: "triangle", glide: 0.5 })],
    pocket: [0, 0.09, 0.16].map((delay) => tone(210 - 400 * delay, 0.3 - delay, 0.1, { delay })),
    cup: [0, 0.1, 0.17, 0.22].map((delay) => tone(760 - 900 * delay, 0.28 - delay, 0.07, { delay })),
    splash: [noise(2600, 0.4, 0.6, { glide: 0.25, swell: 0.03 }), tone(220, 0.2, 0.14, { glide: 3 })],
    flipper: [tone(110, 0.25, 0.06, { glide: 0.6 }), noise(1500, 0.22, 0.03)],
    bumper: [tone(200, 0.3, 0.08, { glide: 0.4 }), ...chime(784)],
    sling: [tone(330, 0.1, 0.09, { wave: "square", glide: 0.35 }), noise(2000, 0.25, 0.04)],
    target: [noise(1200, 0.3, 0.04), ...tune([988, 1319], 0.05, "square")],
    launch: [tone(90, 0.35, 0.1), noise(400, 0.3, 0.45, { glide: 6 })],
    bell: chime(1319),
    bonus: tune([659, 784, 988, 1319], 0.07),
    jackpot: tune([523, 659, 784, 1047, 784, 1047, 1319, 1568], 0.075, "square"),
    drain: [tone(330, 0.08, 0.8, { wave: "sawtooth", glide: 0.2, swell: 0.15 })],
    // These are named after events.
    goal: tune([523, 659, 784]),
    brick: tune([880]),
    life: tune([294, 220, 165]),
    serve: tune([660]),
    over: tune([523, 659, 784, 1047]),
  }),
);

const SILENCE = 0.001; // An exponential ramp cannot reach 0.

export class Synth {
  audio = new AudioContext();
  /** Several sounds at once would otherwise clip. */
  #output = new DynamicsCompressorNode(this.audio, { threshold: -8 });
  #hiss = this.audio.createBuffer(1, this.audio.sampleRate, this.audio.sampleRate);

  constructor() {
    this.#output.connect(this.audio.destination);
    this.#hiss.copyToChannel(
      Float32Array.from({ length: this.#hiss.length }, () => 2 * Math.random() - 1),
      0,
    );
  }

  /**
   * @param {string} name One that is unknown is silent.
   * @param {number} [force] From 0 to 1. A gentle sound is quieter, and a little lower.
   */
  play(name, force = 1) {
    if (this.audio.state !== "running") return;
    for (const note of SOUNDS.get(name) ?? []) {
      const [hertz, volume] = [note.hertz * (0.7 + 0.3 * force), note.volume * (0.2 + 0.8 * force)];
      this.#sound({ ...note, hertz, volume });
    }
  }

  /** @param {Note} note */
  #sound({ hertz, volume, seconds, wave, glide = 1, delay = 0, swell = 0.001 }) {
    const { audio } = this;
    const start = audio.currentTime + delay;
    const level = new GainNode(audio, { gain: 0 });
    level.gain
      .setValueAtTime(0, start)
      .linearRampToValueAtTime(volume, start + swell)
      .exponentialRampToValueAtTime(SILENCE, start + seconds);
    const source =
      wave === "noise"
        ? new AudioBufferSourceNode(audio, { buffer: this.#hiss, loop: true })
        : new OscillatorNode(audio, { type: wave });
    const pitched =
      source instanceof OscillatorNode
        ? source
        : /** @type {BiquadFilterNode} */ (
            source.connect(new BiquadFilterNode(audio, { type: "bandpass" }))
          );
    pitched.frequency
      .setValueAtTime(hertz, start)
      .exponentialRampToValueAtTime(hertz * glide, start + seconds);
    pitched.connect(level).connect(this.#output);
    source.start(start);
    source.stop(start + seconds);
  }
}
