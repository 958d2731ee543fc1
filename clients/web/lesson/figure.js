// A sheet of squared paper with points that can be dragged.
import { element } from "../page/dom.js";
import { drawArrow } from "../table/arrow.js";
import { View, pointerAt } from "../table/view.js";

/** @import { Pair, Point } from "../types.js" */

/** @type {Pair} */
const SIZE = [16, 10];

/** @type {Record<string, Pair>} */
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Whole numbers attract, so that points can be put exactly in line. Eighths are exact in binary.
 * @param {number} value
 * @param {number} limit
 */
function snap(value, limit) {
  const whole = Math.round(value);
  return Math.max(
    0,
    Math.min(limit, Math.abs(value - whole) < 0.25 ? whole : Math.round(8 * value) / 8),
  );
}

export class Figure {
  /** @type {Record<string, Pair>} */ points = {};
  /** Called when a point has moved, or the figure has changed size. */
  onChange = () => {};

  #view = new View();
  #canvas = element("canvas");
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  /** @type {Map<string, HTMLElement>} */ #handles = new Map();

  /**
   * @param {Element} parent
   * @param {Record<string, { at: Pair, color: string }>} points
   */
  constructor(parent, points) {
    for (const [name, { at, color }] of Object.entries(points)) {
      this.points[name] = at;
      this.#handles.set(name, this.#makeHandle(name, color));
    }
    parent.append(this.#canvas, ...this.#handles.values());
    new ResizeObserver(() => this.#layOut()).observe(this.#canvas);
  }

  /** Starts a picture, with the grid alone. */
  clear() {
    const { width, height } = this.#view;
    this.#view.useScreen(this.#context);
    this.#context.clearRect(0, 0, width, height);
    for (let x = 0; x <= SIZE[0]; x++) this.line([x, 0], [x, SIZE[1]], "#ffffff12", 1);
    for (let y = 0; y <= SIZE[1]; y++) this.line([0, y], [SIZE[0], y], "#ffffff12", 1);
  }

  /**
   * @param {Pair} from
   * @param {Pair} to
   * @param {string} color
   * @param {number} [width] A line of no length is a dot this wide.
   * @param {number[]} [dashes]
   */
  line(from, to, color, width = 2.5, dashes = []) {
    Object.assign(this.#context, { strokeStyle: color, lineWidth: width, lineCap: "round" });
    this.#context.setLineDash(dashes);
    this.#trace([from, to]);
    if (from[0] === to[0] && from[1] === to[1]) this.#trace([from, [to[0] + 1e-3, to[1]]]);
    this.#context.stroke();
  }

  /**
   * @param {Pair[]} corners
   * @param {string} color
   */
  fill(corners, color) {
    this.#context.fillStyle = color;
    this.#trace(corners);
    this.#context.fill();
  }

  /**
   * @param {Pair} from
   * @param {Pair} to
   * @param {string} color
   * @param {number} [gap] How many pixels short it stops, to clear a handle.
   */
  arrow(from, to, color, gap = 0) {
    const [start, end] = [this.#onScreen(from), this.#onScreen(to)];
    const share = Math.max(0, 1 - gap / (Math.hypot(end.x - start.x, end.y - start.y) || 1));
    const tip = { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
    drawArrow(this.#context, start, tip, color, 2.5);
  }

  /** @param {Pair} point */
  #onScreen([x, y]) {
    return this.#view.toScreen({ x, y });
  }

  /** @param {Pair[]} points */
  #trace(points) {
    this.#context.beginPath();
    for (const { x, y } of points.map((point) => this.#onScreen(point))) this.#context.lineTo(x, y);
  }

  /**
   * @param {string} name
   * @param {string} color
   */
  #makeHandle(name, color) {
    const handle = element(
      "button",
      { className: "handle", color, ariaLabel: `Point ${name}` },
      name,
    );
    /** @type {(x: number, y: number) => void} */
    const moveTo = (x, y) => {
      this.points[name] = [snap(x, SIZE[0]), snap(y, SIZE[1])];
      this.#placeHandles();
    };
    // Handles that lie close cover each other, so the one that a press lands on may not be meant.
    handle.onpointerdown = (event) => {
      const nearest = this.#nearestHandle(pointerAt(this.#canvas, event));
      nearest.setPointerCapture(event.pointerId);
      nearest.focus({ preventScroll: true });
    };
    handle.onmousedown = (event) => event.preventDefault(); // It would take the focus back.
    handle.onpointermove = (event) => {
      const { x, y } = this.#view.toScene(pointerAt(this.#canvas, event));
      if (handle.hasPointerCapture(event.pointerId)) moveTo(x, y);
    };
    handle.onkeydown = (event) => {
      const step = KEYS[event.key];
      if (!step) return;
      event.preventDefault();
      moveTo(
        Math.round(this.points[name][0]) + step[0],
        Math.round(this.points[name][1]) + step[1],
      );
    };
    return handle;
  }

  /**
   * Of two in one place, it is the one that is drawn on top.
   * @param {Point} pointer
   */
  #nearestHandle(pointer) {
    const distance = (/** @type {string} */ name) => {
      const { x, y } = this.#onScreen(this.points[name]);
      return Math.hypot(x - pointer.x, y - pointer.y);
    };
    return [...this.#handles].reduce((a, b) => (distance(b[0]) <= distance(a[0]) ? b : a))[1];
  }

  #layOut() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    Object.assign(this.#view, { width, height, density: devicePixelRatio }).fit(SIZE, 16);
    Object.assign(this.#canvas, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    });
    this.#placeHandles();
  }

  #placeHandles() {
    for (const [name, handle] of this.#handles) {
      const { x, y } = this.#onScreen(this.points[name]);
      Object.assign(handle.style, { left: `${x}px`, top: `${y}px` });
    }
    this.onChange();
  }
}
