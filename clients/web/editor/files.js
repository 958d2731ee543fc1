// Where scenes come from and go to: templates, files, and the draft that outlives a reload.
import { getJson } from "../page/links.js";
import { importStadium } from "./server.js";
import { formatScene } from "./source.js";

/** @import { Json } from "./types.js" */

/** @typedef {{ name: string, text: string, warnings?: string[] }} SceneFile */

const DRAFT_KEY = "carom.draft";
const BYTES_MAX = 4 << 20;
const NEW_NAME = "table.json";

const EMPTY = {
  carom: 1,
  title: "My table",
  size: [1000, 600],
  teams: [
    { name: "left", color: "#ff6b5e" },
    { name: "right", color: "#4aa8ff" },
  ],
  match: { points: 5, bots: true, idle: 15 },
};

const PITCH = {
  ...EMPTY,
  balls: [{ x: 500, y: 300, radius: 20, damping: 0.8, max_speed: 1500 }],
  bats: [
    { x: 160, y: 300, radius: 34, team: "left", area: [0, 0, 500, 600], max_speed: 2400 },
    { x: 840, y: 300, radius: 34, team: "right", area: [500, 0, 1000, 600], max_speed: 2400 },
  ],
  goals: [
    { from: [960, 200], to: [960, 400], team: "left" },
    { from: [40, 200], to: [40, 400], team: "right" },
  ],
  markings: [
    { shape: "line", from: [500, 0], to: [500, 600] },
    { shape: "circle", x: 500, y: 300, radius: 80 },
  ],
};

/** @type {SceneFile} Two teams and their rules, with nothing on the table. */
export const EMPTY_TABLE = { name: NEW_NAME, text: formatScene(EMPTY) };

/** @type {SceneFile} The least that two can play on. */
export const PLAIN_PITCH = { name: NEW_NAME, text: formatScene(PITCH) };

/**
 * @param {string} name One of the server's scenes.
 * @returns {Promise<SceneFile>}
 */
export async function fetchScene(name) {
  const scene = await getJson(`api/scenes/${encodeURIComponent(name)}`);
  scene.balls = scene.balls.map((/** @type {Json} */ { id, ...ball }) => ball);
  return { name: `${name}.json`, text: formatScene(scene) };
}

/**
 * Reads a scene as it is, faults and all, or has the server import a stadium.
 * @param {File} file
 * @returns {Promise<SceneFile>}
 */
export async function readFile(file) {
  if (file.size > BYTES_MAX)
    throw new Error(`it is over the editor's limit of ${BYTES_MAX >> 20} MiB`);
  if (/\.hbs$/i.test(file.name)) {
    const { scene, warnings } = await importStadium(file);
    return { name: file.name.replace(/hbs$/i, "json"), text: formatScene(scene), warnings };
  }
  const bytes = await file.arrayBuffer();
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    return { name: file.name, text: decoder.decode(bytes) };
  } catch {
    throw new Error("it is not UTF-8 text");
  }
}

/** @param {SceneFile} file */
export function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Each tab keeps its own draft, and a new tab starts from the latest of any.
 * @param {SceneFile} file
 * @returns {boolean} False if storage is blocked or full.
 */
export function keepDraft({ name, text }) {
  try {
    const draft = JSON.stringify({ name, text });
    sessionStorage.setItem(DRAFT_KEY, draft);
    localStorage.setItem(DRAFT_KEY, draft);
    return true;
  } catch {
    return false;
  }
}

/** @returns {SceneFile | undefined} */
export function keptDraft() {
  try {
    const draft = JSON.parse(
      sessionStorage.getItem(DRAFT_KEY) ?? localStorage.getItem(DRAFT_KEY) ?? "{}",
    );
    return typeof draft.name === "string" && typeof draft.text === "string" ? draft : undefined;
  } catch {
    return undefined;
  }
}
