// The published schema, under a real validator, against `carom check`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";

import Ajv from "ajv";

const carom = (...args) => spawnSync(process.env.CAROM ?? "build/carom", args, { encoding: "utf8" });
const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const published = readFileSync("docs/scene.schema.json", "utf8");
const validate = new Ajv({ strictTypes: false }).compile(JSON.parse(published));

/** Runs `check` once on all the scenes, and returns what it said of each: undefined if sound. */
function check(scenes) {
  const folder = mkdtempSync(join(tmpdir(), "carom-schema-"));
  const paths = scenes.map((_, i) => join(folder, `${i}.json`));
  paths.forEach((path, i) => writeFileSync(path, JSON.stringify(scenes[i])));
  const { status, stderr } = carom("check", ...paths);
  rmSync(folder, { recursive: true });
  const errors = stderr.split("\n").filter((line) => line && !line.includes(": warning: "));
  assert.equal(status, errors.length > 0 ? 1 : 0);
  const said = new Map(errors.map((line) => [line.split(": ")[0], line]));
  return paths.map((path) => said.get(path));
}

const kindOf = (value) => (value === null ? "null" : Array.isArray(value) ? "list" : typeof value);

/** Yields copies of `value` with one change each: another type, an unknown key, or a key less. */
function* changes(value) {
  yield* [null, true, 1, "word", [], {}].filter((other) => kindOf(other) !== kindOf(value));
  if (kindOf(value) === "list") {
    for (const [i, item] of value.entries()) {
      for (const other of changes(item)) yield value.map((same, j) => (i === j ? other : same));
    }
  } else if (kindOf(value) === "object") {
    yield { ...value, surprise: 1 };
    if ("shape" in value) yield* [{ ...value, text: "a" }, { ...value, through: [1, 1] }];
    for (const [key, member] of Object.entries(value)) {
      yield { ...value, [key]: undefined };
      for (const other of changes(member)) yield { ...value, [key]: other };
    }
  }
}

test("the published schema is current", () => {
  const fix = "run: build/carom check --schema > docs/scene.schema.json";
  assert.ok(carom("check", "--schema").stdout === published, fix);
});

test("both accept the built-in scenes and an imported one", () => {
  const scenes = readdirSync("server/scenes")
    .filter((name) => name.endsWith(".json"))
    .map((name) => read(join("server/scenes", name)));
  assert.ok(scenes.length >= 3);
  scenes.push(JSON.parse(carom("import", "tests/data/stadiums/meadow.hbs").stdout));
  for (const scene of scenes) assert.ok(validate(scene), JSON.stringify(validate.errors));
  assert.deepEqual(check(scenes).filter(Boolean), []);
});

test("they agree on wrong types, unknown keys and missing keys", () => {
  const scenes = [...changes(read("tests/data/every-key.json"))].map((scene) =>
    JSON.parse(JSON.stringify(scene)),
  );
  const verdicts = check(scenes);
  for (const [i, scene] of scenes.entries()) {
    assert.equal(validate(scene), !verdicts[i], verdicts[i] ?? JSON.stringify(validate.errors));
  }
  assert.ok(verdicts.filter(Boolean).length > 500 && verdicts.includes(undefined));
});
