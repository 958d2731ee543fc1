// What a class uses: the p5.js sketch on the real p5.js, and the lesson page.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import {
  DESKTOP,
  PHONE,
  launchBrowser,
  nodeClient,
  openPage,
  startServer,
  until,
} from "./support.js";

const read = (path) => readFileSync(new URL(path, import.meta.url));
const LAPTOP = { ...DESKTOP, fps: 10 };
const HANDSET = { ...PHONE, deviceScaleFactor: 1, fps: 5 };
let server, browser, school, schoolUrl;

// The students' pages come from another origin than the game's.
before(async () => {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
  const library = `<script src="${server.url}carom.js"></script>`;
  const sketchOn = (p5) =>
    `<meta charset="utf-8"><body style="margin:0"><script src="${p5}"></script>${library}<script src="sketch.js"></script>`;
  const files = {
    "/p5-1.js": read("../node_modules/p5/lib/p5.min.js"),
    "/p5-2.js": read("../node_modules/p5-2/lib/p5.min.js"),
    "/sketch.js": read("../../clients/web/examples/sketch.js"),
    "/1": sketchOn("p5-1.js"),
    "/2": sketchOn("p5-2.js"),
    "/student": `${library}<script>game = Carom.join({ room: "thirty", scene: "playground", name: location.hash, rate: 2 })</script>`,
    "/module": `<script type="module">import { join } from "${server.url}carom.mjs"; globalThis.game = join()</script>`,
    "/alone.js": read("../../clients/web/examples/alone.js"),
    "/alone": sketchOn("p5-2.js").replace("sketch.js", "alone.js"),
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

for (const major of ["1", "2"]) {
  test(`on p5.js ${major} the sketch steers a bat, draws it, and keeps its seat on a rerun`, async (t) => {
    const teacher = nodeClient(t, server.url);
    await teacher.join({ room: "class", scene: "playground", role: "spectator" });
    const page = await openPage(browser, `${schoolUrl}${major}`, { t, ...LAPTOP });
    assert.equal(await page.evaluate("p5.VERSION[0]"), major);
    await until(() => teacher.bats[0]?.name === "Ada");
    await page.mouse.move(100, 30);
    await until(() => Math.hypot(teacher.bats[0].x - 200, teacher.bats[0].y - 60) < 2);
    await until(async () => {
      const [red, , blue] = await page.evaluate(() => globalThis.get(100, 40));
      return red > 1.5 * blue; // The first bat's colour, and not the table's.
    });

    const seat = () => page.evaluate("game.welcome?.token");
    const token = await seat();
    await page.reload();
    assert.equal(await until(seat), token);
    await page.evaluate("game.close()");
    await teacher.request("restart");
    await until(() => teacher.bats.length === 0);
  });
}

test("a sketch on another origin steps a scene with no room", async (t) => {
  const page = await openPage(browser, `${schoolUrl}alone`, { t, ...LAPTOP });
  await until(() => page.evaluate("world?.balls[0].y > 70"));
  await page.mouse.move(700, 50);
  await until(() => page.evaluate('get(700, 50).join() === "255,165,0,255"'));
});

test("the sketch in the manual is the one that is tested", () => {
  const sketch = String(read("../../clients/web/examples/sketch.js"));
  assert.ok(String(read("../../docs/teaching.md")).includes(sketch));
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
  const page = await openPage(browser, `${server.url}lesson/`, { t, ...LAPTOP });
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

test("on a phone, the lesson explains a ray from behind and a normal of no length", async (t) => {
  const page = await openPage(browser, `${server.url}lesson/`, { t, ...HANDSET });
  const handle = (name) => page.locator("#reflect").getByRole("button", { name: `Point ${name}` });
  const says = (text) => page.locator("#reflect output", { hasText: text }).waitFor();
  const press = async (name, key, times) => {
    for (let n = 0; n < times; n++) await handle(name).press(key);
  };
  await press("d", "ArrowDown", 5);
  await says("does not bounce");
  await press("n", "ArrowDown", 4);
  await says("no direction");

  // Now d is one square from n, whose handle lies over it.
  await press("d", "ArrowUp", 2);
  await press("d", "ArrowRight", 5);
  await press("n", "ArrowUp", 1);
  await press("d", "ArrowUp", 1);
  await says("d = (1, 1), n = (0, −1)");
  const [from, other] = [await handle("d").boundingBox(), await handle("n").boundingBox()];
  const [x, y] = [from.x + from.width / 2, from.y + from.height / 2];
  const touch = await page.context().newCDPSession(page);
  for (const [type, touchPoints] of [
    ["touchStart", [{ x, y }]],
    ["touchMove", [{ x: x - 3 * (other.x - from.x), y }]],
    ["touchEnd", []],
  ]) {
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await says("d = (4, 1), n = (0, −1)");
});

test("the lesson's tables ask for the access key, or take it from the link", async (t) => {
  const locked = await startServer("--key", "sesame");
  t.after(() => locked.stop());
  const page = await openPage(browser, `${locked.url}lesson/`, { t, ...HANDSET });
  const tablesPlay = () =>
    page.waitForFunction(() => globalThis.carom?.every(({ table }) => table.frame));
  await page.locator("#solvers").scrollIntoViewIfNeeded();
  for (const [text, key] of [
    ["need the server's access key", "barley"],
    ["not this server's", "sesame"],
  ]) {
    await page.locator("#solvers").getByText(text).waitFor();
    await page.getByLabel("Access key").fill(key);
    await page.getByRole("button", { name: "Open the tables" }).click();
  }
  await tablesPlay();
  await page.locator("#classic").waitFor();

  await page.evaluate(() => localStorage.clear());
  await page.goto(`${locked.url}lesson/?key=sesame`);
  await page.locator("#solvers").scrollIntoViewIfNeeded();
  await tablesPlay();
  assert.equal(page.url(), `${locked.url}lesson/`);
});
