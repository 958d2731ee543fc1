// The player of recordings, and a game page that outlives its server.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { inGame, launchBrowser, nodeClient, openPage, startServer, until } from "./support.js";

const KEPT = new URL("../data/recordings/format-1.carom", import.meta.url);
const EXPECTED = JSON.parse(readFileSync(new URL("expected.json", KEPT)));
const ID = "20260101-120000-000-0123456789abcdef01234567";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

/** A folder for --data that holds the kept recording, and a way to start servers on it. */
function archive(t) {
  const data = mkdtempSync(join(tmpdir(), "carom-"));
  mkdirSync(join(data, "recordings"));
  copyFileSync(KEPT, join(data, "recordings", `${ID}.carom`));
  const servers = [];
  t.after(async () => {
    await Promise.all(servers.map((server) => server.stop()));
    rmSync(data, { recursive: true });
  });
  return async (...flags) => servers[servers.push(await startServer("--data", data, ...flags)) - 1];
}

const tickOn = async (page) => Number(await page.locator("#table").getAttribute("data-tick"));
const showsTick = (page, tick) => page.locator(`#table[data-tick="${tick}"]`).waitFor();
const scoreOn = async (page) => (await page.locator("#scoreboard b").allTextContents()).map(Number);
const scoreAt = (tick) => Object.values(EXPECTED.scores.findLast(([from]) => from <= tick)[1]);

test("a recording is found from the lobby, played, sought, shared and downloaded", async (t) => {
  const server = await archive(t)();
  const page = await openPage(browser, server.url, { t });
  await page.getByRole("link", { name: "Recordings" }).click();
  assert.match(await page.locator("#recordings li").first().textContent(), /ZoëRally · 0:00/);
  assert.deepEqual(await page.locator("#recordings .tag").allTextContents(), ["abandoned", "abandoned"]);
  await page.getByRole("link", { name: "Watch" }).first().click();
  await page.getByText("Zoë won.").waitFor();
  assert.deepEqual([await tickOn(page), await page.locator("#seek").getAttribute("min")], [390, "361"]);
  const table = await fetch(await page.getByRole("link", { name: "CSV" }).getAttribute("href"));
  assert.match(await table.text(), /^tick,.*\n361,.*\n390,[^\n]*\n$/s);
  await page.getByRole("link", { name: "CSV" }).click();
  await page.getByLabel("Numbers").selectOption(",");
  const [file] = await Promise.all([page.waitForEvent("download"), page.click("#csv-save")]);
  assert.match(readFileSync(await file.path(), "utf8"), /^\ufefftick;time;[^.]*\n390;6,5;[^.]*$/);

  await page.goto(`${server.url}replay/?id=${ID}`);
  await until(async () => (await tickOn(page)) > 5);

  await page.getByLabel("Speed").selectOption("8");
  await showsTick(page, 420);
  assert.match(await page.locator("#hint").textContent(), /Zoë won\.$/);
  await page.getByRole("button", { name: "Play" }).waitFor();

  for (const tick of [310, 40]) {
    await page.getByLabel("Position").fill(`${tick}`);
    await showsTick(page, tick);
    assert.deepEqual(await scoreOn(page), scoreAt(tick));
  }
  await page.getByLabel("Speed").selectOption("0.1");
  await page.getByLabel("Position").press(".");
  await showsTick(page, 41);
  await page.getByRole("button", { name: "Play" }).click();
  await until(async () => (await tickOn(page)) > 42);
  await page.getByRole("button", { name: "Pause" }).click();

  const saving = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download" }).click();
  assert.deepEqual(readFileSync(await (await saving).path()), readFileSync(KEPT));

  await page.getByLabel("Position").fill("305");
  await page.getByRole("button", { name: "Copy a link" }).click();
  const link = await until(() => page.locator("#link").inputValue());
  await page.goto("about:blank");
  await page.goto(link);
  await showsTick(page, 305);
  assert.deepEqual(await scoreOn(page), scoreAt(305));
});

test("keys work after any control, and a pause at 8× shows what its link shows", async (t) => {
  const server = await archive(t)();
  const page = await openPage(browser, `${server.url}replay/?id=${ID}&tick=40`, { t });
  await showsTick(page, 40);
  await page.getByLabel("Speed").selectOption("0.1");
  await page.getByLabel("Speed").press("ArrowRight");
  await showsTick(page, 340);
  assert.equal(await page.getByLabel("Speed").inputValue(), "0.1");
  await page.locator("#goals button").last().click();
  await page.keyboard.press("Space");
  await page.getByRole("button", { name: "Play" }).waitFor();

  await page.getByLabel("Position").fill("0");
  await page.getByLabel("Speed").selectOption("8");
  await page.evaluate(async () => {
    const { dataset } = document.querySelector("#table");
    document.querySelector("#play").click();
    while (dataset.every !== "8") await new Promise(requestAnimationFrame);
    document.querySelector("#play").click();
  });
  await page.locator('#table[data-every="1"]').waitFor();
  const picture = () => page.evaluate(() => document.querySelector("#table").toDataURL());
  const [tick, paused] = [await tickOn(page), await picture()];
  await page.goto(`${server.url}replay/?id=${ID}&tick=${tick}`);
  await showsTick(page, tick);
  assert.ok(paused === (await picture()), "the pictures differ");

  await page.setViewportSize({ width: 320, height: 568 });
  await page.goto(`${server.url}replay/`);
  assert.ok((await page.locator("#recordings .grow").first().boundingBox()).width > 280);
});

test("the list asks for the key, keeps names as text, and explains a missing file", async (t) => {
  const server = await archive(t)("--key", "sesame");
  const client = nodeClient(t, server.url);
  await client.join({ room: "<i>a</i>", name: "<img src=x>", key: "sesame" });
  await until(() => client.state?.tick > 1);

  const page = await openPage(browser, `${server.url}replay/`, { t });
  await page.getByLabel("Access key").fill("barley");
  await page.getByRole("button", { name: "Open" }).click();
  await page.getByText("That access key is wrong").waitFor();
  await page.getByLabel("Access key").fill("sesame");
  await page.getByRole("button", { name: "Open" }).click();
  await page.locator("#recordings li", { hasText: /<img src=x>.*<i>a<\/i>/ }).waitFor();
  for (const id of [ID.replace("0123", "ffff"), "../rooms"]) {
    await page.goto(`${server.url}replay/?id=${id}`);
    await page.getByText("There is no such recording").waitFor();
  }
});

test("a match plays across its files, and keeps its names once the winner has left", async (t) => {
  const server = await archive(t)("--max-recording", "2048");
  const [ada, bo] = [nodeClient(t, server.url), nodeClient(t, server.url)];
  await ada.join({ room: "a", scene: "pong", name: "Ada" });
  await bo.join({ room: "a", name: "Bo" });
  await until(() => ada.state?.match.phase === "playing");
  const files = async () => (await (await fetch(`${server.url}api/recordings`)).json()).recordings;
  // The list may be a file behind, and that one may have begun before the match.
  const wanted = (await files()).length + 2;
  await until(async () => (ada.move(0, 400 * Math.random()), (await files()).length >= wanted));
  await ada.request("set_score", { team: "right", score: 99 });
  const { recording, first_tick, last_tick } = await until(async () => {
    const answer = await fetch(`${server.url}api/matches?status=finished`);
    return (await answer.json()).matches.find(({ title }) => title === ada.scene.title);
  });
  bo.close();
  await until(() => ada.state.tick > last_tick + 30);

  const link = `${server.url}replay/?id=${recording}&from=${first_tick}`;
  const page = await openPage(browser, `${link}&to=${last_tick}&tick=0`, { t });
  await showsTick(page, first_tick);
  assert.ok(!(await page.locator("#download").getAttribute("href")).includes(recording));
  await page.getByLabel("Speed").selectOption("4");
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByText("Bo won.").waitFor();
  assert.equal(await tickOn(page), last_tick);
  await page.goto(`${link}&tick=${last_tick + 30}`);
  await page.getByText("Bo won.").waitFor();
});

test("a lobby without --data has no link to recordings", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const page = await openPage(browser, server.url, { t });
  await page.locator("#games li").first().waitFor();
  assert.equal(await page.getByRole("link", { name: "Recordings" }).count(), 0);
});

test("an open page resumes by itself after a kill and a restart", async (t) => {
  const start = archive(t);
  const server = await start();
  const page = await inGame(await openPage(browser, `${server.url}?room=a&scene=pong`, { t }));
  const ask = (code) => page.evaluate(`globalThis.carom.client.${code}`);
  const token = await ask("welcome.token");
  await ask(`request("set_score", { team: "left", score: 3 })`);
  await until(async () => {
    const { recordings } = await (await fetch(`${server.url}api/recordings`)).json();
    const saved = await (await fetch(`${server.url}api/recordings/${recordings[0].id}`)).json();
    return saved.summary.score.left >= 3;
  });
  const tick = await ask("state.tick");
  await server.stop("SIGKILL");
  await until(async () => (await ask("status")) === "reconnecting");

  await start("--port", `${server.port}`);
  await until(async () => (await ask("status")) === "open" && (await ask("state.tick")) > tick + 30);
  assert.equal(await ask("welcome.token"), token);
  assert.ok((await scoreOn(page))[0] >= 3);
});
