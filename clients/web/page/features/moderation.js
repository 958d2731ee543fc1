// What a host can do about people: who comes in, who plays where, who may speak and who must go.
import { button, byId, element, refill } from "../dom.js";
import { nameOf, teamName } from "../scoreboard.js";
import { playerActions, teamsOf } from "./people.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Player } from "../../types.js" */

const IDLE_CHOICES_S = [0, 30, 60, 180];

/** @type {Feature} */
export function moderation(game) {
  const row = element("div", { className: "row" }, lockField(game), idleField(game));
  byId("host-controls").append(row, passwordForm(game), banList(game));
  playerActions.add((player) =>
    game.hosting && player !== game.me ? [...moves(game, player), ...sanctions(game, player)] : [],
  );
}

/**
 * @param {Game} game
 * @param {Player} player
 */
function moves(game, { id: player, bat }) {
  const team = game.teamOf(bat);
  const teams = [...teamsOf(game)].filter(([name]) => name !== team);
  const rivals = game.players.filter(
    (other) =>
      !other.bot &&
      other.bat !== null &&
      (bat === null || game.teamOf(other.bat) !== team) &&
      !teams.some(([name, free]) => free && name === game.teamOf(other.bat)),
  );
  /** @type {(label: string, fields?: object) => HTMLElement} */
  const move = (label, fields) => button(label, () => game.command("team", { player, ...fields }));
  return [
    ...teams.flatMap(([name, free]) => (free ? move(`Move to ${teamName(name)}`, { team: name }) : [])),
    ...rivals.map((other) => move(`Swap with ${nameOf(other)}`, { swap: other.id })),
    ...(bat === null ? [] : [move("Make them watch")]),
  ];
}

/**
 * @param {Game} game
 * @param {Player} player
 */
function sanctions(game, { id: player, muted }) {
  const danger = { className: "problem" };
  return [
    button("Make host", () => game.command("host", { player })),
    button(muted ? "Unmute" : "Mute", () => game.command("mute", { player, muted: !muted })),
    Object.assign(button("Remove", () => game.command("kick", { player })), danger),
    Object.assign(button("Ban", () => game.command("ban", { player })), danger),
  ];
}

/** @param {Game} game */
function lockField(game) {
  const box = element("input", { type: "checkbox" });
  box.onchange = () => game.command("lock", { locked: box.checked });
  game.client.on("players", ({ locked = false }) => (box.checked = locked));
  return element("label", {}, box, "Lock the room");
}

/** @param {Game} game */
function idleField(game) {
  const choice = element("select");
  choice.onchange = () => game.command("idle", { seconds: Number(choice.value) });
  game.client.on("players", ({ idle = 0 }) => {
    const choices = [...new Set([...IDLE_CHOICES_S, idle])]; // A program may have set another.
    refill(choice, choices, () => choices.map((s) => new Option(s ? `After ${s} s` : "Never", `${s}`)));
    choice.value = String(idle);
  });
  return element("label", { className: "field inline" }, "Bench idle players", choice);
}

/** @param {Game} game */
function passwordForm(game) {
  const { client, session, toasts } = game;
  const field = element("input", { maxLength: 20, ariaLabel: "Room password", autocomplete: "off" });
  const set = async (/** @type {string} */ password) => {
    if (!(await game.command("password", { password }))) return;
    session.password = password;
    session.remember();
    field.value = "";
    toasts.say(password ? "Newcomers now need the password" : "The room has no password", "password");
  };
  const clear = button("Clear", () => set(""));
  const form = element("form", { className: "row" }, field, element("button", {}, "Set"), clear);
  form.onsubmit = (event) => (event.preventDefault(), set(field.value.trim()));
  client.on("players", ({ password }) => {
    clear.hidden = !password;
    field.placeholder = password ? "New password" : "Room password";
  });
  return form;
}

/** @param {Game} game */
function banList(game) {
  const list = element("ul", { id: "banned", className: "rows" });
  const row = (/** @type {{ id: number, name: string }} */ player) =>
    element(
      "li",
      {},
      element("span", { className: "grow" }, nameOf(player)),
      element("span", { className: "tag" }, "banned"),
      button("Let back in", () => game.command("unban", { player: player.id })),
    );
  game.client.on("players", ({ banned = [] }) => refill(list, banned, () => banned.map(row)));
  return list;
}
