// A scene's colours, with the client's choice wherever it names none.

/** @import { Scene } from "../types.js" */

const DISTINCT = [
  "#ff6b5e",
  "#4aa8ff",
  "#ffc94a",
  "#4fd6a0",
  "#c58cff",
  "#ff8fc7",
  "#5fdcea",
  "#b5dd52",
];
const TABLE = { background: "#16323a", bats: undefined };
const LESSON = { background: "#dcdcdc", walls: "#000000", balls: "#ffffff", bats: "#ff0000" };

/**
 * Red, green, blue and alpha, each from 0 to 255.
 * @param {string} color "#rgb", "#rrggbb" or "#rrggbbaa".
 */
export function channels(color) {
  const digits = color.length === 4 ? color.replace(/\w/g, "$&$&") : color;
  return [1, 3, 5, 7].map((at) => parseInt(digits.slice(at, at + 2) || "ff", 16));
}

/**
 * Moves a colour toward white by a positive share, or toward black by a negative one.
 * @param {string} color
 * @param {number} share
 */
export function shade(color, share) {
  const [red, green, blue, alpha] = channels(color);
  const mixed = [red, green, blue].map(
    (value) => value + ((share > 0 ? 255 : 0) - value) * Math.abs(share),
  );
  return `rgb(${mixed.map(Math.round).join(" ")} / ${alpha / 255})`;
}

/**
 * The teams that a scene declares, then those that only its goals and bats name.
 * @param {Scene} scene
 */
function teamsOf({ teams = [], goals = [], bats = [] }) {
  const names = new Set([
    ...teams.map(({ name }) => name),
    ...[...goals, ...bats].flatMap(({ team }) => team ?? []),
  ]);
  return new Map(
    [...names].map((name, index) => [
      name,
      teams[index]?.color || DISTINCT[index % DISTINCT.length],
    ]),
  );
}

/** @typedef {ReturnType<typeof paletteOf>} Palette */

/** @param {Scene} scene */
export function paletteOf(scene) {
  const given = { ...(scene.solver === "discrete" ? LESSON : TABLE), ...scene.colors };
  const [red, green, blue] = channels(given.background);
  const light = 0.3 * red + 0.59 * green + 0.11 * blue > 150;
  const teams = teamsOf(scene);
  return {
    background: given.background,
    /** Reads well on the background. */
    ink: light ? "#16222b" : "#ffffff",
    walls: given.walls ?? (light ? "#33444f" : "#cfe0e4"),
    balls: given.balls ?? (light ? "#222d35" : "#fff6e0"),
    /** The colour of each team, by name, in the scene's order. */
    teams,
    /** The colour of each bat, by id. */
    bats: (scene.bats ?? []).map(
      (bat, id) =>
        bat.color || teams.get(bat.team ?? "") || given.bats || DISTINCT[id % DISTINCT.length],
    ),
  };
}
