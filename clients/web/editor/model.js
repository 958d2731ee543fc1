// What is being edited: a file, its history and the selection. Scenes are never changed in place,
// so a step of history is just the scene as it was.
import { SourceError, readSource, writeSource } from "./source.js";

/** @import { Source } from "./source.js" */
/** @import { Json, Ref } from "./types.js" */

/**
 * A file at one moment. Text that is not JSON has a `fault` in place of a `source`.
 * @typedef {object} Version
 * @property {Json} scene
 * @property {Source} [source]
 * @property {SourceError} [fault]
 * @property {string} [text] Written when it is first needed.
 */

/** @typedef {{ version: Version, selection: Ref[] }} Step */

const HISTORY_MAX = 500;

/**
 * @param {string} text
 * @returns {Version}
 */
function versionOf(text) {
  try {
    const source = readSource(text);
    return { text, source, scene: source.root.value };
  } catch (fault) {
    if (fault instanceof SourceError) return { text, fault, scene: {} };
    throw fault;
  }
}

/** @type {(version: Version) => string} */
const textOf = ({ text, scene, source }) =>
  text ?? writeSource(scene, /** @type {Source} */ (source));

/** It sends "change" when the file has changed, and "view" whenever anything has. */
export class Model extends EventTarget {
  /** @type {Ref[]} */
  selection = [];
  /** @type {Step[]} */ #past = [];
  /** @type {Step[]} */ #future = [];
  /** @type {Json | undefined} */ #preview;
  /** @type {unknown} */ #run;
  #version;

  /** @type {Json} What the sections that are switched off held, by their key. */
  switchedOff = {};

  constructor(text = "{}") {
    super();
    this.#version = versionOf(text);
  }

  get scene() {
    return this.#version.scene;
  }

  /** The scene with the drag that is under way. */
  get shown() {
    return this.#preview ?? this.scene;
  }

  get fault() {
    return this.#version.fault;
  }

  get text() {
    return (this.#version.text ??= textOf(this.#version));
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /**
   * The file before each of the latest steps, oldest first.
   * @param {number} lengthMax Of them all together.
   */
  earlierTexts(lengthMax) {
    const texts = [];
    for (const { version } of [...this.#past].reverse()) {
      const text = textOf(version);
      if ((lengthMax -= text.length) < 0) break;
      texts.unshift(text);
    }
    return texts;
  }

  /**
   * Starts on another file, with a history of its own.
   * @param {string} text
   * @param {string[]} [earlierTexts]
   */
  load(text, earlierTexts = []) {
    this.#past = earlierTexts.map((text) => ({ version: versionOf(text), selection: [] }));
    this.#future = [];
    this.#set(versionOf(text), [], undefined);
  }

  /**
   * Replaces the whole text, as a step that can be undone.
   * @param {string} text
   * @param {unknown} [run] As for `commit`.
   */
  setText(text, run) {
    this.#push(versionOf(text), [], run);
  }

  /**
   * @param {Json} scene
   * @param {Ref[]} [selection]
   * @param {unknown} [run] Steps in a row that name the same run are undone together.
   */
  commit(scene, selection = this.selection, run) {
    const { source } = this.#version;
    if (source && scene !== this.scene) this.#push({ source, scene }, selection, run);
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
   * @param {Step[]} from
   * @param {Step[]} to
   */
  #step(from, to) {
    const step = from.pop();
    if (!step) return;
    this.#remember(to);
    this.#set(step.version, step.selection, undefined);
  }

  /** @param {Step[]} steps */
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
