// The score, the clock and the lives.
import { element, refill } from "./dom.js";

/** @import { Player, Scene, State } from "../types.js" */
/** @import { Palette } from "../table/colors.js" */

/**
 * A name loses its marks of direction, which would turn the words around it too.
 * @param {Pick<Player, "id" | "name">} player
 */
export const nameOf = ({ name, id }) =>
  name.replace(/\p{Bidi_Control}/gu, "").trim() || `Guest ${id}`;

/** @param {string} team */
export const teamName = (team) => team.charAt(0).toUpperCase() + team.slice(1);

/**
 * @param {string} team
 * @param {Pick<Player, "id" | "name">[]} members
 */
export const sideName = (team, members) =>
  members.length === 1 || members.length === 2 ? members.map(nameOf).join(" & ") : teamName(team);

/**
 * A team goes by the names of its players, if they are few.
 * @param {string} team
 * @param {Scene} scene
 * @param {Player[]} players
 */
export function teamLabel(team, { bats = [] }, players) {
  const members = players.filter(({ bat }) => bat !== null && bats[bat]?.team === team);
  return sideName(team, members);
}

/**
 * The teams that are in a match. Of more than two, those with no player and no points are left out.
 * @param {Record<string, number>} score
 * @param {(team: string) => boolean} hasPlayers
 */
export function teamsInPlay(score, hasPlayers) {
  const teams = Object.keys(score);
  return teams.filter((team) => teams.length <= 2 || score[team] || hasPlayers(team));
}

/** @param {number} seconds */
const clockText = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

/**
 * @param {HTMLElement} board
 * @param {Scene} scene
 * @param {Palette} palette
 * @param {State} state
 * @param {Player[]} players
 */
export function showScore(board, scene, palette, { score, match }, players) {
  const inPlay = teamsInPlay(score ?? {}, (team) =>
    players.some(({ bat }) => bat !== null && scene.bats?.[bat]?.team === team),
  );
  const shown = [...palette.teams].filter(([team]) => inPlay.includes(team));
  const teams = shown.map(([team, color]) => ({
    color,
    label: teamLabel(team, scene, players),
    points: score?.[team] ?? 0,
    turn: match?.turn === team,
  }));
  const round = scene.match?.time ? Math.ceil : Math.floor;
  const clock = scene.match && match ? clockText(round(match.clock ?? 0)) : "";
  const lives = match?.lives;
  refill(board, [teams, clock, lives], () => {
    const sides = teams.map(({ color, label, points, turn }) =>
      element(
        "div",
        { className: turn ? "team turn" : "team", color },
        element("span", {}, label),
        element("b", {}, String(points)),
      ),
    );
    const middle =
      clock || sides.length === 2 ? [element("span", { className: "tag" }, clock || "–")] : [];
    if (lives !== undefined) {
      const hearts = lives > 5 ? `♥ ${lives}` : "♥".repeat(Math.max(0, lives));
      middle.push(element("span", { className: "lives", ariaLabel: `Lives: ${lives}` }, hearts));
    }
    board.classList.toggle("versus", sides.length === 2);
    return sides.length === 2 ? [sides[0], ...middle, sides[1]] : [...sides, ...middle];
  });
}
