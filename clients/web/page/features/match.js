// The course of a match: the wait for players, the countdown, the score and the queue.
import { byId, setText } from "../dom.js";
import { nameOf, showScore } from "../scoreboard.js";
import { chosenBots } from "../settings.js";

/** @import { Feature, Game } from "../game.js" */

/** @type {Feature} */
export function match(game) {
  const { client, table, toasts } = game;
  client.on("players", () => (table.names = batLabels(game)));
  client.on("event", ({ type, team }) => {
    // In a manual match it is for the referee to say what a goal is worth.
    const counts = !client.scene?.match?.manual;
    if (type === "goal" && team && counts)
      toasts.say(`Goal for ${game.teamLabel(team)}`, "match");
    if (type === "freed") toasts.say("The ball was stuck, and is back in play", "match");
  });
  client.on("data", ({ from, data }) => {
    if (from === client.players?.host && typeof data?.say === "string")
      toasts.say(data.say, "referee");
  });

  game.onFrame.add(() => {
    const { scene, state } = client;
    if (!scene || !state) return;
    showScore(byId("scoreboard"), scene, table.renderer.palette, state, game.players);
    const counting = !game.notices.showing && state.match?.phase === "countdown";
    setText(byId("countdown"), String((counting && Math.ceil(state.match?.countdown ?? 0)) || ""));
    const place = state.bats.length && game.me?.queue;
    toasts.pin("queue", place ? `You are number ${place} in line, and watching meanwhile` : "");
  });

  const invite = { label: "Invite", run: () => game.panels.open(byId("invite-panel")) };
  const addBot = {
    label: "Add a bot",
    run: () => game.command("bots", { bots: chosenBots() === "none" ? "easy" : chosenBots() }),
  };
  game.notices.add(() => {
    if (client.state?.match?.phase !== "waiting") return null;
    return {
      title: "Waiting for players",
      text: "The match starts when the seats are taken.",
      actions: game.hosting ? [invite, addBot] : [invite],
    };
  });
}

/**
 * Where each bat is a team of its own, the scoreboard already says whose it is.
 * @param {Game} game
 */
function batLabels({ client, players }) {
  const bats = client.scene?.bats ?? [];
  const obvious = bats.length < 2 || (bats.length === 2 && bats[0].team !== bats[1].team);
  const labelled = obvious ? [] : players.filter(({ name }) => name.trim());
  return new Map(labelled.map((player) => [player.bat ?? -1, nameOf(player)]));
}
