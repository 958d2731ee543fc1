// Whose names the page shows, and where.
import assert from "node:assert/strict";
import { test } from "node:test";
import { summaryOf } from "../../clients/web/page/history.js";
import { placeName } from "../../clients/web/table/names.js";

test("a name stays on the table, and clear of the others", () => {
  const table = { left: 0, top: 0, right: 300, bottom: 200 };
  const corner = placeName({ x: 290, y: 190, reach: 10 }, 80, table, []);
  assert.ok(corner.right === 300 && corner.bottom < 180);

  const tag = { x: 150, y: 100, reach: 10 };
  const first = placeName(tag, 80, table, []);
  const second = placeName({ ...tag, x: 170 }, 80, table, [first]);
  assert.ok(first.top > 110 && second.bottom < 90);
  assert.equal(placeName(tag, 80, table, [first, second]), undefined);
});

test("a bot that stands in for a player does not get the credit", () => {
  const [ada, bo, cy] = ["Ada", "Bo", "Cy"].map((name, id) => ({ id, name, team: id ? "b" : "a" }));
  const bot = { id: null, name: "Bot", team: "b" };
  const summary = (...others) => summaryOf({ score: { a: 0, b: 7 }, players: [ada, ...others] });
  const left = (player) => ({ ...player, departed: true });
  assert.equal(summary(left(bo), bot), "Ada 0 – 7 Bo & Bot");
  assert.equal(summary(left(bo), left(bot), cy), "Ada 0 – 7 Cy");
  assert.equal(summary(bot), "Ada 0 – 7 Bot");
});
