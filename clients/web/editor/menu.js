// The file menu: New, Open, Save and Play, and the notice that tells how they went.
import { byId, counted, element } from "../page/dom.js";
import { ROOT, getJson, handOver, publicRoot, urlOf } from "../page/links.js";
import { setting } from "../page/settings.js";
import { Renderer } from "../table/renderer.js";
import { EMPTY_TABLE, PLAIN_PITCH, download, fetchScene, keepDraft, readFile } from "./files.js";

/** @import { Scene } from "../types.js" */
/** @import { Editor } from "./commands.js" */
/** @import { SceneFile } from "./files.js" */

/**
 * @param {string} title
 * @param {(Node | string | false)[]} content
 */
export function notify(title, ...content) {
  byId("notice-body").replaceChildren(element("div", {}, element("h3", {}, title), ...content));
  byId("notice").hidden = false;
}

/**
 * @param {Editor} editor
 * @param {string} name
 * @param {Promise<SceneFile>} file
 */
async function open({ model, stage, gestures }, name, file) {
  try {
    const { name, text, warnings } = await file;
    byId("notice").hidden = true;
    gestures.finish();
    model.open(name, text);
    stage.fit();
    if (!warnings?.length) return;
    const items = warnings.map((warning) => element("li", {}, warning));
    notify(`Imported, with ${counted(items.length, "warning")}`, element("ul", {}, ...items));
  } catch (error) {
    notify(`${name} was not opened`, element("p", {}, /** @type {Error} */ (error).message));
  }
}

/** @type {(editor: Editor, file: File) => Promise<void>} */
const openFile = (editor, file) => open(editor, file.name, readFile(file));

/**
 * @param {Editor} editor
 * @param {string} title
 * @param {Promise<SceneFile>} file
 */
function templateCard(editor, title, file) {
  const canvas = element("canvas");
  const paint = (/** @type {SceneFile} */ { text }) => {
    const renderer = new Renderer(canvas);
    renderer.setScene(JSON.parse(text));
    renderer.fit(6);
    renderer.draw();
  };
  file.then(paint, () => canvas.remove());
  const onclick = () => {
    byId("new-dialog", HTMLDialogElement).close();
    open(editor, title, file);
  };
  return element("button", { onclick }, canvas, element("span", { className: "grow" }, title));
}

/** @param {Editor} editor */
export async function chooseTemplate(editor) {
  const cards = byId("templates");
  byId("new-dialog", HTMLDialogElement).showModal();
  cards.replaceChildren(
    templateCard(editor, "Empty table", Promise.resolve(EMPTY_TABLE)),
    templateCard(editor, "Plain pitch", Promise.resolve(PLAIN_PITCH)),
  );
  /** @type {{ scenes: { name: string, title: string }[] }} */
  const { scenes } = await getJson("api/scenes").catch(() => ({ scenes: [] }));
  if (cards.childElementCount > 2) return; // It was opened twice before the list came.
  cards.append(...scenes.map(({ name, title }) => templateCard(editor, title, fetchScene(name))));
}

/** @param {string} room */
async function showLink(room) {
  const root = await publicRoot().catch(() => null);
  const value = urlOf("", { room, key: setting("key") }, root ?? ROOT);
  const link = element("input", { value, readOnly: true, ariaLabel: "Link to the room" });
  const copy = element("button", {}, "Copy");
  copy.onclick = () => {
    link.select();
    if (document.execCommand("copy")) copy.textContent = "Copied";
  };
  const reach = root
    ? "Send this link to whoever should join."
    : "Only this computer can reach the server. To let others in, start it with --host 0.0.0.0.";
  notify(
    "Your room is open in another tab",
    element("p", { className: "muted" }, reach),
    element("div", { className: "row" }, link, copy),
  );
}

/**
 * Opens a new room on the scene, in another tab so that this one keeps its history.
 * @param {Editor} editor
 */
export async function play({ model, status, inspector }) {
  const { scene } = model;
  const { state } = await status.check();
  if (state === "invalid") inspector.showProblem();
  if (state === "locked") byId("key").focus();
  if (state !== "valid") return;
  let address;
  try {
    address = handOver(/** @type {Scene} */ (scene));
  } catch {
    notify(
      "The room was not opened",
      "Play needs this browser's storage, which is blocked or full.",
    );
    return;
  }
  if (window.open(address)) showLink(new URL(address).searchParams.get("room") ?? "");
  else location.assign(address);
}

/** @param {Editor} editor */
export function save({ model }) {
  download(model);
}

/** @param {Editor} editor */
export function setUpMenu(editor) {
  const { model } = editor;
  const picker = byId("file", HTMLInputElement);
  picker.onchange = () => {
    if (picker.files?.length) openFile(editor, picker.files[0]);
    picker.value = ""; // So that the same file can be opened again.
  };
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    openFile(editor, file);
  };
  byId("notice-close").onclick = () => (byId("notice").hidden = true);

  let kept = true;
  model.addEventListener("change", () => {
    const keptBefore = kept;
    kept = keepDraft(model);
    if (keptBefore && !kept)
      notify("No draft is kept", "Storage is blocked or full, so save before you leave.");
  });
  addEventListener("beforeunload", (event) => kept || event.preventDefault());
}
