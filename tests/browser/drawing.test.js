// What the page draws of spin, spheres, zones, joints, paddles and flippers, and where it looks.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { boxToShow } from "../../clients/web/table/camera.js";
import { TEST_SCENES, inGame, launchBrowser, openPage, startServer } from "./support.js";

let server, browser;
before(async () => {
  [server, browser] = await Promise.all([startServer("--scenes", TEST_SCENES), launchBrowser()]);
});
after(() => Promise.all([server.stop(), browser.close()]));

const openBench = async (t, room) =>
  inGame(await openPage(browser, `${server.url}?room=${room}&scene=workbench`, { t }));

/** Draws states of the room's scene on a canvas of its own size, and gives the colours at points. */
const colorsAt = (page, states, points) =>
  page.evaluate(
    async ([states, points]) => {
      const { Renderer, startOf } = await import("./table/renderer.js");
      const canvas = document.body.appendChild(document.createElement("canvas"));
      canvas.style = "width: 800px; height: 500px; position: fixed";
      const renderer = new Renderer(canvas);
      const { scene } = globalThis.carom.client;
      renderer.setScene(scene);
      renderer.fit();
      for (const state of states) renderer.draw({ ...startOf(scene), ...state });
      return points.map(([x, y]) => [...renderer.context.getImageData(x, y, 1, 1).data]);
    },
    [states, points],
  );

const isRed = ([red, green, blue]) => red > 2 * Math.max(green, blue);
const isBlue = ([red, green, blue]) => blue > 2 * Math.max(red, green);
const isCloth = ([red, green, blue]) => red < 30 && green > 1.3 * blue;

test("each new body is drawn where the state has it, and a cue is not", async (t) => {
  const page = await openBench(t, "bodies");
  const points = [[45, 385], [345, 382], [345, 309], [220, 440], [400, 440], [300, 150], [683, 101]];
  const [paddle, low, high, cue, unseen, rod, sand] = await colorsAt(page, [{}], points);
  assert.deepEqual([isRed(paddle), isBlue(low), isBlue(high)], [true, true, false]);
  assert.deepEqual([cue, unseen, rod, sand].map(isCloth), [true, true, false, false]);
  const raised = await colorsAt(page, [{ flippers: [{ angle: -0.4 }] }], points.slice(1, 3));
  assert.deepEqual(raised.map(isBlue), [false, true]);
});

test("a sphere's label goes the way that it rolls", async (t) => {
  const page = await openBench(t, "spheres");
  // An eighth of a turn to the right, in a quarter of a second.
  const balls = [{ id: 1, x: 60, y: 110, roll: [24 * Math.PI, 0] }];
  const states = [0, 15].map((tick) => ({ tick, balls }));
  const sides = await colorsAt(page, states, [[50, 110], [70, 110]]);
  assert.deepEqual(sides.map(([red]) => red > 150), [false, true]);
});

test("the page gets spin through the changes stream, and its buttons raise a flipper", async (t) => {
  const page = await openBench(t, "live");
  await page.waitForFunction(() => {
    const { balls } = globalThis.carom.client.state;
    return balls[0].roll[0] > 20 && balls[4].spin === 2 && balls[4].angle !== 0;
  });
  await page.evaluate(() => globalThis.carom.client.control({ buttons: ["left"] }));
  await page.waitForFunction(() => globalThis.carom.client.state.flippers[0].angle === -0.4);
});

test("the camera follows a runner only on a pitch too large to show whole", () => {
  const scene = { size: [4000, 2000], bats: [{ control: "run", radius: 11 }] };
  const state = { balls: [{ x: 3900, y: 1000 }], bats: [{ id: 0, x: 1000, y: 100 }] };
  const small = { width: 800, height: 400, scale: 0.2, turn: 0 };
  assert.deepEqual(boxToShow(scene, state, 0, small), [720, 20, 1520, 420]);
  assert.deepEqual(boxToShow(scene, state, null, small), [3200, 800, 4000, 1200]);
  assert.deepEqual(boxToShow(scene, state, 0, { ...small, scale: 1 }), [0, 0, 4000, 2000]);
  assert.deepEqual(boxToShow(scene, { ...state, view: [1, 2, 3, 4] }, 0, small), [1, 2, 3, 4]);
});
