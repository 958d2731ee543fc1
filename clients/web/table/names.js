// Writes names beside bats, whole, on the table, and clear of each other.
import { FONT } from "./table.js";

/** @import { Point } from "../types.js" */

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */
/** @typedef {Point & { name: string, reach: number }} Tag A bat on the screen, and its half height. */

const WIDTH_MAX = 110;
const HEIGHT = 14;
const GAP = 6;

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * Under the bat, or else over it. Where both places are taken there is none.
 * @param {Tag} tag
 * @param {number} width
 * @param {Box} bounds
 * @param {Box[]} taken
 */
export function placeName({ x, y, reach }, width, bounds, taken) {
  const left = Math.max(bounds.left, Math.min(bounds.right - width, x - width / 2));
  const places = [y + reach + GAP, y - reach - GAP - HEIGHT].map((top) => ({
    left,
    top,
    right: left + width,
    bottom: top + HEIGHT,
  }));
  const free = places.filter((place) => !taken.some((other) => overlap(place, other)));
  return free.find(({ top, bottom }) => top >= bounds.top && bottom <= bounds.bottom) ?? free.at(0);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 */
function shorten(context, name) {
  const letters = [...name];
  while (context.measureText(name).width > WIDTH_MAX) {
    letters.splice(-3, 1); // The end may be the number that tells two names apart.
    name = `${letters.slice(0, -2).join("")}…${letters.slice(-2).join("")}`;
  }
  return name;
}

/**
 * @param {import("./renderer.js").Renderer} renderer
 * @param {Tag[]} tags
 */
export function drawNames({ context, view, palette, scene }, tags) {
  const [a, b] = [view.toScreen({ x: 0, y: 0 }), view.toScreen({ x: scene.size[0], y: scene.size[1] })];
  const bounds = {
    left: Math.max(0, Math.min(a.x, b.x)) + 2,
    top: Math.max(0, Math.min(a.y, b.y)),
    right: Math.min(view.width, Math.max(a.x, b.x)) - 2,
    bottom: Math.min(view.height, Math.max(a.y, b.y)),
  };
  context.font = `600 12px ${FONT}`;
  Object.assign(context, { textAlign: "left", textBaseline: "top", fillStyle: `${palette.ink}cc` });
  /** @type {Box[]} */
  const taken = [];
  for (const tag of tags) {
    if (tag.x < 0 || tag.x > view.width) continue; // The camera is elsewhere.
    const text = shorten(context, tag.name);
    const place = placeName(tag, context.measureText(text).width, bounds, taken);
    if (!place) continue;
    taken.push(place);
    context.fillText(text, place.left, place.top + 1);
  }
}
