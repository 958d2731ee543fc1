// The page's prediction and timing, against what `carom run` computes, on a made-up clock.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Prediction } from "../../clients/web/motion/prediction.js";
import { Motion } from "../../clients/web/motion/motion.js";
import { Simulation, loadEngine } from "../../clients/web/simulation.js";
import { View } from "../../clients/web/table/view.js";
import { seededRandom } from "../browser/relay.js";
import { CAROM, ENGINE } from "../browser/support.js";

const TICK_MS = 1000 / 60;
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

await loadEngine(ENGINE);

async function loadedMotion(scene) {
  const motion = new Motion(scene);
  await motion.load();
  return motion;
}

/** A state as a room sends it by default, for a table of 100 to 1,000 units. */
const rounded = (state) =>
  JSON.parse(JSON.stringify(state), (_, value) => (value?.toFixed ? +value.toFixed(3) : value));

function run(scene, ticks) {
  const folder = mkdtempSync(join(tmpdir(), "carom-motion-"));
  writeFileSync(join(folder, "scene.json"), JSON.stringify(scene));
  const lines = execFileSync(CAROM, ["run", join(folder, "scene.json"), "--ticks", ticks], {
    encoding: "utf8",
  });
  rmSync(folder, { recursive: true });
  return lines
    .trim()
    .split("\n")
    .map((line) => ({ bats: [], ...JSON.parse(line) }));
}

/** Shows `states` on a display of `hertz`, through a link of 80 ± 30 ms each way. */
async function display(scene, states, hertz, player) {
  const [motion, random] = [await loadedMotion(scene), seededRandom(7)];
  let latest = 0;
  const arrivals = states.map(
    ({ tick }) => (latest = Math.max(latest, tick * TICK_MS + 50 + 60 * random())),
  );
  const frames = [];
  for (let nowMs = 0, next = 0; next < states.length; nowMs += 1000 / hertz) {
    for (; arrivals[next] <= nowMs; next++) motion.push(states[next], arrivals[next]);
    const frame = motion.frame(nowMs, { target: null, pingMs: 165, ...player });
    if (nowMs > 1500) frames.push({ nowMs, ...frame });
  }
  return frames;
}

const ball = { x: 300, y: 250, vx: 1100, vy: 470, radius: 20 };
const bat = { x: 30, y: 30, radius: 25 };
const RING = {
  size: [600, 600],
  balls: [ball],
  bats: [bat],
  walls: [
    { from: [50, 300], through: [300, 50], to: [550, 300] },
    { from: [50, 300], through: [300, 550], to: [550, 300] },
  ],
};

const SCENES = {
  "hollow arcs": RING,
  "the outside and the ends of an arc": {
    size: [600, 400],
    balls: [ball],
    walls: [{ from: [200, 150], through: [300, 90], to: [400, 150] }],
  },
  "one-sided walls": {
    size: [600, 400],
    balls: [ball],
    walls: [
      { from: [400, 0], to: [400, 400], side: "left" },
      { from: [480, 0], through: [520, 200], to: [480, 400], side: "right" },
    ],
  },
  "layers and switched walls": {
    size: [600, 400],
    balls: [{ ...ball, mask: ["default"] }],
    walls: [
      { from: [400, 0], to: [400, 400], group: ["bats"] },
      { from: [200, 0], to: [200, 400], enabled: false },
    ],
  },
  "gravity, damping and restitution": {
    size: [600, 400],
    gravity: [0, 300],
    balls: [{ ...ball, damping: 0.9, restitution: 0.95 }],
  },
  "friction and spin": {
    size: [600, 400],
    gravity: [0, 600],
    balls: [{ ...ball, spin: -40, friction: 0.4, restitution: 0.6 }],
  },
  "cloth and a zone": {
    size: [600, 400],
    surface: { sliding: 900, rolling: 60, spinning: 9 },
    zones: [{ x: 300, y: 200, radius: 120, gravity: [0, 200] }],
    balls: [{ ...ball, rolls: true, inertia: 0.4, friction: 0.2, roll: [-900, 0] }],
  },
  "other balls and a bat": {
    size: [500, 400],
    balls: [ball, { x: 120, y: 200, radius: 50, mass: 4 }],
    bats: [{ ...bat, radius: 30 }],
  },
};

for (const [name, scene] of Object.entries(SCENES)) {
  test(`a prediction of ten ticks agrees with the server: ${name}`, () => {
    const [states, prediction] = [run(scene, 300), new Prediction(scene)];
    for (const state of states.slice(0, -10)) {
      const [foreseen] = prediction.run(rounded(state), state.tick + 10, 0, []).balls;
      const error = distance(foreseen, states[state.tick + 10].balls[0]);
      assert.ok(error < 0.5, `${error} off from tick ${state.tick}`);
    }
  });
}

test("a player sees the ball where it will be when an input arrives, inside its walls", async () => {
  const states = run(RING, 600);
  for (const { nowMs, balls } of await display(RING, states, 144, { bat: 0 })) {
    const [early, late] = [60, 100].map((delayMs) => Math.round((nowMs + delayMs) / TICK_MS));
    const path = states.slice(early, late + 1).map((state) => state.balls[0]);
    assert.ok(late > 600 || path.some((point) => distance(balls[0], point) < 12));
    assert.ok(distance(balls[0], { x: 300, y: 300 }) < 230.001);
  }
});

for (const hertz of [30, 60, 144, 240]) {
  test(`a ball moves evenly at ${hertz} Hz, for a player and for a spectator`, async () => {
    const scene = { size: [9000, 600], balls: [{ ...ball, vx: 600, vy: 0 }], bats: [bat] };
    const states = run(scene, 400);
    for (const player of [{ bat: 0 }, { bat: null }]) {
      const xs = (await display(scene, states, hertz, player)).map(({ balls }) => balls[0].x);
      const strides = xs.slice(1).map((x, index) => ((x - xs[index]) * hertz) / 600);
      const uneven = strides.filter((stride) => Math.abs(stride - 1) > 0.2);
      assert.ok(
        uneven.length <= 0.01 * strides.length,
        `${uneven.length} of ${strides.length} frames, as bat ${player.bat}`,
      );
    }
  });
}

test("our bat is at the pointer in the same frame, within its area and its walls", async () => {
  const scene = {
    size: [600, 400],
    bats: [{ ...bat, area: [0, 0, 300, 400], max_speed: 100 }],
    walls: [{ from: [0, 200], to: [600, 200] }],
  };
  const motion = await loadedMotion(scene);
  motion.push(run(scene, 0).map((state) => ({ balls: [], ...state }))[0], 0);
  const drawn = (target) => motion.frame(1, { bat: 0, target, pingMs: 100 }).bats[0];
  assert.ok(distance(drawn({ x: 200, y: 90 }), { x: 200, y: 90 }) < 1e-9);
  assert.ok(distance(drawn({ x: 500, y: 380 }), { x: 275, y: 175 }) < 1e-6);
});

test("our bat strikes the drawn ball before the server has heard of it", async () => {
  const scene = {
    size: [900, 400],
    balls: [{ x: 200, y: 30, radius: 20 }],
    bats: [{ ...bat, max_speed: 1500 }],
  };
  const motion = await loadedMotion(scene);
  let frame;
  for (const state of run(scene, 8)) {
    motion.push(state, state.tick * TICK_MS);
    frame = motion.frame(state.tick * TICK_MS, { bat: 0, target: { x: 200, y: 30 }, pingMs: 200 });
  }
  assert.ok(frame.balls[0].vx > 1500 && frame.balls[0].x > 245);
});

test("a ball that is struck glides to its new path, and one that is placed jumps there", async () => {
  const scene = { size: [900, 400], balls: [{ x: 200, y: 200, radius: 20 }], bats: [bat] };
  const drawnAfter = async (change) => {
    const motion = await loadedMotion(scene);
    return [{}, {}, change].map((fields, tick) => {
      const balls = [{ id: 0, x: 200, y: 200, vx: 0, vy: 0, ...fields }];
      motion.push({ tick, balls, bats: [] }, tick * TICK_MS);
      return motion.frame(tick * TICK_MS, { bat: 0, target: null, pingMs: 200 }).balls[0].x;
    })[2];
  };
  const struck = await drawnAfter({ x: 210, vx: 1000 });
  assert.ok(struck > 220 && struck < 300, `at ${struck}, between 200 and 410`);
  assert.equal(await drawnAfter({ x: 400 }), 400);
});

test("a backlog is skipped, not played fast", () => {
  const scene = { size: [90000, 600], balls: [{ ...ball, vx: 600, vy: 0 }] };
  const [states, motion] = [run(scene, 700), new Motion(scene)];
  const xs = [];
  // After ten seconds asleep, a hundred states are read for each frame, and then one as usual.
  for (let frame = 0, next = 0; next < 690; frame++) {
    const nowMs = frame * TICK_MS + (frame ? 10_000 : 0);
    for (const end = next + (frame && next < 600 ? 100 : 1); next < end;)
      motion.push(states[next++], nowMs);
    xs.push(motion.frame(nowMs, { bat: null, target: null, pingMs: 0 }).balls[0].x);
  }
  const jumps = xs.slice(1).filter((x, index) => x - xs[index] > 30);
  assert.ok(jumps.length <= 2, `${jumps.length} jumps`);
  assert.ok(xs.at(-1) > states[680].balls[0].x);
});

test("a view turns only to gain room, and maps both ways", () => {
  const view = Object.assign(new View(), { width: 300, height: 600 });
  view.fit([1000, 500], 0, -1);
  assert.deepEqual(view.toScreen({ x: 0, y: 250 }), { x: 150, y: 600 });
  assert.ok(distance(view.toScene(view.toScreen({ x: 12, y: 345 })), { x: 12, y: 345 }) < 1e-9);
  view.fit([500, 500], 0, -1);
  assert.equal(view.turn, 0);
});

test("a bat's range ends at the border, and is the middle of an area too narrow for it", () => {
  const bats = [{ x: 50, y: 50, radius: 10, area: [-40, 44, 300, 56] }];
  const far = { x: 500, y: 0 };
  assert.deepEqual(new Motion({ size: [100, 100], bats }).allowed(0, far), { x: 90, y: 50 });
  assert.equal(new Motion({ size: [100, 100], border: false, bats }).allowed(0, far).x, 290);
});

test("until the engine has loaded, our bat is at the pointer and the balls are blended", () => {
  const motion = new Motion(RING);
  const states = run(RING, 3);
  states.forEach((state) => motion.push(state, state.tick * TICK_MS));
  const frame = motion.frame(3 * TICK_MS, { bat: 0, target: { x: 9, y: 70 }, pingMs: 200 });
  assert.ok(distance(frame.bats[0], { x: 25, y: 70 }) < 1e-9);
  assert.ok(distance(frame.balls[0], states[2].balls[0]) < 1e-6);
});

test("in a large world the balls are blended, and our bat still stops at a wall", async () => {
  const balls = Array.from({ length: 300 }, (_, i) => ({ x: 5 + 3 * i, y: 300, vy: 60, radius: 1 }));
  const scene = { size: [999, 400], balls, bats: [bat], walls: [{ from: [0, 99], to: [999, 99] }] };
  const [motion, states] = [await loadedMotion(scene), run(scene, 3)];
  states.forEach((state) => motion.push(state, state.tick * TICK_MS));
  const frame = motion.frame(3 * TICK_MS, { bat: 0, target: { x: 30, y: 200 }, pingMs: 200 });
  assert.ok(distance(frame.balls[299], states[2].balls[299]) < 1e-6);
  assert.ok(distance(frame.bats[0], { x: 30, y: 74 }) < 1e-6);
});

test("a ball that is about to score waits in the goal for the server's word", () => {
  const scene = {
    size: [600, 400],
    teams: [{ name: "a" }],
    match: { countdown: 0 },
    balls: [{ x: 400, y: 200, vx: 900, radius: 10 }],
    bats: [{ ...bat, team: "a" }],
    goals: [{ from: [500, 0], to: [500, 400], team: "a" }],
  };
  const [{ x }] = new Prediction(scene).run(run(scene, 1)[1], 20, 0, []).balls;
  assert.ok(x > 500 && x <= 515, `at ${x}`);
});

/**
 * Plays through a link of six ticks each way, with a Simulation as the server. `controlsAt` gives
 * what the player does at a frame, if anything. Returns what was drawn, and the server's states.
 */
async function play(scene, ticks, controlsAt) {
  const [motion, server] = [await loadedMotion(scene), new Simulation(scene)];
  const [frames, states] = [[], [server.state]];
  for (let tick = 1; tick <= ticks; tick++) {
    if (controlsAt(tick - 7)) server.control(controlsAt(tick - 7));
    server.step();
    states.push(server.state);
    if (tick >= 6) motion.push(rounded(states[tick - 6]), tick * TICK_MS);
    if (controlsAt(tick)) motion.control(controlsAt(tick));
    frames[tick] = motion.frame(tick * TICK_MS, { bat: 0, target: null, pingMs: 12.001 * TICK_MS });
  }
  return { frames, states };
}

test("a cue's shot shows at once, and is played only once", async () => {
  const scene = {
    size: [900, 400],
    balls: [{ x: 100, y: 200, radius: 10 }],
    bats: [{ ...bat, control: "cue" }],
  };
  const shot = { ball: 0, velocity: [300, 0] };
  const { frames, states } = await play(scene, 70, (tick) => tick === 20 && { shot });
  assert.ok(frames[21].balls[0].x > 104 && states[21].balls[0].x === 100);
  for (let tick = 21; tick < 64; tick++) {
    assert.ok(distance(frames[tick].balls[0], states[tick + 6].balls[0]) < 0.1, `tick ${tick}`);
  }
});

test("a shot is foreseen from a ball in hand, and only by the seat that has the turn", () => {
  const cue = { ...bat, control: "cue", team: "a" };
  const prediction = new Prediction({
    size: [900, 400],
    teams: [{ name: "a" }],
    match: { manual: true },
    balls: [{ x: 100, y: 200, radius: 10 }],
    bats: [cue, cue],
  });
  const state = {
    tick: 0,
    balls: [{ id: 0, x: 100, y: 200, vx: 0, vy: 0, held: true }],
    bats: [0, 1].map((id) => ({ id, x: 30, y: 30, vx: 0, vy: 0, present: id === 1 })),
    match: { phase: "playing", turn: "a" },
    turn_bat: 1,
    hand: { ball: 0, area: [0, 0, 300, 400] },
  };
  const inputs = [{ tick: 4, controls: { place: [200, 100], shot: { ball: 0, velocity: [600, 0] } } }];
  const [struck] = prediction.run(state, 10, 1, inputs).balls;
  assert.ok(distance(struck, { x: 260, y: 100 }) < 1e-6 && !struck.held);
  assert.deepEqual(prediction.run(state, 10, 0, inputs).balls, state.balls);
});

test("a paddle aims the drawn ball as it will the server's", async () => {
  const scene = {
    size: [900, 400],
    balls: [{ x: 400, y: 130, vx: -450, radius: 10 }],
    bats: [{ x: 50, y: 300, radius: 8, span: [0, 100], aim: 1, area: [42, 0, 58, 400] }],
  };
  const { frames, states } = await play(scene, 70, (tick) => tick === 34 && { x: 50, y: 160 });
  assert.ok(frames[41].balls[0].vy < -100 && states[41].balls[0].vy === 0);
  for (let tick = 35; tick < 64; tick++)
    assert.ok(distance(frames[tick].balls[0], states[tick + 6].balls[0]) < 0.1, `tick ${tick}`);
});

test("a runner answers at once, and its kick is drawn as the server will play it", async () => {
  const runner = { control: "run", radius: 15, acceleration: 900, damping: 0.1, restitution: 0.5 };
  const scene = {
    size: [900, 400],
    balls: [{ x: 220, y: 203, radius: 10, damping: 0.5 }],
    bats: [{ x: 100, y: 200, ...runner, kick: { reach: 9, impulse: 300 } }],
  };
  const script = { 20: { move: [1, 0] }, 30: { buttons: ["kick"] }, 70: { move: [0, 0] } };
  const { frames, states } = await play(scene, 100, (tick) => script[tick]);
  assert.ok(frames[21].bats[0].x > 100 && states[21].bats[0].x === 100);
  assert.equal(states.flatMap(({ events = [] }) => events).filter(({ type }) => type === "kick").length, 1);
  for (let tick = 21; tick < 94; tick++) {
    for (const kind of ["balls", "bats"]) {
      assert.ok(distance(frames[tick][kind][0], states[tick + 6][kind][0]) < 0.1, `${kind} ${tick}`);
    }
  }
});

test("a jump shows at once, and lands where the server will have it", async () => {
  const head = { control: "run", radius: 36, acceleration: 4200, max_speed: 390, jump: 780 };
  const scene = {
    size: [900, 500],
    gravity: [0, 2000],
    bats: [{ x: 100, y: 364, ...head, area: [0, 0, 900, 400] }],
  };
  const script = { 20: { move: [1, -1] }, 26: { move: [1, 0] }, 50: { move: [0, 0] } };
  const { frames, states } = await play(scene, 90, (tick) => script[tick]);
  assert.ok(frames[21].bats[0].y < 355 && states[21].bats[0].y > 363.9);
  for (let tick = 21; tick < 84; tick++)
    assert.ok(distance(frames[tick].bats[0], states[tick + 6].bats[0]) < 0.2, `tick ${tick}`);
});

test("an opponent's stroke is foreseen once it has begun", () => {
  const scene = { size: [900, 400], balls: [{ x: 200, y: 200, radius: 10 }], bats: [bat, bat] };
  const bats = [{ id: 1, x: 145, y: 200, vx: 600, vy: 0 }];
  const state = { tick: 0, balls: [{ id: 0, x: 200, y: 200, vx: 0, vy: 0 }], bats };
  const ahead = new Prediction(scene).run(state, 10, 0, []);
  assert.ok(ahead.balls[0].vx > 1000 && Math.abs(ahead.bats[0].x - 185) < 1e-6);
});

test("another runner is predicted to go on as its controls say", () => {
  const runner = { x: 100, y: 200, control: "run", radius: 15, acceleration: 900, damping: 0.1 };
  const scene = { size: [900, 400], bats: [bat, runner] };
  for (const controls of [{ move: [0.6, -0.3] }, { x: 700, y: 300 }]) {
    const server = new Simulation(scene);
    server.control(controls, 1);
    server.step(5);
    const { bats } = new Prediction(scene).run(rounded(server.state), 20, 0, []);
    server.step(15);
    assert.ok(server.state.bats[1].x > 120 && distance(bats[1], server.state.bats[1]) < 0.1);
  }
});

test("a flipper rises at once, and strikes the drawn ball", async () => {
  const flipper = { x: 200, y: 300, length: 100, radius: 8, rest: 0.3, raised: -0.5, speed: 15 };
  const scene = {
    size: [600, 400],
    gravity: [0, 500],
    balls: [{ x: 260, y: 270, radius: 10, restitution: 0.2 }],
    bats: [{ ...bat, control: "buttons" }],
    flippers: [{ ...flipper, bat: 0, button: "left" }],
  };
  const script = { 20: { buttons: ["left"] }, 26: { buttons: [] } };
  const { frames, states } = await play(scene, 50, (tick) => script[tick]);
  assert.ok(frames[21].flippers[0].angle < 0.1 && states[21].flippers[0].angle === 0.3);
  assert.ok(frames[25].balls[0].vy < -500);
  for (let tick = 21; tick < 44; tick++) {
    assert.ok(Math.abs(frames[tick].flippers[0].angle - states[tick + 6].flippers[0].angle) < 0.01);
    assert.ok(distance(frames[tick].balls[0], states[tick + 6].balls[0]) < 2, `tick ${tick}`);
  }
});

test("a new scene that comes before its first state does not end the prediction", async () => {
  const motion = await loadedMotion({ ...RING, bats: [bat, bat] });
  const [first, second] = run(RING, 1);
  const player = { bat: 0, target: null, pingMs: 200 };
  motion.push({ ...first, bats: [first.bats[0], { ...first.bats[0], id: 1 }] }, 0);
  motion.setScene(RING);
  assert.equal(motion.frame(0, player).tick, 0);
  motion.push(second, TICK_MS);
  assert.ok(motion.frame(TICK_MS, player).tick > 12);
});

test("a shot that a prediction has played leaves no trace in the next", () => {
  const scene = {
    size: [900, 400],
    teams: [{ name: "a" }],
    match: { manual: true, countdown: 0 },
    balls: [{ x: 100, y: 200, radius: 10 }],
    bats: [{ ...bat, control: "cue", team: "a" }],
  };
  const [game, fresh] = [new Simulation(scene), new Simulation(scene)];
  const state = { ...game.state, match: { phase: "playing", turn: "a" } };
  game.load(state);
  game.control({ shot: { ball: 0, velocity: [300, 0] } });
  game.step(5);
  for (const each of [game, fresh]) (each.load(state), each.step());
  assert.equal(game.state.hash, fresh.state.hash);
});
