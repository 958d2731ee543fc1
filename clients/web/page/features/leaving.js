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
 * Frees our seat. A host keeps the role for a while, and the lobby offers the way back.
 * @param {Game} game
 */
function stepOut(game) {
  const visit = visitOf(game);
  if (visit) saveVisit({ ...visit, held: false });
  game.client.close();
}

/**
 * @param {Game} game
 * @returns {Action}
 */
export const toLobby = (game, label = "Lobby") => ({
  label,
  run: () => (stepOut(game), location.assign(ROOT)),
});

/**
 * Leaves with no thought of coming back, so a host first hands the room to another person.
 * @param {Game} game
 */
export function leaveForGood({ client, players, me }) {
  const heir = players.find((each) => each !== me && !each.bot && !each.program && !each.held);
  if (heir && client.players?.host === me?.id) client.send({ type: "host", player: heir.id });
  saveVisit(null);
  client.close();
  location.assign(ROOT);
}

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
    // A host's seat stays held, and with it their score, unless that would hold up a match.
    if (inCompany() || client.players?.host !== client.welcome?.player) stepOut(game);
    return true;
  }

  byId("leave").onclick = depart;
  addEventListener("popstate", () => {
    if (depart()) location.reload();
    else history.pushState({ fromLobby: true }, "", session.url);
  });
  addEventListener("pagehide", () => {
    const visit = visitOf(game);
    if (visit) saveVisit(visit);
  });
  game.notices.add(() => {
    asking &&= inMidMatch();
    if (!asking) return null;
    const stay = { label: "Stay", run: () => (asking = false), focus: true };
    return { title: "Leave the match?", small: true, actions: [stay, toLobby(game, "Leave")] };
  });
}
