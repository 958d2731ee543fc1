// Pages that can reach only the real HAProxy, with server/deploy/haproxy.cfg, follow their room.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { inGame, launchBrowser, openPage, startServer, until } from "./support.js";

const CONFIG = fileURLToPath(new URL("../../server/deploy/haproxy.cfg", import.meta.url));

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

async function startFleet(t) {
  const [redis, front] = await Promise.all([freePort(), freePort()]);
  const url = `http://127.0.0.1:${front}/`;
  await startListener(t, redis, ["redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", ""]);
  const flags = ["--redis", `redis://127.0.0.1:${redis}`, "--public-url", url];
  const nodes = await Promise.all([..."abc"].map((name) => startServer(...flags, "--node", name)));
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
  const [{ url, nodes }, browser] = await Promise.all([startFleet(t), launchBrowser()]);
  t.after(() => browser.close());
  const sockets = [];
  const pages = [];
  for (const name of ["Ada", "Bo"]) {
    const page = await openPage(browser, url, { name });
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
  assert.deepEqual(pages.flatMap((page) => page.errors), []);
});
