// Makes the README's picture: node tests/browser/games-picture.js docs/games.png
import { execFileSync } from "node:child_process";
import { CAROM, launchBrowser, openPage, startServer } from "./support.js";

// Each game's tick in a match between bots, and its place in a grid of three columns and three rows.
const GAMES = {
  pinball: [700, "1 / 1 / 4 / 2"],
  "eight-ball": [1500, "1 / 2"],
  football: [520, "1 / 3"],
  carrom: [1300, "2 / 2 / 4 / 3"],
  minigolf: [2600, "2 / 3"],
  volley: [500, "3 / 3"],
};

function stateOf(name, tick) {
  const flags = ["--bots", "medium", "--ticks", tick, "--every", tick].map(String);
  return JSON.parse(String(execFileSync(CAROM, ["run", name, ...flags])).trim().split("\n").at(-1));
}

const [server, browser] = await Promise.all([startServer(), launchBrowser()]);
const page = await openPage(browser, `${server.url}healthz`, { viewport: { width: 1280, height: 660 } });
const games = Object.entries(GAMES).map(([name, [tick, area]]) => [name, stateOf(name, tick), area]);
await page.evaluate(async (games) => {
  const { Renderer } = await import("/table/renderer.js");
  document.body.replaceChildren();
  document.body.style = `margin: 0; height: 100vh; padding: 8px; box-sizing: border-box; display: grid;
    background: #0b1117; grid-template: repeat(3, minmax(0, 1fr)) / 360px minmax(0, 1fr) minmax(0, 1fr)`;
  for (const [name, state, area] of games) {
    const canvas = document.body.appendChild(document.createElement("canvas"));
    canvas.style = `grid-area: ${area}; width: 100%; height: 100%`;
    const renderer = new Renderer(canvas);
    renderer.setScene(await (await fetch(`/api/scenes/${name}`)).json());
    renderer.resize();
    renderer.view.show(state.view ?? [0, 0, ...renderer.scene.size], 8);
    renderer.draw(state);
  }
}, games);
await page.screenshot({ path: process.argv[2] });
await Promise.all([browser.close(), server.stop()]);
