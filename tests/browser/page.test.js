// The page around the game: the lobby, links, keys, proxies and the lab.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startPrefixProxy } from "./relay.js";
import {
  TEST_SCENES,
  inGame,
  launchBrowser,
  nodeClient,
  openPage,
  pressBack,
  startServer,
  until,
} from "./support.js";

const ADMIN = "the teacher's token";
let server, browser;
before(
  async () =>
    ([server, browser] = await Promise.all([
      startServer("--scenes", TEST_SCENES, "--admin-token", ADMIN),
      launchBrowser(),
    ])),
);
after(() => Promise.all([browser.close(), server.stop()]));

/** The colour drawn at a point of the scene. */
const colorAt = (page, point) =>
  page.evaluate((point) => {
    const { view, context } = globalThis.carom.table.renderer;
    const { x, y } = view.toScreen(point);
    return [
      ...context.getImageData(x * view.density, y * view.density, 1, 1).data.slice(0, 3),
    ].join();
  }, point);

test("names stay text, in the lobby and in the game", async (t) => {
  const markup = '<img src=x id="planted">&amp;';
  const other = nodeClient(t, server.url);
  await other.join({ room: markup, scene: "quick", name: markup });
  const page = await openPage(browser, server.url, { t });
  const row = page.locator("#rooms li", { hasText: markup });
  await row.waitFor();
  assert.equal(await page.locator("#planted").count(), 0);

  await row.getByRole("link", { name: "Join" }).click();
  await (await inGame(page)).getByRole("button", { name: "Room" }).click();
  other.send({ type: "data", data: { say: markup } });
  await other.request("end", { winner: "left" });
  for (const part of ["#scoreboard", "#players", "#room-name", "#hint", "#notice"]) {
    await page.locator(part, { hasText: markup }).waitFor();
  }
  assert.equal(await page.locator("#planted").count(), 0);

  // A right-to-left override must not turn the rest of the sentence.
  await other.join({ room: markup, name: "\u2069\u202eAda" });
  await other.request("restart");
  await page.waitForFunction(() => globalThis.carom.client.state.match.phase === "playing");
  await other.request("end", { winner: "left" });
  await page.locator("#notice h2", { hasText: /^Ada wins$/ }).waitFor();
});

test("the admin token makes a host, and stays out of the address and of invites", async (t) => {
  const maker = nodeClient(t, server.url);
  await maker.join({ room: "taken", scene: "sandbox" });
  const page = await inGame(await openPage(browser, `${server.url}?room=taken&admin=no`, { t }));
  await page.getByText("not this server's admin token").waitFor();
  assert.ok(!page.url().includes("admin"));
  assert.ok(await page.locator("#pause").isHidden());
  const player = await page.evaluate(() => globalThis.carom.client.welcome.player);

  await page.getByRole("button", { name: "Room" }).click();
  await page.getByText("I run this server").click();
  await page.getByRole("textbox", { name: "Admin token" }).fill(ADMIN);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Pause" }).click();
  await until(() => maker.players.paused === "host");
  await page.reload();
  await page.locator("#notice").getByRole("button", { name: "Resume" }).click();
  await until(() => !maker.players.paused);
  assert.equal(await page.evaluate(() => globalThis.carom.client.welcome.player), player);

  await page.getByRole("button", { name: "Invite" }).click();
  const link = await page.getByRole("link", { name: "second player" }).getAttribute("href");
  assert.equal(link, `${server.url}?room=taken&scene=sandbox&guest=Player+2`);
  assert.ok(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(ADMIN));
});

test("every page works under a proxy's path prefix, and asks for nothing elsewhere", async (t) => {
  const proxy = await startPrefixProxy(server.port, "/games/carom/");
  t.after(proxy.stop);
  const page = await openPage(browser, null, { t });
  const asked = [];
  page.on("response", (response) => asked.push([response.url(), response.status()]));
  await page.goto(proxy.url);
  await page.getByRole("link", { name: "Lesson", exact: true }).click();
  await page.getByText("They meet at").waitFor();
  await page.getByRole("link", { name: "Back to the lobby" }).click();
  await page.getByRole("link", { name: "Write a client" }).click();
  await page.getByText(`${proxy.url}carom.js`).waitFor();
  await pressBack(page);
  const botless = page.locator("[data-scene=quick]");
  await botless.scrollIntoViewIfNeeded();
  await botless.locator("a.button:not([href*=bots])").waitFor();
  await page.locator("[data-scene=pong]").getByRole("button", { name: "Private room" }).click();
  await inGame(page);

  assert.ok(page.url().startsWith(proxy.url));
  assert.equal(await page.evaluate(() => globalThis.carom.client.players.bots), "easy");
  assert.deepEqual(proxy.strays, []);
  assert.deepEqual(
    asked.filter(([url, status]) => !url.startsWith(proxy.url) || status >= 400),
    [],
  );
  const { rooms } = await (await fetch(`${server.url}api/rooms`)).json();
  assert.deepEqual(
    rooms.filter(({ scene }) => scene === "pong"),
    [],
  );

  await page.getByRole("button", { name: "Invite" }).click();
  await page.getByText("--host 0.0.0.0").waitFor();
});

test("the access key is asked for, and an invite carries it to the public address", async (t) => {
  const locked = await startServer(
    "--key",
    "open sesame",
    "--admin-token",
    ADMIN,
    "--public-url",
    "https://carom.example/play",
  );
  t.after(() => locked.stop());
  const page = await openPage(browser, `${locked.url}?room=a&scene=pong`, { t });
  await page.getByRole("textbox", { name: "Access key" }).fill("open barley");
  await page.keyboard.press("Enter");
  await page.getByText("Wrong access key").waitFor();
  await page.getByRole("textbox", { name: "Access key" }).fill("open sesame");
  await page.keyboard.press("Enter");
  await (await inGame(page)).locator("#invite").click();
  await page.waitForFunction(() => document.querySelector("#invite-qr")?.naturalWidth > 0);
  const link = await page.inputValue("#invite-link");
  assert.equal(link, "https://carom.example/play/?room=a&scene=pong&key=open+sesame");

  const friend = await inGame(await openPage(browser, locked.url + new URL(link).search, { t }));
  assert.equal(await friend.evaluate(() => globalThis.carom.client.bat), 1);
  assert.ok(!friend.url().includes("sesame"));

  const lobby = await openPage(browser, `${locked.url}?key=barley`, { t });
  await lobby.getByText("That access key is wrong").waitFor();
  await lobby.goto(`${locked.url}?room=b&scene=pong&key=open+sesame`);
  await inGame(lobby);
  await lobby.evaluate(() => localStorage.setItem("carom.key", "typed in another tab"));
  await lobby.getByRole("button", { name: "Invite", exact: true }).last().click();
  assert.match(await lobby.inputValue("#invite-link"), /key=open\+sesame$/);
});

test("a scene handed over from another page opens as a room, or says what is wrong", async (t) => {
  const page = await openPage(browser, `${server.url}examples/`, { t });
  const open = async (scene) => {
    const url = await page.evaluate(
      async ([root, scene]) => (await import(`${root}page/links.js`)).handOver(scene),
      [server.url, scene],
    );
    await page.goto(url);
  };
  await open({ title: "Mine", size: [400, 300], bats: [{ x: 50, y: 50, radius: 20 }] });
  assert.equal(await (await inGame(page)).textContent("#title"), "Mine");
  await open({ size: [400, 300], bats: [{ x: 50, y: 50, radius: -1 }] });
  await page.locator("#notice", { hasText: "bats[0].radius" }).waitFor();
});

test("classic has a red bat, and a ball that is green while handled", async (t) => {
  const page = await inGame(
    await openPage(browser, `${server.url}?room=classic&scene=classic`, { t }),
  );
  await page.evaluate(async () => {
    const { client } = globalThis.carom;
    await client.request("pause");
    await client.request("restart");
    await client.request("step");
  });
  await until(async () => (await colorAt(page, { x: 400, y: 300 })) === "255,255,255");
  await page.evaluate(async () => {
    globalThis.carom.client.send({ type: "bat", x: 500, y: 300 });
    await globalThis.carom.client.request("step");
  });
  await until(async () => (await colorAt(page, { x: 410, y: 300 })) === "0,255,0");
  assert.equal(await colorAt(page, { x: 530, y: 300 }), "255,0,0");
});

test("the lab plots energy and momentum, and gets the hits, without giving up the seat", async (t) => {
  const page = await inGame(await openPage(browser, `${server.url}?room=lab&scene=sandbox`, { t }));
  const player = await page.evaluate(() => globalThis.carom.client.welcome.player);
  await page.keyboard.press("l"); // A click would move the bat, which might strike the ball.
  // The ball of mass 1 moves at (720, 180), and nothing takes its energy.
  await page.locator("#lab-plot", { hasText: "energy 275400" }).waitFor();
  await page.getByLabel("Plot", { exact: true }).selectOption("Momentum");
  await page.locator("#lab-plot", { hasText: "momentum 742.2" }).waitFor();
  await page.evaluate(
    () =>
      new Promise((resolve) =>
        globalThis.carom.client.on("event", ({ normal }) => normal && resolve()),
      ),
  );
  assert.equal(await page.evaluate(() => globalThis.carom.client.welcome.player), player);
});

test("a bounce is heard, and the mute is remembered", async (t) => {
  const page = await inGame(
    await openPage(browser, `${server.url}?room=sound&scene=sandbox`, { t }),
  );
  const tones = () => page.evaluate(() => globalThis.tones);
  await page.evaluate(() => {
    globalThis.tones = 0;
    OscillatorNode.prototype.start = () => globalThis.tones++;
    OscillatorNode.prototype.stop = () => {};
  });
  await page.keyboard.press("Shift");
  await until(tones);
  await page.getByRole("button", { name: "Mute" }).click();
  const [heard, { tick }] = [
    await tones(),
    await page.evaluate(() => globalThis.carom.client.state),
  ];
  await page.waitForFunction((tick) => globalThis.carom.client.state.tick > tick + 70, tick);
  assert.equal(await tones(), heard);
  await page.reload();
  await page.getByRole("button", { name: "Unmute" }).waitFor();
});

test("many balls are drawn in their colours, on a small canvas and on a large dense one", async (t) => {
  const page = await openPage(browser, `${server.url}examples/`, { t, deviceScaleFactor: 2 });
  for (const side of [400, 800]) {
    const colors = await page.evaluate(
      async ([root, side]) => {
        const { Renderer } = await import(`${root}table/renderer.js`);
        const renderer = new Renderer(document.body.appendChild(document.createElement("canvas")));
        Object.assign(renderer.canvas.style, { width: `${side}px`, height: `${side}px` });
        const balls = Array.from({ length: 900 }, (_, n) => ({
          x: 0.5 + (n % 30),
          y: 0.5 + Math.floor(n / 30),
          radius: 0.25,
          color: n % 2 ? "#f00" : "#00f",
        }));
        renderer.setScene({ size: [30, 30], balls });
        renderer.fit();
        renderer.draw();
        return [balls[0], balls[899]].map(({ x, y }) =>
          renderer.context.getImageData((x * side) / 15, (y * side) / 15, 1, 1).data.join(),
        );
      },
      [server.url, side],
    );
    assert.deepEqual(colors, ["0,0,255,255", "255,0,0,255"]);
  }
});

test("a ball that is see-through or has the table's colour is not shaded", async (t) => {
  const page = await openPage(browser, `${server.url}examples/`, { t });
  const shades = await page.evaluate(async (root) => {
    const { Renderer } = await import(`${root}table/renderer.js`);
    const renderer = new Renderer(document.body.appendChild(document.createElement("canvas")));
    Object.assign(renderer.canvas.style, { width: "100px", height: "100px" });
    return ["#456", "#ff000080", "#f00"].map((color) => {
      const balls = [{ x: 50, y: 50, radius: 25, color }];
      renderer.setScene({ size: [100, 100], colors: { background: "#445566" }, balls });
      renderer.fit();
      renderer.draw();
      const { data } = renderer.context.getImageData(35, 35, 30, 30);
      return new Set(new Uint32Array(data.buffer)).size;
    });
  }, server.url);
  assert.deepEqual(shades.map((count) => count > 1), [false, false, true]);
});
