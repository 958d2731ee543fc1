// Changes to a scene. Each returns a new scene, which shares whatever it leaves alone.
import { LISTS, isNumber, isNumbers, listOf, mapPoints, plus, thingsOf } from "./shapes.js";
import { ORIGIN, isObject } from "./source.js";

/** @import { Point } from "../types.js" */
/** @import { Json, Path, Piece, Ref } from "./types.js" */

/** @typedef {{ scene: Json, refs: Ref[] }} Addition */

/**
 * @param {any} value
 * @param {Path} path
 * @returns {any}
 */
export const valueAt = (value, path) =>
  path.reduce((parent, key) => (Object.hasOwn(parent ?? {}, key) ? parent[key] : undefined), value);

/**
 * @param {any} parent
 * @param {Path} path
 * @param {unknown} value Undefined removes the key or the item.
 * @returns {any}
 */
export function withValue(parent, [key, ...rest], value) {
  const old = valueAt(parent, [key]);
  if (old === undefined && value === undefined) return parent;
  const child = rest.length > 0 ? withValue(old, rest, value) : value;
  if (Object.is(child, old)) return parent;
  if (typeof key === "number") {
    const items = child === undefined ? [] : [child];
    const list = Array.isArray(parent) ? parent : [];
    return [...list.slice(0, key), ...items, ...list.slice(key + 1)];
  }
  const copy = { ...(isObject(parent) ? parent : {}), [key]: child };
  if (child === undefined) delete copy[key];
  return copy;
}

/**
 * Replaces the item of each ref that has a place.
 * @param {Json} scene
 * @param {Ref[]} refs
 * @param {(item: Json) => Json} change
 */
export function changeAll(scene, refs, change) {
  const next = { ...scene };
  for (const { list, index, item } of thingsOf(scene, refs)) {
    if (next[list] === scene[list]) next[list] = [...scene[list]];
    next[list][index] = change(item);
  }
  return next;
}

/**
 * @param {Json} scene
 * @param {Piece[]} pieces
 * @returns {Addition}
 */
export function add(scene, pieces) {
  if (pieces.length === 0) return { scene, refs: [] };
  const next = { ...scene };
  const refs = pieces.map(({ list, item }) => {
    if (next[list] === scene[list]) next[list] = [...listOf(scene, list)];
    return { list, index: next[list].push(item) - 1 };
  });
  return { scene: next, refs };
}

/**
 * @param {Json} scene
 * @param {Ref[]} refs
 */
export function remove(scene, refs) {
  return LISTS.reduce((next, list) => {
    const gone = new Set(refs.filter((ref) => ref.list === list).map(({ index }) => index));
    if (gone.size === 0) return next;
    return { ...next, [list]: listOf(scene, list).filter((_, index) => !gone.has(index)) };
  }, scene);
}

/**
 * Puts markings over or under all the others. For other things, order is identity, so they stay.
 * @param {Json} scene
 * @param {Ref[]} refs
 * @param {"over" | "under"} where
 * @returns {Addition}
 */
export function restack(scene, refs, where) {
  const paint = refs.filter(({ list }) => list === "markings").sort((a, b) => a.index - b.index);
  const rest = listOf(remove(scene, paint), "markings");
  const first = where === "over" ? rest.length : 0;
  const moved = paint.map(({ index }) => scene.markings[index]);
  return {
    scene: { ...scene, markings: [...rest.slice(0, first), ...moved, ...rest.slice(first)] },
    refs: paint.map(({ list }, at) => ({ list, index: first + at })),
  };
}

/**
 * A bat moves within its area, which goes along only when walls do.
 * @param {Ref[] | Piece[]} company All that moves together.
 * @param {Point} by
 * @returns {(item: Json) => Json}
 */
function shift(company, by) {
  const withAreas = company.some(({ list }) => list === "walls");
  return (item) => {
    const moved = mapPoints(item, ({ x, y }) => ({ x: plus(x, by.x), y: plus(y, by.y) }));
    return withAreas || !item.area ? moved : { ...moved, area: item.area };
  };
}

/**
 * @param {Json} scene
 * @param {Ref[]} refs
 * @param {Point} by
 */
export function move(scene, refs, by) {
  return refs.length > 0 && (by.x || by.y) ? changeAll(scene, refs, shift(refs, by)) : scene;
}

/**
 * Copies in file order. A copy takes neither the id of a ball, since ids must rise, nor comments.
 * @param {Json} scene
 * @param {Ref[]} refs
 * @returns {Piece[]}
 */
export function copiesOf(scene, refs) {
  return thingsOf(scene, refs)
    .sort((a, b) => a.index - b.index)
    .map(({ list, item: { id, [ORIGIN]: origin, ...item } }) => ({ list, item }));
}

/**
 * @param {Json} scene
 * @param {Piece[]} pieces
 * @param {Point} by
 */
export function addShifted(scene, pieces, by) {
  const shifted = shift(pieces, by);
  return add(
    scene,
    pieces.map(({ list, item }) => ({ list, item: shifted(item) })),
  );
}

/**
 * The names of the teams, in the server's order.
 * @param {Json} scene
 * @returns {string[]}
 */
export function teamsOf(scene) {
  const declared = listOf(scene, "teams").map((team) => team?.name);
  const named = [...listOf(scene, "bats"), ...listOf(scene, "goals")].map((item) => item?.team);
  return [...new Set([...declared, ...named])].filter((name) => typeof name === "string");
}

/**
 * Makes the bats and goals of one team name another.
 * @param {Json} scene
 * @param {string} from
 * @param {string} to
 */
export function renameTeam(scene, from, to) {
  const members = thingsOf(scene).filter(({ item }) => item.team === from);
  return changeAll(scene, members, (item) => ({ ...item, team: to }));
}

/**
 * Where a team plays from: the middle of its bats, if it has any.
 * @param {Json} scene
 * @param {string} team
 * @returns {Point | undefined}
 */
export function homeOf(scene, team) {
  const bats = listOf(scene, "bats").filter(
    (bat) => bat?.team === team && isNumber(bat.x) && isNumber(bat.y),
  );
  const mean = (/** @type {string} */ key) =>
    bats.reduce((sum, bat) => sum + bat[key], 0) / bats.length;
  return bats.length > 0 ? { x: mean("x"), y: mean("y") } : undefined;
}

/**
 * Moves every end of a wall that lies at one point, so that a chain stays joined.
 * @param {Json} scene
 * @param {number[]} from
 * @param {number[]} to
 */
export function moveJoint(scene, from, to) {
  const meets = (/** @type {any} */ end) =>
    isNumbers(end, 2) && end[0] === from[0] && end[1] === from[1];
  const joined = thingsOf(scene).filter(
    ({ list, item }) => list === "walls" && (meets(item.from) || meets(item.to)),
  );
  // A wall of no length, such as a stadium's vertex, has both ends there and stays a point.
  const moved = (/** @type {number[]} */ end) => (meets(end) ? to : end);
  return changeAll(scene, joined, (wall) => ({
    ...wall,
    from: moved(wall.from),
    to: moved(wall.to),
  }));
}
