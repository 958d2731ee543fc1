// People stay who they are, nobody's score is lost to silence, and a host can run the room.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { startRelay } from "./relay.js";
import {
  NARROW,
  TEST_SCENES,
  askClient,
  inGame,
  launchBrowser,
  nodeClient,
  openPage,
  openTab,
  press,
  says,
  setHidden,
  startServer,
  until,
} from "./support.js";

const SITE_KEY = "the key that a site shares with its Carom server";

let server, browser, folder;
before(async () => {
  folder = mkdtempSync(join(tmpdir(), "carom-people-"));
  writeFileSync(join(folder, "key"), SITE_KEY);
  const flags = ["--scenes", TEST_SCENES, "--jwt-key", join(folder, "key")];
  [server, browser] = await Promise.all([startServer(...flags), launchBrowser()]);
});
after(async () => {
  await Promise.all([browser.close(), server.stop()]);
  rmSync(folder, { recursive: true });
});

const visit = (t, query, options) =>
  openPage(browser, `${server.url}?${query}`, { t, fps: 10, ...options });
const enter = async (t, query, options) => inGame(await visit(t, query, options));
const entryOf = (client, name) => client.players.players.find((player) => player.name === name);

async function joined(t, fields) {
  const client = nodeClient(t, server.url);
  await client.join({ program: false, identity: `the secret of ${fields.name}'s`.repeat(2), ...fields });
  await until(() => client.players);
  return client;
}

async function manage(page, name, action) {
  await press(page, `Manage ${name}`);
  await press(page, action);
}

test("a closed tab and a hidden one give their seat to the next, and a second tab does not", async (t) => {
  const first = await enter(t, "room=tabs&scene=goalless", { name: "Ada" });
  const bo = await joined(t, { room: "tabs", name: "Bo" });
  const [id, url] = [await askClient(first, "welcome.player"), first.url()];
  const idOf = async (page) => askClient(await inGame(page), "welcome.player");

  const second = await openTab(first, url);
  assert.notEqual(await idOf(second), id);
  await says(second, "Here you are Ada 3");
  await press(second, "Room");
  await press(second, "Leave");
  await says(second, "Pick a table.");

  await first.close();
  await until(() => entryOf(bo, "Ada").held);
  await second.goto(url);
  assert.equal(await idOf(second), id);

  await setHidden(second, true);
  await until(() => entryOf(bo, "Ada").away && bo.players.paused === "seat");
  const third = await openTab(second, url);
  assert.equal(await idOf(third), id);
  await says(second, "Playing elsewhere");
  await until(() => bo.players.paused === null);
  assert.equal(bo.players.host, id);
});

test("a host who looks at the lobby is still the host, until they leave for good", async (t) => {
  const page = await enter(t, "room=lobby&scene=goalless", { name: "Ada" });
  const sketch = nodeClient(t, server.url);
  await sketch.join({ room: "lobby", role: "spectator", name: "Sketch" });
  const bo = await joined(t, { room: "lobby", name: "Bo" });
  await page.locator("#scoreboard", { hasText: "Bo" }).waitFor();
  await page.locator("#leave").click();
  await press(page, "Leave");
  await page.getByRole("link", { name: "Go back in" }).click();
  await press(await inGame(page), "Room");
  await says(page, "You are the host");
  await press(page, "Leave");
  await until(() => bo.players.host === bo.welcome.player);
});

test("silence stops the clock and both are told; a hidden tab comes back", async (t) => {
  const relay = await startRelay(server.port, () => 20);
  t.after(relay.stop);
  const ada = await enter(t, "room=silence&scene=pong&bots=none", { name: "Ada" });
  const bo = await inGame(await openPage(browser, `${relay.url}?room=silence`, { t, name: "Bo", fps: 10 }));
  const running = () => until(async () => !(await askClient(ada, "players.paused")));
  await ada.locator("#scoreboard", { hasText: "Bo" }).waitFor();
  await running();

  relay.hold();
  await says(ada, "Waiting for Bo");
  await says(ada, /Their connection has stalled. Play goes on in \d+ s/);
  await says(bo, "Your connection has stalled");
  relay.release();
  await running();

  await setHidden(bo, true);
  await says(ada, "They are in another tab");
  await setHidden(bo, false);
  await running();
  assert.equal(await askClient(bo, "bat"), 1);
});

test("a score is wiped only by asking, or by a newcomer in a bot's place, and all are told", async (t) => {
  const ada = await enter(t, "room=score&scene=goalless", { name: "Ada" });
  await press(ada, "Add a bot");
  await ada.locator("#scoreboard", { hasText: "Bot" }).waitFor();
  const lead = async () => {
    await askClient(ada, `request("pause")`);
    await askClient(ada, `request("set_score", { team: "left", score: 1 })`);
  };
  await lead();
  const bo = await enter(t, "room=score", { name: "Bo" });
  await says(ada, "Bo has joined, so the match starts afresh");
  await says(bo, "You have joined, so the match starts afresh");

  await lead();
  await press(bo, "Room");
  await press(bo, "Just watch");
  await says(bo, "Give up your seat?");
  await bo.locator("#notice").getByRole("button", { name: "Just watch" }).click();
  await bo.waitForFunction(() => location.search.includes("watch=1"));
  await bo.reload();
  assert.equal(await askClient(await inGame(bo), "bat"), null);
  await press(bo, "Room");
  await press(bo, "Play");
  await ada.locator("#scoreboard", { hasText: /Bo$|Bo\d/ }).waitFor();

  for (const answer of ["Cancel", "Restart"]) {
    assert.equal(await askClient(ada, "state.score.left"), 1);
    await press(ada, "Room");
    await press(ada, "Restart");
    await says(ada, "The score is 1 – 0");
    await press(ada, answer);
  }
  await says(bo, "Ada restarted the match");
});

test("a result stays as it was when the winner leaves and a newcomer takes the seat", async (t) => {
  const ada = await joined(t, { room: "result", scene: "goalless", name: "Ada" });
  const bo = await enter(t, "room=result", { name: "Bo" });
  await until(() => ada.state.match.phase === "playing");
  await ada.request("set_score", { team: "left", score: 1 });
  await ada.request("end");
  await says(bo, "Ada wins");
  assert.equal(await bo.evaluate(() => document.activeElement.textContent), "Rematch");
  ada.close();
  await until(async () => !(await askClient(bo, "players.players.some(({ bat }) => bat === 0)")));
  const cy = await enter(t, "room=result", { name: "Cy" });
  assert.equal(await askClient(cy, "bat"), 0);
  for (const page of [bo, cy]) {
    assert.equal(await page.locator("#notice h2").textContent(), "Ada wins");
    await says(page, "Ada 1 – 0 Bo");
  }
});

test("players choose teams, and the host moves, swaps and benches them", async (t) => {
  const ada = await enter(t, "room=teams&scene=doubles&bots=none&team=right", { name: "Ada" });
  const bo = await joined(t, { room: "teams", name: "Bo" });
  const teams = () => ["Ada", "Bo"].map((name) => entryOf(bo, name).team).join();
  assert.equal(teams(), "right,left");
  await press(ada, "Room");
  await press(ada, "Join Left");
  await until(() => teams() === "left,left");
  await manage(ada, "Bo", "Move to Right");
  await until(() => teams() === "left,right");
  await joined(t, { room: "teams", name: "Cy", team: "left" });
  await manage(ada, "Bo", "Swap with Cy");
  await until(() => teams() === "left,left");
  await manage(ada, "Bo", "Make them watch");
  await until(() => bo.bat === null);
  await ada.getByLabel("Bench idle players").selectOption("30");
  await until(() => bo.players.idle === 30);
  await manage(ada, "Bo", "Make host");
  await says(ada, "Bo is now the host");

  await bo.request("bots", { bots: "easy" });
  await bo.request("idle", { seconds: 1 });
  await says(ada, "You were idle, so you are now watching");
});

test("chat stays text, says when it is too fast, and a mute outlasts a reload", async (t) => {
  const ada = await joined(t, { room: "chat", scene: "goalless", name: "Ada" });
  const heard = [];
  ada.on("chat", ({ name, text }) => heard.push(`${name}: ${text}`));
  const bo = await enter(t, "room=chat", { name: "Bo", ...NARROW });
  await ada.request("chat", { text: "<b>hello</b>" });
  await says(bo, "Ada: <b>hello</b>");
  await bo.keyboard.press("c");
  await bo.keyboard.type("pals w/ map");
  await bo.keyboard.press("Enter");
  await bo.locator("#chat-log", { hasText: "Ada <b>hello</b>Bo pals w/ map" }).waitFor();
  await until(() => heard.at(-1) === "Bo: pals w/ map");

  await bo.evaluate(() => {
    const form = document.querySelector("#chat-panel form");
    for (let n = 0; n < 8; n++) (form.elements[0].value = "again"), form.requestSubmit();
  });
  await says(bo, "That was too much at once.");
  assert.equal(await bo.getByLabel("Message").inputValue(), "again");

  await ada.request("mute", { player: entryOf(ada, "Bo").id, muted: true });
  await says(bo, "The host has muted you");
  await bo.reload();
  await press(await inGame(bo), "Chat");
  assert.ok(await bo.getByLabel("Message").isDisabled());
});

test("a password, a lock and a ban each say so, and a ban spares the same address", async (t) => {
  const ada = await enter(t, "room=door&scene=goalless", { name: "Ada" });
  await press(ada, "Room");
  await ada.getByLabel("Room password").fill("sesame");
  await press(ada, "Set");
  await says(ada, "Newcomers now need the password");
  const bo = await visit(t, "room=door", { name: "Bo" });
  for (const [title, password] of [
    ["This room has a password", "barley"],
    ["Wrong password", "sesame"],
  ]) {
    await says(bo, title);
    await bo.locator("#notice input").fill(password);
    await press(bo, "Enter");
  }
  await manage(ada, "Bo", "Ban");
  await says(bo, "You were removed");
  await bo.reload();
  await says(bo, "The host has banned you from this room.");
  await joined(t, { room: "door", name: "Cy", password: "sesame" });

  await press(ada, "Let back in");
  await ada.getByLabel("Lock the room").check();
  await says(ada, "The room is locked");
  await bo.reload();
  await says(bo, "This room is locked");
  await ada.reload();
  await press(await inGame(ada), "Room");
  await ada.getByLabel("Lock the room").uncheck();
  await says(ada, "The room is unlocked");
  await press(bo, "Try again");
  await says(bo, "You are number 1 in line");
});

test("a site vouches for a player by a link, and a stale link says so", async (t) => {
  const signed = (seconds) => {
    const claims = { sub: "7", name: "Grace", aud: "carom", exp: Math.floor(Date.now() / 1000) + seconds };
    const parts = [{ alg: "HS256", typ: "JWT" }, claims];
    const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${text}.${createHmac("sha256", SITE_KEY).update(text).digest("base64url")}`;
  };
  const grace = await enter(t, `room=site&scene=goalless#jwt=${signed(600)}`, { name: "Other" });
  assert.doesNotMatch(await grace.evaluate(() => location.href), /jwt/);
  await press(grace, "Room");
  await grace.locator("#players li", { hasText: "Grace" }).getByText("signed in").waitFor();

  const late = await visit(t, `room=site&jwt=${signed(-600)}`, { name: "Grace" });
  await says(late, "Your sign-in was not accepted");
  await press(late, "Join as a guest");
  await says(late, "Here you are Grace 2");
});

test("the example referee carries on with its match after a reload", async (t) => {
  const page = await openPage(browser, `${server.url}examples/`, { t, fps: 10 });
  await press(page, "Referee a match");
  const link = () => page.locator("#potato-link").getAttribute("href");
  const room = new URL(await link()).searchParams.get("room");
  const seat = (name) => until(() => joined(t, { room, name, create: false }).catch(() => null));
  const [ada] = [await seat("Ada"), await seat("Bo")];
  await until(() => ada.balls.length === 1);
  const [{ id }] = ada.balls;
  await page.reload();
  assert.ok((await link()).endsWith(room));
  await until(() => ada.state.score.left + ada.state.score.right === 1 && ada.balls.length === 2);
  assert.equal(ada.balls[0].id, id);
});
