// Tells everyone what was done to the room and to the people in it.
import { nameOf } from "../scoreboard.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Players } from "../../types.js" */

/** @type {Record<string, [others: (name: string) => string, subject: string]>} */
const NOTICES = {
  fresh_match: [
    (name) => `${name} has joined, so the match starts afresh`,
    "You have joined, so the match starts afresh",
  ],
  restarted: [(name) => `${name} restarted the match`, ""],
  abandoned: [
    (name) => `A player left, so the match ends as it stands. ${name} is on next`,
    "A player left, so the match ends as it stands. You are on next",
  ],
  stall_limit: [
    (name) => `The match has waited long enough for ${name}, and goes on`,
    "The match has waited long enough for you, and goes on",
  ],
  idle: [
    (name) => `${name} was idle, and is now watching`,
    "You were idle, so you are now watching",
  ],
  moved: [(name) => `The host moved ${name}`, "The host moved you"],
  kicked: [(name) => `The host removed ${name}`, ""],
  banned: [(name) => `The host banned ${name}`, ""],
};

/** @type {Feature} */
export function announcements(game) {
  const { client, toasts } = game;
  client.on("notice", ({ notice, player, name }) => {
    if (!Object.hasOwn(NOTICES, notice)) return;
    const [others, subject] = NOTICES[notice];
    const text = player === client.welcome?.player ? subject : others(nameOf({ id: player, name }));
    if (text) toasts.say(text, `${notice} ${player}`);
  });

  /** @type {Players | undefined} */
  let before;
  client.on("players", (now) => {
    if (before) for (const text of changes(game, before, now)) toasts.say(text, text);
    before = now;
  });
}

/**
 * @param {Game} game
 * @param {Players} before
 * @param {Players} now
 */
function* changes({ me }, before, now) {
  const host = now.players.find(({ id, bot }) => !bot && id === now.host);
  if (host && now.host !== before.host)
    yield host === me ? "You are now the host" : `${nameOf(host)} is now the host`;
  if (Boolean(now.locked) !== Boolean(before.locked))
    yield now.locked ? "The room is locked" : "The room is unlocked";
  const was = before.players.find(({ id }) => id === me?.id);
  if (was && Boolean(was.muted) !== Boolean(me?.muted))
    yield me?.muted ? "The host has muted you" : "You can chat again";
}
