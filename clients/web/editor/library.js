// Which table this tab has open. It saves each change, and follows those of other tabs.
import { finishTyping } from "./controls.js";
import { withValue } from "./edits.js";
import { GAME } from "./files.js";
import { notify } from "./notice.js";
import { formatScene } from "./source.js";
import { Store, tryStorage } from "./store.js";

/** @import { Model } from "./model.js" */
/** @import { Table } from "./store.js" */
/** @import { Json } from "./types.js" */

/** @typedef {{ id: string, text: string, earlier: string[] }} History */

/** What a tab holds only in memory waits under this key of its own storage while it is away. */
const TAB_KEY = "carom.editor";
/** The undo steps that outlive a reload: of so many tables, and so many characters for each. */
const HISTORIES_MAX = 5;
const HISTORY_LENGTH_MAX = 200_000;

/** It sends "open" when another table is opened, and "change" when the list may have changed. */
export class Library extends EventTarget {
  store = new Store(() => localStorage);
  /** @type {Table} */ table;
  /** @type {History[]} */ #histories = [];
  /** @type {Set<string>} The texts of unstored tables that have been saved as files. */
  #downloaded = new Set();
  /** @type {unknown} The scene's last title. A name that is the same follows it. */ #title;
  #model;

  /** @param {Model} model */
  constructor(model) {
    super();
    this.#model = model;
    this.#resume();
    const drafts = [() => localStorage, () => sessionStorage].map((storage) =>
      this.store.adoptDraft(storage),
    );
    // The address names the table, so a reload, Back and a restored tab each find their own.
    const asked = this.store.get(new URLSearchParams(location.search).get("table") ?? "");
    this.table = asked ?? drafts.findLast(Boolean) ?? this.#latest();
    this.#load(this.table);

    model.addEventListener("change", () => this.#saveChange());
    addEventListener("storage", () => this.#follow());
    addEventListener("pageshow", () => this.#follow());
    addEventListener("pagehide", () => this.#suspend());
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#suspend();
      else tryStorage(() => sessionStorage.removeItem(TAB_KEY));
    });
    addEventListener("beforeunload", (event) => {
      finishTyping();
      const unstored = [...this.store.unstored.values()];
      if (unstored.some(({ text, deleted }) => !deleted && !this.#downloaded.has(text)))
        event.preventDefault();
    });
  }

  get isStored() {
    return !this.store.unstored.has(this.table.id);
  }

  /** @param {string} id */
  open(id) {
    this.#leave();
    this.#load(this.store.get(id) ?? this.table);
  }

  /** @param {{ name: string, text: string }} file Opened as a new table. */
  add(file) {
    this.#leave();
    this.#load(this.store.add(file));
    if (!this.isStored) this.#warn();
  }

  /** @param {Json} scene Opened as a new table, with a title that no other has. */
  addScene(scene) {
    const name = this.store.freeName(scene.title ?? "");
    this.add({ name, text: formatScene({ ...scene, title: name }) });
  }

  /** @param {string} wanted */
  rename(wanted) {
    const { scene } = this.#model;
    if (!wanted.trim() || wanted.trim() === this.table.name) return;
    const name = this.store.freeName(wanted);
    if (scene.title === this.table.name) this.#model.commit(withValue(scene, ["title"], name));
    else this.#save({ name });
  }

  /**
   * Puts a table in the bin, or takes it out.
   * @param {string} id
   * @param {boolean} deleted
   */
  setDeleted(id, deleted) {
    const table = this.store.get(id);
    if (!table) return;
    const name = deleted ? table.name : this.store.freeName(table.name);
    this.store.put({ ...table, name, deleted });
    if (deleted && id === this.table.id) {
      this.#leave();
      this.#load(this.#latest());
    }
    this.#follow();
  }

  /** @param {string} id Gone for good, which may make room for those that storage refused. */
  erase(id) {
    this.store.erase(id);
    for (const table of [...this.store.unstored.values()]) {
      if (table.id === this.table.id) this.#save({});
      else this.store.put(table);
    }
    this.#follow();
  }

  /** The open table is safe in a file, so leaving the page loses nothing. */
  markDownloaded() {
    this.#downloaded.add(this.table.text);
  }

  /** A first visit starts on a game, which is stored once it is changed. */
  #latest() {
    return (
      this.store.list().find(({ deleted }) => !deleted) ??
      this.store.create({ name: GAME.title, text: formatScene(GAME) })
    );
  }

  /** @param {Table} table */
  #load(table) {
    const { id, text } = table;
    const history = this.#histories.find((history) => history.id === id && history.text === text);
    this.#setTable(table);
    this.#model.switchedOff = table.switchedOff ?? {};
    this.#model.load(text, history?.earlier);
    this.#title = this.#model.scene.title;
    this.dispatchEvent(new Event("open"));
  }

  /** @param {Table} table */
  #setTable(table) {
    const query = new URLSearchParams(location.search);
    if (query.get("table") !== table.id) {
      query.set("table", table.id);
      history.replaceState(null, "", `?${query}${location.hash}`);
    }
    this.table = table;
    this.dispatchEvent(new Event("change"));
  }

  #saveChange() {
    const { text, scene, switchedOff } = this.#model;
    const title = typeof scene.title === "string" && scene.title.trim() ? scene.title : this.#title;
    const name = this.table.name === this.#title ? String(title) : this.table.name;
    this.#title = title;
    if (text !== this.table.text) this.#save({ name, text, switchedOff });
  }

  /** @param {Partial<Table>} changes Any takes the table out of the bin. */
  #save(changes) {
    const [{ id, name }, wasStored] = [this.table, this.isStored];
    this.#setTable(
      this.store.put({ ...this.table, ...changes, deleted: false, changedMs: Date.now() }),
    );
    if (this.table.id !== id)
      notify(`Another tab has changed “${name}”`, `Both are kept. This is “${this.table.name}”.`);
    if (wasStored && !this.isStored) this.#warn();
  }

  #warn() {
    notify(
      "This table is not stored",
      "The browser's storage is full or blocked. Save it as a file before you close this tab, " +
        "or make room by emptying the bin under Open.",
    );
  }

  /** Takes up what another tab has done to the open table, as a step that can be undone. */
  #follow() {
    const theirs = this.store.get(this.table.id) ?? this.table;
    this.#setTable(theirs);
    this.#model.switchedOff = theirs.switchedOff ?? {};
    if (theirs.text !== this.#model.text) this.#model.setText(theirs.text);
  }

  #leave() {
    finishTyping();
    const { id, text } = this.table;
    const others = this.#histories.filter((history) => history.id !== id);
    const earlier = this.#model.earlierTexts(HISTORY_LENGTH_MAX);
    this.#histories = [...(earlier.length > 0 ? [{ id, text, earlier }] : []), ...others];
    this.#histories.splice(HISTORIES_MAX);
  }

  #suspend() {
    this.#leave();
    const unstored = [...this.store.unstored.values()];
    // The tables matter more, so they are written first, in case there is no room for both.
    for (const histories of [[], this.#histories])
      tryStorage(() => sessionStorage.setItem(TAB_KEY, JSON.stringify({ unstored, histories })));
  }

  #resume() {
    const kept = tryStorage(() => JSON.parse(sessionStorage.getItem(TAB_KEY) ?? "null"));
    tryStorage(() => sessionStorage.removeItem(TAB_KEY));
    this.#histories = kept?.histories ?? [];
    for (const table of kept?.unstored ?? []) this.store.put(table);
  }
}
