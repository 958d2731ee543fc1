// Plays a stretch of a recording: the table, the score, and the controls.
import { Captions } from "../page/captions.js";
import { byId, element, refill, setText } from "../page/dom.js";
import { Flashes } from "../page/flashes.js";
import { membersOf, teamsOf } from "../page/history.js";
import { ROOT, publicRoot, urlOf } from "../page/links.js";
import { nameOf, showScore, sideName } from "../page/scoreboard.js";
import { setting } from "../page/settings.js";
import { Sounds, muteWith } from "../page/sounds.js";
import { Toasts } from "../page/toasts.js";
import { captionRoom } from "../page/layout.js";
import { Camera } from "../table/camera.js";
import { Renderer } from "../table/renderer.js";
import { durationText, fileUrl, node, tableUrl } from "./api.js";
import { PlaybackBuffer } from "./buffer.js";
import { loadStretch, partAt } from "./stretch.js";

/** @import { Player as Person } from "../types.js" */
/** @import { Frame } from "./buffer.js" */
/** @import { Stretch, Wanted } from "./stretch.js" */

const SKIP_S = 5;
const GOAL_LEAD_S = 3;
const FRAME_MS_MAX = 250; // After a longer pause, as in a hidden tab, play goes on where it was.

/**
 * A recording names only people. Any other bat on the table is a bot's.
 * @param {Frame} frame
 * @returns {Person[]}
 */
function playersOf({ state, players }) {
  const bots = state.bats
    .filter(({ id, present }) => present !== false && !players.some(({ bat }) => bat === id))
    .map(({ id }) => ({ id: null, name: "Bot", bat: id }));
  return [...players, ...bots];
}

export class Player {
  #wanted;
  #stretch;
  #buffer;
  #camera = new Camera();
  #captions = new Captions(byId("stage"));
  #flashes = new Flashes();
  #sounds = new Sounds();
  #renderer = new Renderer(byId("table", HTMLCanvasElement));
  #seekBar = byId("seek", HTMLInputElement);
  #speed = byId("speed", HTMLSelectElement);
  #tick = 0;
  #playing = false;
  #dragging = false;
  #lastMs = 0;
  /** @type {Frame | null} */ #shown = null;
  #drawn = "";
  #toasts = new Toasts(byId("hint"));

  /**
   * @param {Wanted} wanted
   * @param {Stretch} stretch
   * @param {number} tick A moment to wait at, or NaN to play from the start.
   */
  constructor(wanted, stretch, tick) {
    this.#wanted = wanted;
    this.#stretch = stretch;
    this.#buffer = new PlaybackBuffer(stretch);
    this.#describe(stretch);
    this.#seek(tick || 0);
    this.#setPlaying(Number.isNaN(tick));
    this.#listen();
    if (stretch.damaged)
      this.#toasts.say("The file is damaged, and plays up to the damage.", "damage");
    if (stretch.exact === false)
      this.#toasts.say("Recorded under other physics: the motion is approximate.");
    byId("player").hidden = false;
    requestAnimationFrame(this.#onFrame);
  }

  /** @param {Stretch} stretch */
  #describe(stretch) {
    const { title, room, first_tick, last_tick } = stretch.summary;
    this.#stretch = this.#buffer.stretch = stretch;
    document.title = `${title || room} · Carom`;
    setText(byId("title"), title || room);
    Object.assign(this.#seekBar, { min: first_tick, max: last_tick });
    for (const part of /** @type {const} */ (["previous", "next"])) {
      const id = stretch[part];
      Object.assign(byId(part), { hidden: !id, href: urlOf("replay/", { id, node }) });
    }
  }

  // ---- Controls

  #listen() {
    byId("play").onclick = () => this.#toggle();
    byId("table").onclick = () => this.#toggle();
    byId("share").onclick = () => this.#share();
    muteWith(byId("mute"), this.#sounds);
    this.#seekBar.oninput = () => this.#seek(this.#seekBar.valueAsNumber);
    this.#seekBar.onpointerdown = () => (this.#dragging = true);
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => (this.#dragging = false));
    }
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  /**
   * The player's keys work whichever control was used last. Enter still presses a button, and Up
   * and Down choose a speed.
   * @param {KeyboardEvent} event
   */
  #onKey(event) {
    const { key, target, altKey, ctrlKey, metaKey } = event;
    const inDialog = target instanceof Element && target.closest("dialog");
    if (altKey || ctrlKey || metaKey || inDialog) return;
    const skip = SKIP_S * this.#stretch.summary.tick_rate;
    if (key === " ") this.#toggle();
    else if (key === "ArrowLeft") this.#seek(this.#tick - skip);
    else if (key === "ArrowRight") this.#seek(this.#tick + skip);
    else if (key === "," || key === ".") {
      this.#setPlaying(false);
      this.#seek(this.#tick + (key === "," ? -1 : 1));
    } else return;
    event.preventDefault();
    this.#speed.blur(); // Firefox lets no page keep keys from a menu that has the focus.
  }

  /** @param {number} tick */
  #seek(tick) {
    const { first_tick, last_tick } = this.#stretch.summary;
    this.#tick = Math.min(last_tick, Math.max(first_tick, Math.round(tick)));
  }

  #toggle() {
    if (!this.#playing && this.#tick >= this.#stretch.summary.last_tick) this.#seek(0);
    this.#setPlaying(!this.#playing);
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    const button = byId("play");
    this.#playing = playing;
    this.#seek(this.#tick);
    button.ariaLabel = playing ? "Pause" : "Play";
    button.title = `${button.ariaLabel} (Space)`;
    button.querySelector("use")?.setAttribute("href", `../icons.svg#${playing ? "pause" : "play"}`);
  }

  async #share() {
    const moment = { ...this.#wanted, tick: `${Math.round(this.#tick)}`, node };
    history.replaceState(null, "", urlOf("replay/", moment));
    const root = await publicRoot().catch(() => null);
    const link = urlOf("replay/", { ...moment, key: setting("key") }, root ?? ROOT);
    const field = byId("link", HTMLInputElement);
    field.value = link;
    try {
      await navigator.clipboard.writeText(link);
      this.#toasts.say("Copied a link to this moment.");
    } catch {
      // A page that came over plain HTTP has no clipboard.
      byId("link-dialog", HTMLDialogElement).showModal();
      field.select();
    }
  }

  /** If the room is still open, more may have been recorded by now. */
  async #reachEnd() {
    const tick = this.#tick;
    this.#setPlaying(false);
    this.#describe(await loadStretch(this.#wanted).catch(() => this.#stretch));
    if (this.#tick === tick && this.#stretch.summary.last_tick > tick) this.#setPlaying(true);
  }

  // ---- Each frame

  /** @param {number} nowMs */
  #onFrame = (nowMs) => {
    requestAnimationFrame(this.#onFrame);
    const { tick_rate, last_tick } = this.#stretch.summary;
    const speed = Number(this.#speed.value);
    const elapsedS = Math.min(nowMs - this.#lastMs, FRAME_MS_MAX) / 1000;
    this.#lastMs = nowMs;

    // Time stands still until the picture for the present moment has come.
    const moves = this.#playing && !this.#dragging && this.#buffer.at(this.#tick);
    if (moves) {
      this.#tick = Math.min(last_tick, moves.state.tick + elapsedS * speed * tick_rate);
      this.#announce(moves.state.tick, this.#tick);
      if (this.#tick === last_tick) this.#reachEnd();
    }
    this.#buffer.prefetch(this.#tick, this.#playing ? speed : 0);
    this.#shown = this.#buffer.at(this.#tick) ?? this.#shown;
    if (this.#shown) this.#draw(this.#shown);
    this.#showPosition();
    this.#showHint();
  };

  /**
   * Sounds and shows what happened in the ticks that have just been played.
   * @param {number} after
   * @param {number} until
   */
  #announce(after, until) {
    for (const event of this.#buffer.eventsIn(after, until)) {
      this.#sounds.announce(event);
      this.#flashes.add(event, until / this.#stretch.summary.tick_rate);
    }
  }

  /** @param {Frame} frame */
  #draw(frame) {
    const { scene, state } = frame;
    const renderer = this.#renderer;
    const { clientWidth: width, clientHeight: height } = renderer.canvas;
    const picture = `${state.tick} ${frame.every} ${width} ${height} ${devicePixelRatio}`;
    if (picture === this.#drawn) return;
    this.#drawn = picture;

    const players = this.#playersIn(frame);
    if (renderer.scene !== scene) renderer.setScene(scene);
    const margins = { top: Math.max(16, captionRoom(renderer)), right: 16, bottom: 16, left: 16 };
    this.#camera.aim(renderer, state, { margins });
    this.#captions.show(state);
    renderer.draw(state, { names: new Map(players.map((one) => [one.bat ?? -1, nameOf(one)])) });
    this.#flashes.draw(renderer, state.tick / this.#stretch.summary.tick_rate);
    if (this.#playing && !this.#dragging) this.#sounds.listen(state, scene);
    Object.assign(renderer.canvas.dataset, { tick: state.tick, every: frame.every });
    showScore(byId("scoreboard"), scene, renderer.palette, state, players);
    const countdown = state.match?.countdown;
    setText(byId("countdown"), countdown ? `${Math.ceil(countdown)}` : "");
    this.#showGoals();
    this.#showDownloads();
  }

  #showDownloads() {
    const { first_tick, last_tick } = this.#stretch.summary;
    const { id } = partAt(this.#stretch, this.#tick);
    Object.assign(byId("download"), { href: fileUrl(id), download: `${id}.carom` });
    Object.assign(byId("csv"), { href: tableUrl(id, first_tick, last_tick), download: `${id}.csv` });
  }

  #showGoals() {
    const { goals, summary } = this.#stretch;
    const { first_tick, last_tick, tick_rate } = summary;
    refill(byId("goals"), last_tick, () =>
      goals.map(({ tick, team }) => {
        const title = `Goal for ${team} at ${durationText((tick - first_tick) / tick_rate)}`;
        const color = this.#renderer.palette.teams.get(team);
        const mark = element("button", { title, ariaLabel: title, color });
        mark.style.left = `${(100 * (tick - first_tick)) / (last_tick - first_tick)}%`;
        mark.onclick = () => {
          this.#seek(tick - GOAL_LEAD_S * tick_rate);
          this.#setPlaying(true);
        };
        return mark;
      }),
    );
  }

  #showPosition() {
    const { first_tick, last_tick, tick_rate } = this.#stretch.summary;
    const [now, all] = [this.#tick, last_tick].map((tick) =>
      durationText((tick - first_tick) / tick_rate),
    );
    if (!this.#dragging) this.#seekBar.valueAsNumber = Math.round(this.#tick);
    this.#seekBar.ariaValueText = `${now} of ${all}`;
    setText(byId("time"), `${now} / ${all}`);
  }

  /**
   * The match whose result is showing, if any.
   * @param {Frame} frame
   */
  #resultIn({ state }) {
    const ended = this.#stretch.matches.filter(
      ({ status, last_tick }) => status !== "unfinished" && last_tick <= state.tick,
    );
    const match = ended.at(-1);
    const isShowing = state.match?.phase === "over" || state.tick === match?.last_tick;
    return isShowing && match?.status === "finished" ? match : undefined;
  }

  /**
   * A result keeps the names of those who played, whoever has their seats since.
   * @param {Frame} frame
   * @returns {Person[]}
   */
  #playersIn(frame) {
    const result = this.#resultIn(frame);
    if (!result) return playersOf(frame);
    return result.players.filter((player) => membersOf(result, player.team).includes(player));
  }

  #resultText() {
    const frame = this.#shown;
    const result = frame && this.#resultIn(frame);
    if (!frame || !result) return frame?.state.match?.phase === "over" ? "The match is over." : "";
    const { winner } = result;
    if (!winner) return teamsOf(result).length > 1 ? "A draw." : "Game over.";
    return `${sideName(winner, membersOf(result, winner))} won.`;
  }

  #showHint() {
    const { error } = this.#buffer;
    const trouble = Object(error).status < 500 ? "This part cannot be played." : "Reconnecting…";
    this.#toasts.pin("status", error ? trouble : this.#resultText());
    this.#toasts.show();
  }
}
