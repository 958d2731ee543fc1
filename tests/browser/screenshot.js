// Takes screenshots of scenes in the real page.
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { parseArgs } from "node:util";
import { DESKTOP, PHONE, inGame, launchBrowser, openPage, startServer } from "./support.js";

const USAGE = `Usage: node tests/browser/screenshot.js [OPTION...] SCENE...

Writes NAME.png for each SCENE: a built-in name, or a .json or .hbs file.

  --out DIR      where to write (default build/screenshots)
  --phone        an upright phone, as NAME-phone.png
  --seconds S    let bots play for so long first; by default the scene is shown as it starts
  --lab          with the lab overlay`;

const { values: options, positionals: scenes } = parseArgs({
  allowPositionals: true,
  options: {
    out: { type: "string", default: "build/screenshots" },
    seconds: { type: "string", default: "0" },
    phone: { type: "boolean" },
    lab: { type: "boolean" },
    help: { type: "boolean" },
  },
});
if (options.help || !scenes.length) {
  console.log(USAGE);
  process.exit(options.help ? 0 : 2);
}

async function shoot(browser, server, name) {
  const seconds = Number(options.seconds);
  const query = new URLSearchParams({ room: name, scene: name, ...(options.lab && { lab: 1 }) });
  const response = await fetch(`${server.url}api/scenes/${encodeURIComponent(name)}`);
  if (!response.ok) throw new Error(`the server has no scene "${name}"\n${server.log()}`);
  const scene = await response.json();
  if (scene.match && seconds) query.set("watch", "1");
  if (scene.match) query.set("bots", "hard");
  const page = await inGame(
    await openPage(browser, `${server.url}?${query}`, {
      name: "Ada",
      ...(options.phone ? PHONE : DESKTOP),
    }),
  );
  if (seconds) {
    await page.waitForFunction(
      (ticks) => globalThis.carom.client.state.tick >= ticks,
      seconds * scene.tick_rate,
      { timeout: (seconds + 60) * 1000 },
    );
  } else {
    await page.evaluate(async () => {
      const { client, table } = globalThis.carom;
      await client.request("pause");
      table.draw = () => table.renderer.draw();
    });
  }
  const path = join(options.out, `${name}${options.phone ? "-phone" : ""}.png`);
  await page.screenshot({ path, style: "#hint, #countdown, #notice { display: none !important }" });
  await page.context().close();
  console.log(path);
}

const folder = mkdtempSync(join(tmpdir(), "carom-scenes-"));
const names = scenes.map((scene) => {
  if (!extname(scene) || !existsSync(scene)) return scene;
  copyFileSync(scene, join(folder, basename(scene)));
  return basename(scene, extname(scene));
});
mkdirSync(options.out, { recursive: true });
const [server, browser] = await Promise.all([startServer("--scenes", folder), launchBrowser()]);
for (const name of names) {
  await shoot(browser, server, name).catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
await Promise.all([browser.close(), server.stop()]);
rmSync(folder, { recursive: true });
