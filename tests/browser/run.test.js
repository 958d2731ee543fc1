// A runner's controls: the keyboard, a gamepad, and thumbs.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  IN_FIREFOX,
  NARROW,
  PHONE,
  SMALL,
  askClient,
  inGame,
  launchBrowser,
  nodeClient,
  openPage,
  startServer,
} from "./support.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer(), launchBrowser()])));
after(() => Promise.all([browser.close(), server.stop()]));

/** The opponent stands still. */
async function enter(t, room, scene, device) {
  const url = `${server.url}?room=${room}&scene=${scene}&bots=none`;
  const page = await inGame(await openPage(browser, url, { t, fps: 20, ...device }));
  await nodeClient(t, server.url).join({ room });
  return page;
}

/** Waits until the server's state has our runner with these members. */
const hasRunner = (page, wanted) =>
  page.waitForFunction((wanted) => {
    const { state, bat } = globalThis.carom.client;
    const same = ([key, value]) => String(state.bats[bat][key] ?? false) === String(value);
    return Object.entries(wanted).every(same);
  }, wanted);

test("keys run and kick a goal, and are let go for the chat and for another window", async (t) => {
  const page = await enter(t, "keys", "football", SMALL);
  await page.keyboard.down("KeyW");
  await hasRunner(page, { move: [0, -1] });
  await page.keyboard.press("KeyC");
  await hasRunner(page, { move: [0, 0] });
  await page.keyboard.up("KeyW");
  await page.keyboard.type("a wax");
  assert.equal(await page.getByLabel("Message").inputValue(), "a wax");
  await page.keyboard.press("Escape");

  await page.keyboard.down("ArrowLeft");
  await hasRunner(page, { move: [-1, 0] });
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await hasRunner(page, { move: [0, 0] });

  await page.waitForFunction(() => globalThis.carom.client.state.match.phase === "playing");
  await askClient(page, `request("place_bat", { bat: 0, x: 760, y: 240 })`);
  await askClient(page, `request("place_ball", { ball: 0, x: 800, y: 240 })`);
  await page.keyboard.down("Space");
  await hasRunner(page, { armed: true });
  await page.keyboard.down("ArrowRight");
  await page.waitForFunction(() => globalThis.carom.client.state.score.red === 1);
});

test("a gamepad runs and jumps", async (t) => {
  const page = await enter(t, "pad", "volley", SMALL);
  const hold = (axes, pressed) =>
    page.evaluate(
      ([axes, pressed]) => (navigator.getGamepads = () => [null, { axes, buttons: [{ pressed }] }]),
      [axes, pressed],
    );
  await hold([-1, 0], false);
  await hasRunner(page, { move: [-1, 0] });
  await hold([0.1, -0.1], true);
  await hasRunner(page, { move: [0, -1] });
  await page.waitForFunction(() => globalThis.carom.client.state.bats[0].y < 400);
  await hold([0, 0], false);
  await hasRunner(page, { move: [0, 0], y: 464 });
});

test("two thumbs run up a turned pitch and kick", { skip: IN_FIREFOX }, async (t) => {
  const page = await enter(t, "thumbs", "football", PHONE);
  const screen = await page.context().newCDPSession(page);
  const fingers = (type, ...touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  const box = await page.getByRole("button", { name: "kick" }).boundingBox();
  const kick = { id: 1, x: box.x + box.width / 2, y: box.y + box.height / 2 };
  const stick = { id: 0, x: 90, y: 540 };
  await fingers("touchStart", { ...stick, y: 600 });
  await fingers("touchMove", stick);
  await hasRunner(page, { move: [1, 0] });
  await fingers("touchStart", stick, kick);
  await hasRunner(page, { move: [1, 0], buttons: ["kick"] });
  await fingers("touchCancel");
  await hasRunner(page, { move: [0, 0], armed: false });
});

test("a stadium whose ball falls is not turned on a phone", async (t) => {
  const host = nodeClient(t, server.url);
  const body = "{width: 900, height: 200, ballPhysics: {gravity: [0, 0.05]}}";
  const { scene } = await (await fetch(`${server.url}api/import`, { method: "POST", body })).json();
  await host.join({ room: "falls", scene });
  const page = await inGame(await openPage(browser, `${server.url}?room=falls`, { t, fps: 5, ...NARROW }));
  // Once the view follows the runner, that is drawn large.
  await page.waitForFunction(
    (radius) => globalThis.carom.table.renderer.view.scale * radius > 10,
    scene.bats[0].radius,
  );
  assert.equal(await page.evaluate(() => globalThis.carom.table.renderer.view.turn), 0);
});
