// People playing in real pages.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { startRelay } from "./relay.js";
import {
  PHONE,
  TEST_SCENES,
  inGame,
  launchBrowser,
  nodeClient,
  onScreen,
  openPage,
  pressBack,
  startServer,
  touch,
  until,
} from "./support.js";

let server, browser;
before(
  async () =>
    ([server, browser] = await Promise.all([
      startServer("--scenes", TEST_SCENES),
      launchBrowser(),
    ])),
);
after(() => Promise.all([browser.close(), server.stop()]));

const enter = async (t, query, options) =>
  inGame(await openPage(browser, `${server.url}?${query}`, { t, ...options }));
const stateOf = (page) => page.evaluate(() => globalThis.carom.client.state);
const seatOf = (page) =>
  page.evaluate(() =>
    ["room", "player", "bat", "token"].map((key) => globalThis.carom.client.welcome[key]),
  );
const scoreOn = (page) => page.locator("#scoreboard b").allTextContents();

/** Moves the mouse to a point of the scene, and waits until the server has the bat there. */
async function steer(page, point) {
  const { x, y } = await onScreen(page, point);
  await page.mouse.move(x, y);
  await page.waitForFunction(() => {
    const { client, table } = globalThis.carom;
    const bat = client.state.bats[client.bat];
    return table.target && Math.hypot(bat.x - table.target.x, bat.y - table.target.y) < 1;
  });
}

/** Has the left player, who is host, set the ball up before `goalX` and strike it in. */
async function score(page, goalX, y) {
  await until(async () => (await stateOf(page)).match.phase === "playing");
  const { left } = (await stateOf(page)).score;
  await page.evaluate(
    (y) => globalThis.carom.client.request("place_ball", { ball: 0, x: 400, y }),
    y / 3,
  );
  await steer(page, { x: goalX / 5, y });
  await page.evaluate((ball) => globalThis.carom.client.request("place_ball", ball), {
    ball: 0,
    x: goalX / 3,
    y,
  });
  const at = await onScreen(page, { x: goalX / 3, y });
  await page.mouse.move(at.x, at.y);
  await until(async () => (await stateOf(page)).score.left === left + 1);
}

test("two pages play air hockey and score, while nc watches", async (t) => {
  const lobby = await openPage(browser, server.url, { t });
  await lobby.fill("#lobby-name", "Ada");
  await lobby.locator("[data-scene=air-hockey]").getByRole("link", { name: "Play" }).click();
  const ada = await inGame(lobby);
  const bo = await inGame(await openPage(browser, ada.url(), { t, name: "Bo" }));
  const [room] = await seatOf(ada);

  const nc = spawn("nc", ["127.0.0.1", server.port], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => nc.kill());
  let watched;
  createInterface(nc.stdout).on(
    "line",
    (line) => line.includes('"state"') && line.endsWith("}") && (watched = line),
  );
  nc.stdin.write(`${JSON.stringify({ type: "join", room, role: "spectator" })}\n`);

  await steer(bo, { x: 750, y: 90 });
  await score(ada, 950, 300);
  await until(() => watched && JSON.parse(watched).score.left >= 1);
  assert.ok(Math.abs(JSON.parse(watched).bats[1].y - 90) < 5);
  for (const page of [ada, bo]) {
    await until(async () => (await scoreOn(page))[0] === "1");
    assert.deepEqual(await page.locator("#scoreboard .team span").allTextContents(), ["Ada", "Bo"]);
  }
});

test("a match survives a reload, is played to its end, and has a rematch", async (t) => {
  const ada = await enter(t, "room=match&scene=quick", { name: "Ada" });
  await ada.getByText("Waiting for players").waitFor();
  const bo = await enter(t, "room=match", { name: "Bo" });
  await score(ada, 570, 150);

  const seat = await seatOf(bo);
  await bo.goto("about:blank");
  await ada.getByText("Waiting for Bo").waitFor();
  await pressBack(bo);
  await bo.waitForURL(/room=match/);
  await inGame(bo);
  await bo.reload();
  assert.deepEqual(await seatOf(await inGame(bo)), seat);
  assert.deepEqual(await scoreOn(bo), ["1", "0"]);

  await score(ada, 570, 150);
  await ada.getByText("You win!").waitFor();
  await bo.getByText("Ada wins").waitFor();
  await ada.keyboard.press("Enter"); // Rematch has the focus.
  await bo.getByText("Ada wants a rematch").waitFor();
  await bo.getByRole("button", { name: "Rematch" }).click();
  await until(async () => (await scoreOn(ada)).join() === "0,0");
});

test("a phone turns the table to its player, and the bat rides above the finger", async (t) => {
  const host = nodeClient(t, server.url);
  await host.join({ room: "phone", scene: "quick" });
  const page = await enter(t, "room=phone", PHONE);
  const [ours, theirs] = await Promise.all([600, 0].map((x) => onScreen(page, { x, y: 150 })));
  assert.ok(ours.y - theirs.y > 500 && ours.y < PHONE.viewport.height);
  assert.equal(
    await page.evaluate(() => document.querySelector("#table").width),
    2 * PHONE.viewport.width,
  );

  await until(async () => (await stateOf(page)).match.phase === "playing");
  const finger = await onScreen(page, { x: 560, y: 150 });
  await touch(page, "down", finger);
  await until(async () => Math.abs((await stateOf(page)).bats[1].y - 150) < 2);
  const bat = (await stateOf(page)).bats[1];
  assert.ok((await onScreen(page, { x: bat.x + 30, y: bat.y })).y < finger.y - 20);

  await touch(page, "move", await onScreen(page, { x: 370, y: 150 }));
  await until(async () => (await stateOf(page)).balls[0].x < 280);

  await host.request("pause");
  await page.getByText("Paused").waitFor();
  host.send({ type: "data", data: { say: "Look here" } });
  const hint = await page.getByText("Look here").boundingBox();
  const notice = await page.locator("#notice").boundingBox();
  assert.ok(hint.y >= notice.y + notice.height, "an announcement covers the notice");
});

test("the keyboard steers, and the host pauses, steps and removes a player", async (t) => {
  const page = await enter(t, "room=host&scene=sandbox");
  const guest = nodeClient(t, server.url);
  guest.on("error", () => {});
  await guest.join({ room: "host", name: "Bo" });
  await page.keyboard.down("ArrowRight");
  await until(() => guest.bats[0]?.x > 150);
  await page.keyboard.up("ArrowRight");

  await page.keyboard.press("p");
  await until(() => guest.players.paused === "host");
  const { tick } = guest.state;
  await page.getByRole("button", { name: "Step" }).click();
  await until(() => guest.state.tick === tick + 1);
  await page.getByRole("button", { name: "Room" }).click();
  await page.getByRole("button", { name: "Add a ball" }).click();
  await until(() => guest.balls.length === 2);
  await page.getByRole("button", { name: "Manage" }).click();
  await page.locator("#players").getByRole("button", { name: "Remove" }).click();
  await until(() => guest.error?.code === "kicked");
});

test("an extra friend queues, and is given the seat that comes free", async (t) => {
  const players = [nodeClient(t, server.url), nodeClient(t, server.url)];
  for (const player of players) await player.join({ room: "queue", scene: "quick" });
  const page = await enter(t, "room=queue");
  await page.getByText("You are number 1 in line").waitFor();
  players[1].close();
  await steer(await until(async () => (await seatOf(page))[2] === 1 && page), { x: 450, y: 60 });

  await page.getByRole("button", { name: "Room" }).click();
  await page.getByRole("button", { name: "Just watch" }).click();
  await until(async () => (await seatOf(page))[2] === null);
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await until(async () => (await seatOf(page))[2] === 1);
});

test("a page keeps its seat when its traffic is cut, held or lost", async (t) => {
  const relay = await startRelay(server.port);
  t.after(relay.stop);
  const page = await inGame(await openPage(browser, `${relay.url}?scene=sandbox`, { t }));
  const seat = await seatOf(page);
  relay.hold();
  relay.cut();
  await page.getByText("Reconnecting").waitFor();
  relay.release();
  await page.locator("#notice").waitFor({ state: "hidden" });
  assert.deepEqual(await seatOf(page), seat);

  await page.evaluate(() => globalThis.carom.client.on("welcome", () => (globalThis.back = true)));
  relay.drop();
  await page.waitForFunction(() => globalThis.back);
  assert.deepEqual(await seatOf(page), seat);
  assert.equal(await page.getByText("afresh").count(), 0);
});

test("the game starts without waiting for the engine, and predicts once that has come", async (t) => {
  const page = await openPage(browser, "", { t });
  const asked = new Promise((resolve) => page.route("**/carom.wasm", resolve));
  await page.goto(`${server.url}?scene=air-hockey&room=no-engine`);
  await inGame(page);
  const isAhead = () => globalThis.carom.table.frame.lagging !== undefined;
  const route = await asked;
  assert.equal(await page.evaluate(isAhead), false);
  await route.continue();
  await page.waitForFunction(isAhead);
});
