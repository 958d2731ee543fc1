// What a class uses: the p5.js sketch on the real p5.js, and the lesson page.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { DESKTOP, launchBrowser, nodeClient, openPage, startServer, until } from "./support.js";

const read = (path) => readFileSync(new URL(path, import.meta.url));
let server, browser, school, schoolUrl;

// The students' pages come from another origin than the game's.
before(async () => {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
  const library = `<script src="${server.url}carom.js"></script>`;
  const files = {
    "/p5.js": read("../node_modules/p5/lib/p5.min.js"),
    "/sketch.js": read("../../clients/web/examples/sketch.js"),
    "/": `<body style="margin:0"><script src="p5.js"></script>${library}<script src="sketch.js"></script>`,
    "/student": `${library}<script>game = Carom.join({ room: "thirty", scene: "playground", name: location.hash, rate: 2 })</script>`,
    "/module": `<script type="module">import { join } from "${server.url}carom.mjs"; globalThis.game = join()</script>`,
    "/empty": "",
  };
  school = createServer(({ url }, response) => {
    response
      .writeHead(200, { "content-type": url.endsWith(".js") ? "text/javascript" : "text/html" })
      .end(files[url]);
  });
  await once(school.listen(0, "127.0.0.1"), "listening");
  schoolUrl = `http://127.0.0.1:${school.address().port}/`;
});
after(() => Promise.all([browser.close(), server.stop(), school.close()]));

test("the p5.js sketch steers a bat and draws it, and keeps its seat when it is rerun", async (t) => {
  const teacher = nodeClient(t, server.url);
  await teacher.join({ room: "class", scene: "playground", role: "spectator" });
  const page = await openPage(browser, schoolUrl, { t, ...DESKTOP });
  await until(() => teacher.bats[0]?.name === "Ada");
  await page.mouse.move(100, 30);
  await until(() => Math.hypot(teacher.bats[0].x - 200, teacher.bats[0].y - 60) < 2);
  await until(
    async () => (await page.evaluate(() => globalThis.get(100, 40).join())) === "255,165,0,255",
  );

  const seat = () => page.evaluate("game.welcome?.token");
  const token = await seat();
  await page.reload();
  assert.equal(await until(seat), token);
});

test("a module from another origin finds its server", async (t) => {
  const page = await openPage(browser, `${schoolUrl}module`, { t });
  await page.waitForFunction(() => globalThis.game?.balls.length === 1);
});

test("thirty sketches that are rerun all get in, with their tokens or without", async (t) => {
  const page = await openPage(browser, `${schoolUrl}empty`, { t });
  for (const forget of [false, false, true]) {
    await page.evaluate((forget) => {
      document.body.replaceChildren();
      if (forget) sessionStorage.clear();
    }, forget);
    // Chromium holds back a page's WebSockets for seconds if many are opening at once.
    for (let first = 0; first < 30; first += 6) {
      await page.evaluate((first) => {
        for (let n = first; n < first + 6; n++)
          document.body.append(
            Object.assign(document.createElement("iframe"), { src: `student#${n}`, hidden: true }),
          );
      }, first);
      await page.waitForFunction(() =>
        Array.from(window).every(({ game }) => game?.error || game?.state),
      );
    }
    const bats = await page.evaluate(() =>
      Array.from(window, ({ game }) => game.error?.code ?? game.bat),
    );
    assert.equal(new Set(bats.filter(Number.isInteger)).size, 30, String(bats));
  }
});

test("the lesson shows the server's geometry, and steers both solvers with one pointer", async (t) => {
  const page = await openPage(browser, `${server.url}lesson/`, { t, ...DESKTOP });
  const handle = (topic, name) =>
    page.locator(`#${topic}`).getByRole("button", { name: `Point ${name}` });
  const says = (topic, text) => page.locator(`#${topic} output`, { hasText: text }).waitFor();
  await says("orient", "= −42");
  await handle("orient", "c").dragTo(handle("orient", "a"), { force: true });
  await says("orient", "are in line");

  await says("intersect", "t = 0.685");
  await handle("intersect", "c").dragTo(handle("intersect", "a"), { force: true });
  await handle("intersect", "d").dragTo(handle("intersect", "b"), { force: true });
  await says("intersect", "t = 0 to 1");

  await says("reflect", "r = (6, −3)");
  await handle("reflect", "d").press("ArrowUp");
  await says("reflect", "r = (6, −4)");

  await page.locator("#classic").scrollIntoViewIfNeeded();
  await page.waitForFunction(() => globalThis.carom?.every(({ table }) => table.frame));
  const { x, y, width, height } = await page.locator("#classic").boundingBox();
  await page.mouse.move(x + width / 4, y + height / 4);
  await page.waitForFunction(() =>
    globalThis.carom.every(
      ({ client }) => Math.hypot(client.bats[0].x - 200, client.bats[0].y - 150) < 3,
    ),
  );
});
