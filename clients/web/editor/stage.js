// The canvas: the scene as the game draws it, and over that, what only an editor shows.
import { TAU } from "../table/arcs.js";
import { drawArrow } from "../table/arrow.js";
import { Renderer } from "../table/renderer.js";
import { drawable } from "./drawable.js";
import { listOf, pointOf, sizeOf, unionOf } from "./geometry.js";
import { KINDS, LISTS } from "./kinds.js";
import { BOX } from "./shapes.js";
import { gridFor } from "./snap.js";
import { boundsOf, shapeOf, thingsOf } from "./things.js";

/** @import { Box, Point } from "../types.js" */
/** @import { Handle } from "./handles.js" */
/** @import { Model } from "./model.js" */
/** @import { Json, Pen, Problem, Ref, Schema, Shape } from "./types.js" */

/**
 * What a gesture has to show.
 * @typedef {object} Marks
 * @property {Handle[]} [handles]
 * @property {Ref} [hover]
 * @property {Box} [band] A selection that is being dragged out.
 * @property {(Point & { joined?: boolean })[]} [points] Given to a tool, or about to be.
 */

const SELECTED = "#ffc94a";
const INVALID = "#ff5449";
const WARNED = "#ff9330";

/** How far one can zoom, from the scale at which the table fills the canvas. */
const ZOOM_OUT_MAX = 50;
const ZOOM_IN_MAX = 500;

/** It sends "prepare" before each frame, and "draw" after it. */
export class Stage extends EventTarget {
  /** @type {Marks} */
  marks = {};
  /** @type {Ref[]} */
  invalid = [];
  /** @type {Problem[]} */
  warnings = [];
  /** The grid's step, 0 for no grid, or undefined to follow the zoom. @type {number | undefined} */
  gridStep;
  /** The axis across which new things are mirrored, if any. @type {"x" | "y" | undefined} */
  mirrorAxis;

  #model;
  #schema;
  #renderer;
  #frameIsDue = false;
  #fitted = true;
  /** @type {Json | undefined} */ #drawn;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Model} model
   * @param {Schema} schema
   */
  constructor(canvas, model, schema) {
    super();
    this.canvas = canvas;
    this.#model = model;
    this.#schema = schema;
    this.#renderer = new Renderer(canvas);
    this.view = this.#renderer.view;
    model.addEventListener("view", () => this.redraw());
    model.addEventListener("change", () => this.#fitted && this.fit());
    new ResizeObserver(() => (this.#fitted ? this.fit() : this.redraw())).observe(canvas);
    this.fit();
  }

  get grid() {
    return this.gridStep ?? gridFor(this.view.scale);
  }

  get centre() {
    return { x: this.view.width / 2, y: this.view.height / 2 };
  }

  /** Shows the whole table, and keeps doing so as it or the window changes, until the view is moved. */
  fit() {
    this.#renderer.resize();
    const side = Math.min(40, this.view.width / 24);
    const bottom = Math.min(56, this.view.height / 12);
    this.view.fit(sizeOf(this.#model.scene), { top: 50, right: side, bottom, left: side });
    this.#fitted = true;
    this.redraw();
  }

  /**
   * Zooms by `factor`, and puts a point of the scene at a point of the screen.
   * @param {Point} point
   * @param {Point} screen
   */
  look(point, screen, factor = 1) {
    const { view } = this;
    const [width, height] = sizeOf(this.#model.scene);
    const whole = Math.min(view.width / width, view.height / height);
    view.scale = Math.min(whole * ZOOM_IN_MAX, Math.max(whole / ZOOM_OUT_MAX, view.scale * factor));
    view.pin(point, screen);
    this.#fitted = false;
    this.redraw();
  }

  /** @param {number} factor */
  zoom(factor, screen = this.centre) {
    this.look(this.view.toScene(screen), screen, factor);
  }

  /**
   * Where things are on the screen, if they have a place.
   * @param {Ref[]} refs
   * @param {Box} [box] A part of the table, in their stead.
   */
  screenBoxOf(refs, box) {
    const things = thingsOf(this.#model.shown, refs);
    if (!box && things.length === 0) return undefined;
    box ??= unionOf(things.map(boundsOf));
    const [near, far] = [box, box.slice(2)].map((pair) => this.view.toScreen(pointOf(pair)));
    const middle = { x: (near.x + far.x) / 2, y: (near.y + far.y) / 2 };
    const { width, height } = this.view;
    const inView = middle.x > 0 && middle.y > 0 && middle.x < width && middle.y < height;
    return { near, far, middle, inView };
  }

  /**
   * Brings things, or a part of the table, to the middle if they are out of sight.
   * @param {Ref[]} refs
   * @param {Box} [part]
   */
  reveal(refs, part) {
    const box = this.screenBoxOf(refs, part);
    if (box && !box.inView) this.look(this.view.toScene(box.middle), this.centre);
  }

  redraw() {
    if (this.#frameIsDue) return;
    this.#frameIsDue = true;
    requestAnimationFrame(() => {
      this.#frameIsDue = false;
      this.dispatchEvent(new Event("prepare"));
      this.#draw();
      this.dispatchEvent(new Event("draw"));
    });
  }

  #draw() {
    const renderer = this.#renderer;
    const { shown, selection } = this.#model;
    const { handles = [], hover, band, points = [] } = this.marks;
    if (shown !== this.#drawn) renderer.setScene(drawable((this.#drawn = shown), this.#schema));
    renderer.resize();
    renderer.draw(undefined, { under: () => this.#drawGuides() });

    /** @param {Ref[]} refs */
    const figuresOf = (refs) =>
      thingsOf(shown, refs).map((thing) => ({ shape: shapeOf(thing), item: thing.item }));
    const warned = this.warnings.flatMap(({ refs, box }) =>
      box ? [{ shape: BOX, item: { box } }] : figuresOf(refs),
    );
    const [invalid, selected] = [this.invalid, selection].map(figuresOf);
    this.#outline(warned, `${WARNED}50`, 12);
    this.#outline(warned, WARNED, 2.5, [7, 6]);
    this.#outline(invalid, `${INVALID}70`, 12);
    this.#outline(invalid, INVALID, 2.5);
    this.#outline(figuresOf(hover ? [hover] : []), `${SELECTED}70`, 5);
    this.#outline(selected, "#0008", 4.5);
    this.#outline(selected, SELECTED, 2);
    if (band) this.#outline([{ shape: BOX, item: { box: band } }], SELECTED, 1, [4, 3]);
    this.view.useScreen(renderer.context);
    for (const { at, look } of handles) this.#dot(at, look === "round", 5, "#fff");
    for (const point of points) this.#dot(point, true, point.joined ? 7 : 3.5, SELECTED);
  }

  /** The grid, and whatever has an effect in play but cannot be seen there. */
  #drawGuides() {
    const { context, palette, scene } = this.#renderer;
    const { view } = this;
    const faint = `${palette.ink}70`;
    this.#drawGrid();
    for (const list of LISTS) {
      if (!KINDS[list].guides) continue;
      listOf(scene, list).forEach((item, index) => {
        /** @type {Pen} */
        const pen = {
          scale: view.scale,
          dashes: (shape, item, colors) =>
            this.#outline([{ shape, item }], colors ? palette[colors][index] : faint, 1, [3, 5]),
          arrow: (from, to) => {
            view.useScreen(context);
            drawArrow(context, view.toScreen(from), view.toScreen(to), faint, 1.5);
          },
        };
        KINDS[list].guides?.(item, pen);
      });
    }
  }

  #drawGrid() {
    const { context, palette, scene } = this.#renderer;
    const { view, grid } = this;
    const [near, far] = [{ x: 0, y: 0 }, pointOf(scene.size)].map((point) => view.toScreen(point));
    const [left, top] = [Math.max(0, near.x), Math.max(0, near.y)];
    const [right, bottom] = [Math.min(view.width, far.x), Math.min(view.height, far.y)];
    /** @type {(axis: "x" | "y", at: number) => void} */
    const rule = (axis, at) =>
      axis === "x"
        ? context.fillRect(Math.round(at - 0.5), top, 1, bottom - top)
        : context.fillRect(left, Math.round(at - 0.5), right - left, 1);

    view.useScreen(context);
    if (right <= left || bottom <= top) return;
    const pitch = grid * view.scale;
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const [start, end] = axis === "x" ? [left, right] : [top, bottom];
      const first = Math.ceil((start - near[axis]) / pitch);
      for (let n = 0; pitch >= 4 && n <= (end - start) / pitch; n++) {
        const at = near[axis] + (first + n) * pitch;
        context.fillStyle = palette.ink + ((first + n) % 5 ? "09" : "15");
        if (at <= end) rule(axis, at);
      }
      context.fillStyle = axis === this.mirrorAxis ? `${SELECTED}a0` : `${palette.ink}20`;
      rule(axis, (near[axis] + far[axis]) / 2);
    }
  }

  /**
   * @param {{ shape: Shape, item: Json }[]} figures
   * @param {string} color
   * @param {number} width In screen pixels.
   * @param {number[]} [dash]
   */
  #outline(figures, color, width, dash = []) {
    const { context } = this.#renderer;
    context.save();
    Object.assign(context, { strokeStyle: color, lineWidth: width, lineCap: "round" });
    context.setLineDash(dash);
    for (const { shape, item } of figures) {
      const [left, top, right, bottom] = shape.bounds(item);
      this.view.useScene(context);
      context.beginPath();
      shape.trace(context, item);
      if (left === right && top === bottom) context.arc(left, top, 1 / this.view.scale, 0, TAU);
      this.view.useScreen(context);
      context.stroke();
    }
    context.restore();
  }

  /**
   * @param {Point} point
   * @param {boolean} round
   * @param {number} radius
   * @param {string} color
   */
  #dot(point, round, radius, color) {
    const { context } = this.#renderer;
    const { x, y } = this.view.toScreen(point);
    Object.assign(context, { fillStyle: color, strokeStyle: "#0b1117", lineWidth: 1.5 });
    context.beginPath();
    context.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, round ? radius : 1.5);
    context.fill();
    context.stroke();
  }
}
