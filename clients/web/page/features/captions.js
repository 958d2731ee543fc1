// Shows the messages, score card and timers of a game's rules.
import { Captions } from "../captions.js";
import { byId } from "../dom.js";

/** @type {import("../game.js").Feature} */
export function captions({ client }) {
  const shown = new Captions(byId("stage"));
  client.on("state", (state) => shown.show(state));
}
