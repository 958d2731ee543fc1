// Says how the connection stands: why we are not in the room, the ping, and what an outage cost.
import { byId, element, setText } from "../dom.js";
import { explain } from "../errors.js";
import { handedOver } from "../links.js";
import { saveSetting, setting } from "../settings.js";
import { lastVisit, saveVisit, titleOf, visitOf } from "../visit.js";
import { toLobby } from "./leaving.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Notice } from "../notices.js" */
/** @import { ClientEvents } from "../../types.js" */

/** @type {Feature} */
export function connection(game) {
  const { client, toasts } = game;
  const ping = element("span", { id: "ping", className: "muted" });
  ping.title = "Round trip to the server";
  byId("tools").append(ping);
  game.onFrame.add(() => {
    const ms = client.status === "open" ? client.ping : null;
    setText(ping, ms === null ? "" : `${Math.max(1, Math.round(ms))} ms`);
  });
  client.on("welcome", (welcome) => {
    document.title = `${titleOf(welcome)} · Carom`;
    setText(byId("title"), titleOf(welcome));
  });
  client.on("error", (error) => {
    // A move may still be on its way when the queue takes our seat.
    if (client.status !== "closed" && error.code !== "not_a_player") toasts.say(explain(error));
  });
  game.notices.add(() => {
    const { status, error, welcome, state, players } = client;
    if (error && (status === "closed" || (status === "open" && !welcome)))
      return refusal(game, error);
    if (status === "reconnecting")
      return { title: "Reconnecting…", text: "The connection to the server has dropped." };
    if (client.stalled || game.me?.silent)
      return { title: "Your connection has stalled", text: stallText(game) };
    return state && players ? null : { title: "Connecting…", small: true };
  });
  reportFreshStarts(game);
}

/** @param {Game} game */
const stallText = ({ client }) =>
  client.bat !== null && client.scene?.match && client.state?.match?.phase !== "over"
    ? "The match waits for you for a while."
    : "Waiting for the server.";

/**
 * @param {Game} game
 * @param {ClientEvents["error"]} error
 * @returns {Notice}
 */
function refusal(game, error) {
  const { client, session } = game;
  const rejoin = () => (client.status === "closed" ? location.reload() : session.join());
  const lobby = toLobby(game);
  if (error.code === "no_such_room") {
    const openSandbox = () => {
      session.query.set("scene", "sandbox");
      session.remember();
      rejoin();
    };
    return {
      title: "This room is not open",
      text: "It has closed, or whoever invited you has yet to open it.",
      actions: [
        lobby,
        { label: "Try again", run: rejoin },
        { label: "Open a sandbox", run: openSandbox },
      ],
    };
  }
  switch (error.code) {
    case "bad_key": {
      const run = (/** @type {string} */ key) => {
        saveSetting("key", (session.key = key));
        rejoin();
      };
      return {
        title: session.key ? "Wrong access key" : "Access key needed",
        text: "Ask whoever runs this server for its key.",
        secret: "Access key",
        actions: [{ label: "Enter", run }],
      };
    }
    case "bad_password": {
      const run = (/** @type {string} */ password) => ((session.password = password), rejoin());
      return {
        title: session.password ? "Wrong password" : "This room has a password",
        text: "Ask its host.",
        secret: "Room password",
        actions: [{ label: "Enter", run }],
      };
    }
    case "bad_jwt": {
      const asGuest = { label: "Join as a guest", run: () => (saveSetting("jwt", ""), rejoin()) };
      return {
        title: setting("jwt") ? "Your sign-in was not accepted" : "Sign in first",
        text: "Open this room from the site that you have an account with.",
        actions: setting("jwt") ? [asGuest, lobby] : [lobby],
      };
    }
    case "room_locked": {
      const actions = [{ label: "Try again", run: rejoin }, lobby];
      return { title: "This room is locked", text: "Ask its host to unlock it.", actions };
    }
    case "banned":
      return { title: "You cannot come in", text: explain(error), actions: [lobby] };
    case "kicked":
      return { title: "You were removed", text: "A host took you out.", actions: [lobby] };
    case "replaced":
      return {
        title: "Playing elsewhere",
        text: "Another window has taken your seat.",
        actions: [{ label: "Play here", run: rejoin }, lobby],
      };
  }
  const actions = [{ label: "Try again", run: rejoin }, lobby];
  const aboutScene = ["bad_message", "over_limit"].includes(error.code);
  // Whoever made the table can mend it, so they are told where the fault lies.
  if (aboutScene && handedOver(session.query.get("room") ?? undefined))
    return { title: "This table cannot be played", text: error.message, actions: [lobby] };
  if (error.code === "bad_message")
    return { title: "This link is not right", text: "Ask for a new one.", actions: [lobby] };
  return { title: "Could not join", text: explain(error), actions };
}

/**
 * A client whose token is refused joins afresh, and makes the room again if it has gone. Nothing
 * else would tell the user why the score is not what it was.
 * @param {Game} game
 */
function reportFreshStarts(game) {
  const { client, session, toasts } = game;
  const room = session.query.get("room") ?? undefined;
  let before = lastVisit();
  if (before?.query.room !== room) before = null;
  // From the lobby or the editor, a new room is what was asked for.
  let expectsRoom = Boolean(room) && !history.state?.fromLobby && !handedOver(room);

  client.on("status", (status) => status === "reconnecting" && (before ??= visitOf(game)));
  client.on("welcome", ({ created, returned, server }) => {
    const say = (/** @type {string} */ text) => toasts.say(text, "connection");
    const score = before?.score ? ` The score was ${before.score}.` : "";
    if (before && !returned && server !== before.server)
      say(`The server restarted, so play begins again.${score}`);
    else if (created && (before || expectsRoom))
      say(`This room was not open, so it has been opened afresh.${score}`);
    else if (before?.held && !before.query.watch && !returned)
      say("Your place was no longer held, so you have a new one.");
    [before, expectsRoom] = [null, false];
    if (lastVisit()?.query.room === client.welcome?.room) saveVisit(null);
  });
}
