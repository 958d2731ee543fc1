// A game of turns, where one stroke is all that a player has. A mouse can go round the ball, but a
// finger lands anywhere, and the bat would run through the ball to get there. So a finger only aims:
// the shot goes from it through the ball, harder from further back, when Shoot is pressed.
import { TAU } from "../../table/arcs.js";
import { drawArrow } from "../../table/arrow.js";
import { along, bearing, distance, layersMeet } from "../../table/cues.js";
import { clamp } from "../../table/range.js";
import { byId, element } from "../dom.js";
import { followKeys, followPointer, pointer } from "./pointer.js";

/** @import { Point } from "../../types.js" */
/** @import { Game } from "../game.js" */

// Lengths here are in reaches: the distance between the centres of a bat and a ball that touch.
const ORBIT = 2; // The bat goes round the ball this far out, by chords that keep clear of it.
const CHORD_ANGLE = TAU / 4;
const ADDRESS = 1.02; // From here the bat's next tick is the stroke.
const FULL_POWER = 8;
const POWER_MIN = 0.1;
const ARRIVED = 0.005;
const STALLED_S = 2; // A wall may keep the bat from a waypoint.

/** @type {import("../features/controls.js").Scheme} */
export const stroke = {
  suits: (_, { match }) => Boolean(match?.turns),
  hint: (touch, ...seat) =>
    touch ? "Drag behind the ball to aim, then press Shoot" : pointer.hint(false, ...seat),
  start(game, signal) {
    const cue = new Cue(game, signal);
    followPointer(game, signal, (target, touch) => {
      cue.aimFrom(touch ? target : null);
      if (!touch) game.table.move(target);
    });
    followKeys(game, signal);
  },
};

class Cue {
  /** @type {Point | null} */ #aim = null;
  /** @type {Point[]} What is left of a stroke that is under way. */ #waypoints = [];
  #deadlineTick = 0;
  #button = element("button", { id: "shoot", className: "primary", hidden: true }, "Shoot");
  #game;

  /**
   * @param {Game} game
   * @param {AbortSignal} signal
   */
  constructor(game, signal) {
    this.#game = game;
    this.#button.onclick = () => this.#shoot();
    byId("stage").append(this.#button);
    const stopListening = game.client.on("state", () => this.#advance());
    const draw = () => this.#draw();
    game.drawOver.add(draw);
    signal.addEventListener("abort", () => {
      this.#button.remove();
      stopListening();
      game.drawOver.delete(draw);
    });
  }

  /** @param {Point | null} point */
  aimFrom(point) {
    if (!this.#waypoints.length) this.#aim = point;
  }

  /** Our bat as the server has it, while it is on the table. */
  get #bat() {
    return this.#game.client.bats.find(({ mine }) => mine);
  }

  /** The shot that is lined up, at the nearest ball that our bat can strike. */
  get #shot() {
    const [aim, bat] = [this.#aim, this.#bat];
    if (!aim || !bat) return null;
    const [ball] = this.#game.client.balls
      .filter((ball) => ball.mass !== "infinite" && layersMeet(bat, ball))
      .sort((a, b) => distance(a, aim) - distance(b, aim));
    if (!ball) return null;
    const reach = ball.radius + bat.radius;
    const power = clamp(distance(ball, aim) / reach / FULL_POWER, POWER_MIN, 1);
    return { aim, bat, ball, reach, power, behind: bearing(ball, aim) };
  }

  #shoot() {
    const shot = this.#shot;
    if (!shot) return;
    const { bat, ball, reach, power, behind } = shot;
    const { size, tick_rate: tickRate = 60 } = this.#game.table.renderer.scene;
    const start = bearing(ball, bat);
    const turn = Math.atan2(Math.sin(behind - start), Math.cos(behind - start));
    const chords = Math.max(1, Math.ceil(Math.abs(turn) / CHORD_ANGLE));
    const orbit = Array.from({ length: chords + 1 }, (_, n) =>
      along(ball, start + (turn * n) / chords, ORBIT * reach),
    );
    // A bat reaches a near target in one tick, so the length of the last leg sets its speed.
    const travel = (power * (bat.max_speed ?? Math.max(...size))) / tickRate;
    const address = ADDRESS * reach;
    const through = Math.min(address - travel, (2 - ADDRESS) * reach);
    this.#waypoints = [...orbit, along(ball, behind, address), along(ball, behind, through)];
    this.#aim = null;
    this.#go();
  }

  #go() {
    const { table, client } = this.#game;
    if (this.#waypoints.length) table.move(this.#waypoints[0]);
    this.#deadlineTick = (client.state?.tick ?? 0) + STALLED_S * (client.scene?.tick_rate ?? 60);
  }

  /** Each leg starts when the server has ended the last, so a slow link cuts no corner. */
  #advance() {
    const { table, client } = this.#game;
    const bat = this.#bat;
    if (!bat || (client.state?.tick ?? 0) > this.#deadlineTick) this.#waypoints = [];
    if (!bat) this.#aim = null;
    if (!bat || !this.#waypoints.length || !table.target) return;
    if (distance(bat, table.target) > ARRIVED * bat.radius) return;
    this.#waypoints.shift();
    this.#go();
  }

  #draw() {
    const { client, table } = this.#game;
    const shot = this.#shot;
    const playing = client.state?.match?.phase === "playing" && !client.players?.paused;
    this.#button.hidden = !shot || !playing;
    if (!shot) return;
    const { context, view, palette } = table.renderer;
    const { aim, bat, ball, reach, power, behind } = shot;
    const [from, centre] = [view.toScreen(aim), view.toScreen(ball)];
    view.useScreen(context);
    context.strokeStyle = palette.bats[bat.id];
    context.lineWidth = 2;
    context.beginPath();
    context.arc(from.x, from.y, Math.max(6, bat.radius * view.scale), 0, TAU);
    context.moveTo(from.x, from.y);
    context.lineTo(centre.x, centre.y);
    context.stroke();
    const ahead = along(ball, behind, -(1 + FULL_POWER * power) * reach);
    drawArrow(context, centre, view.toScreen(ahead), palette.ink);
  }
}
