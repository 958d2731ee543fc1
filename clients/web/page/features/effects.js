// Shows the flashes and floating text of a game's rules.
import { Flashes } from "../flashes.js";

/** @type {import("../game.js").Feature} */
export function effects({ client, table, drawOver }) {
  const flashes = new Flashes();
  client.on("event", (event) => flashes.add(event, performance.now() / 1000));
  drawOver.add(() => flashes.draw(table.renderer, performance.now() / 1000));
}
