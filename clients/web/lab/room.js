// The lab in a room: everybody measures the same exact states, and the host works the clock.
import { byId } from "../page/dom.js";
import { handOver } from "../page/links.js";
import { ROOT } from "../root.js";
import { Lab } from "./lab.js";

/** @import { Game } from "../page/game.js" */

/**
 * @param {Game} game
 * @param {() => boolean} steers
 */
export function openLab(game, steers) {
  const { client } = game;
  const lab = new Lab({
    renderer: game.table.renderer,
    get mayControl() {
      return game.hosting;
    },
    get paused() {
      return client.players?.paused === "host";
    },
    get speed() {
      return client.players?.speed ?? 1;
    },
    // The state that shows a change follows its answer, and comes before that of the next request.
    command: (type, fields) =>
      game.command(type, fields).then(() => client.request("ping").catch(() => {})),
    steers,
    say: (text) => game.toasts.say(text),
    elsewhere: {
      label: "Try it alone",
      run: (scene) => void open(new URL(`lab/${new URL(handOver(scene)).search}`, ROOT)),
    },
  });
  byId("side").prepend(lab.element);
  game.drawUnder.add((frame) => lab.drawUnder(frame));
  game.drawOver.add((frame) => lab.drawOver(frame));
  return lab;
}
