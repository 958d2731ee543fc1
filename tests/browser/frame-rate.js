// Measures the page's frame rate with 5,000 moving balls.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seededRandom } from "./relay.js";
import { DESKTOP, inGame, launchBrowser, openPage, startServer } from "./support.js";

const SECONDS = 4;

const random = seededRandom(1);
const balls = Array.from({ length: 5000 }, (_, n) => ({
  x: 100 + 14 * (n % 100),
  y: 100 + 15 * Math.floor(n / 100),
  vx: 180 * (random() - 0.5),
  vy: 180 * (random() - 0.5),
  radius: 3,
}));
const folder = mkdtempSync(join(tmpdir(), "carom-balls-"));
writeFileSync(
  join(folder, "balls.json"),
  JSON.stringify({ size: [1600, 900], balls, bats: [{ x: 40, y: 40, radius: 30 }] }),
);

const [server, browser] = await Promise.all([startServer("--scenes", folder), launchBrowser()]);
const page = await inGame(await openPage(browser, `${server.url}?scene=balls`, DESKTOP));
const countFrames = async (seconds) => {
  let frames = 0;
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; frames++)
    await new Promise(requestAnimationFrame);
  return frames;
};
await page.evaluate(countFrames, 1); // Warms up.
const frames = await page.evaluate(countFrames, SECONDS);
console.log(
  `${balls.length} balls: ${Math.round(frames / SECONDS)} frames a second, of at most 60`,
);
await Promise.all([browser.close(), server.stop()]);
rmSync(folder, { recursive: true });
