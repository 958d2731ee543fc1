// Where a bat can go.

/** @import { Box, Scene, SceneBat } from "../types.js" */

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * The box that holds a bat's centre: its area, cut to the border, less its reach. A bat that is
 * too wide for its area stays in the middle of it.
 * @param {Pick<Scene, "size" | "border">} scene
 * @param {Pick<SceneBat, "radius" | "area" | "span">} bat
 * @returns {Box}
 */
export function rangeOf({ size, border = true }, { radius, area = [0, 0, ...size], span }) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const ends = [area[axis], area[axis + 2]];
    const [low, high] = border ? ends.map((end) => clamp(end, 0, size[axis])) : ends;
    const inset = Math.min(radius + Math.abs(span?.[axis] ?? 0) / 2, (high - low) / 2);
    return [low + inset, high - inset];
  });
  return [left, top, right, bottom];
}
