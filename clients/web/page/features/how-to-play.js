// One screen on how to play: the scene's rules, and the controls for this device.
import { button, byId, element } from "../dom.js";
import { saveSetting, setting } from "../settings.js";
import { addTool } from "../toolbar.js";
import { titleOf } from "../visit.js";
import { hintOf } from "./controls.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Welcome } from "../../types.js" */

const LABEL = "How to play";

/** @type {Feature} */
export function howToPlay(game) {
  const { client } = game;
  const dialog = byId("game").appendChild(element("dialog", { id: "how-to-play", ariaLabel: LABEL }));
  const wait = waiting(game);
  const open = () => {
    if (!client.welcome || dialog.open) return;
    dialog.replaceChildren(...partsOf(client.welcome));
    dialog.showModal();
    saveSetting(`taught ${titleOf(client.welcome)}`, "yes");
    wait(true);
  };
  dialog.onclose = () => {
    // The focus has gone back to the button, which Space would press again.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    wait(false);
  };
  addTool({ id: "help", icon: "help", label: LABEL, key: "?", onclick: open });
  byId("room-panel").append(Object.assign(button(LABEL, open), { id: "room-help" }));

  client.on("players", () => {
    const { welcome } = client;
    const isOurs = welcome?.scene.how_to_play && welcome.bat !== null;
    if (isOurs && !setting(`taught ${titleOf(welcome)}`)) open();
    else if (dialog.open && !isAlone(game)) wait(false);
  });
}

/** @param {Game} game */
const isAlone = ({ players, me }) => players.every((one) => one === me || one.bot || one.bat === null);

/**
 * Gives a switch that pauses the game for a host who keeps nobody waiting, and undoes only that.
 * @param {Game} game
 */
function waiting(game) {
  let pausedByUs = false;
  return (/** @type {boolean} */ wanted) => {
    const { scene, bat, players } = game.client;
    const may = scene?.match && bat !== null && game.hosting && isAlone(game) && !players?.paused;
    if (wanted ? !may : !pausedByUs) return;
    pausedByUs = wanted;
    game.command(wanted ? "pause" : "resume");
  };
}

/** @param {Welcome} welcome */
function partsOf(welcome) {
  const { scene, bat } = welcome;
  const lines = (scene.how_to_play || scene.description || "").split("\n").filter((line) => line.trim());
  const controls = hintOf(scene, bat ?? 0);
  const done = element("button", { className: "primary", autofocus: true }, "Got it");
  return [
    element("h2", {}, titleOf(welcome)),
    element("ul", {}, ...lines.map((line) => element("li", {}, line))),
    ...(controls ? [element("p", {}, element("b", {}, "Controls"), controls)] : []),
    element("form", { method: "dialog" }, done),
  ];
}
