// The lab without a page: formulas, runs, tables, and each experiment against its theory.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { collisionRows, csvText, motionRows } from "../../clients/web/lab/csv.js";
import { moveCommands } from "../../clients/web/lab/dragging.js";
import { Meter } from "../../clients/web/lab/meter.js";
import { fieldText, numberText, readNumber } from "../../clients/web/lab/numbers.js";
import { speedHistogram } from "../../clients/web/lab/plot.js";
import { Notebook, forceOn } from "../../clients/web/lab/run.js";
import { metersOf } from "../../clients/web/lab/theory.js";
import { Simulation, loadEngine } from "../../clients/web/simulation.js";
import { ENGINE } from "../browser/support.js";

await loadEngine(ENGINE);

const FOLDER = new URL("../../server/scenes/", import.meta.url);
const read = (name) => JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), "utf8"));

/** A simulation and the notebook that follows it. */
function bench(scene) {
  const simulation = new Simulation(scene, { hits: true });
  const notebook = new Notebook();
  const note = () => (notebook.setScene(simulation.scene), notebook.note(simulation.state));
  note();
  return {
    simulation,
    notebook,
    send(...commands) {
      for (const command of commands) simulation.command(command.type, command);
      note();
    },
    play(seconds, each = () => {}) {
      for (let ticks = Math.round(seconds * (scene.tick_rate ?? 60)); ticks > 0; ticks--) {
        simulation.step();
        notebook.note(simulation.state);
        each(notebook.run);
      }
      return notebook.run;
    },
  };
}

function assertClose(measured, theory, share, what) {
  const text = `${what}: ${measured} is not within ${share} of ${theory}`;
  assert.ok(Math.abs(measured - theory) <= share * Math.abs(theory), text);
}

/** How long to run each, how close it must come, and a figure from a textbook or done by hand. */
const EXPERIMENTS = {
  "collision-1d": { share: 1e-12, first: 1 / 6 },
  "collision-2d": { share: 1e-12, first: 2 },
  sticking: { share: 1e-12, first: 2 / 3 },
  pendulum: { seconds: 10, share: 0.001, first: 2.0215, rough: ["Period, as a small swing"] },
  "double-pendulum": { seconds: 20, share: 0.003, first: 1.8533 },
  spring: { seconds: 5, share: 0.003, first: 0.99346 },
  "ramp-race": { share: 0.002, first: 1.5324 },
  friction: { share: 0.001, first: 0.57339 },
  projectile: { share: 0.001, first: 40.774 },
  piston: { seconds: 60, share: 0.03 },
  planets: { seconds: 6e7, share: 0.003, first: 87.97 },
};

test("every built-in scene with measurements is tested here", () => {
  const names = readdirSync(FOLDER).flatMap((file) => /(.*)\.json$/.exec(file)?.[1] ?? []);
  assert.deepEqual(
    names.filter((name) => read(name).measurements).sort(),
    Object.keys(EXPERIMENTS).sort(),
  );
});

for (const [name, { seconds, share, first, rough = [] }] of Object.entries(EXPERIMENTS)) {
  test(`${name} agrees with its theory`, (t) => {
    const scene = read(name);
    const { notebook, play } = bench(scene);
    const { apparatus } = notebook.run;
    const rows = metersOf(apparatus);
    const run = play(seconds ?? scene.experiment.duration);
    assert.match(scene.experiment.question, /\?/);
    for (const formula of scene.experiment.plot.split(";"))
      assert.ok(Number.isFinite(new Meter(formula, apparatus).read(run)), formula);
    for (const { name, measured, theory } of rows) {
      t.diagnostic(`${name}: ${measured.read(run)}, ${theory?.read(run)}`);
      assert.ok(Number.isFinite(measured.read(run)), `${name} ${measured.problem}`);
      if (theory)
        assertClose(
          measured.read(run),
          theory.read(run),
          rough.includes(name) ? 0.01 : share,
          name,
        );
    }
    if (first) assertClose(rows[0].measured.read(run), first, Math.max(share, 1e-4), rows[0].name);
    if (!scene.experiment.speed_density) return;
    const { width, bins } = speedHistogram(
      run,
      new Meter(scene.experiment.speed_density, apparatus),
    );
    const misplaced =
      bins.reduce((sum, bin) => sum + Math.abs(bin.measured - bin.theory) * width, 0) / 2;
    assert.ok(misplaced < 0.04, `${misplaced} of the speeds are not where Maxwell has them`);
  });
}

test("theory follows what a student types", () => {
  const { send, play } = bench(read("collision-1d"));
  send({ type: "set_ball", ball: 0, mass: 5, restitution: 0 });
  const run = play(2);
  const [a, b] = metersOf(run.apparatus);
  for (const meter of [a.measured, a.theory, b.measured, b.theory])
    assertClose(meter.read(run), 4.75 / 6, 1e-12, "the common velocity");
});

test("a collision's values are those of its instant, under gravity and friction too", () => {
  const ball = { x: 1, y: 0.9, vx: 2, radius: 0.1, restitution: 0.5, friction: 1 };
  const run = bench({ size: [9, 2], gravity: [0, 10], balls: [ball] }).play(0.5);
  const [{ time, before, after, other }] = run.samples.flatMap(({ collisions }) => collisions);
  assert.equal(other, "a wall");
  assertClose(time, Math.sqrt(0.2), 1e-3, "time");
  assertClose(before[0].vy, Math.sqrt(20), 1e-3, "the speed of a fall of 1 m");
  assertClose(after[0].vy, -before[0].vy / 2, 1e-12, "the rebound");
  assertClose(after[0].vx, 4 / 3, 1e-12, "a disc that grips keeps 2/3");
  assertClose(after[0].spin, 40 / 3, 1e-12, "and rolls");
  assertClose(forceOn(run, 0).y, 10, 1e-9, "its weight");
});

test("energy changes as the engine's does, with spin, springs and attraction", () => {
  const balls = [
    { x: 2, y: 2, radius: 0.3, mass: 9, spin: 4, friction: 1, restitution: 0.5 },
    { x: 4, y: 2, vy: 1, radius: 0.2, mass: 2, force: [1, 0] },
  ];
  const joints = [{ from: 0, to: 1, length: 2.5, stiffness: 90 }];
  const { simulation, notebook, play } = bench({
    size: [6, 6],
    gravity: [0, 3],
    attraction: 1,
    balls,
    joints,
  });
  const gaps = () => {
    const { kinetic, potential } = notebook.run.apparatus.totals(notebook.run.now.balls);
    const engine = simulation.read("totals");
    return [kinetic - engine[0], potential - engine[1]];
  };
  const [, zero] = gaps();
  play(5, ({ now }) => {
    const [kinetic, potential] = gaps();
    assert.ok(
      Math.hypot(kinetic, potential - zero) < 1e-9,
      `${now.time}: ${kinetic}, ${potential - zero}`,
    );
  });
});

test("a rewind finds its moment, and any other change starts a run", () => {
  const { notebook, send, play } = bench(read("ramp-race"));
  const run = play(3);
  send(...run.commandsFor(run.cursor - 1));
  assert.equal(run.now.step, 179);
  send(...run.commandsFor(30));
  send(...run.commandsFor(90));
  assert.equal(notebook.run.now.time, 1.5);
  assert.equal(play(1), run);
  assert.deepEqual([run.now.time, run.samples.length], [2.5, 151]);
  send({ type: "set_ball", ball: 0, vx: 1 });
  send({ type: "set_ball", ball: 0, mass: 3 });
  assert.deepEqual([notebook.run.now.time, notebook.earlier], [0, [run]]);
});

test("a bob that is dragged stays on its rod, and takes along what hangs from it", () => {
  const { run } = bench(read("double-pendulum")).notebook;
  const [upper, lower] = moveCommands(run, run.now.balls[0], { x: 2.6, y: 1.2 });
  assertClose(upper.x, 1.1, 1e-12, "the end of the rod");
  assertClose(Math.hypot(lower.x - upper.x, lower.y - upper.y), 0.5, 1e-5, "the lower rod");
});

test("formulas follow the usual order, and a bad one says why", () => {
  const experiment = { definitions: "loop = 1 + loop; two = 2" };
  const { run } = bench({
    size: [9, 9],
    experiment,
    balls: [{ name: "É", x: 1, y: 2, radius: 1 }],
  }).notebook;
  const meter = (formula) => new Meter(formula, run.apparatus);
  assert.equal(meter("-two^2 + 2^3^2 / 4 / 2 - 1e1 * É.y - ball0.x").read(run), 39);
  const problems = {
    "1 +": /found the end/,
    "2 3": /expected an operator/,
    "(1": /expected "\)"/,
    "B.x": /no ball is called B/,
    "É.constructor": /a ball has no constructor/,
    "toString(1)": /no function toString/,
    "hypot(1)": /hypot takes 2/,
    "sum(start(1))": /inside a sum/,
    loop: /defined by itself/,
  };
  for (const [formula, problem] of Object.entries(problems)) {
    assert.match(meter(formula).problem, problem);
    assert.ok(Number.isNaN(meter(formula).read(run)));
  }
});

test("numbers of any size can be read and typed", () => {
  const texts = [2.647e33, -1.5e-7, 999_999, 0.30000000000000004, NaN].map((value) =>
    numberText(value),
  );
  assert.deepEqual(texts, ["2.647×10³³", "−1.5×10⁻⁷", "1×10⁶", "0.3", "–"]);
  assert.deepEqual(["12,5", " −2 ", fieldText(5.972e24), "", "1,2,3"].map(readNumber), [
    12.5,
    -2,
    5.972e24,
    NaN,
    NaN,
  ]);
});

test("a table keeps names as text, and suits a spreadsheet with decimal commas", () => {
  const balls = [{ name: '=a;"b"', x: 2, y: 1.5, vx: -4, radius: 1 }];
  const run = bench({ size: [9, 9], balls }).play(0.5);
  const [header, first] = csvText(motionRows(run), true).split("\r\n");
  assert.ok(header.startsWith("\ufefftime (s);") && header.includes(`;"'=a;""b"" mass";`));
  assert.equal(first, "0;-4;0;8;0;8;1;2;1,5;-4;0;0;-4;0;8");
  assert.deepEqual(
    collisionRows(run).map((row) => row[5]),
    ["total px", -4, 4],
  );
});
