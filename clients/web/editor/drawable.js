// The renderer trusts its scene, and a scene that is being fixed cannot be trusted. This makes one
// from the other, by leaving out whatever has the wrong type.
import { isNumber, listOf, sizeOf } from "./geometry.js";
import { LISTS } from "./kinds.js";
import { isObject } from "./source.js";
import { hasPlace } from "./things.js";

/** @import { Scene } from "../types.js" */
/** @import { Json, Schema } from "./types.js" */

/**
 * Whether a value is of its schema's kind. Ranges are the server's to check.
 * @param {any} value
 * @param {Schema} schema
 * @returns {boolean}
 */
export function hasKind(value, schema) {
  const { type, anyOf, pattern, items, minItems } = schema;
  if (anyOf) return anyOf.some((choice) => hasKind(value, choice));
  if (type === "number" || type === "integer") return isNumber(value);
  if (type === "string") return typeof value === "string" && RegExp(pattern ?? "").test(value);
  if (type === "object") return isObject(value);
  if (type === "array") {
    if (!Array.isArray(value) || value.length !== (minItems ?? value.length)) return false;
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
  const lists = LISTS.map((list) => [
    list,
    listOf(scene, list)
      .filter((item) => hasPlace({ list, item }))
      .map((item) => clean(item, properties[list].items)),
  ]);
  return {
    size: sizeOf(scene),
    border: scene.border !== false,
    solver: scene.solver,
    colors: clean(scene.colors, properties.colors),
    teams: listOf(scene, "teams").map((team) => clean(team, properties.teams.items)),
    ...Object.fromEntries(lists),
  };
}
