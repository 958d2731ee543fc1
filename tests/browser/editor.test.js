// The scene editor, used with a mouse, keys and fingers.
/* global editor, carom */
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { startPrefixProxy } from "./relay.js";
import {
  PHONE,
  inGame,
  launchBrowser,
  nodeClient,
  onScreen,
  openPage,
  startServer,
  touch,
} from "./support.js";

const WINDOW = { viewport: { width: 1100, height: 620 } };
const HANDSET = { ...PHONE, deviceScaleFactor: 1 };
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer(), launchBrowser()])));
after(() => Promise.all([browser.close(), server.stop()]));

/** Waits until the server has looked at the file as it is now, and gives the status line. */
async function result(page) {
  await page.waitForFunction(() => document.getElementById("status").ariaBusy === "false");
  return page.textContent("#result");
}

async function openEditor(t, device = WINDOW, { url } = server) {
  const page = await openPage(browser, `${url}editor/`, { t, ...device });
  await result(page);
  return page;
}

async function openFile(page, name, content, opensAs = name.replace(".json", "")) {
  await page.setInputFiles("#file", { name, mimeType: "text/plain", buffer: Buffer.from(content) });
  await page.waitForFunction((name) => editor.library.table.name === name, opensAs);
}

async function saved(page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.keyboard.press("Control+s"),
  ]);
  return readFileSync(await download.path(), "utf8");
}

const sceneOf = async (page) => JSON.parse(await page.evaluate(() => editor.model.text));

/** Where points of the scene are in the window. They are a little off, as a hand's would be. */
function spots(page, points) {
  return page.evaluate((points) => {
    const { left, top } = editor.stage.canvas.getBoundingClientRect();
    return points
      .map(([x, y]) => editor.stage.view.toScreen({ x, y }))
      .map(({ x, y }) => [x + left + 1, y + top - 1]);
  }, points);
}

async function click(page, ...points) {
  for (const spot of await spots(page, points)) await page.mouse.click(...spot);
}

async function drag(page, ...points) {
  const [from, to] = await spots(page, points);
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to);
  await page.mouse.up();
}

async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

async function reload(page) {
  await page.reload();
  await result(page);
}

/** Another tab of the same browser. */
async function openTab(page, url = page.url()) {
  const tab = await page.context().newPage();
  tab.on("pageerror", (error) => page.errors.push(error));
  await tab.goto(url);
  await result(tab);
  return tab;
}

const press = (page, name) => page.getByRole("button", { name }).click();
const nameOf = (page) => page.textContent("#name");
const radiusOf = async (page) => (await sceneOf(page)).balls[0].radius;
const field = (page, label) => page.getByLabel(label, { exact: true });

test("a table is drawn, played on, saved and opened again, under a path prefix", async (t) => {
  const proxy = await startPrefixProxy(server.port, "/games/carom/");
  t.after(proxy.stop);
  const page = await openEditor(t, { ...WINDOW, fps: 5 }, proxy);
  await page.click("#new");
  await page.getByRole("button", { name: "Empty table" }).click();
  await page.click("#tool-wall");
  await click(page, [40, 200], [40, 140], [40, 140]);
  await click(page, [140, 40], [300, 60], [500, 40]);
  await page.keyboard.press("Enter");
  await page.keyboard.press("a");
  await click(page, [40, 140], [140, 40], [60, 80]);
  await page.keyboard.press("g");
  await drag(page, [40, 200], [40, 400]);
  await page.keyboard.press("p");
  await click(page, [200, 300]);
  await page.keyboard.press("b");
  await drag(page, [500, 300], [520, 300]);
  await page.keyboard.press("v");
  await drag(page, [10, 10], [600, 500]);
  await page.keyboard.press("m");
  await page.keyboard.press("Shift+M");
  await page.click("#tab-rules");
  await type(page, "Points", "9");
  await type(page, "Countdown", "0");
  await page.getByLabel("Overtime", { exact: true }).uncheck();
  assert.equal(await result(page), "Ready to play.");

  const scene = await sceneOf(page);
  assert.equal(scene.walls.length, 16);
  assert.deepEqual(scene.walls[7], { from: [960, 140], to: [860, 40], through: [940, 80] });
  assert.deepEqual(
    scene.goals.map(({ from, team }) => [from[0], team]),
    [
      [40, "right"],
      [960, "left"],
    ],
  );
  assert.deepEqual(
    scene.bats.map(({ x, team, area }) => [x, team, area[0]]),
    [
      [200, "left", 0],
      [800, "right", 500],
    ],
  );
  assert.deepEqual(
    [scene.balls.length, scene.balls[0].radius, scene.match.points, scene.match.overtime],
    [1, 20, 9, false],
  );

  const [game] = await Promise.all([page.waitForEvent("popup"), page.click("#play")]);
  await inGame(game);
  assert.deepEqual(await game.evaluate(() => carom.client.scene.walls), scene.walls);
  await game.waitForFunction(() => carom.client.players?.host === carom.client.welcome.player);
  await game.waitForFunction(() => carom.client.state.match.phase === "playing");
  const ball = await onScreen(game, { x: 460, y: 300 });
  await game.mouse.move(ball.x, ball.y);
  await game.waitForFunction(() => carom.client.state.bats[0].x > 450);
  await game.waitForFunction(() => carom.client.state.balls[0].x !== 500);
  const link = new URL(await page.getByLabel("Link to the room").inputValue());
  assert.equal(link.origin + link.pathname, proxy.url);
  const guest = nodeClient(t, server.url);
  await guest.join({ room: link.searchParams.get("room") });
  assert.deepEqual([guest.bat, guest.scene.walls.length], [1, 16]);
  await game.close();

  const text = await saved(page);
  assert.deepEqual(JSON.parse(text), scene);
  await page.reload();
  await result(page);
  assert.deepEqual(await sceneOf(page), scene);
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  assert.deepEqual((await sceneOf(page)).walls, []);
  await openFile(page, "again.json", text);
  assert.equal(await saved(page), text);
  assert.deepEqual(proxy.strays, []);
});

test("a scene opens and saves unchanged, and a stadium opens with its warnings", async (t) => {
  const page = await openEditor(t);
  const byHand =
    '\uFEFF// Mine\r\n{"size": [8e2, 600.0], /* soon */ "later": 12345678901234567890,}\r\n';
  for (const [index, text] of [read("tests/data/every-key.json"), byHand].entries()) {
    await openFile(page, `${index}.json`, text);
    await page.evaluate(() => ["table", "rules"].forEach((tab) => editor.inspector.open(tab)));
    assert.equal(await saved(page), text);
  }

  const stadium = `/*${"-".repeat(3 << 20)}*/${read("tests/data/stadiums/meadow.hbs")}`;
  await openFile(page, "meadow.hbs.txt", stadium, "meadow");
  assert.equal(await result(page), "Ready to play.");
  assert.match(await page.textContent("#notice li"), /: \d+ /);
  await openFile(page, "bad.hbs", "{\n  name: ?", "meadow");
  await page.getByText("line 2, column 9").waitFor();
  assert.ok((await sceneOf(page)).walls.length > 4);
});

test("an error is shown at its things, and is fixed there", async (t) => {
  const page = await openEditor(t);
  await drag(page, [500, 300], [180, 320]);
  assert.match(await result(page), /^balls\[0\]: starts overlapping bats\[0\]$/);
  assert.deepEqual(await page.evaluate(() => editor.stage.invalid.map(({ list }) => list)), [
    "balls",
    "bats",
  ]);
  await page.waitForSelector("#callout");
  const [callout, [[x, y]]] = [
    await page.locator("#callout").boundingBox(),
    await spots(page, [[180, 300]]),
  ];
  assert.ok(callout.x < x && x < callout.x + callout.width && Math.abs(y - callout.y) < 80);
  await page.keyboard.press("Control+z");
  assert.equal(await result(page), "Ready to play.");

  const odd = "<img src=x onerror=alert(1)>";
  const balls = [{ x: 4, y: 3, radius: 1, [odd]: 1, damping: 2 }];
  await openFile(page, `${odd}.json`, JSON.stringify({ size: [8, 6], title: odd, balls }));
  assert.match(await result(page), /unknown key/);
  await page.click("#show-problem");
  assert.equal(await page.textContent("#form .invalid .name"), odd);
  assert.equal(await page.locator("img").count(), 1);
  await page.click("#form .invalid button");
  assert.match(await result(page), /^balls\[0\]\.damping: /);
  assert.equal(await page.textContent("#form .invalid .name"), "Damping");
  await type(page, "Damping", "0.5");
  assert.equal(await result(page), "Ready to run.");

  await openFile(page, "broken.json", '{\n  "size": [8 6]\n}');
  assert.match(await result(page), /^line 2, column 14: /);
  await page.click("#show-problem");
  await page.keyboard.type(",7");
  assert.match(await result(page), /^No faults/);
  assert.deepEqual(await sceneOf(page), { size: [8, 7] });
});

test("a key that the schema gains has a field", async (t) => {
  const page = await openPage(browser, "", { t, ...WINDOW });
  const schema = JSON.parse(read("docs/scene.schema.json"));
  schema.properties.bats.items.properties.top_spin = { type: "number", default: 0 };
  await page.route("**/api/schema", (route) => route.fulfill({ json: schema }));
  await page.goto(`${server.url}editor/`);
  await page.getByTitle("All bats").click();
  await type(page, "Top spin", "2.5");
  await page.click("#tab-rules");
  await page.getByLabel("Name", { exact: true }).first().fill("home");
  await page.keyboard.press("Tab");
  const { bats, goals } = await sceneOf(page);
  assert.deepEqual(
    [bats[0].top_spin, bats[1].top_spin, bats[0].team, goals[0].team],
    [2.5, 2.5, "home", "home"],
  );
});

test("fingers draw, drag and pinch", async (t) => {
  const page = await openEditor(t, HANDSET);
  const session = await page.context().newCDPSession(page);
  const swipe = async (...frames) => {
    const all = await Promise.all(frames.map((fingers) => spots(page, fingers)));
    for (const [at, fingers] of [...all, []].entries()) {
      const type = at === 0 ? "touchStart" : fingers.length > 0 ? "touchMove" : "touchEnd";
      const touchPoints = fingers.map(([x, y], id) => ({ x, y, id }));
      await session.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
  };
  // The taps come first, since Chromium takes one just after a fast swipe as meant to stop it.
  await page.tap("#tool-wall");
  await swipe([[300, 500]]);
  await swipe([[700, 500]]);
  await page.tap("#finish");
  await page.tap("#tool-select");
  await swipe([[500, 300]], [[500, 200]], [[500, 100]]);
  const scale = await page.evaluate(() => editor.stage.view.scale);
  await swipe(
    [
      [400, 300],
      [600, 300],
    ],
    [
      [300, 300],
      [700, 300],
    ],
  );
  await page.waitForFunction(
    (scale) => Math.abs(editor.stage.view.scale / scale - 2) < 0.05,
    scale,
  );
  const { balls, walls } = await sceneOf(page);
  assert.deepEqual([balls[0].y, walls], [100, [{ from: [300, 500], to: [700, 500] }]]);
});

test("on a phone, text is typed at once, numbers have their keys, and the panel closes", async (t) => {
  const page = await openEditor(t, HANDSET);
  await page.tap("#tool-text");
  await page.touchscreen.tap(...(await spots(page, [[500, 580]]))[0]);
  await page.waitForSelector("#panel.open");
  await page.keyboard.type("Hello");
  await field(page, "x").tap();
  assert.equal(await field(page, "x").getAttribute("inputmode"), "decimal");
  await page.getByRole("button", { name: "±" }).tap();
  assert.ok(await page.isVisible("#tool-select"));
  await page.tap("#panel-close");
  assert.ok(await page.isHidden("#form"));
  const { text, x } = (await sceneOf(page)).markings[2];
  assert.deepEqual([text, x], ["Hello", -500]);
});

test("it asks for the access key, and says when Play is off", async (t) => {
  const strict = await startServer("--max-custom-bodies", "0", "--key", "sesame");
  t.after(() => strict.stop());
  const page = await openEditor(t, WINDOW, strict);
  assert.match(await result(page), /access key/);
  await type(page, "Access key", "sesame");
  await page.getByText("Play is off").waitFor();
  assert.ok(await page.isDisabled("#play"));
});

test("tabs keep their own tables, and share the changes to one", async (t) => {
  const page = await openEditor(t);
  await page.getByTitle("All balls").click();
  await type(page, "Radius", "21");
  const tab = await openTab(page, `${server.url}editor/`);
  await tab.getByTitle("All balls").click();
  await type(tab, "Radius", "22");
  await page.waitForFunction(() => editor.model.scene.balls[0].radius === 22);

  await tab.click("#new");
  await press(tab, "An experiment");
  await tab.waitForFunction(() => editor.library.table.name === "My experiment");
  assert.equal(await result(tab), "Ready to run.");
  assert.doesNotMatch(await tab.evaluate(() => editor.model.text), /damping|match|teams/);
  await tab.close();
  await reload(page);
  assert.equal(await radiusOf(page), 22);

  await openFile(page, "wrong.txt", "Dear Ada");
  await reload(page);
  await page.click("#open");
  const names = await page.$$eval("#tables .grow", (all) => all.map((one) => one.firstChild.data));
  assert.deepEqual(names, ["wrong.txt", "My experiment", "My table"]);
  await press(page, "Delete My table");
  await press(page, "Restore");
  await press(page, /^My table/);
  await page.keyboard.press("Control+z");
  assert.equal(await radiusOf(page), 21);

  await page.click("#name");
  await type(page, "Name of the open table", "Åsa's rink");
  await page.keyboard.press("Escape");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  assert.deepEqual(
    [download.suggestedFilename(), (await sceneOf(page)).title],
    ["Åsa's rink.json", "Åsa's rink"],
  );
});

test("a reload keeps a half-typed field, the rules that are switched off, and undo", async (t) => {
  const page = await openEditor(t);
  await page.click("#tab-rules");
  await type(page, "Points", "11");
  const { match } = await sceneOf(page);
  await field(page, "Match").click();
  await page.click("#tab-table");
  await field(page, "Description").pressSequentially("Half");
  await reload(page);
  await page.click("#tab-rules");
  await field(page, "Match").click();
  const scene = await sceneOf(page);
  assert.deepEqual([scene.description, scene.match], ["Half", match]);

  await page.focus("#table");
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await reload(page);
  await page.click("#undo");
  assert.deepEqual(await sceneOf(page), scene);
});

test("the drafts that version 0.1 stored open whole, once", async (t) => {
  const stored = JSON.parse(read("tests/data/editor-drafts-0.1.json"));
  const [own, shared] = Object.values(stored).map((items) => JSON.parse(items["carom.draft"]).text);
  const page = await openPage(browser, `${server.url}healthz`, { t, ...WINDOW });
  await page.evaluate((stored) => {
    for (const [name, items] of Object.entries(stored)) Object.assign(globalThis[name], items);
  }, stored);
  await page.goto(`${server.url}editor/`);
  await result(page);
  assert.equal(await saved(page), own);
  await reload(page);
  await page.click("#open");
  assert.equal(await page.locator("#tables li").count(), 2);
  await press(page, /^Åsa's rink/);
  assert.equal(await saved(page), shared);
});

test("a table that storage refuses is marked, outlives a reload, and is stored when it can be", async (t) => {
  const page = await openEditor(t);
  await openFile(page, "old.json", `{}${" ".repeat(5000)}`);
  await page.click("#open");
  await press(page, "Delete old");
  await page.keyboard.press("Escape");
  await page.evaluate(() => {
    for (let length = 1 << 22; length >= 1; length /= 2) {
      try {
        localStorage.setItem(`filler${length}`, "x".repeat(length));
      } catch {
        continue;
      }
    }
  });
  await page.getByTitle("All balls").click();
  await type(page, "Radius", "25");
  await page.getByText("This table is not stored").waitFor();
  const asked = [];
  page.on("dialog", (dialog) => (asked.push(dialog.type()), dialog.accept()));
  await reload(page);
  assert.deepEqual([await radiusOf(page), await page.isVisible("#unstored")], [25, true]);
  await page.click("#open");
  await press(page, "Erase old for good");
  await page.waitForSelector("#unstored", { state: "hidden" });
  assert.equal(await radiusOf(await openTab(page)), 25);
  assert.deepEqual(asked, ["beforeunload", "confirm"]);
});

test("a field shows what the table has, and undo works in fields and in Source", async (t) => {
  const page = await openEditor(t);
  const radius = async () => [await field(page, "Radius").inputValue(), await radiusOf(page)];
  await page.getByTitle("All balls").click();
  await type(page, "Radius", "12,5");
  assert.deepEqual(await radius(), ["12.5", 12.5]);
  await type(page, "Radius", "big");
  await page.getByText("“big” was not taken").waitFor();
  assert.deepEqual(await radius(), ["12.5", 12.5]);
  await page.keyboard.press("Control+z");
  assert.deepEqual(await radius(), ["20", 20]);
  await page.keyboard.press("Control+Shift+z");
  assert.deepEqual(await radius(), ["12.5", 12.5]);

  await page.click("#tab-source");
  await page.focus("#source");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("// one two");
  await page.keyboard.press("Control+z");
  await page.keyboard.type("!");
  assert.match(await page.evaluate(() => editor.model.text), /\n\/\/ one!$/);
});

test("the server's warnings are shown at their places, and fixed with one tap", async (t) => {
  const page = await openEditor(t);
  const scene = await sceneOf(page);
  const [east, west] = scene.goals;
  const onEdge = { ...west, from: [0, 200], to: [0, 400] };
  const tall = {
    size: [600, 1000],
    bats: [100, 900].map((y) => ({ x: 300, y, radius: 30, team: "left" })),
    goals: [
      { from: [200, 40], to: [400, 40], team: "right" },
      { from: [200, 960], to: [400, 960], team: "left" },
    ],
  };
  const swapped = [
    { ...east, team: west.team },
    { ...west, team: east.team },
  ];
  for (const [name, change, warning] of [
    ["edge", { goals: [east, onEdge] }, /can reach this goal/],
    ["copied", { goals: [east, swapped[1]] }, /"right" cannot score/],
    ["tall", tall, /Every bat plays for "left"/],
    ["renamed", { teams: [{ name: "<b>a" }, { name: "b" }] }, /not one of the teams/],
    ["swapped", { goals: swapped }, /the goal that it guards/],
    ["wide", { size: [1600, 600] }, /no bat's area reaches/],
  ]) {
    await openFile(page, `${name}.json`, JSON.stringify({ ...scene, ...change }));
    assert.match(await result(page), warning);
    await page.click("#fix");
    assert.equal(await result(page), "Ready to play.", name);
  }

  const both = { teams: [{ name: "left" }, { name: "right" }], goals: [{ ...east, team: "<b>" }, onEdge] };
  await openFile(page, "several.json", JSON.stringify({ ...scene, ...both }));
  assert.match(await result(page), /^"<b>" is not/);
  await page.click("#next-warning");
  assert.match(await result(page), /cannot score/);
  await click(page, [0, 300]);
  await page.locator("#callout", { hasText: "can reach this goal" }).waitFor();
});

test("on a phone, each mechanism is drawn, and the experiment waits for its class", async (t) => {
  const page = await openEditor(t, { ...HANDSET, fps: 10 });
  await page.tap("#new");
  await press(page, "An experiment");
  await page.waitForFunction(() => editor.library.table.name === "My experiment");
  const [game] = await Promise.all([page.waitForEvent("popup"), page.tap("#play")]);
  await game.waitForFunction(() => globalThis.carom?.client.players?.paused === "host");
  await game.locator("#lab-time", { hasText: "0.000 s" }).waitFor();
  await press(game, /^Step$/);
  await game.locator("#lab-time", { hasText: "0.017 s" }).waitFor();
  await game.reload();
  assert.equal(await (await inGame(game)).evaluate(() => carom.client.state.balls[0].x > 0.8), true);
  await game.close();
  await page.tap("#notice-close");

  for (const [tool, list, ...ends] of [
    ["rod", "joints", [0.8, 1.2], [1.2, 0.2]],
    ["spring", "joints", [2, 1.3], [2.4, 0.2]],
    ["paddle", "bats", [0.4, 0.8], [0.4, 1.4]],
    ["runner", "bats", [3.6, 0.8], [3.6, 0.8]],
    ["flipper", "flippers", [1.2, 2], [1.8, 2.2]],
    ["zone", "zones", [2.4, 1.4], [3.2, 2.2]],
    ["booster", "boosters", [0.6, 2.2], [0.6, 1.6]],
  ]) {
    const had = (await sceneOf(page))[list]?.length ?? 0;
    await page.click(`#tool-${tool}`); // A tap so soon after a swipe would only stop it.
    const [from, to] = (await spots(page, ends)).map(([x, y]) => ({ x, y }));
    await touch(page, "down", from);
    for (const action of ["move", "up"]) await touch(page, action, to);
    assert.equal((await sceneOf(page))[list]?.length, had + 1, tool);
  }
  assert.equal(await result(page), "Ready to play.");
  assert.deepEqual((await sceneOf(page)).joints.map(({ from }) => from), [0, 1]);
});

test("Play says so when the server is full or down", async (t) => {
  const small = await startServer("--max-rooms", "1");
  t.after(() => small.stop());
  await nodeClient(t, small.url).join({ room: "taken" });
  const page = await openEditor(t, WINDOW, small);
  await page.click("#play");
  await page.locator("#notice", { hasText: /was not opened.*The server says/ }).waitFor();
  await small.stop();
  await page.click("#play");
  await page.locator("#notice", { hasText: /was not opened.*cannot be reached/ }).waitFor();
  assert.equal(page.context().pages().length, 1);
});

test("a link carries a table, unless it is cut short or the table is too large", async (t) => {
  const page = await openEditor(t);
  const text = '\uFEFF// Åsa 🏒\r\n{"size": [8e2, 600]}';
  await openFile(page, "rink.json", text);
  await page.click("#share");
  const link = await page.getByLabel("Link to the table").inputValue();
  const friend = await openPage(browser, link, { t, ...WINDOW });
  await friend.waitForFunction(() => globalThis.editor?.library.table.name === "rink");
  assert.equal(await saved(friend), text);
  await friend.goto(link.slice(0, -4));
  await friend.getByText("cut short").waitFor();
  assert.equal(await nameOf(friend), "rink");

  await openFile(page, "noise.json", `{} // ${randomBytes(30_000).toString("hex")}`);
  await page.click("#share");
  await page.getByText("too large for a link").waitFor();
});

test("Run plays the table in place with no room, and Stop leaves the file as it was", async (t) => {
  const page = await openEditor(t);
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket));
  const scene = {
    size: [800, 400],
    teams: [{ name: "a" }, { name: "b" }],
    match: { points: 1, countdown: 600 },
    balls: [{ x: 400, y: 200, radius: 20 }],
    bats: [{ x: 100, y: 200, radius: 30, team: "a", max_speed: 900 }],
    goals: [{ from: [700, 0], to: [700, 400], team: "a" }],
  };
  await openFile(page, "shot.json", JSON.stringify(scene));
  const text = await page.evaluate(() => editor.model.text);
  for (const stop of [() => page.keyboard.press("Escape"), () => page.click("#run")]) {
    await page.click("#run");
    await page.waitForFunction(() => document.activeElement.id === "running");
    const position = await page.evaluate(() => editor.stage.view.toScreen({ x: 400, y: 200 }));
    const { x, y } = await page.locator("#running").boundingBox();
    await page.mouse.move(x + position.x, y + position.y);
    await page.waitForSelector("#run-score:has-text('a wins')");
    await page.keyboard.press("Control+a");
    await page.keyboard.press("Delete");
    await stop();
    assert.equal(await page.isVisible("#running"), false);
  }
  assert.equal(await page.evaluate(() => editor.model.text), text);
  assert.deepEqual(sockets, []);

  await openFile(page, "planets.json", read("server/scenes/planets.json"));
  await page.click("#run");
  await page.locator("#run-score", { hasText: /^\d+\.\d days$/ }).waitFor();

  await openFile(page, "bad.json", '{"size":[9,9],"balls":[{"x":1,"y":1,"radius":-1}]}');
  await page.click("#run");
  await page.waitForSelector("#notice:has-text('balls[0].radius')");
});
