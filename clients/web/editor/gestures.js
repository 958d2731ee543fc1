// What presses, drags and clicks on the canvas do, with each tool.
import { add, move } from "./edits.js";
import { boxBetween, distance, roundFinely } from "./geometry.js";
import { handlesOf } from "./handles.js";
import { mirror } from "./mirror.js";
import { CIRCLE } from "./shapes.js";
import { snapperFor } from "./snap.js";
import { axisOfPlay } from "./teams.js";
import { anchorsOf, placeOf, sameRef, shapeOf, thingsAt, thingsIn, thingsOf } from "./things.js";
import { PAN, SELECT } from "./tools.js";

/** @import { Point } from "../types.js" */
/** @import { Handle } from "./handles.js" */
/** @import { Model } from "./model.js" */
/** @import { Drag, Input } from "./pointers.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Ref, Thing, Tool } from "./types.js" */

const HOLD_PIXELS = 6;

/** @type {(refs: Ref[]) => Ref[]} Each once, and without the item that it may carry. */
const unique = (refs) => [
  ...new Map(refs.map(({ list, index }) => [placeOf({ list, index }), { list, index }])).values(),
];

/** It sends "tool" when the tool or its progress changes, and "made" when it has made something. */
export class Gestures extends EventTarget {
  tool = SELECT;
  /** Whether whatever is drawn gets its mirror image at once. */
  symmetric = false;
  /** @type {Point[]} Given to the tool so far. */
  points = [];
  /** @type {Point | undefined} */ #chainStart;
  #model;
  #stage;

  /**
   * @param {Model} model
   * @param {Stage} stage
   */
  constructor(model, stage) {
    super();
    this.#model = model;
    this.#stage = stage;
    stage.addEventListener("prepare", () => this.#showGuides());
  }

  /** @param {Tool} tool */
  use(tool) {
    this.tool = tool;
    this.#stage.canvas.style.cursor = tool === PAN ? "grab" : tool.make ? "crosshair" : "";
    if (tool.make) this.#model.select([]);
    this.finish();
  }

  /** Ends a chain, and drops whatever is half drawn. */
  finish() {
    this.points = [];
    this.#chainStart = undefined;
    this.leave();
    this.dispatchEvent(new Event("tool"));
  }

  /** The pointer has gone, or its drag has been called off. */
  leave() {
    this.#stage.marks = { points: this.points };
    this.#model.preview(undefined);
  }

  /** @param {Input} input */
  hover(input) {
    if (this.tool.make) {
      this.#sketch([...this.points, this.#snapper()(input)]);
    } else if (this.tool === SELECT) {
      const handle = this.#handleAt(input);
      const [hover] = handle ? [] : this.#thingsAt(input);
      this.#stage.canvas.style.cursor = handle ? "pointer" : hover ? "move" : "";
      if (hover?.item === /** @type {Thing | undefined} */ (this.#stage.marks.hover)?.item) return;
      this.#stage.marks.hover = hover;
      this.#stage.redraw();
    }
  }

  /**
   * @param {Input} input
   * @returns {Drag}
   */
  press(input) {
    this.#stage.marks.hover = undefined;
    if (this.tool === PAN) return this.pan(input);
    if (this.tool.make) return this.#draw(input);
    const handle = this.#handleAt(input);
    if (handle) return this.#reshape(handle, input);
    const things = this.#thingsAt(input);
    return things.length > 0 ? this.#grab(things, input) : this.#band(input);
  }

  /**
   * @param {Input} start
   * @returns {Drag}
   */
  pan(start) {
    return { move: ({ screen }) => this.#stage.look(start.at, screen) };
  }

  #showGuides() {
    const stage = this.#stage;
    const { shown, selection, fault } = this.#model;
    const wanted = this.tool === SELECT && !fault;
    stage.marks.handles = wanted ? handlesOf(shown, selection, stage.view.scale) : [];
    stage.mirrorAxis = this.symmetric ? axisOfPlay(shown) : undefined;
  }

  /** @param {Input} input */
  #thingsAt({ at, reach }) {
    return thingsAt(this.#model.scene, at, reach);
  }

  /** @param {Input} input */
  #handleAt({ at, reach }) {
    const { scene, selection } = this.#model;
    // A finger covers a small disc and its handles at once, so the nearest of them wins.
    const discs = thingsOf(scene, selection).filter((thing) => shapeOf(thing) === CIRCLE);
    const within = Math.min(
      1.2 * reach,
      ...discs
        .flatMap(anchorsOf)
        .slice(0, 1)
        .map((centre) => distance(centre, at)),
    );
    return handlesOf(scene, selection, this.#stage.view.scale)
      .filter((handle) => distance(handle.at, at) <= within)
      .sort((a, b) => distance(a.at, at) - distance(b.at, at))[0];
  }

  /**
   * @param {Ref[]} [except]
   * @returns {(input: Pick<Input, "at" | "free">) => Point}
   */
  #snapper(except) {
    const { grid } = this.#stage;
    const { scale } = this.#stage.view;
    const snap = snapperFor(this.#model.scene, { scale, grid, except });
    // The end of a joint goes to a ball that is near, however far that is from the grid.
    const lists = this.tool.make ? [this.tool.list] : (except ?? []).map(({ list }) => list);
    const takesBalls = lists.length === 1 && lists[0] === "joints";
    return ({ at, free }) => {
      const near = takesBalls ? thingsAt(this.#model.scene, at, HOLD_PIXELS / scale) : [];
      const ball = near.find(({ list }) => list === "balls");
      if (ball) return anchorsOf(ball)[0];
      return free ? { x: roundFinely(at.x, scale), y: roundFinely(at.y, scale) } : snap(at);
    };
  }

  // ---- Selecting and moving

  /**
   * @param {Handle} handle
   * @param {Input} start
   * @returns {Drag}
   */
  #reshape(handle, start) {
    const model = this.#model;
    const snap = this.#snapper(model.selection);
    return {
      move: ({ at, free, extend }) => {
        const to = { x: handle.at.x + at.x - start.at.x, y: handle.at.y + at.y - start.at.y };
        model.preview(handle.drag(handle.free ? to : snap({ at: to, free }), extend));
      },
      drop: () => model.commit(model.shown),
    };
  }

  /**
   * A drag moves the selection. A click on what is selected already takes the thing beneath it.
   * @param {Thing[]} things Under the pointer.
   * @param {Input} start
   * @returns {Drag}
   */
  #grab(things, start) {
    const model = this.#model;
    const before = model.selection;
    const held = things.findIndex((thing) => before.some((ref) => sameRef(ref, thing)));
    const thing = things[Math.max(0, held)];
    if (held < 0) model.select(unique(start.extend ? [...before, thing] : [thing]));

    const snap = this.#snapper(model.selection);
    const [anchor] = anchorsOf(thing).sort((a, b) => distance(a, start.at) - distance(b, start.at));
    return {
      move: ({ at, free }) => {
        const to = snap({
          at: { x: anchor.x + at.x - start.at.x, y: anchor.y + at.y - start.at.y },
          free,
        });
        model.preview(
          move(model.scene, model.selection, { x: to.x - anchor.x, y: to.y - anchor.y }),
        );
      },
      drop: () => model.commit(model.shown),
      click: () => {
        if (held < 0) return;
        if (start.extend) model.select(before.filter((ref) => !sameRef(ref, thing)));
        else model.select(unique([before.length > 1 ? thing : things[(held + 1) % things.length]]));
      },
    };
  }

  /**
   * @param {Input} start
   * @returns {Drag}
   */
  #band(start) {
    const model = this.#model;
    const kept = start.extend ? model.selection : [];
    return {
      move: ({ at }) => {
        this.#stage.marks.band = boxBetween(start.at, at);
        model.select(unique([...kept, ...thingsIn(model.scene, this.#stage.marks.band)]));
      },
      drop: () => this.leave(),
      click: () => model.select(kept),
    };
  }

  // ---- Drawing

  /**
   * Nothing is decided until the release, since a first finger may be the start of a pinch.
   * @param {Input} start
   * @returns {Drag}
   */
  #draw(start) {
    const snap = this.#snapper();
    const fresh = this.points.length === 0;
    /** @param {Input} input */
    const pointsTo = (input) => [...(fresh ? [snap(start)] : this.points), snap(input)];
    this.hover(start);
    return {
      move: (input) => this.#sketch(pointsTo(input)),
      drop: (input) => this.#give(pointsTo(input), !fresh),
      click: () => this.#give([...this.points, snap(start)], true),
    };
  }

  /**
   * The scene with what the tool makes of these points.
   * @param {Point[]} points
   */
  #drawn(points) {
    const { scene } = this.#model;
    const made = add(scene, this.tool.make?.(points, scene) ?? []);
    if (!this.symmetric) return made;
    return { refs: made.refs, scene: mirror(made.scene, made.refs, axisOfPlay(made.scene)).scene };
  }

  /** @param {Point[]} points */
  #sketch(points) {
    const enough = points.length >= Math.min(2, this.tool.points ?? 0);
    this.#stage.marks = { points };
    this.#model.preview(enough ? this.#drawn(points).scene : undefined);
  }

  /**
   * @param {Point[]} points
   * @param {boolean} mayChain
   */
  #give(points, mayChain) {
    const { points: needed = 0, chains } = this.tool;
    const last = points[points.length - 1];
    if (points.length > 1 && distance(last, points[points.length - 2]) === 0) {
      // The same point twice ends a chain, as a double click does. A drag of no length is a click.
      if (this.points.length > 0) this.finish();
      else this.#give([last], true);
      return;
    }
    this.points = points;
    if (points.length >= needed) {
      const { scene, refs } = this.#drawn(points);
      this.#chainStart ??= points[0];
      const goesOn = chains && mayChain && distance(last, this.#chainStart) > 0;
      this.points = goesOn ? [last] : [];
      if (!goesOn) this.#chainStart = undefined;
      this.#model.commit(scene, refs.filter(({ list }) => list === refs[0].list));
      this.dispatchEvent(new Event("made"));
    }
    this.leave();
    this.dispatchEvent(new Event("tool"));
  }
}
