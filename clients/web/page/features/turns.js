// In a game of turns: whose it is, why it passed, and the shot clock. States say only whose turn it
// is, so the rest is worked out from what has been seen since the turn began. A script or a referee
// gives its own reasons, and then only the coming of our turn is told, if it shows no message.

/**
 * @typedef {object} Turn
 * @property {string} team
 * @property {number | null} startTick Null if it began before we came.
 * @property {boolean} [struck]
 * @property {boolean} [lostBall]
 */

/** @param {import("../../types.js").GameEvent} event */
const isLoss = ({ type, team }) => type === "life" || (type === "pocket" && !team);

/** @type {import("../game.js").Feature} */
export function turns(game) {
  tellOurTurn(game);
  explainTurns(game);
}

/** @type {import("../game.js").Feature} */
function tellOurTurn(game) {
  const { client, toasts } = game;
  let wasOurs = false;
  client.on("state", ({ match, message, turn_bat: bat }) => {
    const team = match?.phase === "playing" && client.scene?.match?.manual ? match.turn : undefined;
    const isOurs = bat === undefined ? Boolean(team) && team === game.teamOf(client.bat) : bat === client.bat;
    if (isOurs && !wasOurs && !message) toasts.say("Your turn", "turn");
    wasOurs = isOurs;
  });
}

/** @type {import("../game.js").Feature} */
function explainTurns(game) {
  const { client, toasts } = game;
  /** @type {Turn | null} */
  let turn = null;
  /** @type {string | undefined} */
  let phase;
  let named = false; // The first state comes before the list of players.

  const isOurs = (/** @type {string} */ team) => game.teamOf(client.bat) === team;
  const toPlay = (/** @type {string} */ team) =>
    isOurs(team) ? "Your turn" : `${game.teamLabel(team)} to play`;

  /** @type {(ended: Turn, next: string) => string} */
  const outcome = ({ team, struck, lostBall }, next) => {
    if (lostBall) return `Foul: the cue ball was lost. ${toPlay(next)}`;
    if (!struck) return `The shot clock ran out. ${toPlay(next)}`;
    if (next !== team) return `Nothing scored. ${toPlay(next)}`;
    return isOurs(team) ? "You go again" : `${game.teamLabel(team)} to go again`;
  };

  client.on("status", () => ([turn, phase] = [null, undefined])); // We may have missed a turn.
  client.on("players", () => (named = true));
  client.on("state", ({ tick, match, bats, events = [] }) => {
    if (!named || client.scene?.match?.manual) return;
    if (events.some(({ type }) => type === "reset")) turn = null;
    if (turn && events.some(isLoss)) turn.lostBall = true;
    const team = ["countdown", "playing"].includes(match?.phase ?? "") ? match?.turn : undefined;
    const playing = match?.phase === "playing";
    const struck = playing && bats.every(({ present }) => present === false); // All are lifted.
    // With no pause between turns there is no countdown, and the bats coming down mark the end.
    const ended = turn && (!playing || team !== turn.team || (turn.struck && !struck));
    if (team && turn && ended) toasts.say(outcome(turn, team), "turn");
    else if (team && !turn && phase !== "countdown") toasts.say(toPlay(team), "turn");
    if (ended) turn = null;
    if (team && playing) {
      turn ??= { team, startTick: phase ? tick : null };
      turn.struck = struck;
    }
    phase = match?.phase;

    const { match: rules, tick_rate: tickRate = 60 } = game.table.renderer.scene;
    const start = turn?.struck ? null : (turn?.startTick ?? null);
    const left = rules?.idle && start !== null ? rules.idle - (tick - start) / tickRate : 0;
    toasts.pin("shot clock", left > 0 ? `Shot clock: ${Math.ceil(left)} s` : "");
  });
}
