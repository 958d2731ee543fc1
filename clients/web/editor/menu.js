// The file menu: opening files and links, Save, Share and Play.
import { byId, counted, element } from "../page/dom.js";
import { ROOT, handOver, publicRoot, urlOf } from "../page/links.js";
import { setting } from "../page/settings.js";
import { LINK_MAX, download, pack, readFile, unpack } from "./files.js";
import { closeNotice, linkRow, notify } from "./notice.js";
import { openRoom } from "./server.js";
import { tryStorage } from "./store.js";

/** @import { Scene } from "../types.js" */
/** @import { Editor } from "./commands.js" */
/** @import { SceneFile } from "./files.js" */

const LINK_PREFIX = "#scene=";
/** Some chat programs cut or refuse a longer link. */
const CHAT_LINK_MAX = 2000;
const LOCAL_ONLY =
  "Only this computer can reach the server. To let others in, start it with --host 0.0.0.0.";

/**
 * @param {Editor} editor
 * @param {string} what
 * @param {Promise<SceneFile>} reading
 */
async function open({ library }, what, reading) {
  try {
    const file = await reading;
    closeNotice();
    library.add(file);
    const items = (file.warnings ?? []).map((warning) => element("li", {}, warning));
    if (items.length > 0)
      notify(`Imported, with ${counted(items.length, "warning")}`, element("ul", {}, ...items));
  } catch (error) {
    notify(`${what} was not opened`, /** @type {Error} */ (error).message);
  }
}

/** @type {(editor: Editor, file: File) => Promise<void>} */
function openFile(editor, file) {
  byId("tables-dialog", HTMLDialogElement).close();
  return open(editor, file.name, readFile(file));
}

/** @param {Editor} editor The table leaves the address, or a reload would open it a second time. */
function openLink(editor) {
  const { hash, search } = location;
  if (!hash.startsWith(LINK_PREFIX)) return;
  history.replaceState(null, "", search);
  open(editor, "The link", unpack(hash.slice(LINK_PREFIX.length)));
}

/** @param {Editor} editor */
export function save({ library }) {
  download(library.table);
  library.markDownloaded();
}

/** @param {Editor} editor */
export async function share({ library }) {
  const [root, packed] = await Promise.all([publicRoot().catch(() => ROOT), pack(library.table)]);
  const link = urlOf(`editor/${LINK_PREFIX}${packed}`, {}, root ?? ROOT);
  const length = counted(link.length, "character");
  if (link.length > LINK_MAX) {
    const limit = LINK_MAX.toLocaleString("en");
    const why = `It would take ${length}, and the limit is ${limit}. Save it, and send the file.`;
    notify("This table is too large for a link", why);
    return;
  }
  const notes = [
    "The link holds the table as it is now. Whoever opens it gets a copy of their own.",
    link.length > CHAT_LINK_MAX &&
      `It has ${length}, and some chat programs cut a link that long. If so, send the file.`,
    !root && LOCAL_ONLY,
  ];
  notify("Share this table", notes.filter(Boolean).join(" "), linkRow("Link to the table", link));
}

/**
 * Opens a new room on the scene, in another tab so that this one stays as it is.
 * @param {Editor} editor
 */
export async function play({ model, status, inspector }) {
  const { scene } = model;
  const refuse = (/** @type {string} */ why) => notify("The room was not opened", why);
  closeNotice();
  const { state } = await status.check();
  if (state === "invalid") inspector.showProblem();
  if (state === "locked") byId("key").focus();
  if (state === "unreachable") refuse("The server cannot be reached.");
  if (state !== "valid") return;

  const address = tryStorage(() => handOver(/** @type {Scene} */ (scene)));
  if (!address) return refuse("Play needs this browser's storage, which is blocked or full.");
  const room = new URL(address).searchParams.get("room") ?? "";
  try {
    await openRoom(room, /** @type {Scene} */ (scene));
  } catch (error) {
    return refuse(/** @type {Error} */ (error).message);
  }
  const opened = window.open(address);
  const root = await publicRoot().catch(() => null);
  notify(
    opened ? "Your room is open in another tab" : "Your room is open",
    opened ? "" : element("a", { href: address, target: "_blank", rel: "opener" }, "Go to it"),
    root ? "Send this link to whoever should join." : LOCAL_ONLY,
    linkRow("Link to the room", urlOf("", { room, key: setting("key") }, root ?? ROOT)),
  );
}

/** @param {Editor} editor */
export function setUpMenu(editor) {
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
  addEventListener("hashchange", () => openLink(editor));
  openLink(editor);
}
