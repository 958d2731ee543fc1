// The editor's joints, flippers, paddles and zones, with no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { add, addShifted, copiesOf, move, remove } from "../../clients/web/editor/edits.js";
import { handlesOf } from "../../clients/web/editor/handles.js";
import { mirror } from "../../clients/web/editor/mirror.js";
import { thingsAt, thingsOf } from "../../clients/web/editor/things.js";
import { TOOLS } from "../../clients/web/editor/tools.js";

const plain = (value) => JSON.parse(JSON.stringify(value));
const ref = (list, index) => ({ list, index });
const ends = (scene) => scene.joints.map(({ from, to }) => [from, to]);

function draw(scene, name, ...points) {
  const { make } = TOOLS.find((tool) => tool.name === name);
  return add(scene, make(points.map(([x, y]) => ({ x, y })), scene)).scene;
}

const BALLS = [100, 200, 300].map((x) => ({ x, y: 200, radius: 20 }));
const TABLE = { size: [1000, 600], balls: BALLS };
const CHAIN = draw(draw(TABLE, "rod", [200, 50], [205, 190]), "spring", [200, 200], [310, 200]);

test("a joint takes hold of the balls under its ends, and goes where they go", () => {
  assert.deepEqual(ends(CHAIN), [[[200, 50], 1], [1, 2]]);
  const moved = move(CHAIN, [ref("balls", 2)], { x: 100, y: 0 });
  assert.deepEqual(plain(thingsAt(moved, { x: 350, y: 200 }, 3)), [
    { ...ref("joints", 1), item: { from: 1, to: 2, stiffness: 40 } },
  ]);
  const [, end] = handlesOf(CHAIN, [ref("joints", 1)], 1);
  assert.deepEqual(ends(end.drag({ x: 100, y: 210 }))[1], [1, 0]);
  assert.deepEqual(ends(end.drag({ x: 500, y: 500 }))[1], [1, [500, 500]]);
});

test("deleting a ball takes its joints, and the others keep their balls", () => {
  assert.deepEqual(ends(remove(CHAIN, [ref("balls", 0)])), [[[200, 50], 0], [0, 1]]);
  assert.deepEqual(ends(remove(CHAIN, [ref("balls", 2)])), [[[200, 50], 1]]);
  const numbered = { ...TABLE, balls: BALLS.map((ball, at) => ({ id: 5 * at, ...ball })) };
  const joined = draw(numbered, "rod", [200, 200], [300, 200]);
  assert.deepEqual(ends(remove(joined, [ref("balls", 0)])), [[5, 10]]);
});

test("copies and mirror images are joined to each other", () => {
  const all = thingsOf(CHAIN);
  const copied = addShifted(CHAIN, plain(copiesOf(CHAIN, all)), { x: 5, y: 5 }).scene;
  assert.deepEqual(ends(copied).slice(2), [[[205, 55], 4], [4, 5]]);
  const { scene } = mirror(CHAIN, all, "x");
  assert.deepEqual(ends(scene).slice(2), [[[800, 50], 4], [4, 5]]);
  assert.equal(mirror(scene, thingsOf(scene), "x").refs.length, 0);
});

test("a flipper gets a seat, keeps it, and has an image for the other hand", () => {
  const left = draw({ ...TABLE, bats: [{ x: 50, y: 50, radius: 9 }] }, "flipper", [400, 500], [480, 540]);
  const { flippers, bats } = mirror(left, [ref("flippers", 0)], "x").scene;
  assert.deepEqual(flippers.map(({ x, bat, button }) => [x, bats[bat].control, button]), [
    [400, "buttons", "left"],
    [600, "buttons", "right"],
  ]);
  for (const { rest, raised } of flippers) assert.ok(Math.sin(raised) < Math.sin(rest) - 0.5);
  assert.equal(draw(left, "flipper", [600, 500], [520, 540]).bats.length, 2);
  assert.equal(remove(left, [ref("bats", 0)]).flippers[0].bat, 0);
});

test("a zone gains and loses corners, and is picked inside", () => {
  const scene = draw(TABLE, "zone", [500, 100], [700, 300]);
  const handles = (scene) => handlesOf(scene, [ref("zones", 0)], 1);
  const five = handles(scene)[1].drag({ x: 600, y: 20 });
  assert.deepEqual(five.zones[0].points.slice(0, 3), [[500, 100], [600, 20], [700, 100]]);
  assert.deepEqual([scene, five].map((each) => thingsAt(each, { x: 600, y: 60 }, 2).length), [0, 1]);
  assert.deepEqual(handles(five)[2].drag({ x: 700, y: 100 }), scene);
});

test("a bat, a paddle and a runner each take after their own kind", () => {
  let scene = draw(TABLE, "paddle", [40, 100], [40, 220]);
  scene = draw(draw(scene, "runner", [500, 400]), "bat", [700, 400]);
  assert.deepEqual(scene.bats.map(({ y, span, control }) => [y, span, control]), [
    [160, [0, 120], undefined],
    [400, undefined, "run"],
    [400, undefined, undefined],
  ]);
});
