// One-tap fixes for the server's warnings, by their code. A warning with no fix here is still shown.
import { changeAll, renameTeam, valueAt, withKeys, withValue } from "./edits.js";
import { isNumbers, listOf, sizeOf, unionOf } from "./geometry.js";
import { clearOfBorder } from "./kinds.js";
import { movedInto } from "./resize.js";
import { axisOfPlay, declaredTeams, sidesAt, teamsOf } from "./teams.js";
import { boundsOf, thingsOf } from "./things.js";

/** @import { Json, Problem, Thing } from "./types.js" */

/** @typedef {{ label: string, scene: Json }} Fix */
/** @typedef {(scene: Json, warning: Problem) => Fix | undefined} Fixer */

/**
 * Gives bats to the team in whose half they are, and goals to the team that attacks them.
 * @param {Json} scene
 * @param {Thing[]} things
 */
function assignByHalf(scene, things) {
  const declared = declaredTeams(scene);
  const teams = declared.length === 2 ? declared : teamsOf(scene);
  // With one team on both halves, its bats do not say which way play goes, but their spread does.
  const bats = listOf(scene, "bats").map((bat, at) => ({ ...bat, team: at ? "rest" : "first" }));
  const lone = new Set(listOf(scene, "bats").map((bat) => bat.team)).size === 1;
  const axis = axisOfPlay(lone ? { ...scene, teams: [], bats } : scene);
  return changeAll(scene, things, (thing) => {
    const { list, item } = thing;
    const [left, top, right, bottom] = boundsOf(thing);
    const centre = { x: (left + right) / 2, y: (top + bottom) / 2 };
    const sides = sidesAt(lone ? { ...scene, bats: [] } : scene, centre, axis, teams);
    if (!sides) return item;
    if (list === "goals") return withKeys(item, { team: sides.other });
    if (sides.own === item.team && !lone) return item;
    const bat = withKeys(item, { team: sides.own, area: item.area && sides.half });
    return bat.area ? movedInto({ list, item: bat }, bat.area) : bat;
  });
}

/** @type {(scene: Json, list: string) => Thing[]} */
const allOf = (scene, list) => thingsOf(scene).filter((thing) => thing.list === list);

/** @type {Fixer} */
const goalsByHalf = (scene) => ({
  label: "Set goals by half",
  scene: assignByHalf(scene, allOf(scene, "goals")),
});

/** @type {Record<string, Fixer>} */
const FIXERS = {
  goal_unreachable: (scene, { refs }) => ({
    label: "Move it in",
    scene: changeAll(scene, refs, ({ item }) => withKeys(item, clearOfBorder(item, scene))),
  }),

  brick_off_table: (scene, { refs }) => ({
    label: "Move it in",
    scene: changeAll(scene, refs, (brick) => movedInto(brick, [0, 0, ...sizeOf(scene)])),
  }),

  // A declared team with no members is what a rename in the text leaves behind.
  unknown_team(scene, { refs }) {
    const things = thingsOf(scene, refs);
    const named = teamsOf({ ...scene, teams: [] });
    const empty = declaredTeams(scene).filter((name) => !named.includes(name));
    if (things.length === 0) return undefined;
    const unknown = named.filter((name) => !declaredTeams(scene).includes(name));
    const old = unknown.length === empty.length ? unknown : [things[0].item.team];
    if (old.length === empty.length) {
      const renamed = old.reduce((next, name, at) => renameTeam(next, name, empty[at]), scene);
      return { label: `Use “${empty.join("”, “")}”`, scene: { ...renamed, teams: scene.teams } };
    }
    return { label: "Set team by half", scene: assignByHalf(scene, things) };
  },

  unknown_layer(scene, { path, name }) {
    const mask = valueAt(scene, path);
    if (!Array.isArray(mask)) return undefined;
    const rest = mask.filter((layer) => layer !== name);
    const kept = rest.length > 0 ? rest : undefined;
    return { label: "Remove the layer", scene: withValue(scene, path, kept) };
  },

  team_cannot_score: goalsByHalf,
  own_goal: goalsByHalf,

  one_team: (scene) => ({
    label: "Set teams by half",
    scene: assignByHalf(scene, allOf(scene, "bats")),
  }),

  // The areas that are outermost grow to the edges of the table.
  out_of_reach(scene) {
    const bats = allOf(scene, "bats").filter(({ item }) => isNumbers(item.area, 4));
    if (bats.length === 0) return undefined;
    const [outer, table] = [unionOf(bats.map(({ item }) => item.area)), [0, 0, ...sizeOf(scene)]];
    /** @type {(edge: number, at: number) => number} */
    const widen = (edge, at) => (edge === outer[at] ? table[at] : edge);
    return {
      label: "Widen the areas",
      scene: changeAll(scene, bats, ({ item }) => ({ ...item, area: item.area.map(widen) })),
    };
  },
};

/**
 * The fix for a warning, if there is one and it would change something.
 * @type {Fixer}
 */
export function fixFor(scene, warning) {
  const { code = "" } = warning;
  const fix = Object.hasOwn(FIXERS, code) ? FIXERS[code](scene, warning) : undefined;
  return fix && JSON.stringify(fix.scene) !== JSON.stringify(scene) ? fix : undefined;
}
