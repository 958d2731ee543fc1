// Joins the room that the address names, and keeps the address naming the room that we are in.
import { explain } from "./errors.js";
import { handedOver, newRoomName, urlOf } from "./links.js";
import { saveSetting, setting } from "./settings.js";

/** @import { Client } from "../carom.mjs" */
/** @import { JoinFields } from "../types.js" */

/** A second player at this computer is another person, for as long as their window is open. */
function guestIdentity() {
  if (!setting("guest")) saveSetting("guest", newRoomName() + newRoomName());
  return setting("guest");
}

export class Session {
  /** @type {Set<() => JoinFields>} Each adds its fields to every join. */
  fields = new Set();
  /** The access key that we join with. Another tab may change the stored one. */
  key = setting("key");

  #client;
  #say;

  /**
   * @param {Client} client
   * @param {URLSearchParams} query Change it and `join` again, to be here on other terms.
   * @param {(text: string) => void} say
   */
  constructor(client, query, say) {
    this.query = query;
    this.#client = client;
    this.#say = say;
    client.on("welcome", ({ room, scene_name: sceneName }) => {
      query.set("room", room);
      if (sceneName) query.set("scene", sceneName);
      query.delete("team"); // It was for coming in. From here on the room knows our team.
      this.remember();
    });
  }

  get url() {
    return urlOf("", Object.fromEntries(this.query));
  }

  /** The room's password, as far as we know it. */
  get password() {
    return setting(`password ${this.query.get("room")}`);
  }

  set password(password) {
    saveSetting(`password ${this.query.get("room")}`, password);
  }

  /** Our name, which a second player at this computer does not share. */
  get name() {
    return this.query.get("guest") ?? setting("name");
  }

  set name(name) {
    if (this.query.has("guest")) this.query.set("guest", name || "Player 2");
    else saveSetting("name", name);
  }

  /** Joins, or joins again with what has changed. That keeps our place. */
  join() {
    const { query } = this;
    const room = query.get("room") || undefined;
    /** @type {JoinFields} */
    const fields = {
      ...this.#terms(),
      room,
      scene: handedOver(room) ?? (query.get("scene") || undefined),
      unlisted: query.has("unlisted"),
      bots: query.get("bots") || undefined,
      program: false,
      heartbeat: true,
      identity: query.has("guest") ? guestIdentity() : undefined,
    };
    for (const more of this.fields) Object.assign(fields, more());
    return this.#client.join(fields).catch((error) => this.#onRefusal(error));
  }

  /** Makes a reload or a reconnection bring us back as we are now. Call it after a change. */
  remember() {
    history.replaceState(history.state, "", this.url);
    this.#client.rejoinWith(this.#terms());
  }

  /** @param {boolean} watching False asks for a seat, or else a place in the queue. */
  askToWatch(watching) {
    this.#setWatch(watching);
    this.join();
  }

  /** @param {boolean} watching What the room has made of us. */
  rememberWatching(watching) {
    this.#setWatch(watching);
    this.remember();
  }

  /** @param {boolean} watching */
  #setWatch(watching) {
    if (watching) this.query.set("watch", "1");
    else this.query.delete("watch");
  }

  /**
   * The fields that may change while we are in the room.
   * @returns {JoinFields}
   */
  #terms() {
    const { query } = this;
    return {
      // A link that names no scene leads only to a room that is open.
      create: Boolean(query.get("scene") || handedOver(query.get("room") ?? undefined)),
      name: this.name,
      role: query.has("watch") ? "spectator" : "player",
      queue: !query.has("watch"),
      team: query.get("team") || undefined,
      password: this.password || undefined,
      key: this.key || undefined,
      admin: setting("admin") || undefined,
      jwt: setting("jwt") || undefined,
    };
  }

  /**
   * @param {Error & { code: string, place?: string }} error
   * @returns {Promise<void>}
   */
  async #onRefusal(error) {
    if (error.code === "bad_token" && error.place === "admin") {
      saveSetting("admin", "");
      await this.join();
      this.#say("That is not this server's admin token");
    } else if (this.#client.welcome && error.code !== "superseded") {
      this.#say(explain(error));
    }
  }
}
