// The dialog that lists who is in the room, and holds the host's controls.
import { byId, counted, element, refill, setText } from "./dom.js";
import { nameOf } from "./scoreboard.js";
import { saveSetting, setting } from "./settings.js";

/** @import { Client } from "../carom.mjs" */
/** @import { Palette } from "../table/colors.js" */
/** @import { Pair, Player, Scene } from "../types.js" */

/**
 * @typedef {object} Controls
 * @property {(type: string, fields?: object) => void} command Sends a host command.
 * @property {() => void} rejoin Joins again, with the present name and admin token.
 * @property {(watch: boolean) => void} setWatching
 */

/**
 * Whether the server takes our commands. An admin token is kept only while the server accepts it.
 * @param {Client} client
 */
export const isHost = ({ players, welcome }) =>
  Boolean(players && (players.host === welcome?.player || setting("admin")));

/**
 * A ball like the scene's first, thrown in from the middle.
 * @param {Scene} scene
 */
function anotherBall({ size: [width, height], balls = [] }) {
  const { id, ...like } = balls.find(({ mass }) => mass !== "infinite") ?? {
    radius: Math.min(width, height) / 30,
  };
  const angle = 2 * Math.PI * Math.random();
  const speed = Math.min(width, height) / 2;
  return {
    ...like,
    x: width / 2,
    y: height / 2,
    vx: speed * Math.cos(angle),
    vy: speed * Math.sin(angle),
  };
}

export class RoomDialog {
  #client;
  #controls;

  /**
   * @param {Client} client
   * @param {Controls} controls
   */
  constructor(client, controls) {
    this.#client = client;
    this.#controls = controls;
    const { command, rejoin, setWatching } = controls;
    const dialog = byId("room-dialog", HTMLDialogElement);
    const name = byId("game-name", HTMLInputElement);
    const adminToken = byId("admin-token", HTMLInputElement);
    const bots = byId("host-bots", HTMLSelectElement);
    const gravity = byId("host-gravity", HTMLInputElement);
    /** @type {Pair | undefined} The scene's own gravity, while it is switched off. */
    let usualGravity;

    byId("people").onclick = () => dialog.showModal();
    name.value = setting("name");
    name.onchange = () => {
      saveSetting("name", name.value.trim());
      rejoin();
    };
    byId("admin-form").onsubmit = (event) => {
      event.preventDefault();
      saveSetting("admin", adminToken.value.trim());
      adminToken.value = "";
      dialog.close();
      rejoin();
    };
    byId("switch-role").onclick = () => setWatching(this.#wantsToPlay());
    for (const type of ["restart", "end"]) {
      byId(`host-${type}`).onclick = () => {
        command(type);
        dialog.close();
      };
    }
    bots.onchange = () => command("bots", { bots: bots.value });
    byId("host-add").onclick = () =>
      client.scene && command("add_ball", { ball: anotherBall(client.scene) });
    byId("host-remove").onclick = () => {
      const newest = client.state?.balls.at(-1);
      if (newest) command("remove_ball", { ball: newest.id });
    };
    gravity.onchange = () => {
      if (!gravity.checked) usualGravity = client.scene?.gravity;
      command("set_gravity", {
        gravity: gravity.checked ? (usualGravity ?? [0, client.scene?.size[1]]) : [0, 0],
      });
    };
  }

  /**
   * Call it whenever the players or the scene change.
   * @param {Palette} palette
   */
  update(palette) {
    const { players, welcome, scene } = this.#client;
    if (!players || !welcome || !scene) return;
    const hosting = isHost(this.#client);
    const people = players.players.filter(({ bot }) => !bot);
    const unnamed = players.spectators - people.filter(({ bat }) => bat === null).length;
    setText(byId("room-name"), `Room ${welcome.room}`);
    setText(byId("description"), scene.description ?? "");
    setText(byId("people-count"), String(people.length + Math.max(0, unnamed)));
    setText(byId("switch-role"), this.#wantsToPlay() ? "Just watch" : "Play");
    refill(byId("players"), [players, welcome.player, hosting], () => [
      ...players.players.map((player) => this.#row(player, palette, hosting)),
      ...(unnamed > 0
        ? [element("li", { className: "muted" }, `and ${counted(unnamed, "other")}`)]
        : []),
    ]);
    byId("admin").hidden = hosting;
    byId("host-controls").hidden = !hosting;
    byId("host-end").hidden = !scene.match;
    byId("host-physics").hidden = scene.solver === "discrete";
    byId("host-bots", HTMLSelectElement).value = players.bots ?? "none";
    byId("host-gravity", HTMLInputElement).checked = scene.gravity?.some(Boolean) ?? false;
  }

  #wantsToPlay() {
    const { players, welcome, bat } = this.#client;
    return (
      bat !== null || Boolean(players?.players.find(({ id }) => id === welcome?.player)?.queue)
    );
  }

  /**
   * @param {Player} player
   * @param {Palette} palette
   * @param {boolean} hosting
   */
  #row(player, palette, hosting) {
    const { id, bat, bot, held, queue } = player;
    const ours = id === this.#client.welcome?.player;
    const waiting = queue ? `number ${queue} in line` : "watching";
    const tags = [
      ours && "you",
      !bot && id === this.#client.players?.host && "host",
      bot,
      held && "away",
      bat === null && waiting,
    ];
    return element(
      "li",
      {},
      element("span", { className: "dot", color: palette.bats[bat ?? -1] }),
      element("span", { className: "grow" }, nameOf(player)),
      ...tags.map((tag) => tag && element("span", { className: "tag" }, tag)),
      hosting &&
        !ours &&
        !bot &&
        element(
          "button",
          { onclick: () => this.#controls.command("kick", { player: id }) },
          "Remove",
        ),
    );
  }
}
