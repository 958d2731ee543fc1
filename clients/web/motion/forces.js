// The forces on a scene's balls, and their energy and momentum, for the lab.

/** @import { Ball, Point, Scene, SceneBall } from "../types.js" */

/**
 * A scene's balls by id.
 * @param {Scene} scene
 * @returns {Map<number, SceneBall>}
 */
export const ballsById = (scene) =>
  new Map(scene.balls?.map((ball, index) => [ball.id ?? index, ball]));

/** @param {SceneBall | undefined} ball */
export const massOf = (ball) => (ball?.mass === "infinite" ? Infinity : (ball?.mass ?? 1));

/**
 * The acceleration of one ball by gravity, its constant force and the pull of the others.
 * @param {Ball} ball
 * @param {Ball[]} balls
 * @param {Scene} scene
 * @param {Map<number, SceneBall>} definitions
 * @returns {Point}
 */
export function accelerationOf(ball, balls, { gravity = [0, 0], attraction }, definitions) {
  const definition = definitions.get(ball.id);
  const mass = massOf(definition);
  if (mass === Infinity || ball.held) return { x: 0, y: 0 };
  const force = definition?.force ?? [0, 0];
  let [x, y] = [gravity[0] + force[0] / mass, gravity[1] + force[1] / mass];
  if (!attraction) return { x, y };
  for (const other of balls) {
    const otherMass = massOf(definitions.get(other.id));
    const [dx, dy] = [other.x - ball.x, other.y - ball.y];
    const distance2 = dx * dx + dy * dy;
    if (!distance2 || otherMass === Infinity || other.held) continue;
    const pull = (attraction * otherMass) / (distance2 * Math.sqrt(distance2));
    x += pull * dx;
    y += pull * dy;
  }
  return { x, y };
}

/** Past this many balls, summing the attraction of every pair would take longer than a frame. */
const PAIRED_BALLS_MAX = 1000;

/**
 * Sums over the balls of finite mass. The potential energy of gravity counts from the edge of the
 * scene that things fall toward; it is NaN if too many balls attract each other. `motion` is
 * what the momentum would be if every ball went the same way.
 * @param {Ball[]} balls
 * @param {Scene} scene
 * @param {Map<number, SceneBall>} definitions
 */
export function totalsOf(balls, { size, gravity = [0, 0], attraction = 0 }, definitions) {
  const free = balls.filter(({ id, held }) => !held && massOf(definitions.get(id)) < Infinity);
  const masses = free.map(({ id }) => massOf(definitions.get(id)));
  const floor = size.map((side, axis) => (gravity[axis] > 0 ? side : 0));
  const paired = attraction && free.length <= PAIRED_BALLS_MAX;
  const totals = {
    kinetic: 0,
    potential: attraction && !paired ? NaN : 0,
    momentum: { x: 0, y: 0 },
    motion: 0,
  };
  free.forEach(({ id, x, y, vx, vy }, index) => {
    const mass = masses[index];
    const force = definitions.get(id)?.force ?? [0, 0];
    totals.kinetic += (mass * (vx * vx + vy * vy)) / 2;
    totals.potential +=
      mass * (gravity[0] * (floor[0] - x) + gravity[1] * (floor[1] - y)) -
      force[0] * x -
      force[1] * y;
    totals.momentum.x += mass * vx;
    totals.momentum.y += mass * vy;
    totals.motion += mass * Math.sqrt(vx * vx + vy * vy);
    for (let other = 0; paired && other < index; other++) {
      totals.potential -=
        (attraction * mass * masses[other]) /
        Math.sqrt((x - free[other].x) ** 2 + (y - free[other].y) ** 2);
    }
  });
  return totals;
}
