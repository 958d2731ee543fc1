// Where scenes come from and go to: templates, files and links.
import { getJson } from "../page/links.js";
import { importStadium } from "./server.js";
import { formatScene } from "./source.js";

/** @import { Json } from "./types.js" */

/** @typedef {{ name: string, text: string, warnings?: string[] }} SceneFile */

const BYTES_MAX = 4 << 20;
const TOO_LARGE = `it is over the editor's limit of ${BYTES_MAX >> 20} MiB`;
/** Browsers take far longer addresses, but little that people send them with does. */
export const LINK_MAX = 32_000;

/** Two teams and their rules, with nothing on the table. */
export const EMPTY_TABLE = {
  carom: 1,
  title: "My table",
  size: [1000, 600],
  teams: [
    { name: "left", color: "#ff6b5e" },
    { name: "right", color: "#4aa8ff" },
  ],
  match: { points: 5, bots: true, idle: 15 },
};

/** The least that two can play on. */
export const GAME = {
  ...EMPTY_TABLE,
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

/** A glancing collision in metres, kilograms and seconds. Nothing takes energy away or keeps score. */
export const EXPERIMENT = {
  carom: 1,
  title: "My experiment",
  size: [4, 2.4],
  experiment: { question: "What stays the same?", si: true },
  balls: [
    { name: "A", x: 0.8, y: 1.2, radius: 0.1, mass: 1, vx: 1, color: "#ff6b5e" },
    { name: "B", x: 2, y: 1.3, radius: 0.1, mass: 2, color: "#4aa8ff" },
  ],
};

/**
 * @param {string} name One of the server's scenes.
 * @returns {Promise<Json>}
 */
export async function fetchScene(name) {
  const scene = await getJson(`api/scenes/${encodeURIComponent(name)}`);
  return { ...scene, balls: scene.balls.map((/** @type {Json} */ { id, ...ball }) => ball) };
}

/** @type {(fileName: string) => string} */
export const tableNameOf = (fileName) => fileName.replace(/(?<=.)\.(json|hbs(\.txt)?)$/i, "");

/**
 * Reads a scene as it is, faults and all, or has the server import a stadium.
 * @param {File} file
 * @returns {Promise<SceneFile>}
 */
export async function readFile(file) {
  if (file.size > BYTES_MAX) throw new Error(TOO_LARGE);
  if (/\.hbs(\.txt)?$/i.test(file.name)) {
    const { scene, warnings } = await importStadium(file);
    return { name: tableNameOf(file.name), text: formatScene(scene), warnings };
  }
  const bytes = await file.arrayBuffer();
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    return { name: tableNameOf(file.name), text: decoder.decode(bytes) };
  } catch {
    throw new Error("it is not UTF-8 text");
  }
}

/** @param {SceneFile} file */
export function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A table as the fragment of a link: its name and text as JSON, deflated, in base64url.
 * @param {SceneFile} file
 */
export async function pack({ name, text }) {
  const json = new Blob([JSON.stringify({ name, text })]);
  const deflated = new Response(json.stream().pipeThrough(new CompressionStream("deflate")));
  const bytes = new Uint8Array(await deflated.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {string} packed
 * @returns {Promise<SceneFile>}
 */
export async function unpack(packed) {
  if (packed.length > LINK_MAX) throw new Error("it is longer than any that the editor makes");
  let file;
  try {
    const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = new Blob([Uint8Array.from(binary, (letter) => letter.charCodeAt(0))]);
    const inflated = bytes.stream().pipeThrough(new DecompressionStream("deflate"));
    file = await new Response(inflated).json();
  } catch {
    file = undefined;
  }
  if (typeof file?.name !== "string" || typeof file.text !== "string")
    throw new Error("it was cut short or changed on its way. Ask for it again, or for the file");
  if (file.text.length > BYTES_MAX) throw new Error(TOO_LARGE);
  return { name: file.name, text: file.text };
}
