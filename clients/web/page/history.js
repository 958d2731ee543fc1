// The matches that this browser has seen end, so that a replay can be found after its card has gone.
import { element } from "./dom.js";
import { urlOf } from "./links.js";
import { nameOf, sideName, teamsInPlay } from "./scoreboard.js";
import { saveSetting, setting } from "./settings.js";

/** @import { Result } from "../types.js" */

/** @typedef {{ room: string, title: string, atMs: number, result: Result }} PastMatch */

const MATCHES_KEPT = 30;

/** @returns {PastMatch[]} The latest first. */
export const pastMatches = () => JSON.parse(setting("matches") || "[]");

/** @param {PastMatch} match A server repeats a result to whoever comes back; it is kept once. */
export function saveMatch(match) {
  const keyOf = (/** @type {PastMatch} */ { room, result }) => JSON.stringify([room, result]);
  const matches = pastMatches();
  if (matches.some((past) => keyOf(past) === keyOf(match))) return;
  saveSetting("matches", JSON.stringify([match, ...matches].slice(0, MATCHES_KEPT)));
}

/** @param {Result} result */
export const replayUrl = ({ recording, first_tick: from, last_tick: to }) =>
  recording && urlOf("replay/", { id: recording, from: String(from), to: String(to) });

/**
 * Those who played for a team at the end. If its people had all left they are named too, so that a
 * bot that stood in for them does not get their points, or their loss.
 * @param {Pick<Result, "players">} result
 * @param {string | null} team
 */
export function membersOf({ players }, team) {
  const members = players.filter((player) => player.team === team);
  const stayed = members.filter(({ departed }) => !departed);
  const wasLeft = stayed.every(({ id }) => id === null);
  return wasLeft ? members.filter(({ id, departed }) => id !== null || !departed || !stayed.length) : stayed;
}

/** @param {Pick<Result, "score" | "players">} result */
export const teamsOf = ({ score = {}, players }) =>
  teamsInPlay(score, (team) => players.some((player) => player.team === team && !player.departed));

/**
 * Who played and the score, such as "Ada 7 – 2 Bo".
 * @param {Result} result
 */
export function summaryOf(result) {
  const sides = teamsOf(result).map((team) => ({
    name: sideName(team, membersOf(result, team)),
    points: result.score?.[team],
  }));
  const [first, second] = sides;
  if (sides.length === 2) return `${first.name} ${first.points} – ${second.points} ${second.name}`;
  const scores = sides.map(({ name, points }) => `${name} ${points}`);
  return (sides.length ? scores : result.players.map(nameOf)).join(", ");
}

/** @param {PastMatch} match */
function matchRow({ title, atMs, result }) {
  const when = new Date(atMs).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });
  const href = replayUrl(result);
  return element(
    "li",
    {},
    element(
      "span",
      { className: "match" },
      element("b", {}, summaryOf(result)),
      element("small", { className: "muted" }, `${title} · ${when}`),
    ),
    href && element("a", { className: "button", href, target: "_blank", rel: "noopener" }, "Replay"),
  );
}

/**
 * @param {PastMatch[]} matches
 * @param {number} shown The rest are folded away.
 */
export function matchList(matches, shown) {
  const list = (/** @type {PastMatch[]} */ some) =>
    element("ul", { className: "rows" }, ...some.map(matchRow));
  const earlier = matches.slice(shown);
  const summary = element("summary", { className: "muted" }, `${earlier.length} earlier`);
  const folded = earlier.length > 0 && element("details", {}, summary, list(earlier));
  return element("div", { className: "matches" }, list(matches.slice(0, shown)), folded);
}
