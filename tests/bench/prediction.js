// Plays air hockey against a bot with the page's motion code, on a made-up clock and link, and
// measures how well the picture serves. Arguments name other builds of carom, to compare their code.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Simulation, loadEngine } from "../../clients/web/simulation.js";
import { seededRandom } from "../browser/relay.js";
import { CAROM, ENGINE, startProgram } from "../browser/support.js";

const MATCHES = Number(process.env.MATCHES ?? 12);
const TICKS_A_MATCH = 3600;
const TICK_MS = 1000 / 60;
const LINKS = [
  { name: "80 ± 30 ms each way", delayMs: 80, jitterMs: 30 },
  { name: "no delay", delayMs: 0.5, jitterMs: 0 },
  { name: "75 ms each way", delayMs: 75, jitterMs: 0 },
  { name: "150 ms each way", delayMs: 150, jitterMs: 0 },
].slice(0, Number(process.env.LINKS ?? 4));
const STROKE_MS = 100;
const REST_MS = 200;

const SCENE = JSON.parse(readFileSync(new URL("../../server/scenes/air-hockey.json", import.meta.url)));
SCENE.match.points = 0;
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** A state as the room would send it. */
function rounded(state) {
  const round = (value) => Math.round(100 * value) / 100;
  const body = (b) => ({ ...b, x: round(b.x), y: round(b.y), vx: round(b.vx), vy: round(b.vy) });
  return { ...state, balls: state.balls.map(body), bats: state.bats.map(body) };
}

/** Copies a build's motion code, with all that it loads, from its server to `folder`. */
async function motionOf(program, folder) {
  const server = await startProgram(program);
  const paths = new Set(["/package.json", "/motion/motion.js"]);
  for (const path of paths) {
    const bytes = Buffer.from(await (await fetch(new URL(path, server.url))).arrayBuffer());
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
    for (const [, name] of bytes.toString().matchAll(/^(?!\/\*\*).*"(\.[\w./]+\.js|carom\.wasm)"/gm)) {
      paths.add(new URL(name, new URL(path, server.url)).pathname);
    }
  }
  await server.stop();
  return (await import(join(folder, "motion/motion.js"))).Motion;
}

/** One direction of a TCP connection: each item is late, and none overtakes another. */
function pipe({ delayMs, jitterMs }, random) {
  const queue = [];
  return {
    send(item, nowMs) {
      const dueMs = nowMs + delayMs + jitterMs * (2 * random() - 1);
      queue.push({ item, dueMs: Math.max(dueMs, queue.at(-1)?.dueMs ?? 0) });
    },
    *due(nowMs) {
      while (queue[0]?.dueMs <= nowMs) yield queue.shift();
    },
  };
}

/** Guards the goal, and strikes at where the drawn puck seems to be going. It allows for no delay. */
function player(onStroke) {
  const seen = [];
  let [hand, stroke] = [{ x: 110, y: 300 }, null];
  return (puck, nowMs) => {
    seen.push({ ...puck, nowMs });
    if (seen.length > 4) seen.shift();
    const ahead = STROKE_MS / (nowMs - seen[0].nowMs || Infinity);
    const aim = { x: puck.x + (puck.x - seen[0].x) * ahead, y: puck.y + (puck.y - seen[0].y) * ahead };
    const share = stroke ? (nowMs - stroke.atMs) / STROKE_MS : Infinity;
    const toward = (from, to, part) => ({
      x: from.x + (to.x - from.x) * part,
      y: from.y + (to.y - from.y) * part,
    });
    if (share <= 1.2) return (hand = toward(stroke.from, stroke.aim, share));
    const inReach = aim.x > hand.x + 60 && aim.x < 480 && distance(aim, hand) < 220;
    if (inReach && !puck.held && Math.abs(aim.y - 300) < 260 && share > 1 + REST_MS / STROKE_MS) {
      stroke = { from: hand, aim, atMs: nowMs };
      onStroke(nowMs);
    }
    // It comes out for a puck that lingers in its half.
    const lingers = puck.x < 480 && distance(aim, puck) < 25;
    const post = lingers ? { x: puck.x - 120, y: puck.y } : { x: 110, y: 300 + (puck.y - 300) / 3 };
    return (hand = toward(hand, post, 0.15));
  };
}

async function playMatch(Motion, link, seed, tally) {
  const server = new Simulation(SCENE, { hits: true });
  server.seat(1, "medium");
  server.command("reset", { seed });
  const motion = new Motion(server.scene);
  await motion.load?.();
  const random = seededRandom(seed);
  const [up, down] = [pipe(link, random), pipe(link, random)];
  const [states, frames, strokesMs] = [[server.state], [], []];
  const steer = player((nowMs) => strokesMs.push(nowMs));
  const phaseMs = TICK_MS * random();
  let target = null;
  for (let tick = 1; tick <= TICKS_A_MATCH; tick++) {
    for (const { item } of up.due(tick * TICK_MS)) server.move(item.x, item.y);
    server.step();
    states.push(server.state);
    down.send(rounded(server.state), tick * TICK_MS);

    const nowMs = tick * TICK_MS + phaseMs;
    for (const { item, dueMs } of down.due(nowMs)) motion.push(item, dueMs);
    if (frames.length) target = motion.allowed(0, steer(frames.at(-1).balls[0], nowMs));
    if (target) up.send(target, nowMs);
    const frame = motion.frame(nowMs, { bat: 0, target, pingMs: 2 * link.delayMs });
    if (frame) frames.push(frame);
  }
  server.close();
  count(states, frames, strokesMs.map((ms) => (ms + link.delayMs) / TICK_MS), tally);
}

function count(states, frames, strokeTicks, tally) {
  const events = states.flatMap((state) => state.events ?? []);
  const ticksOf = (test) => events.filter(test).map(({ tick }) => tick);
  const within = (ticks, from, to) => ticks.some((tick) => tick >= from && tick <= to);
  const [ours, theirs] = [0, 1].map((bat) => ticksOf((e) => e.with === "bat" && e.other === bat));
  const serves = ticksOf(({ type }) => type !== "hit");
  tally.strokes += strokeTicks.length;
  tally.hits += strokeTicks.filter((tick) => within(ours, tick, tick + 10)).length;
  for (const { tick, balls } of frames) {
    const [from, to] = [Math.floor(tick), Math.floor(tick) + 1].map((at) => states[at]?.balls[0]);
    if (!to || within(serves, tick - 30, tick + 2)) continue;
    const share = tick % 1;
    const truth = { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
    tally.errors.push(distance(balls[0], truth));
    if (!within(theirs, tick - 30, tick + 1)) tally.ownErrors.push(distance(balls[0], truth));
  }
}

function describe(errors) {
  const mean = errors.reduce((sum, error) => sum + error) / errors.length;
  const high = errors.sort((a, b) => a - b)[Math.floor(0.99 * errors.length)];
  return `${mean.toFixed(1).padStart(5)} ${high.toFixed(0).padStart(4)}`;
}

await loadEngine(ENGINE);
const folder = mkdtempSync(join(tmpdir(), "carom-prediction-"));
const programs = [CAROM, ...process.argv.slice(2)];
const motions = await Promise.all(programs.map((each, i) => motionOf(each, join(folder, `${i}`))));
console.log("The drawn puck's distance from the server's, mean and 99th percentile, in scene units:");
console.log("always, and with the half second after each of the opponent's strokes left out.\n");
for (const link of LINKS) {
  console.log(link.name);
  for (const [index, Motion] of motions.entries()) {
    const tally = { strokes: 0, hits: 0, errors: [], ownErrors: [] };
    for (let seed = 1; seed <= MATCHES; seed++) await playMatch(Motion, link, seed, tally);
    const hits = `${((100 * tally.hits) / tally.strokes).toFixed(1)}% of ${tally.strokes} strokes hit`;
    console.log(`  ${hits}; ${describe(tally.errors)}; ${describe(tally.ownErrors)}: ${programs[index]}`);
  }
}
rmSync(folder, { recursive: true });
