// Measures how often a player who aims by what is drawn hits a passing puck, with and without delay.
// Arguments name other builds of carom, which play the same shots at the same time.
import WebSocket from "ws";
import { connect } from "../../clients/web/carom.mjs";
import { seededRandom, startRelay } from "./relay.js";
import { CAROM, inGame, launchBrowser, openPage, startProgram } from "./support.js";

const SEED = Number(process.env.SEED ?? 1); // Of the shots and of the jitter.
const SHOTS = Number(process.env.SHOTS ?? 70);
const TICKS_A_SHOT = 60;
const SHARE_REQUIRED = 0.9;
const LINKS = [
  { name: "no delay", delayed: false, predict: 1 },
  { name: "80 ± 30 ms each way", delayed: true, predict: 1 },
  { name: "80 ± 30 ms each way, prediction off", delayed: true, predict: 0 },
];

// The puck and the bat are those of air hockey. A bat that stays at home touches no shot.
const HOME = { x: 700, y: 540 };
const SCENE = {
  size: [1600, 600],
  balls: [{ x: 100, y: 300, radius: 20, max_speed: 1500 }],
  bats: [{ ...HOME, radius: 36, max_speed: 2400 }],
};

/** A shot of 900 to 1,400 units a second that banks off the top wall and passes before the bat. */
function shot(random) {
  const start = { x: 100, y: 60 + 140 * random() };
  const mirroredY = 2 * SCENE.balls[0].radius - (340 + 60 * random());
  const [dx, dy] = [HOME.x - start.x, mirroredY - start.y];
  const scale = (900 + 500 * random()) / Math.hypot(dx, dy);
  return { ball: 0, ...start, vx: dx * scale, vy: dy * scale };
}

/**
 * Runs in the page. It sees only where the puck is drawn, judges its velocity from that, and moves
 * only the pointer. It jabs once as the puck passes, allowing for its bat's travel but no delay.
 */
function play({ home, scene }) {
  const { table } = globalThis.carom;
  const { canvas, view } = table.renderer;
  const pointAt = (point) => {
    const [{ x, y }, { left, top }] = [view.toScreen(point), canvas.getBoundingClientRect()];
    const where = { clientX: left + x, clientY: top + y };
    canvas.dispatchEvent(
      new PointerEvent("pointermove", {
        ...where,
        pointerType: "mouse",
        isPrimary: true,
        bubbles: true,
      }),
    );
  };
  const [bat] = scene.bats;
  let armed = false;
  const seen = [];
  requestAnimationFrame(function look(ms) {
    requestAnimationFrame(look);
    const [{ x, y }] = table.frame.balls;
    seen.push({ x, y, ms });
    while (seen[1]?.ms <= ms - 60) seen.shift();
    const watched = (ms - seen[0].ms) / 1000;
    if (!watched) return;
    const [vx, vy] = [(x - seen[0].x) / watched, (y - seen[0].y) / watched];
    const seconds = (home.y - y - bat.radius - scene.balls[0].radius) / (bat.max_speed + vy);
    if (vx > 0 && x < 600 && y < 330) armed = true; // A shot is on its way.
    if (!armed || x + vx * seconds < home.x) return;
    armed = false;
    pointAt({ x: home.x, y: y + vy * seconds });
    setTimeout(() => pointAt(home), 100);
  });
}

async function measure(browser, server, { name, delayed, predict }, room) {
  const jitter = seededRandom(2 * SEED - 1);
  const relay = await startRelay(server.port, () => (delayed ? 50 + 60 * jitter() : 0));
  const host = connect({ server: server.url, WebSocket });
  await host.join({ room, scene: SCENE, role: "spectator", hits: true });
  const page = await inGame(
    await openPage(browser, `${relay.url}?room=${room}&predict=${predict}`, {
      viewport: { width: 480, height: 300 },
    }),
  );
  await page.waitForLoadState("networkidle"); // The engine loads after the first frame.
  await page.evaluate(play, { home: HOME, scene: SCENE });
  const ticks = (count, end = host.state.tick + count) =>
    new Promise((resolve) => {
      const stop = host.on("state", ({ tick }) => tick >= end && resolve(stop()));
    });
  await ticks(120);

  const random = seededRandom(2 * SEED);
  let [hits, struck] = [0, false];
  host.on("event", (event) => (struck ||= event.with === "bat"));
  for (let count = 0; count < SHOTS; count++) {
    await host.request("place_ball", shot(random));
    struck = false;
    await ticks(TICKS_A_SHOT);
    hits += struck;
  }
  const ping = await page.evaluate(() => globalThis.carom.client.ping);
  host.close();
  relay.stop();
  return { name, hits, ping };
}

const programs = [CAROM, ...process.argv.slice(2)];
const browser = await launchBrowser();
const [server, ...others] = await Promise.all(programs.map((program) => startProgram(program)));
const results = await Promise.all([
  ...LINKS.map((link, index) => measure(browser, server, link, `aim-${index}`)),
  ...others.map((other, index) =>
    measure(browser, other, { ...LINKS[1], name: `80 ± 30 ms, ${programs[index + 1]}` }, "aim"),
  ),
]);
await Promise.all([browser.close(), ...[server, ...others].map((each) => each.stop())]);

const [direct, predicted] = results;
for (const { name, hits, ping } of results) {
  const share = `${Math.round((100 * hits) / direct.hits)}% of no delay`;
  console.log(
    `${name.padEnd(36)} ping ${ping.toFixed(0).padStart(3)} ms  ${String(hits).padStart(2)} of ${SHOTS} hit  ${share}`,
  );
}
if (!direct.hits || predicted.hits < SHARE_REQUIRED * direct.hits) {
  console.error(`With delay the player must hit at least ${100 * SHARE_REQUIRED}% as often.`);
  process.exitCode = 1;
}
