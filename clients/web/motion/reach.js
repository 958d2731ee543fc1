// How far a disc can slide before the walls stop it. The engine answers, on a table that is empty
// but for the walls and one bat of the disc's shape, with no top speed.
import { Simulation } from "../simulation.js";

/** @import { Box, Point, Scene, SceneBat } from "../types.js" */

/** @type {Box} */
const ANYWHERE = [-1e31, -1e31, 1e31, 1e31];
const TABLES_KEPT = 16;

export class Reach {
  #scene;
  /** @type {Map<string, Simulation>} By the shape of their bat. */ #tables = new Map();

  /** @param {Scene} scene */
  constructor({ size, border, walls, bricks }) {
    this.#scene = { size, border, walls, bricks };
  }

  /**
   * @param {SceneBat} disc A bat or a ball of the scene. Without an `area` it may go anywhere.
   * @param {Point} from
   * @param {Point} to
   * @param {number[]} [bricks] As in a state.
   * @returns {Point}
   */
  slide({ radius, span, area = ANYWHERE, group, mask }, from, to, bricks) {
    const table = this.#tableFor({ x: 0, y: 0, radius, span, area, group, mask });
    table.load({ bats: [{ id: 0, x: from.x, y: from.y, vx: 0, vy: 0 }], bricks });
    table.move(to.x, to.y);
    table.step();
    const [, , x, y] = table.read("bats");
    return { x, y };
  }

  close() {
    this.#tables.forEach((table) => table.close());
    this.#tables.clear();
  }

  /** @param {SceneBat} bat */
  #tableFor(bat) {
    const shape = JSON.stringify(bat);
    let table = this.#tables.get(shape);
    if (!table) {
      if (this.#tables.size === TABLES_KEPT) this.close();
      table = new Simulation({ ...this.#scene, bats: [bat] }, { running: true });
      this.#tables.set(shape, table);
    }
    return table;
  }
}
