// Everything that a button or a key can do, in one table.
import { byId } from "../page/dom.js";
import { finishTyping } from "./controls.js";
import { chooseTable, chooseTemplate } from "./dialogs.js";
import { add, addShifted, copiesOf, move, remove, restack } from "./edits.js";
import { play, save, share } from "./menu.js";
import { mirror } from "./mirror.js";
import { gridFor } from "./snap.js";
import { formatScene, readSource } from "./source.js";
import { thingsOf } from "./things.js";
import { SELECT, TOOLS } from "./tools.js";

/** @import { Addition } from "./edits.js" */
/** @import { Piece } from "./types.js" */

/**
 * @typedef {object} Editor
 * @property {import("./types.js").Schema} schema
 * @property {import("./model.js").Model} model
 * @property {import("./library.js").Library} library
 * @property {import("./stage.js").Stage} stage
 * @property {import("./gestures.js").Gestures} gestures
 * @property {import("./pointers.js").Pointers} pointers
 * @property {import("./inspector.js").Inspector} inspector
 * @property {import("./status.js").Status} status
 */

/**
 * @typedef {object} Command
 * @property {string} label
 * @property {string[]} keys "Ctrl" is also the Command key.
 * @property {(editor: Editor) => unknown} run
 * @property {(editor: Editor) => boolean} [enabled]
 * @property {(editor: Editor) => boolean} [pressed]
 * @property {boolean} [anywhere] Its keys work in a text field too.
 * @property {boolean} [inPanel] Its keys work in the side panel's fields, which keep the focus.
 */

const ZOOM_STEP = 1.4;

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Editor} editor */
const selects = ({ model }) => model.selection.length > 0;

/** @param {Editor} editor */
const selectsPaint = ({ model }) => model.selection.some(({ list }) => list === "markings");

/** @param {Editor} editor */
const stepOf = ({ stage }) => stage.grid || gridFor(stage.view.scale);

/** @type {(editor: Editor, addition: Addition) => void} */
const commit = ({ model }, { scene, refs }) => model.commit(scene, refs);

/** @type {(editor: Editor, axis: "x" | "y") => void} The originals stay selected, to mirror again. */
function mirrorSelection({ model }, axis) {
  const { scene, refs } = mirror(model.scene, model.selection, axis);
  model.commit(scene, [...model.selection, ...refs]);
}

/** @type {(editor: Editor, pieces: Piece[]) => void} */
function addCopies(editor, pieces) {
  const step = 2 * stepOf(editor);
  commit(editor, addShifted(editor.model.scene, pieces, { x: step, y: step }));
}

/** @param {Editor} editor Backs out by one level. */
function escape({ model, gestures, pointers }) {
  if (pointers.cancel()) return;
  if (gestures.points.length > 0) gestures.finish();
  else if (gestures.tool !== SELECT) gestures.use(SELECT);
  else model.select([]);
}

/** @param {Editor} editor */
function selectAll({ model, gestures }) {
  gestures.use(SELECT);
  model.select(thingsOf(model.scene).map(({ list, index }) => ({ list, index })));
}

/** @param {Editor} editor */
function toggleSymmetry({ gestures }) {
  gestures.symmetric = !gestures.symmetric;
  gestures.finish();
}

/** @type {(editor: Editor, way: "undo" | "redo") => void} */
function step({ model, gestures }, way) {
  gestures.finish();
  model[way]();
}

/** @type {Record<string, Command>} By the id of its button, if it has one. */
export const COMMANDS = {
  new: { label: "New", keys: [], run: chooseTemplate },
  open: { label: "Your tables and files", keys: [], run: chooseTable },
  name: { label: "Rename this table, or open another", keys: [], run: chooseTable },
  "open-file": {
    label: "Open a .json or .hbs file",
    keys: ["Ctrl+O"],
    anywhere: true,
    run: () => byId("file").click(),
  },
  share: { label: "Share as a link", keys: [], run: share },
  save: { label: "Save as a file", keys: ["Ctrl+S"], anywhere: true, run: save },
  play: { label: "Play", keys: ["Ctrl+Enter"], anywhere: true, run: play },
  undo: {
    label: "Undo",
    keys: ["Ctrl+Z"],
    inPanel: true,
    enabled: ({ model }) => model.canUndo,
    run: (editor) => step(editor, "undo"),
  },
  redo: {
    label: "Redo",
    keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
    inPanel: true,
    enabled: ({ model }) => model.canRedo,
    run: (editor) => step(editor, "redo"),
  },
  "mirror-x": {
    label: "Mirror left to right",
    keys: ["M"],
    enabled: selects,
    run: (editor) => mirrorSelection(editor, "x"),
  },
  "mirror-y": {
    label: "Mirror top to bottom",
    keys: ["Shift+M"],
    enabled: selects,
    run: (editor) => mirrorSelection(editor, "y"),
  },
  lower: {
    label: "Put paint under the rest",
    keys: ["["],
    enabled: selectsPaint,
    run: (editor) => commit(editor, restack(editor.model.scene, editor.model.selection, "under")),
  },
  raise: {
    label: "Put paint over the rest",
    keys: ["]"],
    enabled: selectsPaint,
    run: (editor) => commit(editor, restack(editor.model.scene, editor.model.selection, "over")),
  },
  duplicate: {
    label: "Duplicate",
    keys: ["Ctrl+D"],
    enabled: selects,
    run: (editor) => addCopies(editor, copiesOf(editor.model.scene, editor.model.selection)),
  },
  delete: {
    label: "Delete",
    keys: ["Delete", "Backspace"],
    enabled: selects,
    run: ({ model }) => model.commit(remove(model.scene, model.selection), []),
  },
  symmetry: {
    label: "Mirror as you draw",
    keys: ["S"],
    pressed: ({ gestures }) => gestures.symmetric,
    run: toggleSymmetry,
  },
  "select-all": { label: "Select all", keys: ["Ctrl+A"], run: selectAll },
  finish: {
    label: "End a chain",
    keys: ["Enter"],
    enabled: ({ gestures }) => gestures.points.length > 0,
    run: ({ gestures }) => gestures.finish(),
  },
  escape: { label: "Back out", keys: ["Escape"], run: escape },
  "zoom-out": { label: "Zoom out", keys: ["-"], run: ({ stage }) => stage.zoom(1 / ZOOM_STEP) },
  "zoom-in": { label: "Zoom in", keys: ["+", "="], run: ({ stage }) => stage.zoom(ZOOM_STEP) },
  fit: { label: "Show the whole table", keys: ["F"], run: ({ stage }) => stage.fit() },
  help: {
    label: "Keys",
    keys: ["?"],
    run: () => byId("help-dialog", HTMLDialogElement).showModal(),
  },
};

/** @param {KeyboardEvent} event */
function chordOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const isLetter = /^[a-z]$/i.test(key);
  const parts = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && isLetter && "Shift"];
  return [...parts, isLetter ? key.toUpperCase() : key].filter(Boolean).join("+");
}

/** @param {Event} event */
const isForField = ({ target }) =>
  target instanceof Element && Boolean(target.closest("input, textarea, select, dialog"));

/** @param {Event} event */
const isForPanel = ({ target }) => target instanceof Node && byId("panel").contains(target);

/**
 * What is half typed becomes a step first, so that undo takes it back and redo returns it.
 * @param {Editor} editor
 * @param {Command} command
 */
function runInPanel(editor, command) {
  finishTyping();
  command.run(editor);
}

/**
 * @param {Editor} editor
 * @param {KeyboardEvent} event
 * @returns {boolean} Whether the key was the editor's.
 */
function handleKey(editor, event) {
  // The target may be outside an open dialog, if the button that had the focus has been removed.
  if (document.querySelector("dialog[open]")) return false;
  const { model, gestures, pointers, stage } = editor;
  const chord = chordOf(event);
  const command = Object.values(COMMANDS).find(({ keys }) => keys.includes(chord));
  const tool = TOOLS.find(({ key }) => key.toUpperCase() === chord);
  const onButton = event.target instanceof Element && event.target.matches("button, a");
  if (command?.inPanel && isForPanel(event)) {
    runInPanel(editor, command);
    return true;
  }
  if (isForField(event) ? !command?.anywhere : onButton && /^( |Enter)$/.test(chord)) return false;

  if (chord === " ") return (pointers.panning = true);
  if (!command && !tool && !Object.hasOwn(ARROWS, chord)) return false;
  stage.canvas.focus(); // A field that is being typed in takes effect.
  if (command !== COMMANDS.escape) pointers.cancel();
  if (command) {
    if (command.enabled?.(editor) ?? true) command.run(editor);
  } else if (tool) {
    gestures.use(tool);
  } else {
    const step = stepOf(editor) / (event.shiftKey ? 10 : 1);
    const [x, y] = ARROWS[chord].map((sign) => sign * step);
    model.commit(move(model.scene, model.selection, { x, y }), model.selection, ARROWS);
  }
  return true;
}

/**
 * The things in a text that is a scene, or part of one.
 * @param {string} text
 * @returns {Piece[]}
 */
function piecesIn(text) {
  try {
    const scene = readSource(text).root.value;
    return copiesOf(scene, thingsOf(scene));
  } catch {
    return [];
  }
}

/**
 * Things go on the clipboard as the lists of a scene, so that they also paste into a text editor.
 * @param {Editor} editor
 */
function listenToClipboard(editor) {
  const { model } = editor;
  document.oncopy = document.oncut = (event) => {
    if (isForField(event) || !selects(editor) || getSelection()?.toString()) return;
    const pieces = copiesOf(model.scene, model.selection);
    event.clipboardData?.setData("text/plain", formatScene(add({}, pieces).scene));
    event.preventDefault();
    if (event.type === "cut") COMMANDS.delete.run(editor);
  };
  document.onpaste = (event) => {
    if (!isForField(event))
      addCopies(editor, piecesIn(event.clipboardData?.getData("text/plain") ?? ""));
  };
}

/** @param {Editor} editor */
export function listenToKeys(editor) {
  document.onkeydown = (event) => {
    if (handleKey(editor, event)) event.preventDefault();
  };
  document.onkeyup = ({ key }) => {
    if (key === " ") editor.pointers.panning = false;
  };
  // Undo also comes from a browser's menus, and from shaking a phone.
  byId("panel").addEventListener("beforeinput", (event) => {
    const way = /^history(Undo|Redo)$/.exec(event.inputType)?.[1].toLowerCase();
    if (!way) return;
    event.preventDefault();
    runInPanel(editor, COMMANDS[way]);
  });
  addEventListener("blur", () => (editor.pointers.panning = false));
  listenToClipboard(editor);
}
