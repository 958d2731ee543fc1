// Chooses the part of a table to show, and glides there.
import { clamp } from "./range.js";

/** @import { Box, Point, Scene, State } from "../types.js" */
/** @import { Renderer } from "./renderer.js" */
/** @import { Margins } from "./view.js" */

/** A table that would make its runners smaller than this is followed, and not shown whole. */
const RUNNER_PIXELS = { least: 7, followed: 11 };
const GLIDE_MS = 160;

/**
 * A runner with an eye on the ball, or for a spectator the ball alone.
 * @param {State} state
 * @param {number | null} own
 * @param {number} reach How far the centre may be from the runner.
 * @returns {Point | undefined}
 */
function focusOf({ balls: [ball], bats }, own, reach) {
  const bat = bats.find(({ id, present }) => id === own && present !== false);
  if (!bat || !ball) return bat ?? ball;
  return {
    x: bat.x + clamp((ball.x - bat.x) / 2, -reach, reach),
    y: bat.y + clamp((ball.y - bat.y) / 2, -reach, reach),
  };
}

/**
 * The box that a script has set, or one round the play on a large pitch, or the whole table.
 * @param {Scene} scene
 * @param {State} state
 * @param {number | null} own
 * @param {{ width: number, height: number, scale: number, turn: number }} whole The view of all of it.
 * @returns {Box}
 */
export function boxToShow({ size, bats = [] }, state, own, whole) {
  if (state.view) return state.view;
  const radius = bats.find(({ control }) => control === "run")?.radius ?? Infinity;
  if (radius * whole.scale >= RUNNER_PIXELS.least) return [0, 0, ...size];
  const screen = whole.turn ? [whole.height, whole.width] : [whole.width, whole.height];
  const [width, height] = screen.map((side, axis) =>
    Math.min(size[axis], (side * radius) / RUNNER_PIXELS.followed),
  );
  const focus = focusOf(state, own, 0.3 * Math.min(width, height));
  const left = clamp((focus?.x ?? size[0] / 2) - width / 2, 0, size[0] - width);
  const top = clamp((focus?.y ?? size[1] / 2) - height / 2, 0, size[1] - height);
  return [left, top, left + width, top + height];
}

/**
 * The turn that brings a point of a square table nearest to the bottom.
 * @param {Scene} scene
 * @param {Point} point
 */
function turnToward({ size: [side] }, { x, y }) {
  const [right, down] = [x - side / 2, y - side / 2];
  if (Math.abs(right) > Math.abs(down)) return Math.sign(right);
  return down < 0 ? 2 : 0;
}

export class Camera {
  /** @type {Box | undefined} */ #box;
  /** @type {{ own: number, point: Point } | undefined} Where a seat last played from. */ #place;

  /**
   * Cues sit round a square board, each at its start or at the line on which it last had the ball in
   * hand. Gives the turn that faces the board from there, or nothing on any other table.
   * @param {Scene} scene
   * @param {State} state
   * @param {number | null} own
   */
  #seatTurn(scene, { hand, turn_bat, view }, own) {
    const { size, gravity, bats = [] } = scene;
    const isBoard = size[0] === size[1] && bats.length > 1 && !gravity?.some(Boolean) && !view;
    if (!isBoard || own === null || bats[own]?.control !== "cue") return undefined;
    if (hand?.from && hand.to && (hand.bat ?? turn_bat) === own) {
      const point = { x: (hand.from[0] + hand.to[0]) / 2, y: (hand.from[1] + hand.to[1]) / 2 };
      this.#place = { own, point };
    }
    return turnToward(scene, this.#place?.own === own ? this.#place.point : bats[own]);
  }

  /**
   * Sets a renderer's view for a state.
   * @param {Renderer} renderer
   * @param {State | null} state
   * @param {{ own?: number | null, margins?: number | Margins, turn?: number, elapsedMs?: number }} options
   *   Without `elapsedMs` it goes there at once.
   */
  aim(renderer, state, { own = null, margins, turn, elapsedMs = Infinity }) {
    const { scene, view } = renderer;
    renderer.fit(margins, turn);
    if (!state) return;
    const wanted = boxToShow(scene, state, own, view);
    const kept = Math.exp(-elapsedMs / GLIDE_MS);
    const near = 1e-4 * (wanted[2] - wanted[0]);
    const before = this.#box ?? wanted;
    const gaps = wanted.map((edge, side) => kept * (before[side] - edge));
    const arrived = gaps.every((gap) => Math.abs(gap) < near);
    this.#box = arrived ? wanted : /** @type {Box} */ (gaps.map((gap, at) => wanted[at] + gap));
    // The turn is settled by where the camera is going, so that it does not flip on the way.
    if (state.view) view.show(wanted, margins, turn);
    view.show(this.#box, margins, this.#seatTurn(scene, state, own) ?? view.turn, true);
  }
}
