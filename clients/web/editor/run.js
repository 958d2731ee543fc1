// Run and Stop: the table comes to life in place, in the page's own copy of the engine.
import { timeText } from "../lab/numbers.js";
import { blend } from "../motion/blend.js";
import { byId, setText } from "../page/dom.js";
import { Renderer } from "../table/renderer.js";
import { notify } from "./notice.js";
import { steer } from "./steering.js";

/** @import { Simulation } from "../simulation.js" */
/** @import { Scene, State } from "../types.js" */
/** @import { Editor } from "./commands.js" */

/** A table too heavy for real time runs slowly, and leaves the page time to answer Stop. */
const STEPPING_MAX_MS = 12;
const FRAME_MAX_MS = 100;

/**
 * @param {Scene} scene
 * @param {State} state
 */
function describe({ tick_rate: rate = 60 }, { tick, score = {}, match }) {
  const points = Object.entries(score).map(([team, count]) => `${team} ${count}`);
  const lives = match?.lives === undefined ? [] : [`♥ ${match.lives}`];
  const end = match?.phase === "over" ? [match.winner ? `${match.winner} wins` : "over"] : [];
  return [timeText(tick / rate, 1), ...points, ...lives, ...end].join(" · ");
}

/**
 * Starts the file as it stands, with no countdown before the first serve.
 * @param {string} text
 */
async function startGame(text) {
  const { Simulation } = await import("../simulation.js");
  let game = await Simulation.create(text);
  const { scene } = game;
  if (scene.match) {
    game.close();
    game = new Simulation({ ...scene, match: { ...scene.match, countdown: 0 } });
  }
  for (let bat = 1; bat < (scene.bats?.length ?? 0); bat++) game.seat(bat, "medium");
  return game;
}

/**
 * Steps and draws until `signal` aborts.
 * @param {Editor} editor
 * @param {Simulation} game
 * @param {AbortSignal} signal
 * @param {(error: Error) => void} onError
 */
function animate({ stage }, game, signal, onError) {
  const renderer = new Renderer(byId("running", HTMLCanvasElement));
  const ticksPerMs = ((game.scene.tick_rate ?? 60) * (game.scene.time_scale ?? 1)) / 1000;
  let [before, tick, lastMs] = [game.state, 0, Infinity];
  renderer.setScene(game.scene);
  const caveat = game.scene.rules ? " The rule script runs only under Play." : "";
  setText(byId("run-hint"), steer(game, renderer, signal) + caveat);

  /** @param {number} nowMs */
  function frame(nowMs) {
    tick += Math.max(0, Math.min(FRAME_MAX_MS, nowMs - lastMs)) * ticksPerMs;
    lastMs = nowMs;
    const [latest, endMs] = [game.state, performance.now() + STEPPING_MAX_MS];
    for (let now = latest.tick; now < tick && performance.now() < endMs; now++) game.step();
    if (game.state !== latest) before = latest;
    tick = Math.min(tick, game.state.tick);
    renderer.resize();
    Object.assign(renderer.view, stage.view);
    renderer.draw(blend(before, game.state, tick), { own: 0 });
    setText(byId("run-score"), describe(game.scene, game.state));
  }
  requestAnimationFrame(function next(nowMs) {
    if (signal.aborted) return;
    requestAnimationFrame(next);
    try {
      frame(nowMs);
    } catch (error) {
      onError(/** @type {Error} */ (error));
    }
  });
}

/** @param {Editor} editor */
export function setUpRun(editor) {
  const { model, library, status, inspector } = editor;
  /** @type {AbortController | null} */
  let run = null;

  function show() {
    document.body.classList.toggle("running", run !== null);
    byId("run").ariaLabel = run ? "Stop" : "Run";
    setText(byId("run-label"), run ? "Stop" : "Run");
    byId("run").querySelector("use")?.setAttribute("href", `icons.svg#${run ? "stop" : "run"}`);
    for (const id of ["tools", "table"]) byId(id).inert = run !== null;
  }

  function stop() {
    run?.abort();
    run = null;
    show();
  }

  /** @param {Error} error */
  async function fail({ message }) {
    stop();
    notify("The table cannot run", message);
    if ((await status.check()).state === "invalid") inspector.showProblem();
  }

  async function start() {
    const { signal } = (run = new AbortController());
    editor.pointers.cancel();
    try {
      const game = await startGame(model.text);
      if (signal.aborted) return game.close();
      signal.addEventListener("abort", () => game.close());
      show();
      animate(editor, game, signal, fail);
      byId("running").focus();
    } catch (error) {
      if (!signal.aborted) await fail(/** @type {Error} */ (error));
    }
  }

  byId("run").onclick = () => (run ? stop() : start());
  // The editor's own keys would change a table that cannot be seen.
  byId("running").onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === "Escape") (stop(), byId("table").focus());
  };
  model.addEventListener("change", stop);
  library.addEventListener("open", stop);
  // So that the first Run starts at once. If this fails, Run tries again and says why.
  import("../simulation.js").then(({ loadEngine }) => loadEngine()).catch(() => {});
}
