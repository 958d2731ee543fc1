// The page says what happened, hides nothing of a match, and lets people come and go.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { loadEngine } from "../../clients/web/simulation.js";
import { startRelay } from "./relay.js";
import {
  ENGINE,
  NARROW,
  TEST_SCENES,
  askClient,
  inGame,
  launchBrowser,
  nodeClient,
  onScreen,
  openPage,
  press,
  pressBack,
  says,
  startServer,
  touch,
  until,
} from "./support.js";

let server, browser;
before(async () => {
  const flags = ["--scenes", TEST_SCENES, "--public-url", "https://carom.example/"];
  [server, browser] = await Promise.all([startServer(...flags), launchBrowser()]);
});
after(() => Promise.all([browser.close(), server.stop()]));

const enter = async (t, query, options) =>
  inGame(await openPage(browser, `${server.url}?${query}`, { t, ...options }));
const topmostAt = (page, { x, y }) =>
  page.evaluate(([x, y]) => document.elementFromPoint(x, y).closest("[id]").id, [x, y]);

async function joined(t, fields) {
  const client = nodeClient(t, server.url);
  await client.join(fields);
  await until(() => client.players);
  return client;
}

test("a panel leaves the table, its notices and the steering in reach", async (t) => {
  const page = await enter(t, "room=panels&scene=goalless", { name: "Ada" });
  await press(page, "Invite");
  await page.locator("#invite-qr").waitFor();
  const { x, y } = await onScreen(page, { x: 100, y: 290 });
  await page.mouse.move(x, y);
  await page.waitForFunction(() => globalThis.carom.client.state.bats[0].y > 250);
  await page.keyboard.down("ArrowUp");
  await page.waitForFunction(() => globalThis.carom.client.state.bats[0].y < 200);
  await page.keyboard.up("ArrowUp");
  const friend = await joined(t, { room: "panels" });
  await page.locator("#invite-panel").waitFor({ state: "hidden" });

  await press(page, "Room");
  await page.getByLabel("Your name").last().fill("");
  await page.keyboard.press("Enter");
  await page.locator("#scoreboard", { hasText: "Guest 1" }).waitFor();
  await until(() => friend.players.players[0].name.trim() === "");

  await press(page, "Pause");
  await page.locator("#notice").getByRole("button", { name: "Step" }).click();
  await press(page, "Restart");
  await until(() => friend.players.paused === null);
});

test("Remove a ball spares bumpers and a match's last ball", async (t) => {
  const balls = [
    { x: 100, y: 50, radius: 10 },
    { x: 200, y: 50, radius: 10 },
    { x: 300, y: 50, radius: 10, mass: "infinite" },
  ];
  const page = await openPage(browser, `${server.url}examples/`, { t });
  const url = await page.evaluate(
    async ([root, scene]) => (await import(`${root}page/links.js`)).handOver(scene),
    [server.url, { size: [400, 300], match: {}, balls, bats: [{ x: 50, y: 250, radius: 20 }] }],
  );
  await page.goto(url);
  await press(await inGame(page), "Room");
  await press(page, "Remove a ball");
  await until(async () => (await askClient(page, "balls.length")) === 2);
  await press(page, "Remove a ball");
  await says(page, "There is no ball to spare");
  assert.deepEqual(await askClient(page, "balls.map(({ x }) => x)"), [100, 300]);
});

test("a host is not offered the balls of a game that a script runs", async (t) => {
  const page = await enter(t, "room=golf&scene=minigolf", { fps: 10 });
  await press(page, "Room");
  await says(page, "You are the host");
  assert.ok(await page.getByText("Remove a ball").isHidden());
});

test("the engine predicts in this browser, and gives the same bits as in Node", async (t) => {
  const page = await enter(t, "room=engine&scene=workbench", { fps: 10 });
  await page.waitForFunction(() => globalThis.carom.table.frame.lagging);
  const play = async (scene) => {
    const game = await globalThis.Carom.Simulation.create({ ...scene, gravity: [70, 500] });
    game.step(600);
    return [...game.read("balls")];
  };
  const scene = await askClient(page, "scene");
  await loadEngine(ENGINE);
  assert.deepEqual(await page.evaluate(play, scene), await play(scene));
});

test("a link that leads nowhere says so in plain words, and makes no room", async (t) => {
  const page = await openPage(browser, `${server.url}?room=gone`, { t });
  await says(page, "This room is not open");
  const { rooms } = await (await fetch(`${server.url}api/rooms`)).json();
  assert.ok(!rooms.some(({ room }) => room === "gone"));
  await press(page, "Open a sandbox");
  assert.equal(await askClient(await inGame(page), "welcome.scene_name"), "sandbox");
  for (const [query, text] of [
    ["room=also-gone&scene=pong", "This room was not open"],
    ["scene=chess", "This server does not have that table."],
    ["scene=pong&bots=wizard", "This link is not right"],
  ]) {
    await page.goto(`${server.url}?${query}`);
    await says(page, text);
  }
});

test("a restart that loses the match says so, with the score that was lost", async (t) => {
  const first = await startServer();
  t.after(() => first.stop());
  const page = await inGame(await openPage(browser, `${first.url}?scene=pong`, { t }));
  await askClient(page, `request("set_score", { team: "left", score: 3 })`);
  await page.waitForFunction(() => globalThis.carom.client.state.score.left === 3);
  await first.stop("SIGKILL");
  const second = await startServer("--port", `${first.port}`);
  t.after(() => second.stop());
  await says(page, /The server restarted.*The score was 3 – 0/);
});

test("Back keeps a host's room, and asks before it walks out of a match", async (t) => {
  const page = await openPage(browser, server.url, { t });
  const play = page.locator("[data-scene=air-hockey]").getByRole("link", { name: "Play" });
  await play.click();
  const { room, token } = await askClient(await inGame(page), "welcome");
  await pressBack(page);
  await says(page, "You were in Air hockey");
  await play.click();
  assert.equal(await askClient(await inGame(page), "welcome.token"), token);

  const friend = await joined(t, { room, name: "Bo" });
  let waited = false;
  friend.on("players", ({ players }) => (waited ||= players.some(({ held, bat }) => held && bat !== null)));
  await page.locator("#scoreboard", { hasText: "Bo" }).waitFor();
  await pressBack(page);
  await press(page, "Stay");
  assert.equal(await page.evaluate(() => new URL(location).searchParams.get("room")), room);
  await pressBack(page);
  await says(page, "Leave the match?");
  await pressBack(page);
  await play.waitFor();
  await until(() => friend.players.players.some(({ held, bat }) => held && bat === null));
  assert.ok(!waited, "it looked like a dropped connection");
});

test("at 320 px every button is whole, and the finger's place in pong is the table", async (t) => {
  const page = await enter(t, "room=narrow&scene=pong&bots=easy", NARROW);
  assert.ok(await page.isVisible("#invite"));
  for (const button of await page.locator("#tools button:visible").all()) {
    const { x, width } = await button.boundingBox();
    assert.ok(x >= 0 && x + width <= 320);
  }
  for (const y of [60, 300, 540]) {
    const edge = await onScreen(page, { x: 0, y });
    assert.equal(await topmostAt(page, { x: edge.x, y: edge.y + 45 }), "table");
  }
});

test("a finger lines up a shot without firing it, even through a slow link", async (t) => {
  const relay = await startRelay(server.port, () => 30);
  t.after(relay.stop);
  const url = `${relay.url}?room=cue&scene=turns`;
  const page = await inGame(await openPage(browser, url, { t, ...NARROW }));
  const other = await joined(t, { room: "cue", name: "Bo" });
  await says(page, /Shot clock: \d+ s/);

  // From the far side of the ball, toward the pocket behind our bat.
  const fingerFor = async (point) => {
    const { x, y } = await onScreen(page, point);
    const scale = await page.evaluate(() => globalThis.carom.table.renderer.view.scale);
    return { x, y: y + 30 + 12 * scale };
  };
  await touch(page, "down", await fingerFor({ x: 250, y: 150 }));
  for (const x of [300, 350, 450]) await touch(page, "move", await fingerFor({ x, y: 150 }));
  await touch(page, "up", await fingerFor({ x: 450, y: 150 }));
  const { tick } = other.state;
  await until(() => other.state.tick > tick + 20);
  assert.deepEqual([other.balls[0].x, other.state.match.turn], [300, "left"]);

  await page.locator("#shoot").dispatchEvent("click"); // A mouse would steer on its way there.
  await says(page, "Foul: the cue ball was lost. Bo to play");
  await until(() => other.state.match.phase === "playing");
  other.move(280, 150);
  await says(page, "Nothing scored. Your turn");
});

test("a turn that runs out says so", async (t) => {
  const scene = JSON.parse(readFileSync(`${TEST_SCENES}/turns.json`));
  scene.match.idle = 0.5;
  await joined(t, { room: "clock", scene, name: "Bo" });
  await says(await enter(t, "room=clock"), "The shot clock ran out. Your turn");
});
