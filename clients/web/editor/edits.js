// Changes to a scene. Each returns a new scene, which shares whatever it leaves alone.
import { isNumbers, listOf, plus } from "./geometry.js";
import { KINDS, LISTS } from "./kinds.js";
import { ORIGIN, isObject } from "./source.js";
import { mapPoints, thingsOf } from "./things.js";

/** @import { Point } from "../types.js" */
/** @import { Json, Path, Piece, Ref, Thing } from "./types.js" */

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

/** @type {(item: Json, keys: Json) => Json} An undefined value removes its key. */
export const withKeys = (item, keys) =>
  Object.entries(keys).reduce((next, [key, value]) => withValue(next, [key], value), item);

/**
 * Replaces the item of each ref that has a place.
 * @param {Json} scene
 * @param {Ref[]} refs
 * @param {(thing: Thing) => Json} change
 */
export function changeAll(scene, refs, change) {
  const next = { ...scene };
  for (const { list, index, item } of thingsOf(scene, refs)) {
    if (next[list] === scene[list]) next[list] = [...scene[list]];
    next[list][index] = change({ list, index, item });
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
  for (const { list, index } of refs) {
    const item = next[list][index];
    next[list][index] = withKeys(item, KINDS[list].attach?.(item, next) ?? {});
  }
  return { scene: next, refs };
}

/**
 * Mends what refers to other things, once some have been removed.
 * @param {Json} before
 * @param {Json} after
 */
function mendReferences(before, after) {
  return LISTS.reduce((next, list) => {
    const { follow } = KINDS[list];
    if (!follow || listOf(after, list).length === 0) return next;
    const items = listOf(after, list).flatMap((item) => {
      const keys = isObject(item) ? follow(item, before, after) : {};
      return keys ? [withKeys(item, keys)] : [];
    });
    return { ...next, [list]: items };
  }, after);
}

/**
 * @param {Json} scene
 * @param {Ref[]} refs
 */
export function remove(scene, refs) {
  const after = LISTS.reduce((next, list) => {
    const gone = new Set(refs.filter((ref) => ref.list === list).map(({ index }) => index));
    if (gone.size === 0) return next;
    return { ...next, [list]: listOf(scene, list).filter((_, index) => !gone.has(index)) };
  }, scene);
  return mendReferences(scene, after);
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
 * A thing that has been moved or reshaped, with whatever its kind makes follow from its new place.
 * @param {Json} item
 * @param {Piece} was
 * @param {Json} scene Before the change.
 */
export const settled = (item, was, scene) =>
  withKeys(item, KINDS[was.list].settle?.(item, was.item, scene) ?? {});

/**
 * With walls, things move as one pitch: a bat's area goes along, and nothing changes sides.
 * @param {Json} scene
 * @param {Ref[] | Piece[]} company All that moves together.
 * @param {Point} by
 * @returns {(piece: Piece) => Json}
 */
function shift(scene, company, by) {
  const asPitch = company.some(({ list }) => KINDS[list].encloses);
  return (piece) => {
    const moved = mapPoints(piece, ({ x, y }) => ({ x: plus(x, by.x), y: plus(y, by.y) }), asPitch);
    return asPitch ? moved : settled(moved, piece, scene);
  };
}

/**
 * @param {Json} scene
 * @param {Ref[]} refs
 * @param {Point} by
 */
export function move(scene, refs, by) {
  const moves = refs.length > 0 && (by.x || by.y);
  return moves ? changeAll(scene, refs, shift(scene, refs, by)) : scene;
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
    .map(({ list, item: { id, [ORIGIN]: origin, ...item } }) => ({
      list,
      item: KINDS[list].detach?.(item) ?? item,
    }));
}

/**
 * @param {Json} scene
 * @param {Piece[]} pieces
 * @param {Point} by
 */
export function addShifted(scene, pieces, by) {
  const shifted = shift(scene, pieces, by);
  return add(
    scene,
    pieces.map((piece) => ({ ...piece, item: shifted(piece) })),
  );
}

/**
 * Gives a team another name, in `teams`, on its members, and on the layer that has its name. If
 * another team has that name, the two swap.
 * @param {Json} scene
 * @param {string} from
 * @param {string} to
 */
export function renameTeam(scene, from, to) {
  const swap = (/** @type {unknown} */ name) => (name === from ? to : name === to ? from : name);
  const things = thingsOf(scene);
  const layers = new Set(things.flatMap(({ item }) => [item.group, item.mask].flat()));
  // Every thing is in "default" without saying so, so that layer cannot be renamed.
  const withLayers = layers.has(from) && from !== "default" && to !== "default";
  const renamed = changeAll(scene, things, ({ item }) => {
    const lists = withLayers ? ["group", "mask"].filter((key) => Array.isArray(item[key])) : [];
    const masks = Object.fromEntries(lists.map((key) => [key, item[key].map(swap)]));
    return withKeys(item, { team: swap(item.team), ...masks });
  });
  return listOf(scene, "teams").reduce(
    (next, team, at) => withValue(next, ["teams", at, "name"], swap(team?.name)),
    renamed,
  );
}

/**
 * Moves every end of a wall that lies at one point, so that a chain stays joined.
 * @param {Json} scene
 * @param {number[]} from
 * @param {number[]} to
 */
export function moveCorner(scene, from, to) {
  const meets = (/** @type {any} */ end) =>
    isNumbers(end, 2) && end[0] === from[0] && end[1] === from[1];
  const joined = thingsOf(scene).filter(
    ({ list, item }) => KINDS[list].joins && (meets(item.from) || meets(item.to)),
  );
  // A wall of no length, such as a stadium's vertex, has both ends there and stays a point.
  const moved = (/** @type {number[]} */ end) => (meets(end) ? to : end);
  return changeAll(scene, joined, ({ item: wall }) => ({
    ...wall,
    from: moved(wall.from),
    to: moved(wall.to),
  }));
}
