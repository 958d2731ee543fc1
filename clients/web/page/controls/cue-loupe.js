// A magnified view of where the cue ball will meet another, for screens on which balls are tiny.
import { TAU } from "../../table/arcs.js";
import { distance } from "../../table/cues.js";
import { Renderer } from "../../table/renderer.js";
import { drawTrace } from "./cue-guide.js";

/** @import { Frame } from "../../motion/motion.js" */
/** @import { CueBall } from "../../table/cues.js" */
/** @import { Point } from "../../types.js" */
/** @import { Trace } from "./cue-guide.js" */

// Radii, in screen pixels.
const BALL = { tiny: 7, magnified: 14 };
const LENS = 54;

export class Loupe {
  #lens = new Renderer(document.createElement("canvas"));
  #corner = 0;

  /**
   * @param {Renderer} renderer
   * @param {Frame} frame
   * @param {Trace} trace
   * @param {CueBall} ball
   */
  draw(renderer, frame, trace, ball) {
    const { context, view, scene } = renderer;
    if (!trace.ghost || !trace.object?.length || ball.radius * view.scale >= BALL.tiny) return;
    const lens = this.#lens;
    if (lens.scene !== scene) lens.setScene(scene);
    const side = Math.round(2 * LENS * view.density);
    if (lens.canvas.width !== side) Object.assign(lens.canvas, { width: side, height: side });
    const { density, turn } = view;
    Object.assign(lens.view, { width: 2 * LENS, height: 2 * LENS, density, turn });
    lens.view.scale = BALL.magnified / ball.radius;
    lens.view.pin(trace.object[0], { x: LENS, y: LENS });
    lens.draw({ ...frame, bats: [] });
    drawTrace(lens, trace, ball);

    const { x, y } = this.#centre(renderer, [...trace.approach, ...trace.object]);
    context.save();
    view.useScreen(context);
    context.beginPath();
    context.arc(x, y, LENS, 0, TAU);
    Object.assign(context, { fillStyle: renderer.palette.background, strokeStyle: "#fff", lineWidth: 4 });
    context.stroke();
    context.fill();
    context.clip();
    context.drawImage(lens.canvas, x - LENS, y - LENS, 2 * LENS, 2 * LENS);
    context.restore();
  }

  /**
   * A corner of the table on the screen. It stays in one until the shot comes near, so it seldom jumps.
   * @param {Renderer} renderer
   * @param {Point[]} path
   */
  #centre({ view, scene }, path) {
    const [a, b] = [view.toScreen({ x: 0, y: 0 }), view.toScreen({ x: scene.size[0], y: scene.size[1] })];
    /** @type {(from: number, to: number, room: number) => number[]} */
    const ends = (from, to, room) => [
      Math.max(0, Math.min(from, to)) + LENS + 4,
      Math.min(room, Math.max(from, to)) - LENS - 4,
    ];
    const corners = ends(a.y, b.y, view.height).flatMap((y) => ends(a.x, b.x, view.width).map((x) => ({ x, y })));
    // The object ball goes on past the end of its line, perhaps to a pocket, which must show too.
    const [from, to] = path.slice(-2).map((point) => view.toScreen(point));
    const step = LENS / (distance(from, to) || 1);
    const onward = Array.from({ length: 20 }, (_, n) => ({
      x: to.x + n * step * (to.x - from.x),
      y: to.y + n * step * (to.y - from.y),
    }));
    const points = [...path.map((point) => view.toScreen(point)), ...onward];
    const gaps = corners.map((corner) => Math.min(...points.map((point) => distance(corner, point))));
    if (gaps[this.#corner] < 1.6 * LENS) this.#corner = gaps.indexOf(Math.max(...gaps));
    return corners[this.#corner];
  }
}
