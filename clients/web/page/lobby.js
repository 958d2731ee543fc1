// The lobby: a card for each scene, and the rooms that are open.
import { Renderer, startOf } from "../table/renderer.js";
import { byId, counted, element, refill, setText } from "./dom.js";
import { matchList, pastMatches } from "./history.js";
import { ROOT, getJson, isKeyRefusal, newRoomName, urlOf } from "./links.js";
import { chosenBots, saveSetting, setting } from "./settings.js";
import { lastVisit } from "./visit.js";

/** @import { Scene } from "../types.js" */

/** @typedef {{ name: string, title?: string, description?: string, bats: number, match?: boolean, experiment?: boolean, rank?: number, replaces?: string }} SceneEntry */
/** @typedef {{ room: string, scene: string, title?: string, clock: string, players: number, bats: number, spectators: number, locked?: boolean, password?: boolean }} RoomEntry */

const REFRESH_MS = 2000;
const ROOMS_SHOWN = 50;
const MATCHES_SHOWN = 3;
const PICTURE_MARGIN = 14;

/**
 * A scene as it starts, with one cue at most on the table.
 * @param {Scene} scene
 */
function poseOf(scene) {
  const start = startOf(scene);
  const bats = start.bats.filter(({ id }) => id === 0 || scene.bats?.[id].control !== "cue");
  return { ...start, bats };
}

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
        renderer.resize();
        const part = scene.lobby?.picture;
        renderer.view.show(part ?? [0, 0, ...scene.size], part ? 0 : PICTURE_MARGIN);
        renderer.draw(poseOf(scene));
      }).observe(canvas);
    },
    { rootMargin: "600px" },
  );
  sight.observe(canvas);
}

/**
 * Asking again for the game that we stepped away from leads back to its room.
 * @param {Record<string, string>} query
 */
function orReturn(query) {
  const held = lastVisit()?.query;
  const terms = ["scene", "watch", "bots", "unlisted"];
  return held && terms.every((name) => (held[name] ?? "") === (query[name] ?? "")) ? held : query;
}

/** @param {SceneEntry} scene */
function listOf({ match, experiment, bats }) {
  if (match) return "games";
  return experiment && !bats ? "experiments" : "toys";
}

/**
 * @param {SceneEntry} entry
 * @param {(url: string) => void} enter
 */
function sceneCard(entry, enter) {
  const { name, title, description, bats, match } = entry;
  const isExperiment = listOf(entry) === "experiments";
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
  if (isExperiment) setText(links[1], "Run it alone");
  const href = () => (isExperiment ? urlOf("lab/", { scene: name }) : urlOf("", orReturn(query())));
  const pointLinks = () => links.forEach((link) => (link.href = href()));
  pointLinks();
  byId("lobby-bots").addEventListener("change", pointLinks);
  paintPicture(picture, name, (scene) => {
    wantsBots = Boolean(scene.match?.bots);
    pointLinks();
  });
  const privately = element("button", {
    textContent: isExperiment ? "Share with a class" : "Private room",
    onclick: () => enter(urlOf("", { room: newRoomName(), ...query(), unlisted: "1" })),
  });
  const card = element(
    "li",
    { className: "card" },
    links[0],
    element(
      "div",
      { className: "row" },
      element("h3", { className: "grow" }, title || name),
      bats > 0 && element("span", { className: "tag" }, bats > 2 ? `Up to ${bats}` : counted(bats, "player")),
    ),
    element("p", { className: "muted" }, description),
    element("div", { className: "row" }, links[1], privately),
  );
  card.dataset.scene = name;
  return card;
}

/** @param {RoomEntry} room */
function roomRow({ room, scene, title, clock, players, bats, spectators, locked, password }) {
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
    (locked || password) && element("span", { className: "tag" }, locked ? "locked" : "password"),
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

/**
 * Those with a rank, then those to play, and then those to watch.
 * @param {SceneEntry[]} scenes
 */
function inOrder(scenes) {
  const isReplaced = (/** @type {SceneEntry} */ scene) =>
    scenes.some((other) => other !== scene && other.replaces === scene.name);
  const place = (/** @type {SceneEntry} */ { rank, bats }) => rank ?? (bats ? 2 ** 31 : 2 ** 32);
  return scenes.filter((scene) => !isReplaced(scene)).sort((a, b) => place(a) - place(b));
}

/** @param {(url: string) => void} enter */
async function showScenes(enter) {
  /** @type {[{ scenes: SceneEntry[] }, { version: string, key: boolean, recordings: boolean }]} */
  const [{ scenes }, server] = await Promise.all([getJson("api/scenes"), getJson("api/server")]);
  byId("recordings-link").hidden = !server.recordings;
  byId("lobby-key-field").hidden = !server.key;
  if (!server.key) saveSetting("key", "");
  setText(byId("version"), `Carom ${server.version}`);
  for (const list of ["games", "experiments", "toys"]) {
    const listed = inOrder(scenes).filter((scene) => listOf(scene) === list);
    byId(list).replaceChildren(...listed.map((scene) => sceneCard(scene, enter)));
    byId(`${list}-section`).hidden = !listed.length;
  }
}

async function showRooms() {
  /** @type {RoomEntry[]} */
  let rooms = [];
  let instead = "Nobody is playing yet.";
  let refused = false;
  const key = setting("key");
  try {
    rooms = (await getJson("api/rooms", { key })).rooms.slice(0, ROOMS_SHOWN);
  } catch (error) {
    refused = isKeyRefusal(error);
    instead = refused ? "Enter the access key to see the rooms." : "The server is not answering.";
  }
  if (key !== setting("key")) return; // It has been typed on since.
  byId("lobby-key-wrong").hidden = !(refused && key);
  refill(byId("rooms"), rooms, () => rooms.map(roomRow));
  setText(byId("no-rooms"), rooms.length ? "" : instead);
}

function showVisit() {
  const visit = lastVisit();
  if (!visit) return;
  byId("visit").hidden = false;
  setText(byId("visit-title"), `You were in ${visit.title}`);
  byId("visit-link", HTMLAnchorElement).href = urlOf("", visit.query);
}

/**
 * A game opens in this same document, so that it hears of the Back button while it is connected.
 * @param {() => void} openGame Opens the room that the address names.
 */
export function openLobby(openGame) {
  const lobby = byId("lobby");
  const timer = setInterval(() => document.hidden || showRooms(), REFRESH_MS);
  const reload = () => location.reload();
  const enter = (/** @type {string} */ url) => {
    clearInterval(timer);
    removeEventListener("popstate", reload);
    history.pushState({ fromLobby: true }, "", url);
    lobby.hidden = true;
    openGame();
  };
  addEventListener("popstate", reload);
  lobby.onclick = (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (elsewhere || !link?.href.startsWith(`${ROOT}?`)) return;
    event.preventDefault();
    enter(link.href);
  };
  // Following the link would count as a step in the history, which reloads the lobby.
  byId("experiments-link").onclick = () => (byId("experiments-section").scrollIntoView(), false);
  lobby.hidden = false;
  byId("lobby-key").onchange = showRooms;
  for (const name of /** @type {const} */ (["name", "bots", "key"])) {
    const field = /** @type {HTMLInputElement} */ (byId(`lobby-${name}`));
    field.value = name === "bots" ? chosenBots() : setting(name);
    field.oninput = () => saveSetting(name, field.value.trim());
  }
  showScenes(enter).catch((error) => {
    Object.assign(byId("lobby-problem"), {
      hidden: false,
      textContent: `The scenes did not load: ${error.message}.`,
    });
  });
  showVisit();
  byId("history-section").hidden = !pastMatches().length;
  byId("history").append(matchList(pastMatches(), MATCHES_SHOWN));
  showRooms();
}
