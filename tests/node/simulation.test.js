// Simulation, in Node: the engine as WebAssembly, against the native program.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { Simulation } from "../../clients/web/carom.mjs";
import { CAROM, ENGINE, nodeClient, startServer, until } from "../browser/support.js";

const SCENES = new URL("../../server/scenes/", import.meta.url);
const sceneFile = (name) => readFileSync(new URL(name, SCENES), "utf8");
const create = (scene, options) => Simulation.create(scene, { engine: ENGINE, ...options });

const TABLE = {
  size: [100, 100],
  tick_rate: 10,
  balls: [{ x: 50, y: 50, vx: 10, radius: 5, color: "#fff" }],
  bats: [{ x: 10, y: 10, radius: 5 }],
};

test("an engine that fails to load says so, and may be tried again", async () => {
  await assert.rejects(create(TABLE, { engine: "absent.wasm" }), /did not load.*absent\.wasm/);
  assert.equal((await create(TABLE)).state.tick, 0);
});

test("each built-in scene gives the state and the hash that `carom run` does", async () => {
  const names = readdirSync(SCENES).filter((name) => name.endsWith(".json"));
  for (const name of names.filter((name) => !/^ {2}"rules":/m.test(sceneFile(name)))) {
    const flags = ["run", name.replace(".json", ""), "--ticks", 240, "--every", 240];
    const native = execFileSync(CAROM, flags, { encoding: "utf8" }).trim().split("\n");
    const game = await create(sceneFile(name));
    game.step(240);
    assert.deepEqual(game.state, JSON.parse(native[1]), name);
    game.close();
  }
});

test("a scene file is read as the server reads it, and refused in the same words", async () => {
  const game = await create('\ufeff{"title":"é \\ud83c\\udfb1 🎱", // Saved so.\r\n"size":[9,9],}');
  assert.equal(game.scene.title, "é 🎱 🎱");
  await assert.rejects(create('{"size":\n[9 9]}'), /^Error: line 2, column 4: expected ','/);
  await assert.rejects(create({ ...TABLE, balls: [{ x: 1, y: 1 }] }), /balls\[0\]\.radius/);
});

test("controls and commands apply, and those that are refused change nothing", async () => {
  const game = await create(TABLE, { hits: true });
  game.move(20, 80);
  game.command("add_ball", { ball: { x: 80, y: 50, radius: 5 } });
  game.step(25);
  assert.deepEqual([game.bats[0].x, game.bats[0].y, game.scene.balls.length], [20, 80, 2]);
  assert.deepEqual([game.balls[0].color, game.balls[0].vx, game.balls[1].vx], ["#fff", 0, 10]);
  assert.equal(game.state.events[0].with, "ball");
  assert.equal(game.read("totals")[0], 50);

  const before = game.save();
  assert.throws(() => game.command("remove_ball", { ball: 7 }), /ball: no such id/);
  assert.throws(() => game.command("dance"), /type: must be/);
  assert.throws(() => game.move(1, NaN), /two numbers/);
  assert.throws(() => game.control({ x: 1 }), /y: is missing/);
  assert.throws(() => game.move(1, 1, 1), /bat: no such id/);
  assert.throws(() => game.seat(0, "brutal"), /not one of/);
  assert.throws(() => game.step(-1), TypeError);
  assert.throws(() => game.restore(before.subarray(1)), /snapshot/);
  assert.deepEqual(game.save(), before);
  game.close();
  game.close();
  assert.throws(() => game.step(), /closed/);
});

test("a snapshot rewinds bit for bit, and real time keeps its fractions of a tick", async () => {
  const game = await create(TABLE);
  const start = game.save();
  for (let frame = 0; frame < 641; frame++) game.advance(1 / 64);
  const { tick, hash } = game.state;
  assert.equal(tick, 100);
  game.restore(start);
  game.step(100);
  assert.equal(game.state.hash, hash);
  assert.equal(game.advance(3600), 2);
});

test("bots play a match to its end", async () => {
  const game = await create(sceneFile("air-hockey.json"));
  game.seat(0, "hard");
  game.seat(1, "easy");
  game.command("reset", { seed: 1 });
  game.step(60 * 600);
  assert.deepEqual([game.state.match.winner, game.state.score.left], ["left", 7]);
});

test("it follows a room whose host has changed the balls", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const client = nodeClient(t, server.url);
  await client.join({ room: "followed", scene: TABLE, role: "spectator" });
  await client.request("add_ball", { ball: { x: 50, y: 20, vx: 7, vy: 90, radius: 5 } });
  await client.request("remove_ball", { ball: 0 });
  await until(() => client.state?.balls[0].id === 1 && client.scene.balls.length === 1);
  const states = [];
  client.on("state", (state) => states.push(state));
  await until(() => states.length > 8);
  const game = await create(client.scene, { running: true, engine: `${server.url}carom.wasm` });
  game.load(states[0]);
  game.step(states[8].tick - states[0].tick);
  const [[ours], [theirs]] = [game.state.balls, states[8].balls];
  assert.ok(ours.id === 1 && Math.hypot(ours.x - theirs.x, ours.y - theirs.y) < 0.01);
});
