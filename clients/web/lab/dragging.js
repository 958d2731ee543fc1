// Picking a ball on the table, and dragging it or its velocity.
import { pointerAt } from "../table/view.js";
import { endOf, findBall } from "./quantities.js";
import { insideBorder } from "./run.js";

/** @import { Ball, Point } from "../types.js" */
/** @import { Lab } from "./lab.js" */
/** @import { Run } from "./run.js" */

const REACH_PIXELS = 20;
const SLOP_PIXELS = 6; // A tap moves less than this, and changes nothing.

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * Rounds to the fewest digits that tell one pixel from the next, so that sums can be done by hand.
 * @param {number} value
 * @param {number} pixel
 */
function tidy(value, pixel) {
  const grid = 10 ** Math.ceil(Math.log10(pixel));
  return Number((Math.round(value / grid) * grid).toPrecision(12));
}

/**
 * The commands that move a ball. One on a rod stays at its length, and takes along what hangs from it.
 * @param {Run} run
 * @param {Ball} ball
 * @param {Point} to
 */
export function moveCommands({ apparatus, now: { balls } }, ball, to) {
  const rods = (apparatus.scene.joints ?? []).filter(
    ({ length, stiffness }) => typeof length === "number" && typeof stiffness !== "number",
  );
  const rod = rods.find((each) => each.to === ball.id);
  const pivot = rod && endOf(rod.from, balls);
  if (pivot && distance(to, pivot) > 0) {
    const share = Number(rod.length) / distance(to, pivot);
    to = { x: pivot.x + share * (to.x - pivot.x), y: pivot.y + share * (to.y - pivot.y) };
  }
  const moved = new Set([ball.id]);
  for (const id of moved) {
    for (const each of rods)
      if (each.from === id && typeof each.to === "number") moved.add(each.to);
  }
  return balls
    .filter(({ id }) => moved.has(id))
    .map(({ id, x, y, vx, vy }) => {
      const place = id === ball.id ? to : { x: x + to.x - ball.x, y: y + to.y - ball.y };
      const velocity = rod ? { vx: 0, vy: 0 } : { vx, vy };
      return {
        type: "place_ball",
        ball: id,
        ...insideBorder(apparatus, { id, ...place }),
        ...velocity,
      };
    });
}

/** @param {Lab} lab */
export function listenForDrags(lab) {
  const { canvas, view } = lab.bench.renderer;
  /** @type {{ id: number, from: Point, offset: Point, isArrow: boolean, began: boolean } | null} */
  let drag = null;

  canvas.addEventListener("pointerdown", (event) => {
    const { run, frame } = lab;
    if (!lab.isOpen || !run || !frame || !event.isPrimary || lab.bench.steers()) return;
    const from = pointerAt(canvas, event);
    const picked = findBall(frame.balls, lab.picked ?? -1);
    const gapTo = (/** @type {Ball} */ ball) =>
      distance(from, view.toScreen(ball)) -
      run.apparatus.propertyOf(ball.id, "radius") * view.scale;
    const toHandle =
      picked && lab.mayEdit && lab.bench.paused
        ? distance(from, lab.overlay.handleOf(picked, run))
        : Infinity;
    const nearest = frame.balls.reduce((a, b) => (gapTo(b) < gapTo(a) ? b : a), frame.balls[0]);
    const gap = nearest ? gapTo(nearest) : Infinity;
    const isArrow = toHandle < REACH_PIXELS && (nearest !== picked || toHandle < gap);
    const ball = isArrow ? picked : gap < REACH_PIXELS && nearest;
    if (!ball) return;
    lab.pick(ball.id);
    if (!lab.mayEdit) return;
    const centre = view.toScreen(ball);
    const offset = isArrow ? { x: 0, y: 0 } : { x: centre.x - from.x, y: centre.y - from.y };
    drag = { id: ball.id, from, offset, isArrow, began: false };
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!drag || !event.isPrimary) return;
    const at = pointerAt(canvas, event);
    if (!(drag.began ||= distance(at, drag.from) > SLOP_PIXELS)) return;
    const { id, offset, isArrow } = drag;
    const { x, y } = view.toScene({ x: at.x + offset.x, y: at.y + offset.y });
    const [pixel, seconds] = [1 / view.scale, lab.overlay.arrowSeconds];
    lab.edit(id, (ball, run) => {
      if (!isArrow) return moveCommands(run, ball, { x: tidy(x, pixel), y: tidy(y, pixel) });
      const [vx, vy] = [x - ball.x, y - ball.y].map((part) =>
        tidy(part / seconds, pixel / seconds),
      );
      return [{ type: "set_ball", ball: id, vx, vy }];
    });
  });

  for (const end of ["pointerup", "pointercancel"])
    canvas.addEventListener(end, () => (drag = null));
}
