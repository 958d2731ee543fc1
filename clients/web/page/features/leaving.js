// Going to the lobby, by the logo, a button or the browser's Back.
//
// The lobby opens a game within its own document, so Back from there reaches us as `popstate`, while
// the connection is still up. The others can then be told that we left, and need not wait for us.
import { byId } from "../dom.js";
import { ROOT } from "../links.js";
import { saveVisit, visitOf } from "../visit.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Action } from "../notices.js" */

/**
 * Gives up our place, and opens the lobby.
 * @param {Game} game
 * @returns {Action}
 */
export const toLobby = ({ client }, label = "Lobby") => ({
  label,
  run: () => (client.close(), location.assign(ROOT)),
});

/** @type {Feature} */
export function leaving(game) {
  const { client, session } = game;
  let asking = false;

  /** Whether we have a seat in a match that another person is playing too. */
  const inCompany = () =>
    client.status !== "closed" &&
    Boolean(client.scene?.match) &&
    client.bat !== null &&
    game.players.some((player) => player !== game.me && !player.bot && player.bat !== null);
  const inMidMatch = () =>
    inCompany() && ["countdown", "playing"].includes(client.state?.match?.phase ?? "");

  /** Whether to go now. Walking out of a match is asked about, since a swipe can mean Back. */
  function depart() {
    if (inMidMatch() && !asking) return !(asking = true);
    // A host's place stays held, which keeps the room theirs, unless that would hold up a match.
    if (inCompany() || client.players?.host !== client.welcome?.player) client.close();
    return true;
  }

  byId("leave").onclick = depart;
  addEventListener("popstate", () => {
    if (depart()) location.reload();
    else history.pushState({ fromLobby: true }, "", session.url);
  });
  addEventListener("pagehide", () => saveVisit(visitOf(game)));
  game.notices.add(() => {
    asking &&= inMidMatch();
    if (!asking) return null;
    const stay = { label: "Stay", run: () => (asking = false), focus: true };
    return { title: "Leave the match?", small: true, actions: [stay, toLobby(game, "Leave")] };
  });
}
