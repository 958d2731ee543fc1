// Sound, and the button that mutes it.
import { Sounds, muteWith } from "../sounds.js";
import { addTool } from "../toolbar.js";

/** @type {import("../game.js").Feature} */
export function sounds({ client, table, drawOver }) {
  const player = new Sounds();
  muteWith(addTool({ id: "mute", icon: "sound", label: "Mute", key: "M" }), player);
  client.on("event", (event) => player.announce(event));
  drawOver.add((frame) => player.listen(frame, table.renderer.scene));
}
