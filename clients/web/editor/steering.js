// Plays the first bat of a table that is running in the editor.
import { pointerAt } from "../table/view.js";

/** @import { Simulation } from "../simulation.js" */
/** @import { Renderer } from "../table/renderer.js" */
/** @import { Point } from "../types.js" */

/** A shot that is aimed this many seconds' travel away from its ball. */
const SHOT_SECONDS = 0.4;

/**
 * Shoots the ball that does not score, or else the first, toward a point.
 * @param {Simulation} game
 * @param {Point} point
 */
function shoot(game, { x, y }) {
  const ball = game.balls.find(({ scores }) => scores === false) ?? game.balls[0];
  if (!ball || ball.held || game.state.bats[0].present === false) return;
  const [vx, vy] = [x - ball.x, y - ball.y].map((length) => length / SHOT_SECONDS);
  try {
    game.control({ shot: { ball: ball.id, velocity: [vx, vy] } });
  } catch {
    // The rules refuse a shot out of turn, and the click does nothing.
  }
}

/**
 * Listens until `signal` aborts, and returns a hint for the player.
 * @param {Simulation} game
 * @param {Renderer} renderer
 * @param {AbortSignal} signal
 */
export function steer(game, { canvas, view }, signal) {
  const { size, bats: [bat] = [], flippers = [] } = game.scene;
  if (!bat) return "";
  const own = flippers.filter((flipper) => !flipper.bat);
  /** @type {(onLeft: boolean) => string[]} */
  const side = (onLeft) => own.filter(({ x }) => x < size[0] / 2 === onLeft).map(({ button }) => button);
  /** @type {Record<string, string[]>} */
  const keys = { ArrowLeft: side(true), ArrowRight: side(false), Space: ["kick"] };
  /** @type {Map<string | number, string[]>} The buttons of each key or finger that is down. */
  const held = new Map();
  const send = () => game.control({ buttons: [...new Set([...held.values()].flat())] });

  /** @param {PointerEvent} event */
  function follow(event) {
    const point = view.toScene(pointerAt(canvas, event));
    game.move(point.x, point.y);
    return point;
  }

  /** @param {PointerEvent} event */
  function press(event) {
    const point = follow(event);
    if (bat.control === "cue") return shoot(game, point);
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, ["kick", ...side(point.x < size[0] / 2)]);
    send();
  }

  /** @param {KeyboardEvent} event */
  function pressKey(event) {
    if (!Object.hasOwn(keys, event.code)) return;
    event.preventDefault();
    held.set(event.code, keys[event.code]);
    send();
  }

  const options = { signal };
  canvas.addEventListener("pointermove", follow, options);
  canvas.addEventListener("pointerdown", press, options);
  canvas.addEventListener("lostpointercapture", (event) => held.delete(event.pointerId) && send(), options);
  canvas.addEventListener("keydown", pressKey, options);
  canvas.addEventListener("keyup", ({ code }) => held.delete(code) && send(), options);
  canvas.addEventListener("blur", () => (held.clear(), send()), options);

  if (own.length) return "Press either side of the table, or ← and →, for its flippers.";
  if (bat.control === "cue") return "Press where the ball should go. Further is harder.";
  return `The ringed bat follows your pointer${bat.control === "run" ? ", and a press kicks" : ""}.`;
}
