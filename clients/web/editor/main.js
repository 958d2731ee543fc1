// The scene editor. docs/editor.md says what it does, and which file does what.
import { byId } from "../page/dom.js";
import { getJson } from "../page/links.js";
import { saveSetting } from "../page/settings.js";
import { setUpBars } from "./bars.js";
import { listenToKeys } from "./commands.js";
import { setUpDialogs } from "./dialogs.js";
import { Gestures } from "./gestures.js";
import { Inspector } from "./inspector.js";
import { Library } from "./library.js";
import { setUpMenu } from "./menu.js";
import { Model } from "./model.js";
import { notify } from "./notice.js";
import { Pointers } from "./pointers.js";
import { setUpRun } from "./run.js";
import { Stage } from "./stage.js";
import { Status } from "./status.js";

/** @param {import("./types.js").Schema} schema */
function start(schema) {
  const model = new Model();
  const library = new Library(model);
  const stage = new Stage(byId("table", HTMLCanvasElement), model, schema);
  const gestures = new Gestures(model, stage);
  const pointers = new Pointers(stage, gestures);
  const inspector = new Inspector(model, stage, schema);
  const status = new Status(model, stage, inspector);
  const editor = { schema, model, library, stage, gestures, pointers, inspector, status };
  setUpBars(editor);
  setUpDialogs(editor);
  setUpMenu(editor);
  setUpRun(editor);
  listenToKeys(editor);
  gestures.addEventListener("made", () => {
    if (gestures.tool.focus) inspector.focusField(gestures.tool.focus);
  });
  library.addEventListener("open", () => {
    pointers.cancel();
    gestures.finish();
    stage.fit();
  });
  Object.assign(globalThis, { editor }); // For the console, and for tests.
}

const key = new URLSearchParams(location.search).get("key");
if (key) saveSetting("key", key);

getJson("api/schema").then(start, ({ message }) => notify("The editor cannot start", message));
