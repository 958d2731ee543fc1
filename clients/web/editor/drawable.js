// The renderer trusts its scene, and a scene that is being fixed cannot be trusted. This makes one
// from the other, by leaving out whatever has the wrong type.
import { isNumber, listOf, sizeOf } from "./geometry.js";
import { ballsById } from "./joints.js";
import { LISTS } from "./kinds.js";
import { isObject } from "./source.js";
import { thingsOf } from "./things.js";

/** @import { Scene } from "../types.js" */
/** @import { Json, Schema } from "./types.js" */

/**
 * Whether a value is of its schema's kind. Ranges are the server's to check.
 * @param {any} value
 * @param {Schema} schema
 * @returns {boolean}
 */
export function hasKind(value, schema) {
  const { type, anyOf, pattern, items, minItems = 0, maxItems = Infinity } = schema;
  if (anyOf) return anyOf.some((choice) => hasKind(value, choice));
  if (type === "number" || type === "integer") return isNumber(value);
  if (type === "string") return typeof value === "string" && RegExp(pattern ?? "").test(value);
  if (type === "object") return isObject(value);
  if (type === "array") {
    if (!Array.isArray(value) || value.length < minItems || value.length > maxItems) return false;
    return value.every((item) => hasKind(item, items ?? {}));
  }
  return type ? typeof value === type : (schema.enum ?? [schema.const]).includes(value);
}

/** @type {WeakMap<object, Json>} Most items are the same from one frame to the next. */
const cleaned = new WeakMap();

/**
 * @param {unknown} object
 * @param {Schema | undefined} schema
 * @returns {Json}
 */
function clean(object, schema) {
  if (!isObject(object)) return {};
  let copy = cleaned.get(object);
  if (!copy) {
    // Ids are dropped, since the renderer would take two balls with one id for the same ball.
    const valid = Object.entries(schema?.properties ?? {}).filter(
      ([key, kind]) => key !== "id" && hasKind(object[key], kind),
    );
    cleaned.set(object, (copy = Object.fromEntries(valid.map(([key]) => [key, object[key]]))));
    if (copy.radius < 0) copy.radius *= -1;
  }
  return copy;
}

/**
 * @param {Json} scene
 * @param {Schema} schema
 * @returns {Scene}
 */
export function drawable(scene, { properties = {} }) {
  const things = thingsOf(scene).reverse();
  const itemsOf = (/** @type {string} */ name) =>
    things.filter(({ list }) => list === name).map(({ item }) => item);
  const lists = Object.fromEntries(
    LISTS.map((list) => [list, itemsOf(list).map((item) => clean(item, properties[list].items))]),
  );
  // The balls that are drawn are numbered anew.
  const numbers = new Map(itemsOf("balls").map((ball, index) => [ball, index]));
  const endOf = (/** @type {any} */ end) => numbers.get(ballsById(scene).get(end) ?? {}) ?? end;
  lists.joints = lists.joints.map((joint) => ({ ...joint, from: endOf(joint.from), to: endOf(joint.to) }));
  return {
    size: sizeOf(scene),
    border: scene.border !== false,
    solver: scene.solver,
    colors: clean(scene.colors, properties.colors),
    teams: listOf(scene, "teams").map((team) => ({ name: "", ...clean(team, properties.teams.items) })),
    ...lists,
  };
}
