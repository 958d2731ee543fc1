// The game view: joins the room that the address names, and runs the frame loop.
import { connect } from "../carom.mjs";
import { byId, setText } from "./dom.js";
import { showInvite } from "./invite.js";
import { Lab, streamForLab } from "./lab.js";
import { ROOT, handedOver, urlOf } from "./links.js";
import { LiveTable } from "./live.js";
import { noticeFor, showNotice } from "./notices.js";
import { RoomDialog, isHost } from "./room.js";
import { nameOf, showScore, teamLabel } from "./scoreboard.js";
import { chosenBots, saveSetting, setting } from "./settings.js";
import { Sounds } from "./sounds.js";
import { FINGER_CLEARANCE, Steering, isGameKey } from "./steering.js";

/** @import { GameEvent, Scene, Welcome } from "../types.js" */
/** @import { Action } from "./notices.js" */

const TOUCH = matchMedia("(pointer: coarse)");
const HINT_MS = 4000;
const SHORTCUTS = new Map([
  ["p", "pause"],
  ["l", "lab"],
  ["m", "mute"],
]);

/**
 * The way to turn a table on an upright screen, which puts our own end at the bottom. A table with
 * gravity is never turned, since things should fall down, nor is a game for one, which faces them.
 * @param {Scene} scene
 * @param {number | null} bat
 */
function turnFor({ size: [width, height], gravity, match, bats = [] }, bat) {
  if (gravity?.some(Boolean) || (match && bats.length === 1) || height > width) return 0;
  return (bats[bat ?? -1]?.x ?? 0) > width / 2 ? 1 : -1;
}

/**
 * A finger needs room below the table to take the bat to its edge. Upright, the tools give it that.
 * @param {HTMLCanvasElement} canvas
 */
function marginsFor({ clientWidth, clientHeight }) {
  const margin = Math.min(20, 0.025 * Math.min(clientWidth, clientHeight));
  const bottom = TOUCH.matches && clientWidth > clientHeight ? FINGER_CLEARANCE : margin;
  return { top: margin, right: margin, bottom, left: margin };
}

/**
 * @param {string} id
 * @param {string} icon
 * @param {string} label
 */
function setIcon(id, icon, label) {
  byId(id).ariaLabel = label;
  byId(id).querySelector("use")?.setAttribute("href", `icons.svg#${icon}`);
}

class Game {
  client = connect();
  table = new LiveTable(byId("table", HTMLCanvasElement), this.client);

  #query;
  #sounds = new Sounds();
  #lab = new Lab(this.table.renderer);
  #steering = new Steering(this.table.renderer.canvas, this.table.renderer.view, {
    bat: () => this.table.ownBat,
    move: (target) => this.table.move(target),
  });
  #room = new RoomDialog(this.client, {
    command: (type, fields) => this.#command(type, fields),
    rejoin: () => this.#join(),
    setWatching: (watch) => this.#setWatching(watch),
  });
  #hint = { text: "", untilMs: 0 };
  /** @type {Map<number, string>} */ #names = new Map();
  /** @type {number | null | undefined} */ #bat;
  /** @type {string | undefined} */ #turn;
  #lastFrameMs = 0;

  /** @param {URLSearchParams} query */
  constructor(query) {
    this.#query = query;
    this.table.predict = query.get("predict") !== "0";
    this.#listen();
    this.#bindControls();
    this.#setLab(query.has("lab"));
    // What the lab asks for depends on the scene, which the first welcome brings.
    this.#join().then(() => this.client.scene && this.#labIsOpen && this.#join());
    requestAnimationFrame(this.#onFrame);
  }

  get #labIsOpen() {
    return !byId("lab-panel").hidden;
  }

  /** @returns {Promise<unknown>} */
  #join() {
    const query = this.#query;
    const room = query.get("room") || undefined;
    const fields = {
      room,
      scene: handedOver(room) ?? (query.get("scene") || undefined),
      name: setting("name"),
      role: /** @type {"spectator" | "player"} */ (query.has("watch") ? "spectator" : "player"),
      queue: !query.has("watch"),
      unlisted: query.has("unlisted"),
      bots: query.get("bots") || undefined,
      key: setting("key") || undefined,
      admin: setting("admin") || undefined,
      ...(this.#labIsOpen && this.client.scene && streamForLab(this.client.scene)),
    };
    return this.client.join(fields).catch((error) => this.#onRefusal(error));
  }

  /** @param {Error & { code: string, place?: string }} error */
  async #onRefusal({ code, place, message }) {
    if (code === "bad_token" && place === "admin") {
      saveSetting("admin", "");
      await this.#join();
      this.#say("That is not this server's admin token");
    } else if (this.client.welcome && code !== "superseded") {
      this.#say(message);
    }
  }

  /** @param {boolean} watch */
  #setWatching(watch) {
    if (watch) this.#query.set("watch", "1");
    else this.#query.delete("watch");
    this.#join();
  }

  /**
   * @param {string} type
   * @param {object} [fields]
   */
  #command(type, fields) {
    this.client.request(type, fields).catch((error) => this.#say(error.message));
  }

  /** @param {string} text */
  #say(text) {
    this.#hint = { text, untilMs: performance.now() + HINT_MS };
  }

  #listen() {
    const { client } = this;
    client.on("welcome", (welcome) => this.#onWelcome(welcome));
    client.on("scene", (scene) => {
      this.#lab.setScene(scene);
      this.#onPlayers();
    });
    client.on("players", () => this.#onPlayers());
    client.on("state", ({ match }) =>
      this.#onTurn(match?.phase === "playing" ? match.turn : undefined),
    );
    client.on("event", (event) => this.#onEvent(event));
    client.on("data", ({ from, data }) => {
      if (from === client.players?.host && typeof data?.say === "string") this.#say(data.say);
    });
    client.on("error", (error) => client.status === "closed" || this.#say(error.message));
  }

  #bindControls() {
    const mute = (/** @type {boolean} */ muted) => {
      this.#sounds.muted = muted;
      setIcon("mute", muted ? "muted" : "sound", muted ? "Unmute" : "Mute");
    };
    mute(this.#sounds.muted);
    byId("mute").onclick = () => mute(!this.#sounds.muted);
    byId("invite").onclick = () => this.#act("Invite");
    byId("pause").onclick = () =>
      this.#command(this.client.players?.paused === "host" ? "resume" : "pause");
    byId("lab").onclick = () => {
      this.#setLab(!this.#labIsOpen);
      this.#join();
    };
    byId("leave").onclick = () => this.client.close();
    addEventListener("keydown", (event) => {
      const button = SHORTCUTS.get(event.key.toLowerCase());
      if (button && isGameKey(event) && !event.repeat && !byId(button).hidden) byId(button).click();
    });
    // The Back button can bring this page out of the browser's cache, after it has left the room.
    addEventListener(
      "pageshow",
      ({ persisted }) => persisted && this.client.status === "closed" && location.reload(),
    );
  }

  /** @param {boolean} open */
  #setLab(open) {
    byId("lab-panel").hidden = !open;
    byId("lab").ariaPressed = String(open);
  }

  /**
   * @param {Action} action
   * @param {string} [typed]
   */
  #act = (action, typed = "") => {
    switch (action) {
      case "Invite":
        return showInvite().catch((error) => this.#say(error.message));
      case "Rematch":
        return this.client.send({ type: "rematch" });
      case "Add a bot":
        return this.#command("bots", { bots: chosenBots() === "none" ? "easy" : chosenBots() });
      case "Enter":
        saveSetting("key", typed.trim());
        return this.client.status === "closed" ? location.reload() : this.#join();
      case "Rejoin":
        return location.reload();
      case "Lobby":
        this.client.close();
        return location.assign(ROOT);
      default:
        return this.#command(action.toLowerCase());
    }
  };

  /** @param {Welcome} welcome */
  #onWelcome({ room, scene, scene_name: sceneName, bat }) {
    const query = this.#query;
    query.set("room", room);
    if (sceneName) query.set("scene", sceneName);
    history.replaceState(null, "", urlOf("", Object.fromEntries(query)));
    const title = scene.title || sceneName || "Custom table";
    document.title = `${title} · Carom`;
    setText(byId("title"), title);
    byId("stage").classList.toggle("steering", bat !== null);
    if (bat === this.#bat) return;
    this.#bat = bat;
    this.table.target = null;
    const how = TOUCH.matches ? "by dragging" : "with the mouse or the arrow keys";
    if (bat !== null) this.#say(`Move the ringed bat ${how}`);
  }

  #onPlayers() {
    const { players, scene } = this.client;
    const paused = players?.paused === "host";
    byId("pause").hidden = !isHost(this.client);
    setIcon("pause", paused ? "play" : "pause", paused ? "Resume" : "Pause");
    this.#room.update(this.table.renderer.palette);
    // Where each bat is a team of its own, the scoreboard already says whose it is.
    const bats = scene?.bats ?? [];
    const obvious = bats.length < 2 || (bats.length === 2 && bats[0].team !== bats[1].team);
    const labelled = obvious ? [] : (players?.players ?? []).filter(({ name }) => name);
    this.#names = new Map(labelled.map((player) => [player.bat ?? -1, nameOf(player)]));
  }

  /** @param {string | undefined} turn */
  #onTurn(turn) {
    const { scene, players, bat } = this.client;
    if (turn === this.#turn) return;
    this.#turn = turn;
    if (!turn || !scene) return;
    const ours = scene.bats?.[bat ?? -1]?.team === turn;
    this.#say(ours ? "Your turn" : `${teamLabel(turn, scene, players?.players ?? [])} to play`);
  }

  /** @param {GameEvent} event */
  #onEvent(event) {
    const { scene, players } = this.client;
    this.#lab.note(event);
    this.#sounds.announce(event);
    if (event.type === "goal" && event.team && scene)
      this.#say(`Goal for ${teamLabel(event.team, scene, players?.players ?? [])}`);
    if (event.type === "freed") this.#say("The ball was stuck, and is back in play");
  }

  /** @param {number} frameMs */
  #onFrame = (frameMs) => {
    requestAnimationFrame(this.#onFrame);
    const { client, table } = this;
    const { scene, state, bat } = client;
    this.#showStatus(frameMs);
    if (!scene || !state) return;
    table.renderer.fit(marginsFor(table.renderer.canvas), turnFor(scene, bat));
    this.#steering.followKeys(frameMs - this.#lastFrameMs, Math.max(...scene.size));
    this.#lastFrameMs = frameMs;
    const frame = table.advance(frameMs);
    if (!frame) return;
    table.draw({ names: this.#names, under: () => this.#labIsOpen && this.#lab.drawUnder(frame) });
    if (this.#labIsOpen) this.#lab.drawOver(frame, state);
    this.#sounds.listen(frame.balls, scene, frameMs);
    showScore(
      byId("scoreboard"),
      scene,
      table.renderer.palette,
      state,
      client.players?.players ?? [],
    );
  };

  /** @param {number} nowMs */
  #showStatus(nowMs) {
    const { state, players, welcome, ping, status } = this.client;
    const notice = noticeFor(this.client);
    const counting = !notice && state?.match?.phase === "countdown";
    const place = players?.players.find(({ id }) => id === welcome?.player)?.queue;
    const waiting =
      place && state?.bats.length ? `You are number ${place} in line, and watching meanwhile` : "";
    const hint = nowMs < this.#hint.untilMs ? this.#hint.text : waiting;
    showNotice(byId("notice"), notice, this.#act);
    setText(
      byId("countdown"),
      counting ? String(Math.ceil(state.match?.countdown ?? 0) || "") : "",
    );
    setText(
      byId("ping"),
      status === "open" && ping !== null ? `${Math.max(1, Math.round(ping))} ms` : "",
    );
    setText(byId("hint"), hint);
    byId("hint").hidden = !hint;
  }
}

/** @param {URLSearchParams} query */
export function openGame(query) {
  byId("game").hidden = false;
  const { client, table } = new Game(query);
  Object.assign(globalThis, { carom: { client, table } }); // For the browser's console, and tests.
}
