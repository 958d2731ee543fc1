// The editor's shapes, for the type checker.
import type { Box, Point } from "../types.js";

/** A JSON object from a file that may have faults, so nothing in it can be taken on trust. */
export type Json = Record<string | symbol, any>;

/** The keys and indices that lead to a value. */
export type Path = (string | number)[];

/** A key of `KINDS`, such as "balls". */
export type ListName = string;

export type Axis = "x" | "y";

/** The place of one thing in a scene. */
export interface Ref {
  list: ListName;
  index: number;
}

/** A thing that has no place yet. */
export interface Piece {
  list: ListName;
  item: Json;
}

export interface Thing extends Ref, Piece {}

/** A point by which a thing is reshaped. */
export interface Grip {
  at: Point;
  look: "corner" | "round";
  /** It does not snap. */
  free?: boolean;
  /** It is the end of a line, which may be joined to others. */
  isEnd?: boolean;
  /** The keys that change when it is at `to`. An undefined value removes its key. */
  drag(to: Point): Json;
}

/** How a thing takes up room. Only `fits` is ever given an item that does not fit. */
export interface Shape {
  /** Whether the item has the keys for this shape. */
  fits(item: Json): boolean;
  bounds(item: Json): Box;
  /** From its outline; below 0 inside. */
  distance(item: Json, point: Point): number;
  /** The points by which it is placed, and to which others snap. */
  anchors(item: Json): Point[];
  /** The keys that change when each of its points is mapped. */
  map(item: Json, map: (point: Point) => Point): Json;
  /** `scale` is in screen pixels for each scene unit. */
  grips(item: Json, scale: number): Grip[];
  trace(context: CanvasRenderingContext2D, item: Json): void;
}

/** Draws guides, in scene units. */
export interface Pen {
  scale: number;
  /** Faint, or in the colour that one of the palette's lists gives this thing. */
  dashes(shape: Shape, item: Json, colors?: "bats"): void;
  arrow(from: Point, to: Point): void;
}

export interface Tool {
  /** Its label in lower case, which is also the id of its icon in icons.svg. */
  name: string;
  group: string;
  /** Of the things that it makes. */
  list?: ListName;
  label: string;
  key: string;
  hint: string;
  /** How many it needs. A drag gives one more than a click. */
  points?: number;
  /** The next starts where the last one ended. */
  chains?: boolean;
  /** The label of the field that gets the cursor once the thing is made. */
  focus?: string;
  make?(points: Point[], scene: Json): Piece[];
}

/** All that the editor knows of one kind of thing. Its fields come from the server's schema. */
export interface Kind {
  shape(item: Json): Shape | undefined;
  /** Its place in the pile: 0 is picked first. */
  depth: number;
  toolGroup: string;
  tools: (Omit<Tool, "name" | "group" | "make"> & {
    make(points: Point[], scene: Json): Json | Json[];
    /** Things of other kinds that it cannot work without, and that the scene lacks. */
    needs?(scene: Json): Piece[];
  })[];
  /** The keys that mean nothing for this item, and get no field unless it has them. */
  hides?(item: Json): string[];
  /** For a kind that refers to other things: the item, with what its shape must know of them. */
  place?(item: Json, scene: Json): Json;
  /** Such an item with no references, to be copied; and the keys that restore them when it is added. */
  detach?(item: Json): Json;
  attach?(item: Json, scene: Json): Json;
  /** The keys that change when other things are removed, or undefined if it must go too. */
  follow?(item: Json, before: Json, after: Json): Json | undefined;
  /** Those besides its shape's. */
  grips?(item: Json, scale: number): Grip[];
  /** The keys besides its shape's that change in a mirror that reverses `axis`. */
  mirror?(item: Json, axis: Axis): Json;
  /** The keys that follow from its being moved, pasted or reshaped. `scene` is as it was before. */
  settle?(item: Json, was: Json, scene: Json): Json;
  /** Draws what has an effect in play but cannot be seen there. */
  guides?(item: Json, pen: Pen): void;
  /** Whether it is picked only at its outline, or it would catch every click on the floor. */
  hollow?(item: Json): boolean;
  /** The key of a box that it stays in. The box has handles, and follows the table's size. */
  region?: string;
  /** Other things snap to its anchors. */
  snaps?: boolean;
  /** Ends that meet are dragged together. */
  joins?: boolean;
  /** It marks out the pitch, so whatever moves with it moves as one. */
  encloses?: boolean;
  /** It is picked after everything else. */
  paint?: boolean;
}

/** As much of JSON Schema as the server's schema uses. */
export interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: string[];
  anyOf?: Schema[];
  pattern?: string;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  allOf?: { if: Schema; then: { required?: string[]; properties?: Record<string, unknown> } }[];
}

/** Why the server refuses a scene, or what it warns of. */
export interface Problem {
  message: string;
  /** The message without its place. */
  cause: string;
  /** Leads to the value at fault. It is empty if no one value is. */
  path: Path;
  /** The things that it concerns. An overlap has two. */
  refs: Ref[];
  /** Of a warning, such as "goal_unreachable". */
  code?: string;
  /** The name that refers to nothing. */
  name?: string;
  /** The part of the table that it concerns. */
  box?: Box;
  line?: number;
  column?: number;
}
