// The frame of the game page: a connection, a table, and the places where features put things.
// It knows no feature. Each is a function in features/ that is given the Game.
import { connect } from "../carom.mjs";
import { byId } from "./dom.js";
import { explain } from "./errors.js";
import { fitTable } from "./layout.js";
import { LiveTable } from "./live.js";
import { Notices } from "./notices.js";
import { Panels } from "./panels.js";
import { teamLabel } from "./scoreboard.js";
import { Session } from "./session.js";
import { setting } from "./settings.js";
import { Toasts } from "./toasts.js";

/** @import { Frame } from "../motion/motion.js" */

/** @typedef {(game: Game) => void} Feature */

export class Game {
  client = connect();
  table = new LiveTable(byId("table", HTMLCanvasElement), this.client);
  toasts = new Toasts(byId("hint"));
  notices = new Notices(byId("notice"));
  panels = new Panels(byId("side"));

  /** @type {Set<(elapsedMs: number) => void>} Run first in each frame, even with no room. */
  onFrame = new Set();
  /** @type {Set<(frame: Frame) => void>} Draw between the table and the bodies. */
  drawUnder = new Set();
  /** @type {Set<(frame: Frame) => void>} Draw over the bodies. */
  drawOver = new Set();

  /** Whether the lab is open, which shows the clock's controls itself. */
  inLab = false;
  /** Whether the mouse or a finger moves our bat just now. */
  pointerSteers = () => true;

  #lastFrameMs = 0;
  #playersAtMs = 0;

  /**
   * @param {URLSearchParams} query
   * @param {Feature[]} features
   */
  constructor(query, features) {
    byId("game").hidden = false;
    this.session = new Session(this.client, query, (text) => this.toasts.say(text));
    this.table.predict = query.get("predict") !== "0";
    this.client.on("players", () => (this.#playersAtMs = performance.now()));
    for (const install of features) install(this);
    this.session.join();
    requestAnimationFrame(this.#frame);
  }

  /** Everyone in the room, bots included. */
  get players() {
    return this.client.players?.players ?? [];
  }

  /** Our own entry among them. */
  get me() {
    return this.players.find(({ id }) => id === this.client.welcome?.player);
  }

  /** Whether the server takes our commands. An admin token is kept only while it is accepted. */
  get hosting() {
    const { players, welcome } = this.client;
    return Boolean(players && (players.host === welcome?.player || setting("admin")));
  }

  /** Whether a match is on, and somebody has points to lose. */
  get hasPoints() {
    const { match, score = {} } = this.client.state ?? {};
    return match?.phase !== "over" && Object.values(score).some(Boolean);
  }

  /** The score, such as "6 – 2". */
  get scoreText() {
    return Object.values(this.client.state?.score ?? {}).join(" – ");
  }

  /**
   * What is left now of a time that the list of players gave.
   * @param {number} seconds
   */
  secondsLeft(seconds) {
    return Math.max(0, Math.ceil(seconds - (performance.now() - this.#playersAtMs) / 1000));
  }

  /** @param {number | null} bat */
  teamOf(bat) {
    return this.client.scene?.bats?.[bat ?? -1]?.team;
  }

  /** @param {string} team */
  teamLabel(team) {
    return teamLabel(team, this.table.renderer.scene, this.players);
  }

  /**
   * Sends a request, and tells the user if it is refused. Gives whether it was done.
   * @param {string} type
   * @param {object} [fields]
   */
  command(type, fields) {
    return this.client.request(type, fields).then(
      () => true,
      (error) => (this.toasts.say(explain(error)), false),
    );
  }

  /** @param {number} nowMs */
  #frame = (nowMs) => {
    requestAnimationFrame(this.#frame);
    const { client, table } = this;
    if (client.scene) fitTable(table, client.bat, nowMs - this.#lastFrameMs);
    for (const update of this.onFrame) update(nowMs - this.#lastFrameMs);
    this.#lastFrameMs = nowMs;
    this.notices.show();
    this.toasts.show();
    const frame = client.state && table.advance(nowMs);
    if (!frame) return;
    table.draw({ under: () => this.drawUnder.forEach((draw) => draw(frame)) });
    for (const draw of this.drawOver) draw(frame);
  };
}
