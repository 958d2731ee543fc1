// The way into the lab. Its code is in lab/, and loads when it is first opened.
import { ROOT } from "../../root.js";
import { pointerAt } from "../../table/view.js";
import { element } from "../dom.js";
import { handedOver } from "../links.js";
import { addTool } from "../toolbar.js";

/** @import { Feature, Game } from "../game.js" */
/** @import { Lab } from "../../lab/lab.js" */
/** @import { Scene } from "../../types.js" */

/** Exact states of more balls would be too much for a class on one wireless network. */
const EXACT_BALLS_MAX = 200;
const BAT_REACH_PIXELS = 12;

/** @param {Scene} scene */
const isSmall = ({ balls = [] }) => balls.length <= EXACT_BALLS_MAX;

/** @type {Feature} */
export function lab(game) {
  const { client, session } = game;
  const button = addTool({ id: "lab", icon: "lab", label: "Lab", key: "L" });
  const steers = guardBat(game);
  /** @type {Lab | undefined} */ let opened;
  /** @type {Promise<Lab> | undefined} */ let loading;
  let exact = false; // As we last asked.

  /** @param {boolean} open */
  async function show(open) {
    game.inLab = open;
    button.ariaPressed = String(open);
    if (client.scene) await session.join();
    try {
      opened = await (loading ??= load(game, steers));
    } catch {
      [loading, game.inLab, button.ariaPressed] = [undefined, false, "false"];
      return game.toasts.say("The lab did not load. Reload the page to try again.");
    }
    opened.element.hidden = !game.inLab;
    if (game.inLab && client.bat !== null && !client.scene?.match)
      game.toasts.say("With the lab open, drag the bat to move it", "controls");
    if (client.scene) opened.setScene(client.scene);
    note();
  }

  // The states that were on their way when the lab asked for exact ones would plot as a spike.
  function note() {
    const { state } = client;
    if (state && game.inLab && (state.hash || !exact)) opened?.note(state);
  }

  button.ariaPressed = "false";
  button.onclick = () => {
    // A panel that has taken the lab's place only gives it back.
    const isCovered = game.inLab && opened && !opened.element.offsetParent;
    game.panels.close();
    if (!isCovered) show(!game.inLab);
  };
  session.fields.add(() => {
    exact = game.inLab && Boolean(client.scene && isSmall(client.scene));
    return { exact, hits: exact };
  });
  // What the lab asks for depends on the scene, which the first welcome brings.
  const stopWaiting = client.on("welcome", ({ room, scene, created, returned }) => {
    stopWaiting();
    // The editor opens the room itself, and then hands it over.
    const isNew = created || (handedOver(room) && !returned);
    if (isNew && scene.experiment && !scene.bats?.length) {
      for (const type of ["pause", "restart"]) game.command(type); // It waits for the class.
    }
    if (scene.experiment || session.query.has("lab")) show(true);
  });
  client.on("scene", (scene) => opened?.setScene(scene));
  client.on("state", note);
  game.onFrame.add(() => {
    const speed = !game.inLab && client.players?.speed;
    game.toasts.pin("speed", speed ? `Slow motion, ${speed}×` : "");
  });
}

/**
 * @param {Game} game
 * @param {() => boolean} steers
 * @returns {Promise<Lab>}
 */
async function load(game, steers) {
  const link = element("link", { rel: "stylesheet", href: new URL("lab/lab.css", ROOT).href });
  const styled = new Promise((resolve, reject) =>
    Object.assign(link, { onload: resolve, onerror: reject }),
  );
  document.head.append(link);
  /** @type {[typeof import("../../lab/room.js"), unknown]} */
  const [{ openLab }] = await Promise.all([import(new URL("lab/room.js", ROOT).href), styled]);
  return openLab(game, steers);
}

/**
 * Looking must not disturb. In an experiment, or with the lab open outside a match, the bat follows
 * only a pointer that has taken hold of it. Returns the test of whether it now steers.
 * @param {Game} game
 */
function guardBat(game) {
  const { client, table } = game;
  const { canvas, view } = table.renderer;
  const isGuarded = () => !client.scene?.match && (game.inLab || Boolean(client.scene?.experiment));
  let isHeld = false;
  const take = (/** @type {PointerEvent} */ event) => {
    const bat = table.ownBat;
    if (!bat || event.target !== canvas) return;
    const [at, centre] = [pointerAt(canvas, event), view.toScreen(bat)];
    isHeld =
      Math.hypot(at.x - centre.x, at.y - centre.y) < bat.radius * view.scale + BAT_REACH_PIXELS;
    if (!isHeld && isGuarded() && !game.inLab)
      game.toasts.say("Drag the bat to move it", "controls");
  };
  addEventListener("pointerdown", take, { capture: true });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (isHeld = false));
  game.pointerSteers = () => isHeld || !isGuarded();
  return () => client.bat !== null && game.pointerSteers();
}
