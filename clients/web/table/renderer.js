// Draws any scene on a canvas. It knows nothing of the network or of time.
//
//   const renderer = new Renderer(canvas);  // Give the canvas its size with CSS.
//   renderer.setScene(scene);
//   renderer.fit(16);                       // Or resize(), and set renderer.view yourself.
//   renderer.draw(state);                   // Without a state, the scene as it starts.
import { TAU } from "./arcs.js";
import { channels, paletteOf } from "./colors.js";
import { DiscBatch } from "./discs.js";
import { SPRITE_REACH, Sprites, paintBall, paintBat, paintFlat } from "./sprites.js";
import { FONT, paintTable } from "./table.js";
import { View } from "./view.js";

/** @import { Ball, Bat, Point, Scene, State } from "../types.js" */
/** @import { Discs } from "./discs.js" */
/** @import { Painter } from "./sprites.js" */
/** @import { Margins } from "./view.js" */

/**
 * @typedef {object} Extras
 * @property {number | null} [own] The id of the bat to mark as the viewer's.
 * @property {Map<number, string>} [names] A label for each bat, by id.
 * @property {() => void} [under] Draws between the table and the bodies.
 */

/** @typedef {{ radius: number, color: string, painter: Painter, sprite?: HTMLCanvasElement }} Style */

const BATCH_ABOVE = 500; // Above this many balls, the small ones are plain discs.
const PLAIN_PIXELS = 10; // Shading is hardly seen on a ball of a smaller radius.
const MIN_PIXELS = 0.75; // No body is drawn smaller, so that each still shows.

/**
 * The state that a scene starts in.
 * @param {Scene} scene
 * @returns {State}
 */
export function startOf({ balls = [], bats = [] }) {
  return {
    tick: 0,
    balls: balls.map(({ id, x, y, vx = 0, vy = 0 }, index) => ({ id: id ?? index, x, y, vx, vy })),
    bats: bats.map(({ x, y }, id) => ({ id, x, y, vx: 0, vy: 0 })),
  };
}

/**
 * A ball that is see-through or has the table's colour is there to tint or to mask, so it is flat.
 * @param {number} radius
 * @param {string} color
 * @param {string} background
 * @returns {Style}
 */
function ballStyle(radius, color, background) {
  const own = channels(color);
  const flat = own[3] < 255 || String(own) === String(channels(background));
  return { radius, color, painter: flat ? paintFlat : paintBall };
}

/** @param {HTMLCanvasElement} canvas */
const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

export class Renderer {
  view = new View();
  /** @type {Scene} */
  scene = { size: [1, 1] };
  palette = paletteOf(this.scene);

  #table = document.createElement("canvas");
  #tableKey = "";
  #batch = new DiscBatch();
  #spriteScale = 0;
  #sprites = new Sprites();
  /** @type {Map<number, Style>} */ #balls = new Map();
  /** @type {Style[]} */ #bats = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    /** For drawing on top, after `view.useScene` or `view.useScreen`. */
    this.context = contextOf(canvas);
  }

  /**
   * Takes a scene file's object, in which defaults may be left out. Call it again after changing it.
   * @param {Scene} scene
   */
  setScene(scene) {
    const palette = (this.palette = paletteOf(scene));
    this.scene = scene;
    this.#balls = new Map(
      scene.balls?.map(({ id, radius, color }, index) => [
        id ?? index,
        ballStyle(radius, color || palette.balls, palette.background),
      ]),
    );
    this.#bats = (scene.bats ?? []).map(({ radius }, id) => ({
      radius,
      color: palette.bats[id],
      painter: paintBat,
    }));
    this.#tableKey = "";
  }

  /** Gives the canvas one pixel for each that it covers on the display. Cheap if nothing changed. */
  resize() {
    const { canvas, view } = this;
    Object.assign(view, {
      width: canvas.clientWidth,
      height: canvas.clientHeight,
      density: devicePixelRatio,
    });
    const [width, height] = [view.width, view.height].map((side) =>
      Math.max(1, Math.round(side * view.density)),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
  }

  /**
   * Resizes, and fits the whole scene in the view.
   * @param {number | Margins} [margins]
   * @param {number} [turn]
   */
  fit(margins, turn) {
    this.resize();
    this.view.fit(this.scene.size, margins, turn);
  }

  /**
   * @param {Pick<State, "balls" | "bats" | "bricks">} [state]
   * @param {Extras} [extras]
   */
  draw(state = startOf(this.scene), { own, names, under } = {}) {
    const { context, view } = this;
    const bats = state.bats.filter((bat) => bat.present !== false);
    this.#drawTable(state.bricks);
    under?.();
    if (this.scene.solver === "discrete") return this.#drawClassic(state.balls, bats);

    this.#dropStaleSprites();
    context.resetTransform();
    this.#drawBalls(state.balls);
    for (const bat of bats) this.#drawSprite(bat, this.#bats[bat.id]);
    view.useScreen(context);
    for (const bat of bats) this.#label(bat, bat.id === own, names?.get(bat.id));
  }

  /** @param {number[]} [bricks] */
  #drawTable(bricks) {
    const { context, view } = this;
    const { width, height } = this.canvas;
    const key = JSON.stringify([view, width, height, bricks]);
    if (key !== this.#tableKey) {
      this.#tableKey = key;
      Object.assign(this.#table, { width, height });
      paintTable(contextOf(this.#table), this.scene, this.palette, view, bricks);
    }
    context.resetTransform();
    context.globalCompositeOperation = "copy";
    context.drawImage(this.#table, 0, 0);
    context.globalCompositeOperation = "source-over";
  }

  /** @param {Ball[]} balls */
  #drawBalls(balls) {
    const { view } = this;
    const plainBelow = balls.length > BATCH_ABOVE ? PLAIN_PIXELS / view.scale : 0;
    /** @type {Discs} */
    const plain = new Map();
    for (const ball of balls) {
      const style = this.#balls.get(ball.id);
      if (!style || style.radius >= plainBelow) {
        this.#drawSprite(ball, style);
        continue;
      }
      const { x, y } = view.toScreen(ball);
      if (!plain.has(style.color)) plain.set(style.color, []);
      plain.get(style.color)?.push(x * view.density, y * view.density, this.#radiusOf(style));
    }
    if (plain.size) this.#batch.draw(this.context, plain);
  }

  /**
   * In device pixels.
   * @param {Style} style
   */
  #radiusOf({ radius }) {
    return Math.max(radius * this.view.scale, MIN_PIXELS) * this.view.density;
  }

  #dropStaleSprites() {
    const scale = this.view.scale * this.view.density;
    if (scale === this.#spriteScale) return;
    this.#spriteScale = scale;
    this.#sprites = new Sprites();
    for (const style of [...this.#balls.values(), ...this.#bats]) style.sprite = undefined;
  }

  /**
   * @param {Point} body
   * @param {Style | undefined} style
   */
  #drawSprite(body, style) {
    if (!style) return;
    const { density } = this.view;
    const { x, y } = this.view.toScreen(body);
    const radius = this.#radiusOf(style);
    const reach = SPRITE_REACH * radius;
    style.sprite ??= this.#sprites.get(style.painter, style.color, radius);
    this.context.drawImage(
      style.sprite,
      x * density - reach,
      y * density - reach,
      2 * reach,
      2 * reach,
    );
  }

  /**
   * @param {Bat} bat
   * @param {boolean} own
   * @param {string | undefined} name
   */
  #label(bat, own, name) {
    const { context, view, palette } = this;
    const { x, y } = view.toScreen(bat);
    const radius = (this.#bats[bat.id]?.radius ?? 0) * view.scale;
    if (own) {
      context.strokeStyle = `${palette.ink}b0`;
      context.lineWidth = 1.5;
      context.beginPath();
      context.arc(x, y, radius + 3, 0, TAU);
      context.stroke();
    }
    if (!name) return;
    context.font = `600 12px ${FONT}`;
    context.textAlign = "center";
    context.textBaseline = "top";
    context.fillStyle = `${palette.ink}cc`;
    context.fillText(name, x, y + radius + 7, 140);
  }

  /**
   * The classic lesson: flat discs with black outlines, cut off at the edge of its canvas. A ball's
   * outline is thick while it is colliding, and it is green while handled.
   * @param {Ball[]} balls
   * @param {Bat[]} bats
   */
  #drawClassic(balls, bats) {
    const { context, view } = this;
    const pixel = Math.max(...this.scene.size) / 800;
    /** @type {(body: Ball, style: Style | undefined) => void} */
    const circle = ({ x, y, colliding, handled }, style) => {
      if (!style) return;
      context.beginPath();
      context.arc(x, y, Math.abs(style.radius), 0, TAU);
      context.fillStyle = handled ? "#00ff00" : style.color;
      context.lineWidth = (colliding ? 5 : 1) * pixel;
      context.fill();
      context.stroke();
    };
    context.save();
    view.useScene(context);
    context.beginPath();
    context.rect(0, 0, ...this.scene.size);
    context.clip();
    context.strokeStyle = "#000";
    for (const bat of bats) circle(bat, this.#bats[bat.id]);
    for (const ball of balls) circle(ball, this.#balls.get(ball.id));
    context.restore();
  }
}
