// The controls of cue seats, in real pages.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Guide } from "../../clients/web/page/controls/cue-guide.js";
import { Simulation, loadEngine } from "../../clients/web/simulation.js";
import { bearing, cueBalls, distance } from "../../clients/web/table/cues.js";
import {
  ENGINE,
  PHONE,
  TEST_SCENES,
  askClient,
  inGame,
  launchBrowser,
  nodeClient,
  onScreen,
  openPage,
  says,
  startServer,
  touch,
  until,
} from "./support.js";

let server, browser;
before(async () => {
  [server, browser] = await Promise.all([startServer("--scenes", TEST_SCENES), launchBrowser()]);
});
after(() => Promise.all([browser.close(), server.stop()]));

const enter = async (t, query, options) =>
  inGame(await openPage(browser, `${server.url}?${query}`, { t, fps: 15, ...options }));
const near = (got, wanted, slack) => assert.ok(Math.abs(got - wanted) <= slack, `${got} is not ${wanted}`);
const ballOf = ({ state }, id) => state.balls.find((ball) => ball.id === id);

/** A host that sits out, and keeps each event. */
async function referee(t, room, scene) {
  const host = Object.assign(nodeClient(t, server.url), { seen: [] });
  host.on("event", (event) => host.seen.push(event));
  await host.join({ room, scene, role: "spectator", bots: "none", exact: true });
  await until(() => host.state);
  return host;
}

const shots = (host) => host.seen.filter(({ type }) => type === "shot");
const seesTurn = (page) => page.waitForSelector("#cue:not(.waiting)");

async function drag(page, from, to) {
  await touch(page, "down", from);
  await touch(page, "move", to);
  await touch(page, "up", to);
}

/** The window's point at these shares of an element's width and height. */
async function pointIn(page, selector, right, down) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  return { x: x + right * width, y: y + down * height };
}

test("eight-ball is played to its end by mouse, keys and touch, with no shot by accident", async (t) => {
  const host = await referee(t, "eight", "eight-ball");
  const ada = await enter(t, "room=eight", { name: "Ada" });
  const bo = await enter(t, "room=eight", { name: "Bo", ...PHONE, deviceScaleFactor: 1 });
  await says(bo, "Ada to break");
  await seesTurn(ada);
  const aimOf = (bat) => bearing(host.state.bats[bat], ballOf(host, 0));

  await ada.keyboard.press("Space");
  const [from, to] = await Promise.all([ballOf(host, 0), { x: 1.5, y: 0.5 }].map((at) => onScreen(ada, at)));
  await ada.mouse.move(from.x, from.y);
  await ada.mouse.down();
  await ada.mouse.move(to.x, to.y);
  await ada.mouse.up();
  await until(() => ballOf(host, 0).y < 0.52);
  near(ballOf(host, 0).x, 0.764, 0.001); // It stays behind the line.

  const mark = await onScreen(ada, { x: 1.764, y: 1 });
  await ada.mouse.dblclick(mark.x, mark.y);
  await until(() => Math.abs(aimOf(0) - Math.atan(0.5)) < 0.02);
  const before = aimOf(0);
  await ada.keyboard.press("ArrowLeft");
  await until(() => aimOf(0) < before - 0.003);
  await bo.keyboard.press("ArrowUp");
  await bo.keyboard.press("Space");
  assert.equal(await bo.locator("#cue-shoot").isDisabled(), true);
  assert.deepEqual(shots(host), []);

  // Soft back spin into a ball at the jaws, so that the table is soon still.
  const [ball, pocket] = [{ x: 1.4, y: 0.25 }, { x: 1.4, y: 0 }];
  await host.request("place_ball", { ball: 1, ...ball });
  await host.request("place_ball", { ball: 0, x: 1.4, y: 0.4 });
  await ada.waitForFunction(() => !globalThis.carom.client.state.hand);
  const up = await onScreen(ada, ball);
  await ada.mouse.click(up.x, up.y);
  for (const key of ["v", "v", "Space", "Space"]) await ada.keyboard.press(key);
  await until(() => host.seen.some(({ type }) => type === "rest"));
  assert.equal(shots(host).length, 1);
  assert.ok(ballOf(host, 1).held && ballOf(host, 0).y > 0.4, "the ball drops, and the white draws back");
  await says(bo, "Ada to play");

  // Ada misses everything, and Bo pockets the eight from ball in hand.
  await seesTurn(ada);
  const low = await pointIn(ada, "#cue-power", 0.5, 0.95);
  await ada.mouse.click(low.x, low.y);
  await ada.keyboard.press("Space");
  await says(bo, "Foul: no ball was hit. Bo has ball in hand");
  await seesTurn(bo);
  await host.request("place_ball", { ball: 8, ...ball });
  await drag(bo, await onScreen(bo, ballOf(host, 0)), await onScreen(bo, { x: 1.4, y: 0.36 }));
  await until(() => distance(ballOf(host, 0), { x: 1.4, y: 0.36 }) < 0.02);
  const tap = await onScreen(bo, pocket);
  await drag(bo, tap, tap);
  await until(() => Math.abs(aimOf(1) + Math.PI / 2) < 0.05);
  // The loupe copies its lens to the table.
  await bo.evaluate(
    () =>
      new Promise((resolve) => {
        const { context } = globalThis.carom.table.renderer;
        context.drawImage = (...args) => {
          if (args[0].width === 108) resolve(delete context.drawImage);
          CanvasRenderingContext2D.prototype.drawImage.apply(context, args);
        };
      }),
  );
  const coarse = aimOf(1);
  const wheel = await pointIn(bo, "#cue-aim", 0.5, 0.3);
  await drag(bo, wheel, { ...wheel, y: wheel.y + 30 });
  await until(() => Math.abs(aimOf(1) - coarse - Math.PI / 180) < 0.003);
  const soft = await pointIn(bo, "#cue-power", 0.5, 0.7);
  await drag(bo, soft, soft);
  assert.equal(shots(host).length, 2);
  await bo.locator("#cue-shoot").click();
  await says(ada, "Ada wins: the eight went down too early");

  await host.request("restart");
  await says(ada, "Bo to break");
  await seesTurn(bo);
  assert.equal(await bo.locator("#cue-shoot").isDisabled(), true);
});

test("the keys move a ball along its line and past another, and choose among a seat's balls", async (t) => {
  const host = await referee(t, "line", "baseline");
  const page = await enter(t, "room=line", { ...PHONE, deviceScaleFactor: 1 });
  await page.waitForSelector("#cue.below:not(.waiting)");
  assert.equal(await page.locator("#cue-spin").isVisible(), false);

  await host.request("give_ball", { ball: 0, bat: 0, from: [100, 320], to: [300, 320] });
  await until(() => askClient(page, "state.hand"));
  await page.keyboard.press("w");
  await page.keyboard.down("d");
  await until(() => ballOf(host, 0).x === 300);
  await page.keyboard.up("d");
  assert.equal(ballOf(host, 0).y, 320);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Space");
  await until(() => host.seen.some(({ type }) => type === "rest"));
  near(ballOf(host, 0).y, 320 - (900 * 0.49 ** 2) ** 2 / 1800, 0.5);

  // While that ball ran, the cue went to the seat's other one.
  await page.waitForFunction((tick) => globalThis.carom.client.state.tick >= tick, host.state.tick);
  for (const id of [0, 2]) {
    const at = await onScreen(page, ballOf(host, id));
    await drag(page, at, at);
  }
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Space");
  await until(() => shots(host).length === 2);
  assert.equal(shots(host)[1].ball, 0);
  assert.ok(!(await page.evaluate(() => [...globalThis.toasts].join())).includes("cannot"));
});

test("the guide shows the ghost ball, and the way that the struck ball then goes", async () => {
  await loadEngine(ENGINE);
  const file = await (await fetch(`${server.url}api/scenes/eight-ball`)).json();
  const game = new Simulation({ ...file, match: undefined, rules: undefined });
  game.command("place_ball", { ball: 1, x: 1.2, y: 0.8 });
  const { scene, state } = game;
  const [ball, ...others] = cueBalls(scene, state, 0);
  assert.deepEqual([ball.id, others], [0, []]);

  const guide = new Guide();
  await new Promise(setImmediate);
  const shot = { ball: 0, velocity: [2, 0], tip: [0.3, 0] };
  const { ghost, object } = guide.trace(scene, state, 0, ball, shot);
  near(distance(ghost, { x: 1.2, y: 0.8 }), 2 * ball.radius, 1e-6);
  near(ghost.y, ball.y, 1e-6);
  game.control({ shot });
  game.step(40);
  near(bearing(object[0], object.at(-1)), bearing(object[0], ballOf(game, 1)), 1e-3);
  const miss = guide.trace(scene, state, 0, ball, { ball: 0, velocity: [0, 0.2] });
  assert.equal(miss.ghost, undefined);
});
