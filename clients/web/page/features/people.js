// The room's panel: our name, who is here and on which team, and watching or playing.
import { button, counted, element, icon, refill, setText } from "../dom.js";
import { nameOf, teamName } from "../scoreboard.js";
import { addTool } from "../toolbar.js";
import { leaveForGood } from "./leaving.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Player } from "../../types.js" */

/** @type {Set<(player: Player) => HTMLElement[]>} Each adds buttons to a player's menu. */
export const playerActions = new Set();

/**
 * The teams that have seats, each with whether a person could take one.
 * @param {Game} game
 */
export function teamsOf({ client, players }) {
  /** @type {Map<string, boolean>} */
  const teams = new Map();
  for (const [id, { team }] of (client.scene?.bats ?? []).entries()) {
    const free = !players.some(({ bat, bot }) => bat === id && !bot);
    if (team) teams.set(team, teams.get(team) || free);
  }
  return teams;
}

/** @type {Feature} */
export function people(game) {
  const { client } = game;
  const tool = addTool({ id: "people", icon: "people", label: "Room" });
  tool.className = "";
  const count = tool.appendChild(element("span"));
  const heading = element("h2", { id: "room-name" });
  const description = element("p", { className: "muted" });
  const roster = new Roster(game);
  const leave = button("Leave", () => giveUpSeat(game, "Leave", () => leaveForGood(game)));
  const buttons = element("div", { className: "row" }, roleButton(game), leave);
  const panel = game.panels.add("room-panel", heading, tool);
  panel.append(roster.list, buttons, nameField(game), description);

  client.on("players", ({ players, spectators }) => {
    const seated = new Set(players.filter(({ bat, bot }) => bat !== null && !bot).map(({ id }) => id));
    setText(heading, `Room ${client.welcome?.room}`);
    setText(description, client.scene?.description ?? "");
    setText(count, String(seated.size + spectators));
    roster.show();
  });
}

/**
 * Asks first if there are points at stake.
 * @param {Game} game
 * @param {string} yes
 * @param {() => unknown} proceed
 */
function giveUpSeat(game, yes, proceed) {
  if (game.client.bat === null || !game.client.scene?.match || !game.hasPoints) return proceed();
  const text = `The score stays ${game.scoreText}, and someone else may take your seat.`;
  game.notices.confirm({ title: "Give up your seat?", text, yes }, proceed);
}

/** @param {Game} game */
function roleButton(game) {
  const { client, session } = game;
  const wantsToPlay = () => client.bat !== null || Boolean(game.me?.queue);
  const switchRole = button("", () => {
    if (wantsToPlay()) giveUpSeat(game, "Just watch", () => session.askToWatch(true));
    else session.askToWatch(false);
  });
  // The host or the server may change our role too, and a reload must not undo that.
  client.on("players", () => {
    setText(switchRole, wantsToPlay() ? "Just watch" : "Play");
    switchRole.hidden = !client.scene?.bats?.length;
    if (session.query.has("watch") === wantsToPlay()) session.rememberWatching(!wantsToPlay());
  });
  return switchRole;
}

/** @param {Game} game */
function nameField(game) {
  const { client, session, toasts } = game;
  const field = element("input", { maxLength: 20, placeholder: "Guest", value: session.name });
  field.setAttribute("autocomplete", "nickname");
  field.onchange = async () => {
    const name = field.value.trim();
    if (!(await game.command("name", { name }))) return void (field.value = game.me?.name ?? "");
    session.name = name;
    session.remember();
  };
  let shown = "";
  client.on("players", () => {
    const { me } = game;
    if (!me || me.name === shown) return;
    shown = me.name;
    if (me.verified) field.value = shown;
    else if (shown && shown !== field.value.trim()) toasts.say(`Here you are ${nameOf(me)}`, "name");
  });
  return element("label", { className: "field" }, "Your name", field);
}

/** Everyone in the room, team by team. */
class Roster {
  list = element("ul", { id: "players", className: "rows" });
  /** @type {number | null | undefined} The player whose menu is open. */ #opened;
  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
  }

  show() {
    const { client, players, me, hosting } = this.#game;
    const { spectators, host } = client.players ?? {};
    const lasting = players.map(({ hold, rematch, ...player }) => player);
    refill(this.list, [lasting, spectators, host, me?.id, hosting, this.#opened], () => this.#rows());
  }

  #rows() {
    const game = this.#game;
    const teams = teamsOf(game);
    const grouped = teams.size > 1 ? [...teams] : [];
    const rowsOf = (/** @type {(player: Player) => boolean} */ belongs) =>
      game.players.filter(belongs).flatMap((player) => this.#row(player));
    const watchers = game.players.filter(({ bat }) => bat === null);
    const unlisted = (game.client.players?.spectators ?? 0) - watchers.length;
    return [
      ...grouped.flatMap(([team, free]) => [
        this.#teamHeading(team, free),
        ...rowsOf(({ bat }) => game.teamOf(bat) === team),
      ]),
      ...rowsOf(({ bat }) => bat !== null && !(grouped.length && game.teamOf(bat))),
      ...(watchers.length ? [element("li", { className: "heading" }, "Watching")] : []),
      ...rowsOf(({ bat }) => bat === null),
      ...(unlisted > 0 ? [element("li", { className: "muted" }, `and ${counted(unlisted, "other")}`)] : []),
    ];
  }

  /**
   * @param {string} team
   * @param {boolean} free
   */
  #teamHeading(team, free) {
    const game = this.#game;
    const join = button("Join", () => game.command("team", { team }));
    join.ariaLabel = `Join ${teamName(team)}`;
    const color = game.table.renderer.palette.teams.get(team);
    const name = element("span", { className: "grow" }, teamName(team));
    const joinable = free && game.teamOf(game.client.bat) !== team;
    return element("li", { className: "heading", color }, name, joinable && join);
  }

  /** @param {Player} player */
  #row(player) {
    const { client, table, me } = this.#game;
    const { id, bat, bot, held, away, silent, queue } = player;
    const tags = [
      player === me && "you",
      !bot && id === client.players?.host && "host",
      bot,
      player.verified && "signed in",
      player.program && "program",
      player.muted && "muted",
      held || away ? "away" : silent && "stalled",
      queue ? `number ${queue} in line` : "",
    ];
    const actions = bot ? [] : [...playerActions].flatMap((actionsFor) => actionsFor(player));
    const opened = actions.length > 0 && this.#opened === id;
    const row = element(
      "li",
      {},
      element("span", { className: "dot", color: table.renderer.palette.bats[bat ?? -1] }),
      element("span", { className: "grow" }, nameOf(player)),
      ...tags.map((tag) => tag && element("span", { className: "tag" }, tag)),
      actions.length > 0 && this.#menuButton(player, opened),
    );
    const menu = element("li", { className: "menu", onclick: () => this.#open(undefined) }, ...actions);
    return opened ? [row, menu] : [row];
  }

  /**
   * @param {Player} player
   * @param {boolean} opened
   */
  #menuButton(player, opened) {
    const more = element("button", { id: `manage-${player.id}`, className: "icon" }, icon("more"));
    Object.assign(more, { ariaLabel: `Manage ${nameOf(player)}`, ariaExpanded: String(opened) });
    more.onclick = () => {
      this.#open(opened ? undefined : player.id);
      document.getElementById(more.id)?.focus(); // The list has been built anew.
      this.list.querySelector(".menu")?.scrollIntoView({ block: "nearest" });
    };
    return more;
  }

  /** @param {number | null | undefined} id */
  #open(id) {
    this.#opened = id;
    this.show();
  }
}
