// Joins the room that the address names, and keeps the address naming the room that we are in.
import { explain } from "./errors.js";
import { handedOver, urlOf } from "./links.js";
import { saveSetting, setting } from "./settings.js";

/** @import { Client } from "../carom.mjs" */
/** @import { JoinFields } from "../types.js" */

/** No file has this name. A join that asks for it enters a room that exists, and makes none. */
const NO_SCENE = "/";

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
      history.replaceState(history.state, "", this.url);
    });
  }

  get url() {
    return urlOf("", Object.fromEntries(this.query));
  }

  /** Whether we were refused because the room has closed, and the address does not say its scene. */
  get roomIsGone() {
    return this.#client.error?.code === "no_such_scene" && !this.query.get("scene");
  }

  /**
   * Joins, or joins again with what has changed. That keeps our place unless the role is another.
   * @param {JoinFields} [once] Fields for this join alone.
   * @returns {Promise<unknown>}
   */
  join(once) {
    const { query } = this;
    const room = query.get("room") || undefined;
    /** @type {JoinFields} */
    const fields = {
      room,
      scene: handedOver(room) ?? (query.get("scene") || NO_SCENE),
      name: setting("name"),
      role: query.has("watch") ? "spectator" : "player",
      queue: !query.has("watch"),
      unlisted: query.has("unlisted"),
      bots: query.get("bots") || undefined,
      key: this.key || undefined,
      admin: setting("admin") || undefined,
    };
    for (const more of this.fields) Object.assign(fields, more());
    return this.#client.join({ ...fields, ...once }).catch((error) => this.#onRefusal(error));
  }

  /** @param {Error & { code: string, place?: string }} error */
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
