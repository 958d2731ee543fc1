// Which keys and which half of the screen the buttons of a scene are given.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buttonsOf } from "../../clients/web/page/controls/buttons.js";

const labelsOf = (scene, bat) =>
  buttonsOf({ size: [100, 100], ...scene }, bat).map(({ name, label }) => `${name} ${label}`);

test("a button takes the side of its flipper, and a seat gets only its own", () => {
  const flippers = [
    { x: 70, bat: 0, button: "east" },
    { x: 30, bat: 0, button: "west" },
    { x: 10, bat: 0, button: "upper" },
    { x: 30, bat: 1, button: "theirs" },
  ];
  const scene = { flippers, buttons: ["east", "west", "upper", "theirs", "tilt"] };
  assert.deepEqual(labelsOf(scene, 0), ["east →", "west ←", "upper Space", "tilt ↑"]);
  assert.deepEqual(labelsOf(scene, 1), ["theirs ←", "tilt Space"]);
});

test("without flippers, a name gives the side", () => {
  const buttons = ["fire", "right", "left"];
  assert.deepEqual(labelsOf({ buttons }, 0), ["fire Space", "right →", "left ←"]);
});
