// The scene editor's model: text that is kept, history, mirrors, snapping, handles and tools.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { readNumber } from "../../clients/web/editor/controls.js";
import { drawable } from "../../clients/web/editor/drawable.js";
import {
  add,
  addShifted,
  copiesOf,
  move,
  remove,
  restack,
  withValue,
} from "../../clients/web/editor/edits.js";
import { EMPTY_TABLE, EXPERIMENT, GAME } from "../../clients/web/editor/files.js";
import { withField } from "../../clients/web/editor/form.js";
import { handlesOf } from "../../clients/web/editor/handles.js";
import { mirror } from "../../clients/web/editor/mirror.js";
import { Model } from "../../clients/web/editor/model.js";
import { resize } from "../../clients/web/editor/resize.js";
import { problemOf, warningOf } from "../../clients/web/editor/server.js";
import { gridFor, snapperFor } from "../../clients/web/editor/snap.js";
import { formatScene, readSource, writeSource } from "../../clients/web/editor/source.js";
import { Store } from "../../clients/web/editor/store.js";
import { thingsAt, thingsIn, thingsOf } from "../../clients/web/editor/things.js";
import { TOOLS } from "../../clients/web/editor/tools.js";
import { fixFor } from "../../clients/web/editor/warnings.js";
import { seededRandom } from "../browser/relay.js";
import { CAROM } from "../browser/support.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const FILES = [
  ...readdirSync(new URL("../../server/scenes", import.meta.url))
    .filter((name) => name.endsWith(".json"))
    .map((name) => `server/scenes/${name}`),
  "tests/data/every-key.json",
];
const BY_HAND = `\uFEFF// My table
{
  "size": [8e2, 600.0], /* wide */
  "2": 12345678901234567890123, "1": {"__proto__": -0.0, "\\u00e5": 1e999},
  "walls": [
    // The top
    {"from": [0, 0], "to": [1.50, 0]}, // first
    {"to": [2, 2], "from": [1, 1], "mine": null} // second
  ],
  "balls": [{"x": 1, "y": 2, "radius": 3,},],
}
`.replaceAll("\n", "\r\n");

const plain = (value) => JSON.parse(JSON.stringify(value));
const wall = (index) => ({ list: "walls", index });

function edited(text, edit) {
  const source = readSource(text);
  return writeSource(edit(source.root.value), source);
}

/** What `carom check` has against a text. */
function faultOf(text, { warnings = true } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "carom-editor-"));
  writeFileSync(join(folder, "scene.json"), text);
  const { status, stderr } = spawnSync(CAROM, ["check", join(folder, "scene.json")], { encoding: "utf8" });
  rmSync(folder, { recursive: true });
  return warnings || status !== 0 ? stderr : "";
}

test("a file that is taken apart and put together is the same, byte for byte", () => {
  const rebuild = (value) => {
    if (Array.isArray(value)) return value.map(rebuild);
    if (typeof value !== "object" || !value) return value;
    const members = Object.entries(value).map(([key, inner]) => [key, rebuild(inner)]);
    return { ...value, ...Object.fromEntries(members) };
  };
  for (const text of [...FILES.map(read), BY_HAND]) assert.equal(edited(text, rebuild), text);
});

test("an edit changes only its own text", () => {
  const cases = [
    [
      (scene) => move(scene, [wall(0)], { x: 0, y: 0.1 }),
      '[0, 0], "to": [1.50, 0]',
      '[0, 0.1], "to": [1.50, 0.1]',
    ],
    [(scene) => withValue(scene, ["size", 1], 5), "600.0", "5"],
    [(scene) => withValue(scene, ["walls", 1, "to"], undefined), '"to": [2, 2], ', ""],
    [(scene) => withValue(scene, ["walls", 1, "side"], "left"), "null}", 'null, "side": "left"}'],
    [(scene) => remove(scene, [wall(0)]), /\r\n {4}\/\/ The top.*first/s, ""],
    [
      (scene) => add(scene, copiesOf(scene, [wall(0)])).scene,
      "} // second",
      '}, // second\r\n    {"from": [0, 0], "to": [1.5, 0]}',
    ],
  ];
  for (const [edit, from, to] of cases)
    assert.equal(edited(BY_HAND, edit), BY_HAND.replace(from, to));
});

test("after any run of edits, the text reads back as the scene", () => {
  const random = seededRandom(7);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const cramped =
    '{"balls":[{"x":1,"y":2,"radius":3}//a\n,{"x":4,"y":5,"radius":6},//b\n/*c*/],"walls":[//d\n]}';
  for (let round = 0; round < 150; round++) {
    const model = new Model(pick([BY_HAND, cramped, read("tests/data/every-key.json"), "{}"]));
    for (let step = 0; step < 8; step++) {
      const { scene } = model;
      const some = thingsOf(scene).filter(() => random() < 0.4);
      const edits = [
        () => remove(scene, some),
        () => move(scene, some, { x: random(), y: 1 }),
        () => restack(scene, some, pick(["over", "under"])).scene,
        () => mirror(scene, some, "x").scene,
        () => add(scene, [{ list: "walls", item: { from: [1, 2], to: [3, 4] } }]).scene,
        () => withValue(scene, [pick(Object.keys(scene)) ?? "size"], undefined),
        () => withValue(scene, ["match", "serve", "offset"], step),
      ];
      model.commit(pick(edits)());
      assert.deepEqual(plain(readSource(model.text).root.value), plain(model.scene), model.text);
    }
  }
});

test("a repeated key is kept until it is changed", () => {
  const text = '{"a": 1, "b": 2, "a": 3}';
  assert.equal(
    edited(text, (scene) => ({ ...scene, b: 4 })),
    '{"a": 1, "b": 4, "a": 3}',
  );
  assert.equal(
    edited(text, (scene) => ({ ...scene, a: 4 })),
    '{"b": 2, "a": 4}',
  );
});

test("text that is not JSON is kept, with the place of its fault", () => {
  const cases = [
    ['{\n  "a": 1\n  "b": 2}', "line 3, column 3: expected ',' or '}'"],
    ["[]", "line 1, column 1: expected '{'"],
    ["", "line 1, column 1"],
    ['{"a": "\\x"}', "line 1, column 7: expected a string with valid escapes"],
    ["{} {}", "line 1, column 4: expected the end"],
    [`{"a": ${"[".repeat(100_000)}`, "line 1, column 71: expected nesting"],
  ];
  for (const [text, message] of cases) {
    const model = new Model(text);
    assert.ok(model.fault.message.startsWith(message), model.fault.message);
    model.commit({ size: [1, 1] });
    assert.equal(model.text, text);
  }
});

test("undo and redo bring back the text and the selection", () => {
  const model = new Model(BY_HAND);
  model.select([wall(1)]);
  for (const x of [1, 2, 3])
    model.commit(move(model.scene, [wall(1)], { x, y: 0 }), model.selection, "nudge");
  const nudged = model.text;
  model.commit(remove(model.scene, [wall(1)]), []);
  model.setText("{");
  model.undo();
  model.undo();
  assert.deepEqual([model.text, model.selection], [nudged, [wall(1)]]);
  model.undo();
  assert.deepEqual([model.text, model.canUndo], [BY_HAND, false]);
  for (let step = 0; step < 3; step++) model.redo();
  assert.deepEqual([model.text, model.canRedo], ["{", false]);
  model.undo();
  model.commit(withValue(model.scene, ["title"], "x"));
  assert.equal(model.canRedo, false);
});

test("a mirror swaps teams, sides and directions, and skips what is there", () => {
  const scene = {
    size: [100, 60],
    teams: [
      { name: "red", color: "#ff0000" },
      { name: "blue", color: "#0000ff" },
    ],
    balls: [
      { id: 4, x: 20.1, y: 10, radius: 1, vx: 3, vy: 4, force: [1, 2] },
      { x: 50, y: 30, radius: 1 },
    ],
    bats: [{ x: 10, y: 20, radius: 3, team: "red", area: [0, 0, 50, 60], group: ["red", "all"] }],
    walls: [
      { from: [0, 5], to: [9, 0], through: [2, 2], side: "left", color: "#ff000080" },
      { from: [40, 1], to: [60, 1] },
    ],
  };
  const across = mirror(scene, thingsOf(scene), "x");
  assert.deepEqual(across.scene.balls.slice(2), [
    { x: 79.9, y: 10, radius: 1, vx: -3, vy: 4, force: [-1, 2] },
  ]);
  assert.deepEqual(across.scene.bats[1], {
    x: 90,
    y: 20,
    radius: 3,
    team: "blue",
    area: [50, 0, 100, 60],
    group: ["blue", "all"],
  });
  assert.deepEqual(across.scene.walls.slice(2), [
    { from: [100, 5], to: [91, 0], through: [98, 2], side: "right", color: "#0000ff80" },
  ]);
  assert.equal(mirror(across.scene, thingsOf(across.scene), "x").scene, across.scene);
  const down = mirror(across.scene, [{ list: "bats", index: 0 }], "y").scene.bats[2];
  assert.deepEqual([down.y, down.team], [40, "red"]);
});

test("paint that is restacked takes its comment along", () => {
  const text = '{"markings": [\n  {"text": "a"}, // A\n  {"text": "b"} // B\n]}';
  const lower = (scene) => restack(scene, [{ list: "markings", index: 1 }], "under").scene;
  assert.equal(
    edited(text, lower),
    '{"markings": [\n  {"text": "b"}, // B\n  {"text": "a"} // A\n]}',
  );
});

test("moving and mirroring leave no noise in numbers", () => {
  const scene = { size: [1000, 600], walls: [{ from: [999.999, 0.1], to: [1000, 1 / 3] }] };
  assert.deepEqual(mirror(scene, [wall(0)], "x").scene.walls[1], {
    from: [0.001, 0.1],
    to: [0, 1 / 3],
  });
  assert.deepEqual(
    move(scene, [wall(0)], { x: 0.01 - 999.999, y: 0.2 }).walls[0].from,
    [0.01, 0.3],
  );
});

test("points snap to the ends of walls, then to the middle or the grid", () => {
  const scene = { size: [1010, 600], walls: [{ from: [33.3, 47], to: [200, 47] }] };
  const snap = snapperFor(scene, { scale: 1, grid: 20 });
  assert.deepEqual(snap({ x: 38, y: 43 }), { x: 33.3, y: 47, joined: true });
  assert.deepEqual(snap({ x: 111, y: -4 }), { x: 120, y: 0 });
  assert.deepEqual(snap({ x: 507, y: 309 }), { x: 505, y: 300 });
  assert.deepEqual(snapperFor(scene, { scale: 1, grid: 20, except: [wall(0)] })({ x: 38, y: 43 }), {
    x: 40,
    y: 40,
  });
  assert.deepEqual(snapperFor(scene, { scale: 300, grid: 0.1 })({ x: 0.31, y: 0.69 }), {
    x: 0.3,
    y: 0.7,
  });
  assert.deepEqual(snapperFor(scene, { scale: 5, grid: 0 })({ x: 1.234, y: 5.678 }), {
    x: 1.2,
    y: 5.7,
  });
  assert.deepEqual([0.01, 1, 300].map(gridFor), [2000, 20, 0.05]);
});

test("an arc is picked along its curve, and paint only at its outline", () => {
  const scene = {
    walls: [{ from: [0, 0], to: [20, 0], through: [10, 10] }],
    markings: [{ shape: "rect", from: [-50, -50], to: [50, 50], fill: "#000" }],
  };
  const at = (x, y) => thingsAt(scene, { x, y }, 1).map(({ list }) => list);
  assert.deepEqual(
    [at(17, 7), at(10, 0), at(10, -10), at(50, 3)],
    [["walls"], [], [], ["markings"]],
  );
  assert.deepEqual(
    [9, 11].map((bottom) => thingsIn(scene, [-1, -1, 21, bottom]).length),
    [0, 1],
  );
});

test("handles keep a chain joined, and bend and straighten a wall", () => {
  const scene = {
    walls: [
      { from: [0, 0], to: [100, 0] },
      { from: [100, 0], to: [100, 100] },
      { from: [100, 0], to: [100, 0] },
    ],
  };
  const [, end, middle] = handlesOf(scene, [wall(0)], 1);
  assert.deepEqual(end.drag({ x: 90, y: 5 }, false).walls[2], { from: [90, 5], to: [90, 5] });
  assert.deepEqual(end.drag({ x: 90, y: 5 }, false).walls[1].from, [90, 5]);
  assert.deepEqual(end.drag({ x: 90, y: 5 }, true).walls[1].from, [100, 0]);
  const bent = middle.drag({ x: 50, y: 20 });
  assert.deepEqual(bent.walls[0].through, [50, 20]);
  assert.deepEqual(handlesOf(bent, [wall(0)], 1)[2].drag({ x: 40, y: 1 }), scene);
});

test("the templates, what each tool makes, and copies of every key pass the check", () => {
  assert.equal(faultOf(formatScene(GAME)), "");
  assert.equal(faultOf(formatScene(EXPERIMENT)), "");
  const model = new Model(formatScene(EMPTY_TABLE));
  TOOLS.filter(({ make }) => make).forEach(({ name, make, points }, at) => {
    const [x, y] = [60 + 80 * (at % 11), 100 + 200 * Math.floor(at / 11)];
    const isJoint = name === "rod" || name === "spring";
    const given = [
      isJoint ? model.scene.balls[0] : { x, y },
      { x: x + 30, y: y + 60 },
      { x: x + 25, y: y + 20 },
    ];
    model.commit(add(model.scene, make(given.slice(0, points), model.scene)).scene);
  });
  assert.equal(thingsOf(model.scene).length, 24);
  assert.equal(faultOf(model.text, { warnings: false }), "");
  const doubled = (scene) =>
    addShifted(scene, copiesOf(scene, thingsOf(scene)), { x: 0, y: 8 }).scene;
  assert.equal(faultOf(edited(read("tests/data/every-key.json"), doubled), { warnings: false }), "");
});

test("a new bat is like its team's, and a new ball like the one in play", () => {
  const make = (name, x, scene) =>
    TOOLS.find((tool) => tool.name === name).make([{ x, y: 100 }], scene)[0].item;
  const scene = plain(GAME);
  Object.assign(scene.bats[1], { max_speed: 7, group: ["blue"] });
  Object.assign(scene.balls[0], { id: 3, vx: 5, mass: 2 });
  scene.balls.push({ x: 9, y: 9, radius: 1, mass: "infinite" });
  assert.deepEqual(make("bat", 700, scene), { ...scene.bats[1], x: 700, y: 100 });
  assert.equal("area" in make("bat", 510, scene), false);
  const { id, vx, ...ball } = scene.balls[0];
  assert.deepEqual(make("ball", 300, scene), { ...ball, x: 300, y: 100 });
});

test("only values of the right kind reach the renderer", () => {
  const scene = {
    size: "big",
    colors: { background: 7 },
    walls: 3,
    balls: [null, { x: "1", y: 1, radius: 1 }, { x: 1, y: 1, radius: -2, color: "red", vx: [] }],
  };
  const { size, colors, walls, balls } = drawable(
    scene,
    JSON.parse(read("docs/scene.schema.json")),
  );
  assert.deepEqual(
    [size, colors, walls, balls],
    [[1000, 600], {}, [], [{ x: 1, y: 1, radius: 2 }]],
  );
});

test("an overlap concerns two things, and a wrong value one", () => {
  const overlap = problemOf({
    place: "balls[3]",
    message: "balls[3]: starts overlapping walls[0]",
  });
  assert.deepEqual(overlap.refs, [{ list: "balls", index: 3 }, wall(0)]);
  const { path, refs, cause } = problemOf({
    place: "walls[1].to[0]",
    message: "walls[1].to[0]: no",
  });
  assert.deepEqual([path, refs, cause], [["walls", 1, "to", 0], [wall(1)], "no"]);
});

// ---- Mistakes that the editor prevents

/** The scene after each stroke, which is a tool's name and its points. */
const drawn = (scene, ...strokes) =>
  strokes.reduce((scene, [name, ...pairs]) => {
    const points = pairs.map(([x, y]) => ({ x, y }));
    return add(scene, TOOLS.find((tool) => tool.name === name).make(points, scene)).scene;
  }, scene);
const teamsIn = (items) => items.map(({ team }) => team);
const goal = (index) => ({ list: "goals", index });

test("a goal that is drawn, moved or reshaped onto the border stays where a ball can cross it", () => {
  const atEdge = ["goal", [0, 200], [0, 400]];
  assert.deepEqual(drawn(EMPTY_TABLE, atEdge).goals, [GAME.goals[1]]);
  assert.deepEqual(drawn({ ...EMPTY_TABLE, border: false }, atEdge).goals[0].from, [0, 200]);
  assert.deepEqual(drawn(GAME, ["goal", [400, 600], [600, 600]]).goals[2].to, [600, 560]);
  assert.deepEqual(drawn(GAME, ["goal", [100, 0], [100, 600]]).goals[2].to, [100, 600]);
  assert.deepEqual(move(GAME, [goal(0)], { x: 40, y: 20 }).goals[0].from, [960, 220]);
  const slanted = withValue(GAME, ["goals", 1, "from"], [0, 200]);
  const { from, to } = handlesOf(slanted, [goal(1)], 1)[1].drag({ x: 0, y: 400 }).goals[1];
  assert.deepEqual([from[0], to[0]], [40, 40]);
});

test("a copy that is taken to the other half changes team", () => {
  const copyTo = (ref, x) => {
    const { scene, refs } = addShifted(GAME, copiesOf(GAME, [ref]), { x: 0, y: 80 });
    return move(scene, refs, { x, y: 0 })[ref.list][2];
  };
  assert.deepEqual(teamsIn([copyTo(goal(1), 100), copyTo(goal(1), 900)]), ["right", "left"]);
  assert.deepEqual(copyTo({ list: "bats", index: 0 }, 600), { ...GAME.bats[1], x: 760, y: 380 });
  const foreign = [{ list: "goals", item: { ...GAME.goals[0], team: "red" } }];
  assert.equal(addShifted(GAME, foreign, { x: 0, y: 0 }).scene.goals[2].team, "left");
});

test("a table that is played from top to bottom has a team at each end, in any order", () => {
  const strokes = [
    ["bat", [300, 100]],
    ["bat", [300, 500]],
    ["goal", [200, 0], [400, 0]],
    ["goal", [200, 600], [400, 600]],
  ];
  for (const order of ["0123", "1032", "2301", "3120", "0312"]) {
    const scene = drawn({ ...EMPTY_TABLE, size: [700, 600] }, ...[...order].map((at) => strokes[at]));
    const [top, bottom] = scene.bats.sort((a, b) => a.y - b.y);
    const goals = scene.goals.sort((a, b) => a.from[1] - b.from[1]);
    assert.notEqual(top.team, bottom.team, order);
    assert.deepEqual(teamsIn(goals), [bottom.team, top.team], order);
    assert.deepEqual(top.area, [0, 0, 700, 300], order);
  }
});

test("a team that is renamed or swapped keeps its members and its layer", () => {
  const scene = withValue(GAME, ["bats", 0, "group"], ["left", "default"]);
  const renamed = withField(scene, ["teams", 0, "name"], "red");
  assert.deepEqual(teamsIn([...renamed.bats, ...renamed.goals]), ["red", "right", "red", "right"]);
  assert.deepEqual(renamed.bats[0].group, ["red", "default"]);
  const { teams, bats, goals } = withField(scene, ["teams", 0, "name"], "right");
  assert.deepEqual(teams[1], { ...GAME.teams[1], name: "left" });
  assert.deepEqual(teamsIn([...bats, ...goals]), ["right", "left", "right", "left"]);
  assert.throws(() => withField(scene, ["teams", 0, "name"], undefined), /needs a name/);
});

test("a pitch follows the table's size, and a drawing does not", () => {
  const wide = withField(GAME, ["size"], [2000, 800]);
  assert.deepEqual(wide.bats[1], { ...GAME.bats[1], x: 1840, y: 400, area: [1000, 0, 2000, 800] });
  assert.deepEqual(wide.goals[0], { from: [1960, 300], to: [1960, 500], team: "left" });
  assert.deepEqual([wide.balls[0].x, wide.markings[0].to], [1000, [1000, 800]]);
  assert.deepEqual(resize(wide, GAME.size), GAME);
  const walled = resize(drawn(GAME, ["wall", [900, 0], [900, 50]]), [2000, 600]);
  assert.deepEqual([walled.walls[0].to, walled.bats[1].area[2]], [[900, 50], 2000]);
  assert.equal(faultOf(formatScene(walled)), "");
  assert.deepEqual(resize(EXPERIMENT, [8, 3]).balls, EXPERIMENT.balls);
});

test("a number may have a decimal comma, unless that could part thousands", () => {
  const texts = ["12,5", " -0,125", "−2,5e3", "1234,567"];
  assert.deepEqual(
    texts.map((text) => readNumber(text)),
    [12.5, -0.125, -2500, 1234.567],
  );
  assert.throws(() => readNumber("1,500"), /1500 or 1\.500/);
  assert.throws(() => readNumber("1,2,3"), /Expected a number/);
});

test("each fix undoes the mistake that its warning names", () => {
  const bricked = { ...GAME, bricks: [{ box: [900, 0, 1000, 20] }] };
  const masked = withValue(GAME, ["balls", 0, "mask"], ["default"]);
  const cases = [
    ["goal_unreachable", "goals[1]", ["goals", 1], { from: [0, 200], to: [0, 400], team: "right" }],
    ["unknown_team", "goals[0].team", ["goals", 0, "team"], "lefft"],
    ["unknown_layer", "balls[0].mask", ["balls", 0, "mask", 1], "pukc", masked],
    ["team_cannot_score", "teams[1]", ["goals", 1, "team"], "left"],
    ["one_team", "", ["bats", 1, "team"], "left"],
    ["brick_off_table", "bricks[0]", ["bricks", 0, "box"], [1100, -50, 1200, -30], bricked],
    ["out_of_reach", "", ["bats", 1, "area", 2], 900],
  ];
  for (const [code, path, at, value, scene = GAME] of cases)
    assert.deepEqual(fixFor(withValue(scene, at, value), warningOf({ code, path, name: value })).scene, scene, code);
  const renamedInText = withValue(GAME, ["teams", 0, "name"], "red");
  assert.deepEqual(
    fixFor(renamedInText, warningOf({ code: "unknown_team", path: "bats[0].team" })).scene,
    withField(GAME, ["teams", 0, "name"], "red"),
  );
  const teams = GAME.teams.map((team) => ({ ...team, name: `new ${team.name}` }));
  assert.deepEqual(
    fixFor({ ...GAME, teams }, warningOf({ code: "unknown_team", path: "bats[1].team" })).scene,
    teams.reduce((scene, { name }, at) => withField(scene, ["teams", at, "name"], name), GAME),
  );
  for (const code of ["out_of_reach", "something_new"])
    assert.equal(fixFor(GAME, warningOf({ code })), undefined);
});

// ---- Storage

/** Like localStorage, with room for so many characters. */
function storageOf(items = {}, room = Infinity) {
  const storage = Object.create({
    getItem: (key) => storage[key] ?? null,
    removeItem: (key) => delete storage[key],
    setItem(key, value) {
      if (Object.values({ ...storage, [key]: value }).join("").length > room) throw new Error("full");
      storage[key] = value;
    },
  });
  return () => Object.assign(storage, items, (items = {}));
}

test("a tab that has missed another's change stores a copy", () => {
  const storage = storageOf();
  const [first, second] = [new Store(storage), new Store(storage)];
  const table = first.add({ name: "Rink", text: "0" });
  first.put({ ...table, text: "1" });
  const copy = second.put({ ...table, text: "2" });
  second.put({ ...copy, text: "3" });
  const stored = first.list().map(({ name, text }) => `${name}: ${text}`);
  assert.deepEqual(stored.sort(), ["Rink 2: 3", "Rink: 1"]);
});

test("a draft that fills the storage is never dropped", () => {
  const draft = JSON.stringify({ name: "big.json", text: "x".repeat(1000) });
  for (const [room, moved] of [
    [1500, true],
    [draft.length, false],
  ]) {
    const storage = storageOf({ "carom.draft": draft }, room);
    assert.equal(new Store(storage).adoptDraft(storage).text.length, 1000);
    assert.equal(new Store(storage).list().length, moved ? 1 : 0);
    assert.equal(storage().getItem("carom.draft"), moved ? null : draft);
  }
});
