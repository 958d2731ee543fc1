// The lab, as a teacher and a class use it.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import {
  PHONE,
  askClient,
  inGame,
  launchBrowser,
  onScreen,
  openPage,
  press,
  says,
  startServer,
  touch,
  until,
} from "./support.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer(), launchBrowser()])));
after(() => Promise.all([server.stop(), browser.close()]));

const TEACHER = { viewport: { width: 1000, height: 600 }, fps: 5 };
const STUDENT = { ...PHONE, deviceScaleFactor: 1, fps: 4 };
const showsTime = (page, text) => page.locator("#lab-time", { hasText: text }).waitFor();
const pick = (page, label) => page.getByLabel("Ball", { exact: true }).selectOption({ label });

async function type(page, name, text) {
  await page.locator(`#lab-values [name=${name}]`).fill(text);
  await page.keyboard.press("Enter");
}

async function drag(page, from, to) {
  const [start, end] = [await onScreen(page, from), await onScreen(page, to)];
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(end.x, end.y, { steps: 3 });
  await page.mouse.up();
}

/** Gives the rows of a table as objects. */
async function download(page, what) {
  await press(page, "Data");
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    press(page, `Download ${what}`),
  ]);
  const text = await readFile(await file.path(), "utf8");
  const comma = text.includes(";");
  const [header, ...rows] = text
    .trim()
    .split("\r\n")
    .map((line) => line.split(comma ? ";" : ","));
  const value = (cell) => (/^-?\d/.test(cell) ? Number(cell.replace(",", ".")) : cell);
  return rows.map((row) => Object.fromEntries(row.map((cell, at) => [header[at], value(cell)])));
}

test("a teacher sets up a collision, a class measures it on phones, and momentum is conserved", async (t) => {
  const teacher = await openPage(browser, server.url, { t, ...TEACHER });
  await teacher.locator("[data-scene=collision-2d]").waitFor();
  await teacher.getByRole("link", { name: "Experiments" }).click();
  assert.ok(await teacher.evaluate(() => scrollY > 0));
  await teacher.locator("[data-scene=collision-2d]").getByText("Share with a class").click();
  await showsTime(await inGame(teacher), "0.000 s");
  const link = `${server.url}?room=${await askClient(teacher, "welcome.room")}`;
  const ada = await inGame(await openPage(browser, link, { t, ...STUDENT }));
  const bo = await inGame(await openPage(browser, link, { t, ...STUDENT, locale: "de-DE" }));
  await says(ada, "Paused by the host");

  // B is dragged to a new place, and then by its arrow. A's mass is typed.
  await drag(teacher, { x: 1.5, y: 1.05 }, { x: 1.6, y: 1.2 });
  await until(async () => (await askClient(ada, "balls[1].y")) === 1.2);
  // The arrow is where the teacher's page has drawn it, which fills in the fields as it does so.
  await until(async () => (await teacher.locator("#lab-values [name=y]").inputValue()) === "1.2");
  await onScreen(teacher, { x: 0, y: 0 });
  const scale = await teacher.evaluate(() => globalThis.carom.table.renderer.view.scale);
  await drag(teacher, { x: 1.72 + 22 / scale, y: 1.2 }, { x: 1.6, y: 1.1 });
  await until(async () => (await askClient(ada, "balls[1].vy")) < -0.1);
  await pick(teacher, "A");
  await type(teacher, "mass", "2,5");
  await until(async () => (await askClient(bo, "balls[0].mass")) === 2.5);
  const { vx, vy } = await askClient(ada, "balls[1]");

  await press(teacher, "Step");
  await showsTime(bo, "0.017 s");
  await teacher.getByLabel("Speed", { exact: true }).selectOption("0.5");
  await press(teacher, "Play");
  await says(ada, "Slow motion, 0.5×");
  await teacher.getByLabel("Speed", { exact: true }).selectOption("1");
  await says(ada, "Paused by the host"); // The experiment's time is up.
  for (const student of [ada, bo]) await showsTime(student, "2.000 s");
  await bo.locator("#lab-theory tr", { hasText: /Momentum x after.*0\.00%/ }).waitFor();

  const spot = await onScreen(ada, await askClient(ada, "balls[0]"));
  for (const action of ["down", "up"]) await touch(ada, action, spot);
  await ada.locator("#lab-values label", { hasText: "Mass (kg)2.5" }).waitFor();
  assert.equal(await ada.locator("#lab-values input").count(), 0);
  await press(ada, "Collisions");
  await says(ada, "A and B, at");

  const rows = await download(ada, "motion");
  assert.deepEqual(await download(bo, "motion"), rows);
  const momentum = (row, axis) =>
    row["A mass (kg)"] * row[`A v${axis} (m/s)`] + row["B mass (kg)"] * row[`B v${axis} (m/s)`];
  for (const row of rows) {
    assert.ok(Math.abs(momentum(row, "x") - (2.5 + vx)) < 1e-12);
    assert.ok(Math.abs(momentum(row, "y") - (0.5 + vy)) < 1e-12);
  }
  for (const name of ["B vx (m/s)", "B vy (m/s)"])
    assert.ok(Math.abs(rows.at(-1)[name] - rows[0][name]) > 0.1, `${name} did not change`);
  const [early, late] = await download(bo, "collisions");
  assert.deepEqual(
    [early["second vy (m/s)"], late["second vy (m/s)"]],
    [vy, rows.at(-1)["B vy (m/s)"]],
  );

  await teacher.getByLabel("Moment of the run").fill("30");
  await showsTime(ada, "0.500 s");
  await press(teacher, "Step back");
  await showsTime(bo, "0.483 s");
  await press(teacher, "Rewind");
  await showsTime(ada, "0.000 s");
  assert.equal(await askClient(ada, "balls[0].mass"), 2.5);
});

test("a student runs an experiment alone, and can share its set-up", async (t) => {
  const page = await openPage(browser, `${server.url}lab/?scene=planets`, { t, ...STUDENT, fps: 10 });
  await press(page, "Balls");
  await pick(page, "Earth");
  await type(page, "mass", "-1");
  await says(page, "mass: must be");
  await type(page, "mass", "6e25");
  await press(page, "Results");
  await press(page, "Play");
  await page.locator("#lab-theory tr", { hasText: /Mercury.*8[78]\.\d+/ }).waitFor();
  assert.deepEqual((await (await fetch(`${server.url}api/rooms`)).json()).rooms, []);
  await press(page, "Share with a class");
  await showsTime(await inGame(page), "0.000 s");
  assert.equal(await askClient(page, "balls[3].mass"), 6e25);
  await press(page, "Play");
  await showsTime(page, /[1-9]\d\.\d days/);
});

test("looking does not disturb, and a bat still moves when it is dragged", async (t) => {
  const page = await inGame(
    await openPage(browser, `${server.url}?room=look&scene=cradle`, { t, ...TEACHER }),
  );
  await page.locator("#lab-plot", { hasText: "energy 388800" }).waitFor();
  for (let round = 0; round < 2; round++) {
    const corner = await onScreen(page, { x: 60, y: 545 });
    await page.mouse.move(corner.x, corner.y);
    await page.mouse.move(900, 30, { steps: 8 });
    await press(page, "Lab");
  }
  assert.equal(await page.evaluate(() => globalThis.carom.table.target), null);
  await page.locator("#lab-plot", { hasText: "energy 388800" }).waitFor();
  await drag(page, { x: 60, y: 545 }, { x: 400, y: 545 });
  await until(async () => (await askClient(page, "bats[0].x")) > 390);
});

test("orbits has no false spike in momentum, and gains a planet and not a sun", async (t) => {
  const page = await inGame(
    await openPage(browser, `${server.url}?room=sky&scene=orbits`, { t, ...TEACHER }),
  );
  await showsTime(page, /[1-9]\d* ?s|0\.[3-9]/);
  const rows = await download(page, "motion");
  for (const row of rows) assert.ok(Math.abs(row["total py"] - rows[0]["total py"]) < 1e-3);
  await page.locator("#people").click();
  await press(page, "Add a ball");
  const { mass, x, y } = await until(() => askClient(page, "balls[7]"));
  assert.ok((mass ?? 1) === 1 && Math.hypot(x - 600, y - 450) > 100);
});
