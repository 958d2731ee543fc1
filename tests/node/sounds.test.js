// Which impacts are heard between two pictures.
import assert from "node:assert/strict";
import { test } from "node:test";
import { impactIn } from "../../clients/web/page/sounds.js";

const CLOTH = { size: [2.5, 1.25], surface: { sliding: 2 } };

function soundOf(scene, before, after, view) {
  const balls = (speeds) => speeds.map((vx, id) => ({ id, x: 0, y: 0, vx, vy: 0 }));
  const old = new Map(balls(before).map((ball) => [ball.id, ball]));
  return impactIn(old, { balls: balls(after), view }, scene)?.sound;
}

test("on cloth a ball clicks on a ball, thuds on a cushion, and stops in silence", () => {
  assert.equal(soundOf(CLOTH, [0.1, 0], [0, 0.09]), "click");
  assert.equal(soundOf(CLOTH, [1], [-0.8]), "thud");
  assert.equal(soundOf(CLOTH, [0.06], [0]), undefined);
});

test("an impact is measured against the part of the table that shows", () => {
  const course = { size: [9000, 9000] };
  assert.equal(soundOf(course, [200], [-200]), undefined);
  assert.equal(soundOf(course, [200], [-200], [0, 0, 600, 400]), "bounce");
});
