// What is being edited: a file, its history and the selection. Scenes are never changed in place,
// so a step of history is just the scene as it was.
import { SourceError, readSource, writeSource } from "./source.js";

/** @import { Source } from "./source.js" */
/** @import { Json, Ref } from "./types.js" */

/**
 * A file at one moment. Text that is not JSON has a `fault` in place of a `source`.
 * @typedef {object} Version
 * @property {string} name
 * @property {Json} scene
 * @property {Source} [source]
 * @property {SourceError} [fault]
 * @property {string} [text] Written when it is first needed.
 */

const HISTORY_MAX = 500;

/**
 * @param {string} name
 * @param {string} text
 * @returns {Version}
 */
function versionOf(name, text) {
  try {
    const source = readSource(text);
    return { name, text, source, scene: source.root.value };
  } catch (fault) {
    if (fault instanceof SourceError) return { name, text, fault, scene: {} };
    throw fault;
  }
}

/** It sends "change" when the file has changed, and "view" whenever anything has. */
export class Model extends EventTarget {
  /** @type {Ref[]} */
  selection = [];
  /** @type {{ version: Version, selection: Ref[] }[]} */ #past = [];
  /** @type {{ version: Version, selection: Ref[] }[]} */ #future = [];
  /** @type {Json | undefined} */ #preview;
  /** @type {unknown} */ #run;
  #version;

  /**
   * @param {string} name
   * @param {string} text
   */
  constructor(name, text) {
    super();
    this.#version = versionOf(name, text);
  }

  get scene() {
    return this.#version.scene;
  }

  /** The scene with the drag that is under way. */
  get shown() {
    return this.#preview ?? this.scene;
  }

  get name() {
    return this.#version.name;
  }

  get fault() {
    return this.#version.fault;
  }

  get text() {
    const version = this.#version;
    return (version.text ??= writeSource(version.scene, /** @type {Source} */ (version.source)));
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /**
   * Replaces the whole file, as a step that can be undone.
   * @param {string} name
   * @param {string} text
   * @param {unknown} [run] As for `commit`.
   */
  open(name, text, run) {
    this.#push(versionOf(name, text), [], run);
  }

  /**
   * @param {Json} scene
   * @param {Ref[]} [selection]
   * @param {unknown} [run] Steps in a row that name the same run are undone together.
   */
  commit(scene, selection = this.selection, run) {
    const { name, source } = this.#version;
    if (source && scene !== this.scene) this.#push({ name, source, scene }, selection, run);
    else this.preview(undefined);
  }

  /** @param {Json | undefined} scene Shown until the next commit, or until it is taken away. */
  preview(scene) {
    this.#preview = scene;
    this.dispatchEvent(new Event("view"));
  }

  /** @param {Ref[]} selection */
  select(selection) {
    this.selection = selection;
    this.#run = undefined;
    this.dispatchEvent(new Event("view"));
  }

  undo() {
    this.#step(this.#past, this.#future);
  }

  redo() {
    this.#step(this.#future, this.#past);
  }

  /**
   * @param {Version} version
   * @param {Ref[]} selection
   * @param {unknown} run
   */
  #push(version, selection, run) {
    if (run === undefined || run !== this.#run) this.#remember(this.#past);
    if (this.#past.length > HISTORY_MAX) this.#past.shift();
    this.#future = [];
    this.#set(version, selection, run);
  }

  /**
   * @param {{ version: Version, selection: Ref[] }[]} from
   * @param {{ version: Version, selection: Ref[] }[]} to
   */
  #step(from, to) {
    const step = from.pop();
    if (!step) return;
    this.#remember(to);
    this.#set(step.version, step.selection, undefined);
  }

  /** @param {{ version: Version, selection: Ref[] }[]} steps */
  #remember(steps) {
    // Text that can be written again is left out, since history would hold a whole file a step.
    const version = this.fault ? this.#version : { ...this.#version, text: undefined };
    steps.push({ version, selection: this.selection });
  }

  /**
   * @param {Version} version
   * @param {Ref[]} selection
   * @param {unknown} run
   */
  #set(version, selection, run) {
    this.#version = version;
    this.selection = selection;
    this.#run = run;
    this.#preview = undefined;
    this.dispatchEvent(new Event("change"));
    this.dispatchEvent(new Event("view"));
  }
}
