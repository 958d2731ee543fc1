// Gives each runner that jumps a pair of eyes, which follow the ball: seen from the side, it is a head.
import { TAU } from "./arcs.js";

/** @import { State } from "../types.js" */
/** @import { Renderer } from "./renderer.js" */

/** In radii of the head. */
const EYE = { apart: 0.3, up: 0.22, turn: 0.24, white: 0.22, pupil: 0.11 };

/**
 * @param {Renderer} renderer
 * @param {Pick<State, "balls" | "bats">} state
 */
export function drawFaces({ context, view, scene }, { balls: [ball], bats }) {
  /** @type {(x: number, y: number, radius: number, color: string) => void} */
  const disc = (x, y, radius, color) => {
    context.fillStyle = color;
    context.beginPath();
    context.arc(x, y, radius, 0, TAU);
    context.fill();
  };
  for (const bat of bats) {
    const { jump, radius = 0 } = scene.bats?.[bat.id] ?? {};
    if (!jump) continue;
    view.useScene(context);
    const angle = ball ? Math.atan2(ball.y - bat.y, ball.x - bat.x) : 0;
    const [dx, dy] = [radius * Math.cos(angle), radius * Math.sin(angle)];
    for (const side of [-1, 1]) {
      const x = bat.x + side * EYE.apart * radius + EYE.turn * dx;
      const y = bat.y - EYE.up * radius + EYE.turn * dy;
      const roll = EYE.white - EYE.pupil;
      disc(x, y, EYE.white * radius, "#ffffff");
      disc(x + roll * dx, y + roll * dy, EYE.pupil * radius, "#16161f");
    }
  }
}
