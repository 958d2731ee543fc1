// A seat of buttons, how to play, effects and the lobby's order, all by way of pinball.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  IN_FIREFOX,
  NARROW,
  askClient,
  inGame,
  launchBrowser,
  nodeClient,
  openPage,
  press,
  says,
  startServer,
  until,
} from "./support.js";

const data = mkdtempSync(join(tmpdir(), "carom-"));
const [server, browser] = await Promise.all([startServer("--data", data), launchBrowser()]);
after(async () => {
  await Promise.all([browser.close(), server.stop()]);
  rmSync(data, { recursive: true });
});

const sitDown = async (t, room, options) =>
  inGame(await openPage(browser, `${server.url}?room=${room}&scene=pinball`, { t, fps: 10, ...options }));

/** Waits until the server has just these buttons held. */
const holds = (page, ...names) =>
  until(async () => String((await askClient(page, "state.bats[0].buttons")) ?? []) === String(names));

const isPlaying = (page) => until(() => askClient(page, "state.match.phase === 'playing'"));

const isLaunched = (page) => until(() => askClient(page, "state.message === undefined"));

test("keys and a gamepad work the flippers and the plunger", async (t) => {
  const page = await sitDown(t, "keys");
  await says(page, "← for the left flipper, → for the right flipper, and Space for launch");
  await isPlaying(page);
  for (const key of ["ArrowLeft", "KeyA", "Space"]) await page.keyboard.down(key);
  await holds(page, "left", "launch");
  for (const key of ["ArrowLeft", "Space"]) await page.keyboard.up(key);
  await holds(page, "left");
  await isLaunched(page);
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await holds(page);

  await page.evaluate(() => {
    globalThis.pad = { buttons: { 5: { pressed: true } } };
    navigator.getGamepads = () => [null, globalThis.pad];
  });
  await holds(page, "right");
  await page.evaluate(() => (globalThis.pad = null));
  await holds(page);
});

test("each finger holds its own button", { skip: IN_FIREFOX }, async (t) => {
  const page = await sitDown(t, "fingers", NARROW);
  await isPlaying(page);
  const screen = await page.context().newCDPSession(page);
  const send = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  const { x, y } = await page.getByRole("button", { name: "launch" }).boundingBox();
  const [left, right, plunger] = [
    { id: 0, x: 40, y: 500 },
    { id: 1, x: 280, y: 300 },
    { id: 2, x: x + 30, y: y + 20 },
  ];
  await send("touchStart", left, right, plunger);
  await holds(page, "left", "right", "launch");
  await send("touchEnd", left, plunger);
  await holds(page, "right");
  await isLaunched(page);
  await send("touchCancel");
  await holds(page);
});

test("how to play opens once, fits a small phone, and holds a lone game", async (t) => {
  const page = await sitDown(t, "first", { ...NARROW, untaught: true });
  const dialog = page.getByRole("dialog", { name: "How to play" });
  await dialog.getByText("You have three balls").waitFor();
  assert.ok(await dialog.evaluate((box) => box.scrollHeight <= box.clientHeight));
  await until(() => askClient(page, "players.paused"));
  await press(page, "Got it");
  await isPlaying(page);

  await page.reload();
  await inGame(page);
  assert.equal(await dialog.isVisible(), false);
  await press(page, "Room");
  await press(page, "How to play");
  await dialog.waitFor();
});

test("how to play leaves the host's own pause alone", async (t) => {
  const page = await sitDown(t, "paused");
  await page.keyboard.press("p");
  await until(() => askClient(page, "players.paused"));
  await page.keyboard.press("?");
  await press(page, "Got it");
  await askClient(page, "request('set_score', { team: 'player', score: 0 })");
  assert.equal(await askClient(page, "players.paused"), "host");
});

/** Gives a function that says whether the page has since made a noise and floated this text. */
async function watchFor(page, text) {
  await page.keyboard.press("Shift");
  await page.evaluate(() => {
    const seen = (globalThis.seen = new Set());
    CanvasRenderingContext2D.prototype.strokeText = (text) => seen.add(text);
    AudioBufferSourceNode.prototype.start = () => seen.add("noise");
    AudioBufferSourceNode.prototype.stop = () => {};
  });
  return () => page.evaluate((text) => globalThis.seen.has(text) && globalThis.seen.has("noise"), text);
}

test("an effect is heard and seen by a spectator, and in the replay", async (t) => {
  const host = nodeClient(t, server.url);
  await host.join({ room: "effects", scene: "pinball" });
  const page = await inGame(await openPage(browser, `${server.url}?room=effects&watch=1`, { t, fps: 10 }));
  const effect = { name: "splash", x: 200, y: 300, text: "<b>+1</b>" };
  const [live, from] = [await watchFor(page, effect.text), host.state.tick];
  await until(() => host.request("play_effect", effect).then(live), 100);
  await until(() => host.state.tick > from + 60);
  await host.request("end");
  const { recording } = await until(() => host.result);

  await page.goto(`${server.url}replay/?id=${recording}&tick=${from - 1}`);
  await page.locator("#table[data-tick]").waitFor();
  const replayed = await watchFor(page, effect.text);
  await press(page, "Play");
  await until(replayed, 100);
});

test("the lobby lists games by rank, and a replaced one can still be joined", async (t) => {
  const page = await openPage(browser, server.url, { t, ...NARROW });
  await page.locator("[data-scene=pinball]").waitFor();
  const names = await page.locator("#games li").evaluateAll((all) => all.map((li) => li.dataset.scene));
  assert.equal(names.slice(0, 6).join(" "), "football eight-ball minigolf pinball volley carrom");
  assert.ok(names.includes("pong") && !names.includes("pool"));
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.goto(`${server.url}?scene=pool`);
  assert.equal(await askClient(await inGame(page), "welcome.scene_name"), "pool");
});
