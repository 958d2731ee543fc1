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

/**
 * @template {Body} Kind
 * @param {Kind[]} before In id order, as `after` is.
 * @param {Kind[]} after
 * @param {number} share
 * @param {(id: number) => boolean} skips
 * @returns {Kind[]}
 */
function blendBodies(before, after, share, skips) {
  let index = 0;
  return after.map((to) => {
    while (before[index]?.id < to.id) index++;
    const from = before[index];
    if (from?.id !== to.id || skips(to.id)) return to;
    return { ...to, x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  });
}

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
    balls: blendBodies(before.balls, after.balls, share, (id) => jumped(jumps, id)),
    bats: blendBodies(before.bats, after.bats, share, () => jumped(jumps, -1)),
  };
}
