// Pages that can reach only the real HAProxy, with server/deploy/haproxy.cfg, follow their room.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { inGame, launchBrowser, openPage, startServer, until } from "./support.js";

const CONFIG = fileURLToPath(new URL("../../server/deploy/haproxy.cfg", import.meta.url));
const KEPT = new URL("../data/recordings/format-1.carom", import.meta.url);

let browser, disks;
before(async () => {
  disks = mkdtempSync(join(tmpdir(), "carom-"));
  browser = await launchBrowser();
});
after(async () => {
  await browser.close();
  rmSync(disks, { recursive: true });
});

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Starts a program that is to listen on `port`, and ends it after the test. */
async function startListener(t, port, [program, ...args], env) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: "ignore" });
  const exited = once(child, "close");
  t.after(() => (child.kill("SIGKILL"), exited));
  await until(() => {
    const probe = connect(port, "127.0.0.1");
    return once(probe, "connect").then(
      () => probe.destroy(),
      () => false,
    );
  });
}

async function startFleet(t, flagsOf = () => []) {
  const [redis, front] = await Promise.all([freePort(), freePort()]);
  const url = `http://127.0.0.1:${front}/`;
  await startListener(t, redis, ["redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", ""]);
  const flags = ["--redis", `redis://127.0.0.1:${redis}`, "--public-url", url];
  const nodes = await Promise.all(
    [..."abc"].map((name) => startServer(...flags, "--node", name, ...flagsOf(name))),
  );
  t.after(() => Promise.all(nodes.map((node) => node.stop("SIGKILL"))));
  const [a, b, c] = nodes.map((node) => `127.0.0.1:${node.port}`);
  await startListener(t, front, ["haproxy", "-db", "-f", CONFIG], {
    CAROM_FRONT: `127.0.0.1:${front}`,
    CAROM_NODE_A: a,
    CAROM_NODE_B: b,
    CAROM_NODE_C: c,
  });
  return { url, nodes };
}

const seatOf = (page) =>
  page.evaluate(() => ["player", "bat", "token"].map((key) => globalThis.carom.client.welcome[key]));

test("two pages keep their seats through a drain and a kill", async (t) => {
  const { url, nodes } = await startFleet(t);
  const sockets = [];
  const pages = [];
  for (const name of ["Ada", "Bo"]) {
    const page = await openPage(browser, url, { t, name });
    page.on("websocket", (socket) => sockets.push(socket.url()));
    await page.goto(`${url}?room=a&scene=playground`);
    await inGame(page);
    await page.evaluate(() => {
      const { client } = globalThis.carom;
      Object.assign(globalThis, { states: 0, statuses: [] });
      client.on("welcome", () => (globalThis.states = -10));
      client.on("state", () => globalThis.states++);
      client.on("status", (status) => globalThis.statuses.push(status));
    });
    pages.push(page);
  }
  const seats = await Promise.all(pages.map(seatOf));

  async function stopOwner(signal) {
    const owner = nodes.find((node) => !node.gone && node.log().includes("event=room_open"));
    await Promise.all(pages.map((page) => page.evaluate(() => (globalThis.states = NaN))));
    owner.gone = true;
    await owner.stop(signal);
    await Promise.all(pages.map((page) => page.waitForFunction(() => globalThis.states > 0)));
    assert.deepEqual(await Promise.all(pages.map(seatOf)), seats);
  }

  await stopOwner("SIGTERM");
  for (const page of pages) assert.deepEqual(await page.evaluate(() => globalThis.statuses), []);
  await stopOwner("SIGKILL");

  assert.ok(sockets.some((socket) => socket.includes("?node=")));
  assert.deepEqual(new Set(sockets.map((socket) => new URL(socket).host)), new Set([new URL(url).host]));
});

test("through the front, a match that one node recorded is listed and played by all", async (t) => {
  mkdirSync(join(disks, "node-3", "recordings"), { recursive: true });
  copyFileSync(KEPT, join(disks, "node-3", "recordings", `20260101-120000-000-${"c".repeat(24)}.carom`));
  const { url } = await startFleet(t, () => ["--data", disks]);
  const page = await openPage(browser, url, { t });
  const statuses = new Set();
  page.on("response", (answer) => answer.url().includes("/api/") && statuses.add(answer.status()));
  await page.getByRole("link", { name: "Recordings" }).click();
  await page.getByRole("link", { name: "Watch" }).first().click();
  for (let visit = 0; visit < 3; visit++) {
    await page.getByText("Zoë won.").waitFor();
    await page.reload();
  }
  assert.deepEqual(statuses, new Set([200]));
});
