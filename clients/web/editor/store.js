// The tables in this browser's storage, which all of its tabs share. Each has a key of its own, so
// that saving one can never touch another.
import { tableNameOf } from "./files.js";
import { Model } from "./model.js";

/** @import { Json } from "./types.js" */

/**
 * @typedef {object} Table
 * @property {string} id
 * @property {string} name
 * @property {string} text
 * @property {number} changedMs
 * @property {string} [revision] Names the stored version that this one was made from.
 * @property {boolean} [deleted] It is in the bin, from which it can be restored.
 * @property {Json} [switchedOff] As in the model.
 */

const PREFIX = "carom.table.";
/** Where version 0.1 kept its one draft, as `{ name, text }`. */
const DRAFT_KEY = "carom.draft";
const NAME_MAX = 127;

const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/**
 * Gives undefined if storage is blocked or full, or holds something that is not JSON.
 * @template T
 * @param {() => T} use
 */
export function tryStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @type {(file: any) => boolean} */
const isFile = (file) => typeof file?.name === "string" && typeof file.text === "string";

export class Store {
  /** @type {Map<string, Table>} Those that storage has refused, by id. */
  unstored = new Map();
  #storage;

  /** @param {() => Storage} storage It throws where the user has blocked storage. */
  constructor(storage) {
    this.#storage = storage;
  }

  /** @param {string} id */
  get(id) {
    return this.unstored.get(id) ?? this.#read(id);
  }

  /** Those in the bin too, with the last that was changed first. */
  list() {
    const keys = tryStorage(() => Object.keys(this.#storage())) ?? [];
    const ids = keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
    return [...new Set([...this.unstored.keys(), ...ids])]
      .flatMap((id) => this.get(id) ?? [])
      .sort((a, b) => b.changedMs - a.changedMs);
  }

  /** @param {string} wanted It gets a number if another table has it. */
  freeName(wanted) {
    const taken = new Set(this.list().flatMap(({ name, deleted }) => (deleted ? [] : name)));
    const base = wanted.trim().slice(0, NAME_MAX) || "My table";
    let name = base;
    for (let number = 2; taken.has(name); number++) name = `${base} ${number}`;
    return name;
  }

  /**
   * A table that is not stored yet.
   * @param {{ name: string, text: string }} file
   * @returns {Table}
   */
  create({ name, text }) {
    return { id: newId(), name: this.freeName(name), text, changedMs: Date.now() };
  }

  /**
   * Stores a file as a new table, unless it is here already.
   * @param {{ name: string, text: string }} file
   */
  add(file) {
    const same = this.list().find(
      ({ name, text, deleted }) => !deleted && name === file.name && text === file.text,
    );
    return same ?? this.put(this.create(file));
  }

  /**
   * Stores a table, and gives it as stored. If that would overwrite work that another tab has
   * stored meanwhile, it becomes a copy with another id.
   * @param {Table} table
   * @returns {Table}
   */
  put(table) {
    const theirs = this.#read(table.id);
    this.unstored.delete(table.id);
    if (theirs && theirs.revision !== table.revision && theirs.text !== table.text)
      table = { ...table, ...this.create(table) };
    const stored = { ...table, revision: newId() };
    try {
      this.#storage().setItem(PREFIX + table.id, JSON.stringify(stored));
      return stored;
    } catch {
      this.unstored.set(table.id, table);
      return table;
    }
  }

  /** @param {string} id */
  erase(id) {
    this.unstored.delete(id);
    tryStorage(() => this.#storage().removeItem(PREFIX + id));
  }

  /**
   * Makes a table of the draft that version 0.1 left in a storage, if there is one.
   * @param {() => Storage} storage
   */
  adoptDraft(storage) {
    const json = tryStorage(() => storage().getItem(DRAFT_KEY));
    const draft = json && tryStorage(() => JSON.parse(json));
    if (!json || !isFile(draft)) return undefined;
    const { title } = new Model(draft.text).scene;
    const titled = draft.name === "table.json" && typeof title === "string";
    storage().removeItem(DRAFT_KEY); // First, since there may not be room for it twice.
    const table = this.add({ name: titled ? title : tableNameOf(draft.name), text: draft.text });
    if (this.unstored.has(table.id)) tryStorage(() => storage().setItem(DRAFT_KEY, json));
    return table;
  }

  /**
   * @param {string} id
   * @returns {Table | undefined}
   */
  #read(id) {
    const table = tryStorage(() => JSON.parse(this.#storage().getItem(PREFIX + id) ?? "null"));
    return isFile(table) ? { ...table, id } : undefined;
  }
}
