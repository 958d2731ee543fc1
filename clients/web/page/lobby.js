// The lobby: a card for each scene, and the rooms that are open.
import { Renderer } from "../table/renderer.js";
import { byId, counted, element, refill, setText } from "./dom.js";
import { getJson, newRoomName, urlOf } from "./links.js";
import { chosenBots, saveSetting, setting } from "./settings.js";

/** @import { Scene } from "../types.js" */

/** @typedef {{ name: string, title?: string, description?: string, bats: number, match?: boolean }} SceneEntry */
/** @typedef {{ room: string, scene: string, title?: string, clock: string, players: number, bats: number, spectators: number }} RoomEntry */

const REFRESH_MS = 2000;
const ROOMS_SHOWN = 50;
const FEATURED = ["air-hockey", "pong", "doubles", "pool", "breakout", "playground", "sandbox"];

/**
 * Draws a scene once its canvas has scrolled into sight, and again whenever that changes size.
 * @param {HTMLCanvasElement} canvas
 * @param {string} name
 * @param {(scene: Scene) => void} onLoad
 */
function paintPicture(canvas, name, onLoad) {
  const sight = new IntersectionObserver(
    async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      sight.disconnect();
      const scene = await getJson(`api/scenes/${encodeURIComponent(name)}`).catch(() => null);
      if (!scene) return; // The card works without its picture.
      onLoad(scene);
      const renderer = new Renderer(canvas);
      renderer.setScene(scene);
      new ResizeObserver(() => {
        renderer.fit(14);
        renderer.draw();
      }).observe(canvas);
    },
    { rootMargin: "600px" },
  );
  sight.observe(canvas);
}

/** @param {SceneEntry} scene */
function sceneCard({ name, title, description, bats, match }) {
  let wantsBots = true; // A game that does not ask for bots gets them only by the visitor's choice.
  const bots = () => (wantsBots ? chosenBots() : setting("bots"));
  const query = () => ({
    scene: name,
    watch: bats ? "" : "1",
    bots: match && bats > 1 ? bots() : "",
  });
  const picture = element("canvas");
  const links = [
    element("a", { tabIndex: -1, ariaHidden: "true" }, picture),
    element("a", { className: "button primary" }, bats ? "Play" : "Watch"),
  ];
  const pointLinks = () => links.forEach((link) => (link.href = urlOf("", query())));
  pointLinks();
  byId("lobby-bots").addEventListener("change", pointLinks);
  paintPicture(picture, name, (scene) => {
    wantsBots = Boolean(scene.match?.bots);
    pointLinks();
  });
  const privately = element("button", {
    textContent: "Private room",
    onclick: () => location.assign(urlOf("", { room: newRoomName(), ...query(), unlisted: "1" })),
  });
  const card = element(
    "li",
    { className: "card" },
    links[0],
    element(
      "div",
      { className: "row" },
      element("h3", { className: "grow" }, title || name),
      bats > 0 && element("span", { className: "tag" }, counted(bats, "player")),
    ),
    element("p", { className: "muted" }, description),
    element("div", { className: "row" }, links[1], privately),
  );
  card.dataset.scene = name;
  return card;
}

/** @param {RoomEntry} room */
function roomRow({ room, scene, title, clock, players, bats, spectators }) {
  const playable = clock !== "lockstep";
  const watchers = spectators ? `, ${spectators} watching` : "";
  return element(
    "li",
    {},
    element(
      "span",
      { className: "grow" },
      element("b", {}, title || scene),
      " ",
      element("span", { className: "muted" }, room),
    ),
    element("span", { className: "tag" }, `${players} of ${bats}${watchers}`),
    element("a", { className: "button", href: urlOf("", { room, scene, watch: "1" }) }, "Watch"),
    playable &&
      bats > 0 &&
      element(
        "a",
        { className: "button", href: urlOf("", { room, scene }) },
        players < bats ? "Join" : "Queue",
      ),
  );
}

async function showScenes() {
  /** @type {[{ scenes: SceneEntry[] }, { version: string, key: boolean, recordings: boolean }]} */
  const [{ scenes }, server] = await Promise.all([getJson("api/scenes"), getJson("api/server")]);
  byId("recordings-link").hidden = !server.recordings;
  byId("lobby-key-field").hidden = !server.key;
  if (!server.key) saveSetting("key", "");
  setText(byId("version"), `Carom ${server.version}`);
  const rank = (/** @type {SceneEntry} */ { name }) => [...FEATURED, name].indexOf(name);
  scenes.sort((a, b) => rank(a) - rank(b));
  for (const list of ["games", "toys"]) {
    const listed = scenes.filter(({ match }) => Boolean(match) === (list === "games"));
    byId(list).replaceChildren(...listed.map(sceneCard));
    byId(`${list}-section`).hidden = !listed.length;
  }
}

async function showRooms() {
  /** @type {RoomEntry[]} */
  let rooms = [];
  let instead = "Nobody is playing yet.";
  try {
    rooms = (await getJson("api/rooms", { key: setting("key") })).rooms.slice(0, ROOMS_SHOWN);
  } catch (error) {
    const refused = [401, 403].includes(Object(error).status);
    instead = refused ? "Enter the access key to see the rooms." : "The server is not answering.";
  }
  refill(byId("rooms"), rooms, () => rooms.map(roomRow));
  setText(byId("no-rooms"), rooms.length ? "" : instead);
}

export function openLobby() {
  byId("lobby").hidden = false;
  for (const name of /** @type {const} */ (["name", "bots", "key"])) {
    const field = /** @type {HTMLInputElement} */ (byId(`lobby-${name}`));
    field.value = name === "bots" ? chosenBots() : setting(name);
    field.oninput = () => saveSetting(name, field.value.trim());
  }
  showScenes().catch((error) => {
    Object.assign(byId("lobby-problem"), {
      hidden: false,
      textContent: `The scenes did not load: ${error.message}.`,
    });
  });
  showRooms();
  setInterval(() => document.hidden || showRooms(), REFRESH_MS);
}
