// The card at the end of a match.
import { nameOf } from "../scoreboard.js";
import { toLobby } from "./leaving.js";

/** @import { Feature, Game } from "../game.js" */

/** @type {Feature} */
export function result(game) {
  const { client } = game;
  const rematch = { label: "Rematch", run: () => client.send({ type: "rematch" }), focus: true };
  game.notices.add(() => {
    if (client.state?.match?.phase !== "over") return null;
    const scores = Object.values(client.state.score ?? {});
    const mayAsk = client.bat !== null && !game.me?.rematch;
    return {
      title: verdict(game) ?? (scores.length > 1 ? "A draw" : "Game over"),
      text: [scores.join(" – "), whatNext(game)].filter(Boolean).join(" · "),
      actions: [...(mayAsk ? [rematch] : []), toLobby(game)],
    };
  });
}

/** @param {Game} game */
function verdict(game) {
  const winner = game.client.state?.match?.winner;
  if (!winner) return null;
  if (game.teamOf(game.client.bat) === winner) return "You win!";
  const winners = game.players.filter(({ bat }) => game.teamOf(bat) === winner);
  return `${game.teamLabel(winner)} ${winners.length === 2 ? "win" : "wins"}`;
}

/** @param {Game} game */
function whatNext({ players, me }) {
  if (players.some(({ queue }) => queue)) return "The next in line is about to play.";
  if (me?.rematch) return "Waiting for the others.";
  const asker = players.find(({ rematch }) => rematch);
  return asker && `${nameOf(asker)} wants a rematch.`;
}
