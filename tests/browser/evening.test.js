// An evening of four people on phones and laptops, with a queue, a crash and bad Wi-Fi.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { seededRandom, startRelay } from "./relay.js";
import {
  NARROW,
  TEST_SCENES,
  askClient,
  inGame,
  launchBrowser,
  onScreen,
  openPage,
  openTab,
  press,
  says,
  startServer,
  touch,
  until,
} from "./support.js";

const PHONE = { ...NARROW, viewport: { width: 360, height: 640 } };
const BAT_RADIUS = 30;

/** Takes a player's bat to a point, by finger or mouse, and waits until it is there. */
async function steer(page, point) {
  const at = await onScreen(page, point);
  if (page.viewportSize().width > PHONE.viewport.width) {
    await page.mouse.move(at.x, at.y);
  } else {
    at.y += 30 + BAT_RADIUS * (await page.evaluate(() => globalThis.carom.table.renderer.view.scale));
    for (const action of ["down", "up"]) await touch(page, action, at);
  }
  await page.waitForFunction(({ x, y }) => {
    const { bats, state } = globalThis.carom.client;
    const arrived = bats.some((bat) => bat.mine && Math.hypot(bat.x - x, bat.y - y) < 3);
    return arrived || state.match.phase === "over";
  }, point);
}

const inPlay = (page) =>
  page.waitForFunction(() => {
    const { status, bat, state, players } = globalThis.carom.client;
    return status === "open" && bat !== null && state.match.phase === "playing" && !players.paused;
  });

/** The keeper steps aside, and the scorer pushes the ball from the centre spot into the goal. */
async function goal(scorer, keeper) {
  await Promise.all([scorer, keeper].map(inPlay));
  const [home, far, team] = (await askClient(scorer, "bat")) ? [500, 100, "right"] : [100, 500, "left"];
  const points = () => askClient(scorer, `state.score.${team}`);
  const before = await points();
  await steer(keeper, { x: far, y: 40 });
  await steer(scorer, { x: home, y: 150 });
  // The bat follows through until it is clear of the next serve, and goes home round the ball.
  const through = 300 + 80 * Math.sign(far - home);
  await steer(scorer, { x: through, y: 150 });
  await until(async () => (await points()) > before);
  for (const x of [through, home]) await steer(scorer, { x, y: 260 });
}

test("every result is right, and every replay is one tap away", async (t) => {
  const data = mkdtempSync(join(tmpdir(), "carom-evening-"));
  const flags = ["--scenes", TEST_SCENES, "--data", data, "--stall-limit", "600"];
  let server = await startServer(...flags);
  const random = seededRandom(1);
  const wifi = await startRelay(server.port, () => 10 + 40 * random());
  const browser = await launchBrowser();
  const errors = [];
  t.after(async () => {
    await Promise.all([browser.close(), wifi.stop(), server.stop()]);
    rmSync(data, { recursive: true });
  });
  const arrive = async (name, root, device) => {
    const url = `${root}?room=evening&scene=evening&unlisted=1`;
    const page = await openPage(browser, url, { name, fps: 10, ...device });
    errors.push(page.errors);
    return inGame(page);
  };
  const ada = await arrive("Ada", server.url);
  const bo = await arrive("Bo", wifi.url, PHONE);
  let cy = await arrive("Cy", server.url, NARROW);
  const di = await arrive("Di", wifi.url);
  await says(di, "You are number 2 in line");

  // The Wi-Fi stalls in the first match.
  await goal(ada, bo);
  wifi.hold();
  await says(ada, "Waiting for Bo");
  await says(bo, "Your connection has stalled");
  wifi.release();
  await goal(ada, bo);
  await says(ada, "You win!");
  await says(cy, "You are on next");

  // The server dies in the second, and Cy closes the tab and later opens the link again.
  await goal(cy, ada);
  await inPlay(cy);
  await server.stop("SIGKILL");
  await says(ada, "Reconnecting…");
  const link = cy.url();
  await cy.close();
  server = await startServer(...flags, "--port", `${server.port}`);
  await says(ada, "Waiting for Cy");
  await says(ada, "Their connection dropped.");
  cy = await inGame(await openTab(cy, link));
  await goal(cy, ada);
  await says(ada, "Cy wins");

  // Di's connection is lost without a word in the third, and Ada looks at the lobby.
  await goal(cy, di);
  await ada.locator("#leave").click();
  wifi.drop();
  await says(cy, "Waiting for Di");
  await ada.getByRole("link", { name: "Go back in" }).click();
  await inGame(ada);
  await until(async () => !(await askClient(cy, "players.paused")));
  await goal(di, cy);
  await goal(di, cy);
  await says(bo, "Di wins");
  assert.equal(await askClient(ada, "players.host"), await askClient(ada, "welcome.player"));

  const results = ["Di 2 – 1 Cy", "Ada 0 – 2 Cy", "Ada 2 – 0 Bo"];
  for (const page of [ada, bo, cy, di]) {
    await press(page, "Room");
    await says(page, results[0]);
    assert.deepEqual(await page.locator("#room-matches b").allTextContents(), results);
  }
  await Promise.all([ada, cy, di].map((page) => page.close()));

  await bo.goto(wifi.url);
  for (const [index, result] of results.entries()) {
    const opened = bo.context().waitForEvent("page");
    await bo.getByRole("link", { name: "Replay" }).nth(index).click();
    const replay = await opened;
    await replay.locator("#table[data-tick]").waitFor();
    const position = replay.getByLabel("Position");
    await position.fill(await position.getAttribute("max"));
    const [left, leftPoints, , rightPoints, right] = result.split(" ");
    const board = new RegExp(`^${left}${leftPoints}.*${right}${rightPoints}$`);
    await replay.locator("#scoreboard", { hasText: board }).waitFor();
    await replay.close();
  }
  assert.deepEqual(errors.flat(), []);
});
