// Draws any scene on a canvas. It knows nothing of the network or of time.
//
//   const renderer = new Renderer(canvas);  // Give the canvas its size with CSS.
//   renderer.setScene(scene);
//   renderer.fit(16);                       // Or resize(), and set renderer.view yourself.
//   renderer.draw(state);                   // Without a state, the scene as it starts.
import { TAU } from "./arcs.js";
import { channels, paletteOf } from "./colors.js";
import { drawCues } from "./cues.js";
import { DiscBatch } from "./discs.js";
import { drawFaces } from "./faces.js";
import { drawCapsule, drawFlipper, drawJoints } from "./mechanisms.js";
import { Sphere } from "./spheres.js";
import {
  SPRITE_REACH,
  Sprites,
  paintBall,
  paintBat,
  paintFlat,
  paintGloss,
  paintRunner,
  paintShadow,
} from "./sprites.js";
import { drawNames } from "./names.js";
import { paintTable, wallPixels } from "./table.js";
import { View } from "./view.js";

/** @import { Ball, Bat, Point, Scene, SceneBall, SceneBat, State } from "../types.js" */
/** @import { Discs } from "./discs.js" */
/** @import { Painter } from "./sprites.js" */
/** @import { Margins } from "./view.js" */

/**
 * @typedef {object} Extras
 * @property {number | null} [own] The id of the bat to mark as the viewer's.
 * @property {Map<number, string>} [names] A label for each bat, by id.
 * @property {() => void} [under] Draws between the table and the bodies.
 */

/**
 * @typedef {object} Style
 * @property {number} radius
 * @property {string} color
 * @property {Painter} painter
 * @property {HTMLCanvasElement} [sprite]
 * @property {Sphere} [sphere] Of a ball with markings.
 * @property {string} [looks] All that its sphere was made from.
 */

/** @typedef {Pick<State, "balls" | "bats" | "bricks" | "flippers" | "match" | "hand"> & { tick?: number }} Picture */

const BATCH_ABOVE = 500; // Above this many balls, the small ones are plain discs.
const PLAIN_PIXELS = 10; // Shading is hardly seen on a ball of a smaller radius.
const MARKED_PIXELS = 4; // Nor is the turning of one smaller than this.
const SPHERES_MAX = 64; // In a scene with more balls, only those with a label or a stripe show their roll.
const MIN_PIXELS = 0.75; // No body is drawn smaller, so that each still shows.
const SPECIMEN_PIXELS = 3.5; // Nor one of an experiment's few, such as a planet at its true size.
const SPECIMENS_MAX = 32;

/**
 * The state that a scene starts in.
 * @param {Scene} scene
 * @returns {State}
 */
export function startOf({ balls = [], bats = [] }) {
  return {
    tick: 0,
    balls: balls.map(({ id, x, y, vx = 0, vy = 0, angle }, index) => ({
      ...{ id: id ?? index, x, y, vx, vy },
      ...(angle !== undefined && { angle }),
    })),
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

/**
 * Whether a seat has a body on the table.
 * @param {SceneBat | undefined} bat
 */
export const isSolid = (bat) => Boolean(bat && bat.control !== "cue" && bat.control !== "buttons");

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
  #drawnTick = NaN;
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
      scene.balls?.map((ball, index) => [ball.id ?? index, this.#styleOf(ball, ball.id ?? index)]),
    );
    this.#bats = (scene.bats ?? []).map(({ radius, control }, id) => ({
      radius,
      color: palette.bats[id],
      painter: control === "run" ? paintRunner : paintBat,
    }));
    this.#tableKey = "";
  }

  /**
   * A sphere that looks as it did is kept, and so goes on facing the same way.
   * @param {SceneBall} ball
   * @param {number} id
   * @returns {Style}
   */
  #styleOf(ball, id) {
    const { palette, scene } = this;
    const color = ball.color || palette.balls;
    const few = (scene.balls?.length ?? 0) <= SPHERES_MAX;
    if (!ball.label && !ball.striped && !(ball.rolls && few))
      return ballStyle(ball.radius, color, palette.background);
    const [looks, old] = [JSON.stringify([color, ball.label, ball.striped]), this.#balls.get(id)];
    const sphere = old?.looks === looks ? old.sphere : new Sphere(ball, color);
    return { radius: ball.radius, color, painter: paintShadow, sphere, looks };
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
   * @param {Picture} [state]
   * @param {Extras} [extras]
   */
  draw(state = startOf(this.scene), { own, names, under } = {}) {
    const { context, view } = this;
    const seats = this.scene.bats ?? [];
    const bats = state.bats.filter((bat) => bat.present !== false && isSolid(seats[bat.id]));
    this.#drawTable(state.bricks);
    under?.();
    if (this.scene.solver === "discrete") return this.#drawClassic(state.balls, bats);

    this.#dropStaleSprites();
    this.#drawMechanisms(state, bats);
    context.resetTransform();
    this.#drawBalls(state.balls, this.#secondsSince(state.tick));
    for (const bat of bats) {
      if (!seats[bat.id].span?.some(Boolean)) this.#drawSprite(bat, this.#bats[bat.id]);
    }
    drawFaces(this, { balls: state.balls, bats });
    drawCues(this, state, own);
    view.useScreen(context);
    const tags = bats.flatMap((bat) => this.#label(bat, bat.id === own, names?.get(bat.id)));
    if (tags.length) drawNames(this, tags);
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

  /**
   * The game's time since the last picture, or 0 after a jump.
   * @param {number} [tick]
   */
  #secondsSince(tick = NaN) {
    const seconds = (tick - this.#drawnTick) / (this.scene.tick_rate ?? 60);
    const ticks = Math.abs(tick - this.#drawnTick);
    this.#drawnTick = tick;
    return ticks <= 30 ? seconds : 0;
  }

  /**
   * @param {Picture} state
   * @param {Bat[]} bats
   */
  #drawMechanisms(state, bats) {
    const { context, view, scene, palette } = this;
    view.useScene(context);
    const line = wallPixels(scene, view) / view.scale;
    if (scene.joints?.length) drawJoints(context, scene.joints, state.balls, palette.walls, line);
    scene.flippers?.forEach((flipper, id) => {
      const color = flipper.color || palette.bats[flipper.bat] || palette.walls;
      drawFlipper(context, flipper, state.flippers?.[id]?.angle ?? flipper.rest, color);
    });
    for (const { id, x, y } of bats) {
      const [dx, dy] = scene.bats?.[id].span?.map((part) => part / 2) ?? [0, 0];
      const { radius, color } = this.#bats[id];
      if (dx || dy) drawCapsule(context, [x - dx, y - dy], [x + dx, y + dy], radius, color);
    }
  }

  /**
   * @param {Ball[]} balls
   * @param {number} seconds
   */
  #drawBalls(balls, seconds) {
    const { view } = this;
    const plainBelow = balls.length > BATCH_ABOVE ? PLAIN_PIXELS / view.scale : 0;
    /** @type {Discs} */
    const plain = new Map();
    for (const ball of balls) {
      const style = this.#balls.get(ball.id);
      if (!style || style.radius >= plainBelow) {
        this.#drawSprite(ball, style);
        if (style) this.#drawMarkings(ball, style, seconds);
        continue;
      }
      const { x, y } = view.toScreen(ball);
      if (!plain.has(style.color)) plain.set(style.color, []);
      plain.get(style.color)?.push(x * view.density, y * view.density, this.#radiusOf(style));
    }
    if (plain.size) this.#batch.draw(this.context, plain);
  }

  /**
   * Shows how a ball turns: by its sphere, or else by a spoke.
   * @param {Ball} ball
   * @param {Style} style
   * @param {number} seconds
   */
  #drawMarkings(ball, style, seconds) {
    const { context, view } = this;
    const { sphere } = style;
    if (!sphere && (ball.angle === undefined || style.radius * view.scale < MARKED_PIXELS)) return;
    const centre = view.toScreen(ball);
    const [x, y, radius] = [centre.x * view.density, centre.y * view.density, this.#radiusOf(style)];
    if (sphere) {
      if (!ball.held) sphere.roll(ball, style.radius, seconds, view.turn);
      context.drawImage(sphere.picture(radius), x - radius, y - radius, 2 * radius, 2 * radius);
      const reach = SPRITE_REACH * radius;
      const gloss = this.#sprites.get(paintGloss, "", radius);
      return context.drawImage(gloss, x - reach, y - reach, 2 * reach, 2 * reach);
    }
    const angle = (ball.angle ?? 0) + (view.turn * TAU) / 4;
    const [dx, dy] = [radius * Math.cos(angle), radius * Math.sin(angle)];
    context.strokeStyle = "#00000070";
    context.lineWidth = 0.16 * radius;
    context.lineCap = "round";
    context.beginPath();
    context.moveTo(x + 0.3 * dx, y + 0.3 * dy);
    context.lineTo(x + 0.8 * dx, y + 0.8 * dy);
    context.stroke();
  }

  /**
   * In device pixels.
   * @param {Style} style
   */
  #radiusOf({ radius }) {
    const isSpecimen = this.scene.experiment && this.#balls.size <= SPECIMENS_MAX;
    const least = isSpecimen ? SPECIMEN_PIXELS : MIN_PIXELS;
    return Math.max(radius * this.view.scale, least) * this.view.density;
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
   * Rings a bat that is ours or armed, and says where its name belongs, if it has one.
   * @param {Bat} bat
   * @param {boolean} own
   * @param {string | undefined} name
   */
  #label(bat, own, name) {
    const { context, view, palette } = this;
    const { x, y } = view.toScreen(bat);
    const radius = (this.#bats[bat.id]?.radius ?? 0) * view.scale;
    const [spanX, spanY] = this.scene.bats?.[bat.id].span ?? [0, 0];
    /** @type {(gap: number, width: number, color: string) => void} */
    const outline = (gap, width, color) => {
      const end = view.toScreen({ x: bat.x + spanX / 2, y: bat.y + spanY / 2 });
      const angle = Math.atan2(end.y - y, end.x - x) - TAU / 4;
      const reach = Math.max(0, radius + gap);
      Object.assign(context, { strokeStyle: color, lineWidth: width });
      context.beginPath();
      context.arc(end.x, end.y, reach, angle, angle + TAU / 2);
      context.arc(2 * x - end.x, 2 * y - end.y, reach, angle + TAU / 2, angle + TAU);
      context.closePath();
      context.stroke();
    };
    if (bat.armed) outline(-1, 2.5, "#ffffff");
    if (own) outline(3, 1.5, `${palette.ink}b0`);
    return name ? [{ name, x, y, reach: (Math.abs(view.turn % 2 ? spanX : spanY) * view.scale) / 2 + radius }] : [];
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
