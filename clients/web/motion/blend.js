// A picture between two states, for a display whose frames do not fall on ticks.

/** @import { Body, State } from "../types.js" */

const JUMPS = new Set(["reset", "serve", "freed", "goal", "life", "pocket"]);

/**
 * Whether the ball may have been put somewhere by the rules, in place of travelling there.
 * @param {State} state
 * @param {number} id
 */
export function jumped({ events }, id) {
  return events?.some(({ type, ball = id }) => ball === id && JUMPS.has(type)) ?? false;
}

/** @type {(from: number, to: number, share: number) => number} */
const mix = (from, to, share) => from + (to - from) * share;

/**
 * The turn from one angle to another, the short way round.
 * @param {number} from
 * @param {number} to
 */
export const turnBetween = (from, to) => Math.atan2(Math.sin(to - from), Math.cos(to - from));

/**
 * @template {Body & { angle?: number }} Kind
 * @param {Kind[]} before In id order, as `after` is.
 * @param {Kind[]} after
 * @param {number} share
 * @param {(id: number) => boolean} [skips]
 * @returns {Kind[]}
 */
export function mixBodies(before, after, share, skips) {
  let index = 0;
  return after.map((to) => {
    while (before[index]?.id < to.id) index++;
    const from = before[index];
    if (from?.id !== to.id || skips?.(to.id)) return to;
    const body = { ...to, x: mix(from.x, to.x, share), y: mix(from.y, to.y, share) };
    if (from.angle !== undefined && to.angle !== undefined) {
      body.angle = from.angle + turnBetween(from.angle, to.angle) * share;
    }
    return body;
  });
}

/**
 * @param {State["flippers"]} before
 * @param {State["flippers"]} after
 * @param {number} share
 */
export const mixFlippers = (before, after, share) =>
  after?.map(({ angle }, index) => ({ angle: mix(before?.[index]?.angle ?? angle, angle, share) }));

/**
 * The state at `tick`, which is held to the range between the two.
 * @param {State} before
 * @param {State} after
 * @param {number} tick
 * @returns {State}
 */
export function blend(before, after, tick) {
  if (tick >= after.tick) return after;
  if (tick <= before.tick) return before;
  const share = (tick - before.tick) / (after.tick - before.tick);
  const jumps = { ...after, events: after.events?.filter(({ type }) => JUMPS.has(type)) };
  return {
    ...after,
    tick,
    balls: mixBodies(before.balls, after.balls, share, (id) => jumped(jumps, id)),
    bats: mixBodies(before.bats, after.bats, share, () => jumped(jumps, -1)),
    flippers: mixFlippers(before.flippers, after.flippers, share),
  };
}
