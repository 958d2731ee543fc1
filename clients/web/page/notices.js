// What the page has to say over the table: why play has stopped, and what can be done about it.
import { element, refill } from "./dom.js";
import { isHost } from "./room.js";
import { nameOf, teamLabel } from "./scoreboard.js";

/** @import { Client } from "../carom.mjs" */

/** @typedef {"Rematch" | "Invite" | "Resume" | "Step" | "Restart" | "Add a bot" | "Rejoin" | "Enter" | "Lobby"} Action */
/** @typedef {{ title: string, text?: string, actions?: Action[], small?: boolean }} Notice */

/** @type {Record<string, Notice>} */
const ENDINGS = {
  bad_key: {
    title: "Access key needed",
    text: "Ask whoever runs this server for its key.",
    actions: ["Enter"],
  },
  kicked: {
    title: "You were removed",
    text: "A host took you out of this room.",
    actions: ["Lobby"],
  },
  replaced: {
    title: "Playing elsewhere",
    text: "Another window has taken your seat.",
    actions: ["Rejoin", "Lobby"],
  },
};

/**
 * @param {Client} client
 * @returns {Notice}
 */
function result({ scene, state, players, bat, welcome }) {
  const everyone = players?.players ?? [];
  const winner = state?.match?.winner;
  const scores = Object.values(state?.score ?? {});
  let title = scores.length > 1 ? "A draw" : "Game over";
  if (winner && scene) {
    const label = teamLabel(winner, scene, everyone);
    const winners = everyone.filter((player) => scene.bats?.[player.bat ?? -1]?.team === winner);
    const ours = bat !== null && scene.bats?.[bat]?.team === winner;
    title = ours ? "You win!" : `${label} ${winners.length === 2 ? "win" : "wins"}`;
  }
  const asked = everyone.filter(({ rematch }) => rematch);
  const weAsked = asked.some(({ id }) => id === welcome?.player);
  let next = "";
  if (everyone.some(({ queue }) => queue)) next = "The next in line is about to play.";
  else if (weAsked) next = "Waiting for the others.";
  else if (asked.length) next = `${nameOf(asked[0])} wants a rematch.`;
  const text = [scores.join(" – "), next].filter(Boolean).join(" · ");
  return { title, text, actions: bat === null || weAsked ? ["Lobby"] : ["Rematch", "Lobby"] };
}

/**
 * @param {Client} client
 * @returns {Notice | null}
 */
export function noticeFor(client) {
  const { status, error, state, players, welcome } = client;
  if (error && (status === "closed" || (status === "open" && !welcome))) {
    return (
      ENDINGS[error.code] ?? {
        title: "Could not join",
        text: error.message,
        actions: ["Rejoin", "Lobby"],
      }
    );
  }
  if (status === "reconnecting")
    return { title: "Reconnecting…", text: "The connection to the server has dropped." };
  if (!state || !players) return { title: "Connecting…", small: true };
  const hosting = isHost(client);
  if (state.match?.phase === "over") return result(client);
  if (players.paused === "host")
    return { title: "Paused", small: true, actions: hosting ? ["Resume", "Step"] : [] };
  if (players.paused === "seat") {
    const away = players.players.find(({ held, bat }) => held && bat !== null);
    if (!away) return { title: "Get ready", small: true };
    return {
      title: `Waiting for ${nameOf(away)}`,
      text: "Their connection dropped. The seat is held for 30 seconds.",
    };
  }
  if (state.match?.phase !== "waiting") return null;
  return {
    title: "Waiting for players",
    text: "The match starts when the seats are taken.",
    actions: hosting ? ["Invite", "Add a bot"] : ["Invite"],
  };
}

/**
 * @param {HTMLElement} box
 * @param {Notice | null} notice
 * @param {(action: Action, typed: string) => void} act
 */
export function showNotice(box, notice, act) {
  box.hidden = !notice;
  refill(box, notice, () => {
    if (!notice) return [];
    const { title, text, actions = [], small = false } = notice;
    const key = element("input", {
      type: "password",
      ariaLabel: "Access key",
      autocomplete: "off",
    });
    const buttons = actions.map((action, index) =>
      element("button", { className: index ? "" : "primary" }, action),
    );
    const form = element(
      "form",
      { className: "row" },
      actions.includes("Enter") && key,
      ...buttons,
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      act(actions.find((_, index) => buttons[index] === event.submitter) ?? actions[0], key.value);
    };
    box.classList.toggle("small", small);
    return [element("h2", {}, title), element("p", { className: "muted" }, text), form];
  });
}
