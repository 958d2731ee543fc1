// The mapping between a scene and a canvas.

/** @import { Box, Pair, Point } from "../types.js" */

/** @typedef {{ top: number, right: number, bottom: number, left: number }} Margins */

/**
 * A vector after so many quarter turns clockwise.
 * @param {Point} vector
 * @param {number} turn
 * @returns {Point}
 */
export function quarterTurned({ x, y }, turn) {
  const [cos, sin] = [[1, 0, -1, 0][turn & 3], [0, 1, 0, -1][turn & 3]];
  return { x: cos * x - sin * y, y: sin * x + cos * y };
}

/**
 * A scale, a turn and a shift. "Screen" coordinates are CSS pixels from the canvas's top left
 * corner, whatever the density of the display.
 */
export class View {
  /** Screen pixels for each scene unit. */
  scale = 1;
  /** Quarter turns clockwise: 1 puts the scene's right side at the bottom, -1 its left, and 2 its top. */
  turn = 0;
  /** Where the scene's origin is on the screen. */
  origin = { x: 0, y: 0 };
  /** The size of the canvas on the screen. */
  width = 0;
  height = 0;
  /** Device pixels for each screen pixel. */
  density = 1;

  /**
   * Centres a scene in the canvas, as large as it can be.
   * @param {Pair} size
   * @param {number | Margins} [margins] In screen pixels.
   * @param {number} [turn] Used only if it makes the scene clearly larger.
   */
  fit(size, margins, turn) {
    this.show([0, 0, ...size], margins, turn);
  }

  /**
   * The same for a part of a scene.
   * @param {Box} box
   * @param {number | Margins} [margins]
   * @param {number} [turn]
   * @param {boolean} [mustTurn] Uses the turn whatever it gains.
   */
  show([fromX, fromY, toX, toY], margins = 0, turn = 0, mustTurn = false) {
    const [sceneWidth, sceneHeight] = [toX - fromX, toY - fromY];
    const { top, right, bottom, left } =
      typeof margins === "number"
        ? { top: margins, right: margins, bottom: margins, left: margins }
        : margins;
    const width = Math.max(1, this.width - left - right);
    const height = Math.max(1, this.height - top - bottom);
    const straight = Math.min(width / sceneWidth, height / sceneHeight);
    const turned = Math.min(width / sceneHeight, height / sceneWidth);
    this.turn = mustTurn || turned > 1.15 * straight ? turn : 0;
    this.scale = this.turn % 2 ? turned : straight;
    this.pin(
      { x: (fromX + toX) / 2, y: (fromY + toY) / 2 },
      { x: left + width / 2, y: top + height / 2 },
    );
  }

  /**
   * Shifts the view so that a point of the scene lies at a point of the screen. To zoom, change
   * `scale` and pin the point that was under the pointer.
   * @param {Point} point
   * @param {Point} screen
   */
  pin(point, screen) {
    const now = this.toScreen(point);
    this.origin = { x: this.origin.x + screen.x - now.x, y: this.origin.y + screen.y - now.y };
  }

  /**
   * @param {Point} point
   * @returns {Point}
   */
  toScreen(point) {
    const { scale, turn, origin } = this;
    const { x, y } = turn ? quarterTurned(point, turn) : point;
    return { x: origin.x + scale * x, y: origin.y + scale * y };
  }

  /**
   * @param {Point} screen
   * @returns {Point}
   */
  toScene(screen) {
    const x = (screen.x - this.origin.x) / this.scale;
    const y = (screen.y - this.origin.y) / this.scale;
    return quarterTurned({ x, y }, -this.turn);
  }

  /**
   * Makes a context draw in scene units. One screen pixel is then `1 / scale`.
   * @param {CanvasRenderingContext2D} context
   */
  useScene(context) {
    const scale = this.scale * this.density;
    const { x: cos, y: sin } = quarterTurned({ x: scale, y: 0 }, this.turn);
    context.setTransform(
      cos,
      sin,
      -sin,
      cos,
      this.origin.x * this.density,
      this.origin.y * this.density,
    );
  }

  /**
   * Makes a context draw in screen pixels.
   * @param {CanvasRenderingContext2D} context
   */
  useScreen(context) {
    context.setTransform(this.density, 0, 0, this.density, 0, 0);
  }
}

/**
 * Where a pointer event happened, in an element's screen pixels.
 * @param {Element} element
 * @param {{ clientX: number, clientY: number }} event
 * @returns {Point}
 */
export function pointerAt(element, { clientX, clientY }) {
  const { left, top } = element.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}
