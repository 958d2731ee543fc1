// The protocol's errors, in words for a player. Their own messages are written for programmers.

/** @type {Record<string, string>} */
const TEXTS = {
  not_joined: "You are not in the room yet.",
  not_a_player: "You are watching, so you have no bat.",
  not_host: "Only the host can do that.",
  no_such_scene: "This server does not have that table.",
  no_such_room: "That room has closed.",
  room_full: "Every seat is taken.",
  bad_token: "Your place is no longer held.",
  room_locked: "The host has locked this room.",
  bad_password: "The room's password is wrong.",
  banned: "The host has banned you from this room.",
  bad_jwt: "Your sign-in is missing or has run out.",
  team_full: "That team has no free seat.",
  muted: "The host has muted you.",
  match_under_way: "Teams are fixed once there are points. The host can move you.",
  rules_failed: "This game's rules have a fault.",
  bad_key: "The access key is wrong.",
  over_limit: "That is more than this server allows on one table.",
  rate_limited: "That was too much at once. Wait a moment.",
  server_busy: "The server is busy. Try again in a moment.",
  timed_out: "A player has stopped answering.",
  too_large: "That is too large for this server.",
  disconnected: "The connection dropped, so that may not have been done.",
  closed: "You are no longer in the room.",
};

/** @param {{ code: string, place?: string }} error */
export function explain({ code, place }) {
  if (code === "bad_message" && place === "name") return "That name cannot be used here.";
  if (code === "bad_message" && place === "place") return "The ball cannot go there.";
  if (code === "bad_message" && place === "shot") return "That shot cannot be played now.";
  return TEXTS[code] ?? "The server could not do that.";
}
