// The dialogs that New and Open show: the templates, and the list of tables.
import { byId, element } from "../page/dom.js";
import { getJson } from "../page/links.js";
import { Renderer } from "../table/renderer.js";
import { drawable } from "./drawable.js";
import { EMPTY_TABLE, EXPERIMENT, GAME, download, fetchScene } from "./files.js";
import { iconButton } from "./form.js";
import { Model } from "./model.js";
import { notify } from "./notice.js";

/** @import { Editor } from "./commands.js" */
/** @import { Table } from "./store.js" */
/** @import { Json, Schema } from "./types.js" */

/** A longer file gets no picture, so that the list opens at once. */
const PICTURED_LENGTH_MAX = 200_000;

/**
 * @param {Json | Promise<Json>} scene
 * @param {Schema} schema
 */
function picture(scene, schema) {
  const canvas = element("canvas");
  // It is painted later even if the scene is here, since a canvas has no size until it is placed.
  Promise.resolve(scene).then(
    (scene) => {
      const renderer = new Renderer(canvas);
      renderer.setScene(drawable(scene, schema));
      renderer.fit(4);
      renderer.draw();
    },
    () => canvas.remove(),
  );
  return canvas;
}

/**
 * @param {Editor} editor
 * @param {string} title
 * @param {Json | Promise<Json>} scene
 * @param {string} [note]
 */
function templateCard({ library, schema }, title, scene, note) {
  const onclick = async () => {
    byId("new-dialog", HTMLDialogElement).close();
    try {
      library.addScene({ title, ...(await scene) });
    } catch (error) {
      notify(`${title} was not opened`, /** @type {Error} */ (error).message);
    }
  };
  return element(
    "button",
    { onclick },
    picture(scene, schema),
    element("span", { className: "grow" }, title),
    note && element("small", { className: "muted" }, note),
  );
}

/** @param {Editor} editor */
export async function chooseTemplate(editor) {
  byId("new-dialog", HTMLDialogElement).showModal();
  byId("starts").replaceChildren(
    templateCard(editor, "A game", GAME, "Two teams, two goals and a score."),
    templateCard(editor, "An experiment", EXPERIMENT, "SI units. No damping and no score."),
    templateCard(editor, "Empty table", EMPTY_TABLE, "A game's teams and rules alone."),
  );
  /** @type {{ scenes: { name: string, title: string }[] }} */
  const { scenes } = await getJson("api/scenes").catch(() => ({ scenes: [] }));
  byId("templates").replaceChildren(
    ...scenes.map(({ name, title }) => templateCard(editor, title || name, fetchScene(name))),
  );
}

/**
 * @param {Editor} editor
 * @param {Table} table
 */
function tableRow({ library, schema }, table) {
  const { id, name, text, changedMs } = table;
  const onclick = () => {
    byId("tables-dialog", HTMLDialogElement).close();
    library.open(id);
  };
  const ariaCurrent = String(id === library.table.id);
  const facts = [
    id === library.table.id && "Open now",
    library.store.unstored.has(id) && "Not stored",
    new Date(changedMs).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
  ];
  const label = element(
    "span",
    { className: "grow" },
    name,
    element("small", { className: "muted" }, facts.filter(Boolean).join(" · ")),
  );
  const { scene } = new Model(text.length > PICTURED_LENGTH_MAX ? "{}" : text);
  return element(
    "li",
    {},
    element("button", { className: "table", ariaCurrent, onclick }, picture(scene, schema), label),
    iconButton("duplicate", `Copy ${name}`, () => library.add({ name: `${name} copy`, text })),
    iconButton("delete", `Delete ${name}`, () => library.setDeleted(id, true)),
  );
}

/**
 * @param {Editor} editor
 * @param {Table} table
 */
function binRow({ library }, table) {
  const { id, name } = table;
  const erase = () => confirm(`Erase “${name}”? This cannot be undone.`) && library.erase(id);
  return element(
    "li",
    {},
    element("span", { className: "grow" }, name),
    element("button", { onclick: () => library.setDeleted(id, false) }, "Restore"),
    iconButton("save", `Save ${name} as a file`, () => download(table)),
    iconButton("close", `Erase ${name} for good`, erase),
  );
}

/** @param {Editor} editor */
function listTables(editor) {
  const { library } = editor;
  const tables = library.store.list();
  const bin = tables.filter(({ deleted }) => deleted);
  byId("table-name", HTMLInputElement).value = library.table.name;
  byId("tables").replaceChildren(
    ...tables.filter(({ deleted }) => !deleted).map((table) => tableRow(editor, table)),
  );
  byId("bin").replaceChildren(...bin.map((table) => binRow(editor, table)));
  byId("bin-section").hidden = bin.length === 0;
}

/** @param {Editor} editor */
export function chooseTable(editor) {
  byId("tables-dialog", HTMLDialogElement).showModal();
  listTables(editor);
}

/** @param {Editor} editor */
export function setUpDialogs(editor) {
  const { library } = editor;
  const dialog = byId("tables-dialog", HTMLDialogElement);
  const name = byId("table-name", HTMLInputElement);
  let renaming = false;
  // A rename ends with a press on something else, perhaps a row, so the rows must stay in place.
  name.onchange = () => {
    renaming = true;
    library.rename(name.value);
    renaming = false;
    name.value = library.table.name;
    const label = dialog.querySelector("[aria-current=true] .grow")?.firstChild;
    if (label) label.textContent = library.table.name;
  };
  library.addEventListener("change", () => dialog.open && !renaming && listTables(editor));
}
