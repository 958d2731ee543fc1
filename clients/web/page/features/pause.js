// The host's pause button, and why the clock has stopped.
import { nameOf } from "../scoreboard.js";
import { addTool, setFace } from "../toolbar.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Player } from "../../types.js" */

/** @type {Feature} */
export function pause(game) {
  const { client } = game;
  const paused = () => client.players?.paused === "host";
  const onclick = () => game.command(paused() ? "resume" : "pause");
  const button = addTool({ id: "pause", icon: "pause", label: "Pause", key: "P", onclick });
  button.hidden = true;
  client.on("players", () => {
    button.hidden = !game.hosting;
    setFace(button, paused() ? "play" : "pause", paused() ? "Resume" : "Pause");
  });

  const actions = [
    { label: "Resume", run: () => game.command("resume") },
    { label: "Step", run: () => game.command("step") },
  ];
  game.notices.add(() => {
    if (paused() && game.inLab) return null;
    if (paused()) return { title: "Paused", small: true, actions: game.hosting ? actions : [] };
    if (client.players?.paused !== "seat") return null;
    const missing = game.players.filter(isMissing);
    if (!missing.length) return { title: "Get ready", small: true };
    return {
      title: `Waiting for ${new Intl.ListFormat("en").format(missing.map(nameOf))}`,
      text: `${reason(missing[0])} ${outlook(game, missing[0])}`,
    };
  });
}

/** @param {Player} player */
const isMissing = ({ bat, held, silent, away }) => bat !== null && (held || silent || away);

/** @param {Player} player */
function reason({ held, away }) {
  if (held) return "Their connection dropped.";
  return away ? "They are in another tab, or their connection is bad." : "Their connection has stalled.";
}

/**
 * @param {Game} game
 * @param {Player} player
 */
function outlook(game, { hold = Infinity }) {
  const wait = game.client.players?.wait ?? Infinity;
  if (wait < hold) return `Play goes on in ${duration(game.secondsLeft(wait))}.`;
  return hold < Infinity ? `Their seat is held for ${duration(game.secondsLeft(hold))}.` : "";
}

/** @param {number} seconds */
const duration = (seconds) => (seconds > 90 ? `${Math.round(seconds / 60)} min` : `${seconds} s`);
