// The room's chat. While its panel is closed, what is said shows briefly over the table.
import { element } from "../dom.js";
import { nameOf } from "../scoreboard.js";
import { addTool } from "../toolbar.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { ClientEvents } from "../../types.js" */

const LINES_KEPT = 200;
const LETTERS_MAX = 160; // At three bytes each, they are within the server's 500.
const PREVIEW_LETTERS = 80;

/** @type {Feature} */
export function chat(game) {
  const { client, toasts } = game;
  const button = addTool({ id: "chat", icon: "chat", label: "Chat", key: "C" });
  const log = element("div", { id: "chat-log", role: "log" });
  const field = element("input", { maxLength: LETTERS_MAX, ariaLabel: "Message" });
  Object.assign(field, { autocomplete: "off", enterKeyHint: "send" });
  const form = element("form", { className: "row" }, field, element("button", {}, "Send"));
  const panel = game.panels.add("chat-panel", element("h2", {}, "Chat"), button);
  panel.append(log, form);
  panel.addEventListener("open", () => {
    button.classList.remove("unread");
    toasts.pin("chat", "");
    log.scrollTop = log.scrollHeight;
    field.focus();
  });

  form.onsubmit = async (event) => {
    event.preventDefault();
    const text = field.value.trim();
    if (!text) return;
    field.value = "";
    // What was refused is not lost, unless something else has been typed since.
    if (!(await game.command("chat", { text }))) field.value ||= text;
  };
  client.on("players", () => {
    field.disabled = Boolean(game.me?.muted);
    field.placeholder = field.disabled ? "You are muted" : "Say something";
  });
  client.on("chat", (message) => {
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
    log.append(line(game, message));
    if (log.children.length > LINES_KEPT) log.firstChild?.remove();
    if (atEnd) log.scrollTop = log.scrollHeight;
    if (!panel.hidden) return;
    button.classList.add("unread");
    const { from, name, text } = message;
    const preview = text.length > PREVIEW_LETTERS ? `${text.slice(0, PREVIEW_LETTERS)}…` : text;
    toasts.say(`${nameOf({ id: from, name })}: ${preview}`, "chat");
  });
}

/**
 * @param {Game} game
 * @param {ClientEvents["chat"]} message
 */
function line({ players, table }, { from, name, text }) {
  const bat = players.find(({ id }) => id === from)?.bat ?? -1;
  const who = element("bdi", { color: table.renderer.palette.bats[bat] }, nameOf({ id: from, name }));
  return element("p", {}, who, " ", element("bdi", {}, text));
}
