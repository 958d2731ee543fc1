// The room's panel: our name, who is here, and watching or playing.
import { counted, element, refill, setText } from "../dom.js";
import { nameOf } from "../scoreboard.js";
import { saveSetting, setting } from "../settings.js";
import { addTool } from "../toolbar.js";
import { toLobby } from "./leaving.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Player } from "../../types.js" */

/** @type {Set<(player: Player) => Node | false>} Each may add a control to a player's row. */
export const playerControls = new Set();

/** @type {Feature} */
export function people(game) {
  const { client, session } = game;
  const button = addTool({ id: "people", icon: "people", label: "Room" });
  button.className = "";
  const count = button.appendChild(element("span"));
  const heading = element("h2", { id: "room-name" });
  const description = element("p", { className: "muted" });
  const list = element("ul", { id: "players", className: "rows" });
  const wantsToPlay = () => client.bat !== null || Boolean(game.me?.queue);
  const switchRole = element("button");
  switchRole.onclick = () => {
    if (wantsToPlay()) session.query.set("watch", "1");
    else session.query.delete("watch");
    session.join();
  };
  const leave = element("button", { onclick: () => toLobby(game).run("") }, "Leave");
  const buttons = element("div", { className: "row" }, switchRole, leave);
  game.panels.add("room-panel", heading, button).append(description, nameField(game), list, buttons);

  client.on("players", ({ players, spectators, host }) => {
    const humans = players.filter(({ bot }) => !bot);
    const unnamed = Math.max(0, spectators - humans.filter(({ bat }) => bat === null).length);
    setText(heading, `Room ${client.welcome?.room}`);
    setText(description, client.scene?.description ?? "");
    setText(count, String(humans.length + unnamed));
    setText(switchRole, wantsToPlay() ? "Just watch" : "Play");
    refill(list, [players, unnamed, host, game.me, game.hosting], () => [
      ...players.map((player) => row(game, player)),
      ...(unnamed ? [element("li", { className: "muted" }, `and ${counted(unnamed, "other")}`)] : []),
    ]);
  });
}

/** @param {Game} game */
function nameField(game) {
  const field = element("input", { maxLength: 20, placeholder: "Guest", value: setting("name") });
  field.setAttribute("autocomplete", "nickname");
  field.onchange = () => {
    saveSetting("name", field.value.trim());
    game.session.join();
  };
  // On a rejoin the server takes an empty name to mean the old one. A blank one replaces it.
  let rejoined = false;
  game.client.on("welcome", () => (rejoined = true));
  game.client.on("players", () => {
    if (rejoined && !setting("name") && game.me?.name.trim()) game.session.join({ name: " " });
    rejoined = false;
  });
  return element("label", { className: "field" }, "Your name", field);
}

/**
 * @param {Game} game
 * @param {Player} player
 */
function row({ client, table, me }, player) {
  const { id, bat, bot, held, queue } = player;
  const tags = [
    player === me && "you",
    !bot && id === client.players?.host && "host",
    bot,
    held && "away",
    bat === null && (queue ? `number ${queue} in line` : "watching"),
  ];
  return element(
    "li",
    {},
    element("span", { className: "dot", color: table.renderer.palette.bats[bat ?? -1] }),
    element("span", { className: "grow" }, nameOf(player)),
    ...tags.map((tag) => tag && element("span", { className: "tag" }, tag)),
    ...Array.from(playerControls, (control) => control(player)),
  );
}
