// A sketch on another HTTPS origin plays through the real Caddy, with server/deploy/Caddyfile.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { launchBrowser, openPage, startServer, until } from "./support.js";

const CADDYFILE = fileURLToPath(new URL("../../server/deploy/Caddyfile", import.meta.url));

async function freePorts(count) {
  const probes = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(probes.map((probe) => once(probe, "listening")));
  const ports = probes.map((probe) => probe.address().port);
  await Promise.all(probes.map((probe) => once(probe.close(), "close")));
  return ports;
}

/** Caddy keeps to loopback and to a folder of its own, and installs no certificate anywhere. */
async function startCaddy(t, { site, sketches, upstream }) {
  const folder = mkdtempSync(join(tmpdir(), "carom-caddy-"));
  writeFileSync(join(folder, "index.html"), `<script src="${site}/carom.js"></script>`);
  writeFileSync(
    join(folder, "Caddyfile"),
    `{
      admin off
      local_certs
      skip_install_trust
      auto_https disable_redirects
      default_bind 127.0.0.1
    }
    import "${CADDYFILE}"
    ${sketches.join(" ")} {
      root * "${folder}"
      file_server
    }`,
  );
  const homes = { HOME: folder, XDG_DATA_HOME: folder, XDG_CONFIG_HOME: folder };
  const caddy = spawn("caddy", ["run"], {
    cwd: folder,
    env: { ...process.env, ...homes, CAROM_SITE: site, CAROM_UPSTREAM: upstream },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(caddy, "close");
  t.after(async () => {
    caddy.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true });
  });
  let log = "";
  caddy.stderr.on("data", (text) => (log += text));
  await until(() => {
    assert.equal(caddy.exitCode, null, log);
    return log.includes("serving initial configuration") && log.includes("certificate obtained");
  });
}

test("a sketch on an allowed origin plays over wss, and another origin is refused", async (t) => {
  const [site, allowed, other] = (await freePorts(3)).map((port) => `https://localhost:${port}`);
  const server = await startServer("--allow-origin", allowed, "--public-url", site);
  t.after(() => server.stop());
  await startCaddy(t, { site, sketches: [allowed, other], upstream: `127.0.0.1:${server.port}` });
  const browser = await launchBrowser();
  t.after(() => browser.close());

  const page = await openPage(browser, null, { ignoreHTTPSErrors: true });
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket.url()));
  await until(() => page.goto(allowed).catch(() => false));
  await page.evaluate(() => void (globalThis.game = globalThis.Carom.join({ room: "class" })));
  await page.waitForFunction(() => globalThis.game.balls.length > 0);
  assert.deepEqual(sockets, [`${site.replace("https", "wss")}/ws`]);

  const rooms = await page.evaluate(async (url) => (await fetch(url)).json(), `${site}/api/rooms`);
  assert.equal(rooms.rooms[0].players, 1);
  assert.equal((await page.request.get(`${site}/metrics`)).status(), 404);

  await page.goto(other);
  const outcome = await page.evaluate(
    (url) =>
      new Promise((resolve) => {
        const socket = new WebSocket(url);
        socket.onopen = socket.onerror = (event) => resolve(event.type);
      }),
    sockets[0],
  );
  assert.equal(outcome, "error");
  assert.deepEqual(page.errors, []);
});
