// A live line chart of the last few seconds.
import { element, setText } from "../dom.js";

const WINDOW_SECONDS = 10;
const NUMBER = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

export class Plot {
  /** @type {{ seconds: number, values: number[] }[]} */ #samples = [];
  #canvas = element("canvas");
  #series;

  /**
   * @param {HTMLElement} figure
   * @param {Record<string, string>} colors The colour of each series, by name.
   */
  constructor(figure, colors) {
    figure.append(this.#canvas);
    this.#series = Object.entries(colors).map(([name, color]) => {
      const readout = element("span");
      figure.append(element("div", { color }, name, readout));
      return { color, readout };
    });
  }

  /**
   * @param {number} seconds The time in the simulation, so that a pause stops the chart.
   * @param {number[]} values One for each series. NaN is not known.
   */
  add(seconds, values) {
    const kept = this.#samples.filter(
      (sample) => sample.seconds < seconds && sample.seconds > seconds - WINDOW_SECONDS,
    );
    this.#samples = [...kept, { seconds, values }];
  }

  /** @param {number} [typical] The size of the terms in these sums, which may cancel to noise. */
  draw(typical = 0) {
    const latest = this.#samples.at(-1);
    const canvas = this.#canvas;
    const context = canvas.getContext("2d");
    if (!latest || !context) return;
    const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
    const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
    // The scale always takes in zero, so that a conserved quantity looks as flat as it is.
    const all = this.#samples.flatMap(({ values }) => values).filter(Number.isFinite);
    const [low, high] = [Math.min(-typical / 10, ...all), Math.max(typical / 10, ...all)];
    const yOf = (/** @type {number} */ value) =>
      height * (0.95 - (0.9 * (value - low)) / (high - low || 1));
    context.fillStyle = "#ffffff26";
    context.fillRect(0, yOf(0), width, devicePixelRatio);
    context.lineWidth = 1.5 * devicePixelRatio;
    context.lineJoin = "round";
    this.#series.forEach(({ color, readout }, index) => {
      context.strokeStyle = color;
      context.beginPath();
      for (const { seconds, values } of this.#samples) {
        context.lineTo(
          width * (1 + (seconds - latest.seconds) / WINDOW_SECONDS),
          yOf(values[index]),
        );
      }
      context.stroke();
      const value = Math.abs(latest.values[index]) <= 1e-9 * typical ? 0 : latest.values[index];
      setText(readout, Number.isNaN(value) ? "–" : NUMBER.format(value));
    });
  }
}
