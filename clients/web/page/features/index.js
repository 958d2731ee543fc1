// Everything that the game page does. The order is that of the buttons, and of the notices: an
// earlier feature's notice hides a later one's.
import { announcements } from "./announcements.js";
import { captions } from "./captions.js";
import { chat } from "./chat.js";
import { connection } from "./connection.js";
import { controls } from "./controls.js";
import { effects } from "./effects.js";
import { host } from "./host.js";
import { howToPlay } from "./how-to-play.js";
import { invite } from "./invite.js";
import { lab } from "./lab.js";
import { leaving } from "./leaving.js";
import { match } from "./match.js";
import { moderation } from "./moderation.js";
import { pause } from "./pause.js";
import { people } from "./people.js";
import { result, roomMatches } from "./result.js";
import { sounds } from "./sounds.js";
import { turns } from "./turns.js";

export const FEATURES = [
  leaving,
  connection,
  result,
  pause,
  match,
  turns,
  captions,
  controls,
  lab,
  sounds,
  effects,
  chat,
  people,
  howToPlay,
  roomMatches,
  host,
  moderation,
  announcements,
  invite,
];
