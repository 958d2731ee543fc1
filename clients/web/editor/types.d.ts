// The editor's shapes, for the type checker.

/** A JSON object from a file that may have faults, so nothing in it can be taken on trust. */
export type Json = Record<string | symbol, any>;

/** The keys and indices that lead to a value. */
export type Path = (string | number)[];

export type ListName = "balls" | "bats" | "walls" | "goals" | "pockets" | "bricks" | "markings";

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
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  allOf?: { if: Schema; then: { required?: string[]; properties?: Record<string, unknown> } }[];
}

/** Why the server refuses a scene. */
export interface Problem {
  message: string;
  /** The message without its place. */
  cause: string;
  /** Leads to the value at fault. It is empty if no one value is. */
  path: Path;
  /** The things that it concerns. An overlap has two. */
  refs: Ref[];
  line?: number;
  column?: number;
}
