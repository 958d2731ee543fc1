// The card at the end of a match. It shows the result as the server fixed it, whoever has come or
// gone since.
import { byId, element } from "../dom.js";
import {
  matchList,
  membersOf,
  pastMatches,
  replayUrl,
  saveMatch,
  summaryOf,
  teamsOf,
} from "../history.js";
import { nameOf, sideName } from "../scoreboard.js";
import { titleOf } from "../visit.js";
import { toLobby } from "./leaving.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Result } from "../../types.js" */

const MATCHES_SHOWN = 5;

/** @type {Feature} */
export function result(game) {
  const { client } = game;
  const rematch = { label: "Rematch", run: () => client.send({ type: "rematch" }), focus: true };
  game.notices.add(() => {
    const { result, state, bat } = client;
    if (!result || state?.match?.phase !== "over") return null;
    const href = replayUrl(result);
    return {
      title: verdict(result, client.welcome?.player),
      text: [summaryOf(result), whatNext(game)].filter(Boolean).join("\n"),
      actions: [
        ...(bat !== null && !game.me?.rematch ? [rematch] : []),
        ...(href ? [{ label: "Replay", href }] : []),
        toLobby(game),
      ],
    };
  });
  client.on("result", (result) => {
    const { welcome } = client;
    if (welcome) saveMatch({ room: welcome.room, title: titleOf(welcome), atMs: Date.now(), result });
  });
}

/**
 * This room's matches, in its panel.
 * @type {Feature}
 */
export function roomMatches({ client }) {
  const section = byId("room-panel").appendChild(element("section", { id: "room-matches" }));
  const show = () => {
    const matches = pastMatches().filter(({ room }) => room === client.welcome?.room);
    section.hidden = !matches.length;
    section.replaceChildren(element("h3", {}, "Matches"), matchList(matches, MATCHES_SHOWN));
  };
  client.on("welcome", show);
  client.on("result", show);
}

/**
 * @param {Result} result
 * @param {number | undefined} us
 */
function verdict(result, us) {
  const { winner } = result;
  if (!winner) return teamsOf(result).length > 1 ? "A draw" : "Game over";
  const winners = membersOf(result, winner);
  if (winners.some(({ id, departed }) => id === us && !departed)) return "You win!";
  return `${sideName(winner, winners)} ${winners.length === 2 ? "win" : "wins"}`;
}

/** @param {Game} game */
function whatNext(game) {
  const { client, players, me } = game;
  const due = client.players?.next_match;
  const seconds = due === undefined ? "" : `${game.secondsLeft(due)} s`;
  const next = players.find(({ queue }) => queue === 1);
  if (next) {
    const who = next === me ? "You are" : `${nameOf(next)} is`;
    return `${who} on next${seconds && `, in ${seconds}`}.`;
  }
  if (me?.rematch) return `Waiting for the others${seconds && ` for ${seconds}`}.`;
  const asker = players.find(({ rematch }) => rematch);
  return asker && `${nameOf(asker)} wants a rematch.${seconds && ` It starts in ${seconds}.`}`;
}
