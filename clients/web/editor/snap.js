// Drawing a point toward the ends of walls, the lines of the table, and the grid.
import { distance, roundFinely, roundTo, sizeOf, tidy } from "./geometry.js";
import { KINDS } from "./kinds.js";
import { anchorsOf, placeOf, thingsOf } from "./things.js";

/** @import { Point } from "../types.js" */
/** @import { Json, Ref } from "./types.js" */

/** In screen pixels: how near an end must be to attract, and the finest automatic grid. */
const END_REACH = 9;
const GRID_LEAST = 12;

/**
 * The first of 1, 2, 5, 10, 20 and so on, at any power of ten, that is at least `least`.
 * @param {number} least
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return tidy(power * ([1, 2, 5].find((times) => times * power >= least) ?? 10));
}

/** @param {number} scale Screen pixels for each scene unit. */
export const gridFor = (scale) => roundStep(GRID_LEAST / scale);

/**
 * @param {Json} scene
 * @param {object} options
 * @param {number} options.scale
 * @param {number} options.grid Its step, or 0 for no grid.
 * @param {Ref[]} [options.except] Things whose ends do not attract, since they are moving.
 * @returns {(point: Point) => Point & { joined?: boolean }}
 */
export function snapperFor(scene, { scale, grid, except = [] }) {
  const [width, height] = sizeOf(scene);
  const reach = END_REACH / scale;
  const moving = new Set(except.map(placeOf));
  const ends = thingsOf(scene)
    .filter((thing) => KINDS[thing.list].snaps && !moving.has(placeOf(thing)))
    .flatMap(anchorsOf);

  /** @type {(value: number, span: number) => number} The edges and middle need not be on the grid. */
  const along = (value, span) => {
    if (!grid) return roundFinely(value, scale);
    const onGrid = roundTo(value, grid);
    const line = [span / 2, span].find((at) => Math.abs(at - value) < Math.abs(onGrid - value));
    return line ?? onGrid;
  };
  return (point) => {
    const [end] = ends
      .filter((end) => distance(end, point) <= reach)
      .sort((a, b) => distance(a, point) - distance(b, point));
    return end ? { ...end, joined: true } : { x: along(point.x, width), y: along(point.y, height) };
  };
}
