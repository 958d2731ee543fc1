// The controls of a cue seat: the shot that is being lined up, and sending it. Aiming and shooting
// are separate acts, and each shot needs an aim of its own, so no stray click or key plays one.
import { TAU } from "../../table/arcs.js";
import { bearing, cueBalls, drawCue, layersMeet, stanceFor, takesSpin } from "../../table/cues.js";
import { clamp } from "../../table/range.js";
import { TOUCH } from "../layout.js";
import { Guide, drawHand, drawTrace } from "./cue-guide.js";
import { listenToKeys, listenToPointer } from "./cue-input.js";
import { Loupe } from "./cue-loupe.js";
import { CuePanel } from "./cue-panel.js";

/** @import { CueBall } from "../../table/cues.js" */
/** @import { Frame } from "../../motion/motion.js" */
/** @import { Pair, Point, Scene, State } from "../../types.js" */
/** @import { Game } from "../game.js" */

const POWER = { least: 0.05, usual: 0.5 };

/** In radii from the ball's centre. The server allows 0.5, which rounding must not pass. */
const TIP_MAX = 0.499;

/** @type {(scene: Scene, bat: number | null) => boolean} */
const offersSpin = ({ balls = [], bats = [] }, bat) =>
  balls.some((ball) => takesSpin(ball) && layersMeet(bats[bat ?? -1] ?? {}, ball));

/** @type {import("../features/controls.js").Scheme} */
export const cue = {
  suits: ({ control }) => control === "cue",
  hint: (touch, scene, bat) =>
    touch
      ? "Tap or drag to aim, set the power, then press Shoot"
      : `Aim: click, or ← → (finer with Shift). Power: ↑ ↓. ${offersSpin(scene, bat) ? "Spin: T F G V. " : ""}Shoot: Space`,
  start(game, signal) {
    const ours = new Cue(game, signal);
    const panel = new CuePanel(ours, signal);
    listenToPointer(ours, game, signal);
    listenToKeys(ours, game, signal);
    const draw = (/** @type {Frame} */ frame) => {
      panel.show(frame.view ?? [0, 0, ...game.table.renderer.scene.size]);
      ours.draw(frame);
    };
    game.drawOver.add(draw);
    signal.addEventListener("abort", () => game.drawOver.delete(draw));
  },
};

export class Cue {
  angle = 0;
  /** From 0 to 1. The speed goes with its square, which gives soft shots most of the scale. */
  power = POWER.usual;
  /** @type {Pair} To the right of the ball's centre, and above it, in radii. */ tip = [0, 0];
  /** @type {CueBall | null} The ball that we may strike now. */ ball = null;
  /** @type {State["hand"]} Where we may move it. */ hand;

  /** @type {Point | null} Where we have put the ball in hand, which states show later. */ #spot = null;
  #spotIsSent = true;
  #isAimed = false;
  #knowsHand = false;
  #game;
  #guide = new Guide();
  #loupe = new Loupe();

  /**
   * @param {Game} game
   * @param {AbortSignal} signal
   */
  constructor(game, signal) {
    this.#game = game;
    const stopListening = game.client.on("state", (state) => this.#follow(state));
    signal.addEventListener("abort", () => {
      stopListening();
      this.#guide.close();
    });
  }

  get isOurTurn() {
    const { players, status } = this.#game.client;
    return this.ball !== null && status === "open" && !players?.paused;
  }

  get canShoot() {
    return this.isOurTurn && this.#isAimed;
  }

  get takesSpin() {
    return offersSpin(this.#game.table.renderer.scene, this.#game.client.bat);
  }

  /** @param {{ angle?: number, power?: number, tip?: Pair }} changes */
  adjust({ angle = this.angle, power = this.power, tip = this.tip }) {
    if (!this.isOurTurn) return;
    const cut = this.takesSpin ? Math.min(1, TIP_MAX / Math.hypot(...tip)) : 0;
    this.angle = angle % TAU;
    this.power = clamp(power, POWER.least, 1);
    this.tip = [cut * tip[0], cut * tip[1]];
    this.#isAimed = true;
  }

  /**
   * Moves the ball in hand as near to a point as it may go. Gives whether there was room.
   * @param {Point} point
   */
  place(point) {
    const { scene, state, bat } = this.#game.client;
    if (!this.isOurTurn || !this.ball || !this.hand || !scene || !state || bat === null) return false;
    const spot = this.#guide.spotFor(scene, state, bat, point);
    if (!spot) return false;
    Object.assign(this.ball, spot);
    [this.#spot, this.#spotIsSent] = [spot, false];
    return true;
  }

  /**
   * Takes another ball, where the seat may strike several. Gives whether there was one.
   * @param {(ball: CueBall) => boolean} isWanted
   */
  choose(isWanted) {
    const { scene, state, bat } = this.#game.client;
    if (!this.ball || !scene || !state) return false;
    const { id } = this.ball;
    const others = cueBalls(scene, state, bat).filter((ball) => ball.id !== id && isWanted(ball));
    others.sort((a, b) => Number(a.id < id) - Number(b.id < id) || a.id - b.id);
    if (others.length) [this.ball, this.#isAimed] = [others[0], false];
    return others.length > 0;
  }

  shoot() {
    if (!this.canShoot || !this.ball) return;
    // The spot goes again, so the shot is from where it was aimed even if the link dropped a move.
    const spot = this.#spot;
    this.#game.table.control({ ...(spot && { place: [spot.x, spot.y] }), shot: this.#shot(this.ball) });
    this.#spotIsSent = true;
    this.#isAimed = false;
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { scene, state, bat } = this.#game.client;
    const { renderer } = this.#game.table;
    const { ball, hand } = this;
    if (!ball || !scene || !state || bat === null) return;
    const drawn = frame.balls.find(({ id }) => id === ball.id);
    if (drawn?.vx || drawn?.vy) return; // The picture is ahead of the state.
    if (hand) drawHand(renderer, hand, ball);
    const trace = this.#guide.trace(scene, state, bat, ball, this.#shot(ball));
    drawTrace(renderer, trace, ball);
    drawCue(renderer, bat, ball, this);
    if (this.#isAimed) this.#loupe.draw(renderer, frame, trace, ball);
  }

  /** @param {CueBall} ball */
  #shot({ id }) {
    const { size, bats } = this.#game.table.renderer.scene;
    const fastest = bats?.[this.#game.client.bat ?? -1]?.max_speed || Math.max(...size);
    const speed = fastest * this.power ** 2;
    /** @type {Pair} */
    const velocity = [speed * Math.cos(this.angle), speed * Math.sin(this.angle)];
    return { ball: id, velocity, tip: this.tip };
  }

  #sendSpot() {
    const spot = this.#spot;
    if (spot && !this.#spotIsSent) this.#game.table.control({ place: [spot.x, spot.y] });
    this.#spotIsSent = true;
  }

  /** @param {State} state */
  #follow(state) {
    const { client, table, toasts } = this.#game;
    const [before, choices] = [this.ball, cueBalls(table.renderer.scene, state, client.bat)];
    const ball = choices.find(({ id }) => id === before?.id) ?? choices.at(0) ?? null;
    const hand = ball && state.hand?.ball === ball.id ? state.hand : undefined;
    const isNewTurn =
      ball?.id !== before?.id ||
      JSON.stringify(hand) !== JSON.stringify(this.hand) ||
      state.events?.some(({ type }) => type === "rest" || type === "reset");
    if (isNewTurn) [this.#spot, this.#isAimed, this.tip, this.power] = [null, false, [0, 0], POWER.usual];
    [this.ball, this.hand] = [ball && { ...ball, ...this.#spot }, hand];
    if (!this.ball) return;
    // A turn starts from where the bat stands, so the rules can suggest an aim with `place_bat`.
    const bat = state.bats.find(({ id }) => id === client.bat);
    if (isNewTurn && bat) this.angle = bearing(bat, this.ball);
    if (hand && !this.#knowsHand) {
      this.#knowsHand = true;
      toasts.say(`Drag the ball to place it${TOUCH.matches ? "" : ", or use W A S D"}`, "hand");
    }
    this.#sendSpot();
    table.move(stanceFor(this.ball, this));
  }
}
