// Draws thousands of small balls as plain discs.
import { TAU } from "./arcs.js";
import { channels } from "./colors.js";

/** @typedef {Map<string, number[]>} Discs By colour: each one's x, y and radius, in device pixels. */

// Setting pixels is several times faster than having a canvas with no graphics card behind it fill
// circles. But they must be copied on every frame, which stops paying on a larger canvas than this.
const SET_PIXELS_MAX = 2_100_000;

/**
 * Sets the pixels of one disc, with a soft edge. Where discs meet, the more opaque pixel wins.
 * @param {ImageData} image
 * @param {number[]} color
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function setDisc({ data, width, height }, color, x, y, radius) {
  const right = Math.min(width, x + radius);
  const bottom = Math.min(height, y + radius);
  for (let row = Math.max(0, Math.floor(y - radius)); row < bottom; row++) {
    for (let column = Math.max(0, Math.floor(x - radius)); column < right; column++) {
      const distance = Math.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2);
      const alpha = color[3] * Math.min(1, radius + 0.5 - distance);
      const at = 4 * (row * width + column);
      if (alpha <= data[at + 3]) continue;
      data[at] = color[0];
      data[at + 1] = color[1];
      data[at + 2] = color[2];
      data[at + 3] = alpha;
    }
  }
}

export class DiscBatch {
  #layer = document.createElement("canvas");
  #image = new ImageData(1, 1);

  /**
   * @param {CanvasRenderingContext2D} context With no transform.
   * @param {Discs} discs
   */
  draw(context, discs) {
    const { width, height } = context.canvas;
    if (width * height <= SET_PIXELS_MAX)
      return context.drawImage(this.#paint(discs, width, height), 0, 0);
    for (const [color, list] of discs) {
      context.fillStyle = color;
      for (let at = 0; at < list.length; at += 3) {
        context.beginPath();
        context.arc(list[at], list[at + 1], list[at + 2], 0, TAU);
        context.fill();
      }
    }
  }

  /**
   * @param {Discs} discs
   * @param {number} width
   * @param {number} height
   */
  #paint(discs, width, height) {
    if (this.#image.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      Object.assign(this.#layer, { width, height });
    }
    this.#image.data.fill(0);
    for (const [color, list] of discs) {
      const rgba = channels(color);
      for (let at = 0; at < list.length; at += 3)
        setDisc(this.#image, rgba, list[at], list[at + 1], list[at + 2]);
    }
    this.#layer.getContext("2d")?.putImageData(this.#image, 0, 0);
    return this.#layer;
  }
}
