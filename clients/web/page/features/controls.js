// Chooses how our seat is played, from the schemes in controls/.
import { buttons } from "../controls/buttons.js";
import { cue } from "../controls/cue.js";
import { pointer } from "../controls/pointer.js";
import { run } from "../controls/run.js";
import { stroke } from "../controls/stroke.js";
import { byId } from "../dom.js";
import { TOUCH } from "../layout.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Scene, SceneBat } from "../../types.js" */

/**
 * @typedef {object} Scheme
 * @property {(bat: SceneBat, scene: Scene) => boolean} suits
 * @property {(touch: boolean, scene: Scene, bat: number) => string} hint How to play, in one line.
 * @property {(game: Game, signal: AbortSignal) => void} start It undoes all that it has set up when
 *   the signal says that the seat is no longer ours.
 */

/** The first that suits our bat is used. */
const SCHEMES = [buttons, cue, run, stroke, pointer];

/**
 * @param {Scene} scene
 * @param {number} bat
 */
function schemeOf(scene, bat) {
  const definition = scene.bats?.[bat];
  return definition && SCHEMES.find(({ suits }) => suits(definition, scene));
}

/**
 * How a seat is played on this device.
 * @param {Scene} scene
 * @param {number} bat
 */
export const hintOf = (scene, bat) => schemeOf(scene, bat)?.hint(TOUCH.matches, scene, bat) ?? "";

/** @type {Feature} */
export function controls(game) {
  const { client, table } = game;
  let seat = new AbortController();
  /** @type {number | null} */
  let ourBat = null;
  client.on("welcome", ({ bat, scene }) => {
    if (bat === ourBat) return;
    ourBat = bat;
    seat.abort();
    seat = new AbortController();
    table.target = null;
    byId("stage").classList.toggle("steering", bat !== null);
    if (bat === null) return;
    schemeOf(scene, bat)?.start(game, seat.signal);
    game.toasts.say(hintOf(scene, bat), "controls");
  });
}
