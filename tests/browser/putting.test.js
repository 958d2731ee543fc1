// Minigolf and carrom in real pages, by touch on a phone and by keyboard.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  PHONE,
  askClient,
  inGame,
  launchBrowser,
  onScreen,
  openPage,
  press,
  says,
  startServer,
  touch,
  until,
} from "./support.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer(), launchBrowser()])));
after(() => Promise.all([browser.close(), server.stop()]));

const PHONE_1X = { ...PHONE, deviceScaleFactor: 1 };
const enter = async (t, query, options) =>
  inGame(await openPage(browser, `${server.url}?${query}`, { t, fps: 10, ...options }));
const seesTurn = (page) => page.waitForSelector("#cue:not(.waiting)");
const ballOf = (page, id) => askClient(page, `state.balls.find((ball) => ball.id === ${id})`);
const command = (page, type, fields) => askClient(page, `request("${type}", ${JSON.stringify(fields)})`);

async function tap(page, point) {
  const at = await onScreen(page, point);
  await touch(page, "down", at);
  await touch(page, "up", at);
}

test("minigolf: a latecomer putts, the view moves on, and the fewest strokes win", async (t) => {
  const ada = await enter(t, "room=golf&scene=minigolf", { name: "Ada", ...PHONE_1X });
  await seesTurn(ada);
  const bo = await enter(t, "room=golf", { name: "Bo" });
  const cup = await askClient(ada, 'scene.zones.find(({ name }) => name === "cup")');
  // Half power goes about 90.
  const putNearCup = async (page, ball) => {
    await seesTurn(page);
    await command(ada, "place_ball", { ball, x: cup.x - 80, y: cup.y });
    await until(async () => !(await askClient(page, "state.hand")) && (await ballOf(page, ball)).x > 700);
  };

  await putNearCup(ada, 0);
  await tap(ada, cup);
  await press(ada, "Shoot");
  await says(bo, "A hole in one for Ada!");
  await seesTurn(bo);
  await bo.keyboard.press("ArrowUp");
  await bo.keyboard.press("Space");
  await says(bo, "Bo: stroke 2, par 2");
  await putNearCup(bo, 1);
  await bo.keyboard.press("ArrowUp");
  await bo.keyboard.press("Space");

  await says(ada, "Hole 2: The Dogleg");
  assert.deepEqual(await ada.locator("#scoreboard b").allTextContents(), ["1", "2"]);
  const tee = await ballOf(ada, 1);
  await until(async () => {
    const { x, y } = await onScreen(ada, tee);
    return x > 0 && x < PHONE.viewport.width && y > 0 && y < PHONE.viewport.height;
  });
  await command(ada, "end", {});
  await says(ada, "You win!");
  await says(bo, "Ada 1 – 2 Bo");
});

test("carrom: the striker slides along each player's baseline, at the bottom of their screen", async (t) => {
  const ada = await enter(t, "room=board&scene=carrom&bots=none", { name: "Ada", ...PHONE_1X });
  const bo = await enter(t, "room=board", { name: "Bo" });
  await seesTurn(ada);
  const start = await ballOf(ada, 0);
  const aside = await onScreen(ada, { x: 350, y: 600 });
  await touch(ada, "down", await onScreen(ada, start));
  await touch(ada, "move", aside);
  await touch(ada, "up", aside);
  await until(async () => (await ballOf(bo, 0)).x < 360);
  assert.equal((await ballOf(bo, 0)).y, start.y);
  await tap(ada, { x: 450, y: 450 });
  await press(ada, "Shoot");

  await seesTurn(bo);
  const before = await ballOf(bo, 0);
  assert.ok((await onScreen(bo, before)).y > (await onScreen(bo, { x: 450, y: 450 })).y);
  await bo.keyboard.press("KeyD");
  await until(async () => (await ballOf(ada, 0)).x < before.x);
  assert.ok((await ballOf(ada, 0)).y < 200);
});
