// What is being watched: a whole recording, or one match. A match may have begun in earlier files,
// if its room outgrew one or moved to another node.
import { describe } from "./api.js";

/** @import { Description } from "./api.js" */

/**
 * The description of the last file, cut or extended to the stretch.
 * @typedef {Description & { parts: { id: string, first_tick: number, last_tick: number }[] }} Stretch
 */

/**
 * @typedef {object} Wanted
 * @property {string} id The file in which it ends.
 * @property {string | null} from
 * @property {string | null} to
 */

const PARTS_MAX = 64;

// A result's link may be followed before a slow disk has the last tick.
const WAIT_MS = 250;
const WAITS_MAX = 12;

/** @param {Wanted} wanted */
async function describeEnd({ id, to }) {
  for (let waits = 0; ; waits++) {
    const description = await describe(id);
    if (!(description.summary.last_tick < Number(to)) || waits === WAITS_MAX) return description;
    await new Promise((resolve) => setTimeout(resolve, WAIT_MS));
  }
}

/**
 * Where an earlier file has been dropped, the stretch starts after it.
 * @param {Wanted} wanted
 * @returns {Promise<Stretch>}
 */
export async function loadStretch(wanted) {
  const end = await describeEnd(wanted);
  const from = Number(wanted.from ?? NaN);
  const files = [{ id: wanted.id, ...end }];
  while (files[0].previous && from < files[0].summary.first_tick && files.length < PARTS_MAX) {
    const id = files[0].previous;
    const earlier = await describe(id).catch(() => null);
    if (!earlier) break;
    files.unshift({ id, ...earlier });
  }
  // After a node was killed its file overlaps the next, which is the one that counted.
  const parts = files.map(({ id, summary }, index) => ({
    id,
    first_tick: summary.first_tick,
    last_tick: Math.min(summary.last_tick, files[index + 1]?.summary.first_tick ?? Infinity),
  }));
  const last_tick = Math.max(
    parts[0].first_tick,
    Math.min(end.summary.last_tick, Number(wanted.to) || Infinity),
  );
  const first_tick = Math.min(last_tick, Math.max(parts[0].first_tick, from || 0));
  const goals = files.flatMap((file, index) =>
    file.goals.filter(
      ({ tick }) => tick >= first_tick && tick <= Math.min(last_tick, parts[index].last_tick),
    ),
  );
  return {
    ...end,
    summary: { ...end.summary, first_tick, last_tick },
    previous: wanted.from ? null : end.previous,
    next: wanted.to ? null : end.next,
    goals,
    parts,
  };
}

/**
 * The file that has a tick.
 * @param {Stretch} stretch
 * @param {number} tick
 */
export const partAt = ({ parts }, tick) =>
  parts.find((part) => tick < part.last_tick) ?? parts[parts.length - 1];
