// Which teams there are, and which half of the table each plays from.
import { isNumber, isNumbers, listOf, middleOf, sizeOf } from "./geometry.js";

/** @import { Point } from "../types.js" */
/** @import { Axis, Json } from "./types.js" */

/** @type {(scene: Json) => string[]} */
export const declaredTeams = (scene) =>
  listOf(scene, "teams")
    .map((team) => team?.name)
    .filter((name) => typeof name === "string");

/**
 * The names of the teams, in the server's order.
 * @param {Json} scene
 * @returns {string[]}
 */
export function teamsOf(scene) {
  const named = [...listOf(scene, "bats"), ...listOf(scene, "goals")].map((item) => item?.team);
  return [...new Set([...declaredTeams(scene), ...named])].filter(
    (name) => typeof name === "string",
  );
}

/** @type {(scene: Json) => (Json & Point)[]} */
const batsOf = (scene) =>
  listOf(scene, "bats").filter((bat) => isNumber(bat?.x) && isNumber(bat.y));

/** @type {(scene: Json) => any[]} */
const goalsOf = (scene) =>
  listOf(scene, "goals").filter((goal) => isNumbers(goal?.from, 2) && isNumbers(goal.to, 2));

/** @type {(points: Point[]) => Point | undefined} */
function meanOf(points) {
  const mean = (/** @type {Axis} */ axis) =>
    points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return points.length > 0 ? { x: mean("x"), y: mean("y") } : undefined;
}

/**
 * The axis along which the teams face each other. The best evidence decides: the bats of two
 * teams, then the way that a goal faces, then where the bats stand, then the table's longer side.
 * @param {Json} scene
 * @returns {Axis}
 */
export function axisOfPlay(scene) {
  /** @type {(x: number, y: number) => Axis} */
  const greater = (x, y) => (Math.abs(y) > Math.abs(x) ? "y" : "x");
  const bats = batsOf(scene);
  const [a, b] = teamsOf(scene).map((name) => meanOf(bats.filter(({ team }) => team === name)));
  if (a && b) return greater(a.x - b.x, a.y - b.y);
  const [goal] = goalsOf(scene);
  if (goal) return greater(goal.to[1] - goal.from[1], goal.to[0] - goal.from[0]);
  const [width, height] = sizeOf(scene);
  const [longer, home] = [greater(width, height), meanOf(bats)];
  if (!home) return longer;
  // Bats near a corner could belong to either, so the longer side counts double.
  const [x, y] = [home.x / width - 0.5, home.y / height - 0.5];
  return x || y ? (longer === "x" ? greater(2 * x, y) : greater(x, 2 * y)) : longer;
}

/**
 * The team in whose half a point lies, and the other. There are none unless there are two teams.
 * @param {Json} scene
 * @param {Point} point
 */
export function sidesAt(scene, point, axis = axisOfPlay(scene), teams = teamsOf(scene)) {
  if (teams.length !== 2) return undefined;
  const [width, height] = sizeOf(scene);
  const middle = (axis === "x" ? width : height) / 2;
  /** @type {(name: string, rival: string) => number} By its bats, or the goals that it defends. */
  const homeOf = (name, rival) => {
    const bats = batsOf(scene).filter(({ team }) => team === name);
    const goals = goalsOf(scene).filter(({ team }) => team === rival);
    return (meanOf(bats) ?? meanOf(goals.map(middleOf)))?.[axis] ?? middle;
  };
  const inOrder = homeOf(teams[0], teams[1]) <= homeOf(teams[1], teams[0]);
  const near = point[axis] <= middle;
  const [own, other] = near === inOrder ? teams : [...teams].reverse();
  const half =
    axis === "x"
      ? [near ? 0 : middle, 0, near ? middle : width, height]
      : [0, near ? 0 : middle, width, near ? middle : height];
  return { own, other, half };
}
