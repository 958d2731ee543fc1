// Formulas against time, and the histogram of speeds.
import { element, setText } from "../page/dom.js";
import { Meter } from "./meter.js";
import { numberText, timeText } from "./numbers.js";

/** @import { Apparatus } from "./quantities.js" */
/** @import { Run } from "./run.js" */

const COLORS = ["#4fd6a0", "#7cc0ff", "#ffffff", "#ff8fc7", "#ffc94a", "#c084fc"];
const WINDOW_S = 10; // Of real time, unless the experiment has a duration.
const BINS = 16;
const HISTOGRAM_SAMPLES = 600;

/**
 * Clears a canvas, and gives a context that draws in its screen pixels.
 * @param {HTMLCanvasElement} canvas
 */
function surfaceOf(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { font: "11px system-ui, sans-serif", lineWidth: 1.5, lineJoin: "round" });
  return { context, width, height };
}

/** @type {(context: CanvasRenderingContext2D, text: string, x: number, y: number) => void} */
function label(context, text, x, y) {
  Object.assign(context, { fillStyle: "#93a3b1", textAlign: x > 0 ? "right" : "left" });
  context.fillText(text, x, y);
}

/**
 * How much of a run the plots and trails show.
 * @param {Apparatus} apparatus
 */
export const windowOf = ({ scene }) =>
  1.05 * (scene.experiment?.duration ?? 0) || WINDOW_S * (scene.time_scale ?? 1);

export class Plot {
  #canvas = element("canvas", { role: "img", ariaLabel: "The plot against time" });
  #legend = element("div", { className: "legend" });
  /** @type {{ meter: Meter, color: string, unit: string, readout: HTMLElement }[]} */ #series = [];
  element = element("figure", { id: "lab-plot" }, this.#canvas, this.#legend);

  /**
   * @param {string[]} formulas
   * @param {Apparatus} apparatus
   */
  setFormulas(formulas, apparatus) {
    this.#legend.replaceChildren();
    this.#series = formulas.slice(0, COLORS.length).map((formula, at) => {
      const [meter, color, readout] = [new Meter(formula, apparatus), COLORS[at], element("b")];
      const problem = element("span", { className: "problem" }, meter.problem);
      this.#legend.append(
        meter.problem ? problem : element("span", { color }, formula, " ", readout),
      );
      const [, quantity = ""] = /^(?:[\p{L}\d_]+\.)?(\w+)$/u.exec(formula) ?? [];
      return { meter, color, readout, unit: apparatus.unitOf(quantity) };
    });
  }

  /** @param {Run} run */
  draw(run) {
    const { context, width, height } = surfaceOf(this.#canvas);
    const { samples, now } = run;
    const span = windowOf(run.apparatus);
    const from = Math.max(0, now.time - span);
    /** @type {number[]} */
    const shown = [];
    for (let at = run.cursor; at >= 0 && samples[at].time >= from; at--) shown.push(at);
    const lines = this.#series.map(({ meter }) => shown.map((at) => meter.read(run, at)));
    // The scale always takes in zero, so that a conserved quantity looks as flat as it is.
    let [low, high] = [0, 0];
    for (const value of lines.flat().filter(Number.isFinite))
      [low, high] = [Math.min(low, value), Math.max(high, value)];
    const yOf = (/** @type {number} */ value) =>
      height - 28 - ((height - 44) * (value - low)) / (high - low || 1);
    context.fillStyle = "#ffffff30";
    context.fillRect(0, yOf(0), width, 1);
    if (high) label(context, numberText(high), 0, 11);
    label(context, numberText(low), 0, height - 15);
    label(context, `t = ${timeText(from)}`, 0, height - 2);
    label(context, timeText(from + span), width, height - 2);
    this.#series.forEach(({ color, readout, unit }, line) => {
      context.strokeStyle = color;
      context.beginPath();
      for (const [place, at] of shown.entries())
        context.lineTo((width * (samples[at].time - from)) / span, yOf(lines[line][place]));
      context.stroke();
      setText(readout, `${numberText(lines[line][0])} ${unit}`.trim());
    });
  }
}

/**
 * The speeds of the nameless balls in the latest samples, as a probability density in bins.
 * @param {Run} run
 * @param {Meter} theory
 */
export function speedHistogram(run, theory) {
  const { samples, cursor, apparatus } = run;
  const first = Math.max(Math.ceil(cursor / 2), cursor - HISTOGRAM_SAMPLES);
  const speeds = samples
    .slice(first, cursor + 1)
    .flatMap(({ balls }) => balls.filter((ball) => apparatus.isNameless(ball)))
    .map(({ vx, vy }) => Math.sqrt(vx * vx + vy * vy));
  const rms = Math.sqrt(speeds.reduce((sum, speed) => sum + speed * speed, 0) / speeds.length);
  const width = (2.5 * rms) / (BINS + 0.25) || 1; // Equal speeds then fall inside a bin.
  const bins = Array.from({ length: BINS }, (_, bin) => ({
    measured: 0,
    theory: theory.readAtSpeed(run, (bin + 0.5) * width),
  }));
  for (const speed of speeds) {
    const bin = bins[Math.floor(speed / width)];
    if (bin) bin.measured += 1 / (speeds.length * width);
  }
  return { width, bins };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Run} run
 * @param {Meter} theory
 */
export function drawHistogram(canvas, run, theory) {
  const { context, width, height } = surfaceOf(canvas);
  const { width: binSpeed, bins } = speedHistogram(run, theory);
  const highest = Math.max(...bins.flatMap((bin) => [bin.measured, bin.theory || 0]));
  const [step, floor] = [width / BINS, height - 14];
  const yOf = (/** @type {number} */ density) => floor * (1 - (0.95 * density) / highest);
  Object.assign(context, { fillStyle: COLORS[1], strokeStyle: COLORS[4] });
  context.beginPath();
  bins.forEach(({ measured, theory }, at) => {
    context.fillRect(at * step + 1, yOf(measured), step - 2, floor - yOf(measured));
    context.lineTo((at + 0.5) * step, yOf(theory));
  });
  context.stroke();
  label(context, "0", 0, height - 2);
  label(
    context,
    `${numberText(BINS * binSpeed, 3)} ${run.apparatus.unitOf("speed")}`,
    width,
    height - 2,
  );
}
