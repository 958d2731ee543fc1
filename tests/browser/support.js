// What the Node and browser tests share: a real server, and real pages on it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import WebSocket from "ws";
import { connect } from "../../clients/web/carom.mjs";

const fromHere = (path) => fileURLToPath(new URL(path, import.meta.url));

export const CAROM = process.env.CAROM ?? fromHere("../../build/carom");
export const IN_FIREFOX = process.env.TEST_BROWSER === "firefox";
/** The engine as WebAssembly, from the same build. */
export const ENGINE = new URL("generated/web/carom.wasm", pathToFileURL(CAROM));
/** Short matches and other scenes made for tests, for `--scenes`. */
export const TEST_SCENES = fromHere("scenes");
/** How long any wait may take. It is generous, since only a failing test ever uses it up. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 40_000);

export const DESKTOP = { viewport: { width: 1280, height: 760 } };
export const NARROW = { viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true };
/** Cheap to draw without a graphics card, for tests that do not look at pixels. */
export const SMALL = { viewport: { width: 640, height: 400 } };
export const PHONE = {
  viewport: { width: 390, height: 760 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};

/** Starts `carom serve` with these flags on a free port. Gives `{ url, port, process, stop }`. */
export const startServer = (...flags) => startProgram(CAROM, ...flags);

/** As `startServer`, with any build of carom. */
export async function startProgram(program, ...flags) {
  const port = flags.includes("--port") ? [] : ["--port", "0"];
  const server = spawn(program, ["serve", ...port, ...flags], { stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  server.stderr.on("data", (text) => (log = (log + text).slice(-4000)));
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  const exited = once(server, "close").finally(() => process.off("exit", kill));
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
  const url = /^listening on (\S+)/.exec(line)?.[1];
  if (!url) throw new Error(`the server did not start:\n${log}`);
  const stop = (signal = "SIGTERM") => (server.kill(signal), exited);
  return { url: `${url}/`, port: Number(new URL(url).port), process: server, stop, log: () => log };
}

function findProgram(variable, ...names) {
  if (process.env[variable]) return process.env[variable];
  const folders = process.env.PATH.split(delimiter);
  const path = folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
  if (!path) throw new Error(`there is no ${names[0]} on PATH: install it, or name it in $${variable}`);
  return path;
}

/** Chromium with these flags, or Firefox if $TEST_BROWSER says so. */
export async function launchBrowser(...args) {
  const { chromium, firefox } = await import("playwright-core");
  if (!IN_FIREFOX) {
    const executablePath = findProgram("CHROMIUM", "chromium-headless-shell", "chromium", "chromium-browser");
    return chromium.launch({ executablePath, args: ["--disable-gpu", ...args] });
  }
  // This channel drives a stock Firefox by WebDriver BiDi, in place of Playwright's patched one.
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: findProgram("FIREFOX", "firefox-esr", "firefox"),
    firefoxUserPrefs: {
      // Playwright loses track of a page that comes out of the back-forward cache.
      "browser.sessionhistory.max_total_viewers": 0,
      "dom.ipc.processPrelaunch.enabled": false,
    },
  });
}

/**
 * Opens `url` as a new visitor, on one of the devices above. With `name` they have chosen a name.
 * One who is `untaught` is shown how to play each game.
 * A low `fps` spares the processor where many pages are open and nobody looks at the table.
 * `page.errors` collects uncaught exceptions. Given a test's context `t`, the page closes after
 * that test, which fails if there were any.
 */
export async function openPage(browser, url, { t, name, fps, untaught, ...device } = {}) {
  const context = await browser.newContext({ ...SMALL, ...device });
  if (name) {
    await context.addInitScript((name) => {
      if (location.host) localStorage["carom.name"] ??= name;
    }, name);
  }
  await context.addInitScript(logToasts);
  if (!untaught) await context.addInitScript(knowEveryGame);
  if (fps) {
    await context.addInitScript((ms) => {
      globalThis.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), ms);
    }, 1000 / fps);
  }
  context.setDefaultTimeout(PATIENCE_MS);
  const page = Object.assign(await context.newPage(), { errors: [] });
  page.on("pageerror", (error) => page.errors.push(error));
  t?.after(async () => {
    await context.close();
    if (page.errors.length) throw page.errors[0];
  });
  if (url) await page.goto(url);
  return page;
}

/** Waits until a game page has drawn its room. `carom.client` and `carom.table` are then global. */
export async function inGame(page) {
  await page.waitForFunction(
    () => globalThis.carom?.table.frame && globalThis.carom.client.players,
  );
  return page;
}

/** Where a point of the scene is in a game page's window, for the mouse or a finger. */
export function onScreen(page, point) {
  return page.evaluate(async (point) => {
    const { view, canvas } = globalThis.carom.table.renderer;
    // The view follows a change of layout only with the next frame.
    while (view.width !== canvas.clientWidth || view.height !== canvas.clientHeight)
      await new Promise((resolve) => globalThis.requestAnimationFrame(resolve));
    const { x, y } = view.toScreen(point);
    const { left, top } = canvas.getBoundingClientRect();
    return { x: x + left, y: y + top };
  }, point);
}

const TOUCH_EVENTS = { down: "touchStart", move: "touchMove", up: "touchEnd" };
const touchscreens = new WeakMap();

/** Puts a finger "down" at a point of the window, makes it "move" there, or lifts it "up". */
export async function touch(page, action, { x, y }) {
  // Playwright has no touch in a stock Firefox, so there the page is sent what it would get.
  if (IN_FIREFOX) {
    return page.evaluate(
      ([action, clientX, clientY]) => {
        if (action === "down") globalThis.touched = document.elementFromPoint(clientX, clientY);
        const finger = { clientX, clientY, pointerType: "touch", isPrimary: true, bubbles: true };
        globalThis.touched.dispatchEvent(new PointerEvent(`pointer${action}`, finger));
      },
      [action, x, y],
    );
  }
  if (!touchscreens.has(page)) touchscreens.set(page, await page.context().newCDPSession(page));
  const event = { type: TOUCH_EVENTS[action], touchPoints: action === "up" ? [] : [{ x, y }] };
  await touchscreens.get(page).send("Input.dispatchTouchEvent", event);
}

/** The browser's Back. It waits for nothing, since a page may answer it without loading another. */
export const pressBack = (page) => page.evaluate(() => void setTimeout(() => history.back()));

export const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

/** Runs in the page. */
function knowEveryGame() {
  const { getItem } = Storage.prototype;
  Storage.prototype.getItem = function (key) {
    return key.startsWith("carom.taught ") ? "yes" : getItem.call(this, key);
  };
}

/** Runs in the page. A toast or a notice may be gone before a test on a busy machine looks. */
function logToasts() {
  globalThis.toasts = new Set();
  const log = () => {
    const lines = document.querySelectorAll("#hint p, #notice > :is(h2, p)");
    for (const line of lines) globalThis.toasts.add(line.textContent);
  };
  new MutationObserver(log).observe(document, { subtree: true, childList: true });
}

/** Waits until a page shows this text, or has shown it over the table. */
export async function says(page, text) {
  const has = (line) => (text instanceof RegExp ? text.test(line) : line.includes(text));
  let lines = [];
  const read = () => page.evaluate(() => [document.body?.innerText ?? "", ...globalThis.toasts]);
  await until(async () => (lines = await read().catch(() => [])).some(has), 50).catch(() => {
    throw new Error(`the page did not say ${text}, but:\n${lines.join("\n")}`);
  });
}

/** Opens `url` in another tab of the same visitor. */
export async function openTab(page, url) {
  const tab = await page.context().newPage();
  tab.on("pageerror", (error) => page.errors.push(error));
  await tab.goto(url);
  return Object.assign(tab, { errors: page.errors });
}

/** A driven browser shows all its tabs at once, so the page is told what hiding would tell it. */
export const setHidden = (page, hidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, hidden);

/** Evaluates a member of a game page's client, such as "welcome.room". */
export const askClient = (page, code) => page.evaluate(`globalThis.carom.client.${code}`);

/** A carom.js client in this process, which is closed after the test `t`. */
export function nodeClient(t, server) {
  const client = connect({ server, WebSocket });
  t.after(() => client.close());
  return client;
}

/** Waits until `condition` gives something true, and returns that. */
export async function until(condition, everyMs = 10) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${condition}`);
    await sleep(everyMs);
  }
}
