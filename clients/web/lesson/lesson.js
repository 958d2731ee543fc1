// The lesson page: three figures, then the two solvers side by side under one pointer.
import { connect } from "../carom.mjs";
import { byId, counted, setText } from "../page/dom.js";
import { newRoomName } from "../page/links.js";
import { LiveTable } from "../page/live.js";
import { saveSetting, setting } from "../page/settings.js";
import { pointerAt } from "../table/view.js";
import { showGeometry } from "./geometry.js";

/** @import { Scene, State } from "../types.js" */

/** @param {string} text */
const showProblem = (text) => Object.assign(byId("problem"), { hidden: !text, textContent: text });

/**
 * Whether the ball is in a wall by more than rounding explains.
 * @param {Scene} scene
 * @param {State} state
 */
function isInWall({ size: [width, height], balls = [] }, state) {
  return state.balls.some(
    ({ id, x, y }) => Math.min(x, y, width - x, height - y) < 0.99 * balls[id]?.radius,
  );
}

/**
 * A table for a scene, which counts the ticks that its ball spends in a wall.
 * @param {string} scene Also the id of its canvas.
 */
function openTable(scene) {
  const client = connect();
  const table = new LiveTable(byId(scene, HTMLCanvasElement), client);
  let faults = 0;
  client.on("event", ({ type }) => type === "reset" && (faults = 0));
  client.on("state", (state) => {
    if (client.scene && isInWall(client.scene, state)) faults++;
    setText(byId(`${scene}-faults`), `${counted(faults, "tick")} inside a wall`);
  });
  return { client, table, scene };
}

/**
 * Gets each table a room of its own, or else shows in their place why not, and a way to try again.
 * @param {ReturnType<typeof openTable>[]} tables
 */
async function joinRooms(tables) {
  const key = setting("key") || undefined;
  const joins = tables.map(
    ({ client, scene }) =>
      client.welcome ?? client.join({ room: newRoomName(), scene, unlisted: true, key }),
  );
  const error = await Promise.all(joins).then(
    () => null,
    (refusal) => refusal,
  );
  if (error?.code === "superseded") return;
  byId("refused").hidden = !error;
  byId("tables").hidden = byId("restart").hidden = Boolean(error);
  byId("key").hidden = error?.code !== "bad_key";
  if (!error) return;
  const aboutKey = key
    ? "That is not this server's access key."
    : "These tables need the server's access key. Ask whoever runs it.";
  const otherwise = `The tables did not open: ${error.message}.`;
  setText(byId("refusal"), error.code === "bad_key" ? aboutKey : otherwise);
}

function showSolvers() {
  const pair = ["classic", "sandbox"].map(openTable);
  joinRooms(pair);
  byId("refused").onsubmit = (event) => {
    event.preventDefault();
    const field = byId("key", HTMLInputElement);
    if (!field.hidden) saveSetting("key", field.value.trim());
    joinRooms(pair);
  };
  for (const { canvas, view } of pair.map(({ table }) => table.renderer)) {
    canvas.onpointerdown = canvas.onpointermove = (event) => {
      for (const { table } of pair) table.move(view.toScene(pointerAt(canvas, event)));
    };
  }
  byId("restart").onclick = () => {
    for (const { client } of pair)
      client.request("restart").catch(({ message }) => showProblem(message));
  };
  requestAnimationFrame(function onFrame(nowMs) {
    requestAnimationFrame(onFrame);
    for (const { table } of pair) {
      table.renderer.fit();
      table.advance(nowMs);
      table.draw();
    }
  });
  Object.assign(globalThis, { carom: pair }); // For the browser's console, and tests.
}

// A link may bring the key, which is then kept out of the address bar, where others might see it.
const address = new URL(location.href);
if (address.searchParams.has("key")) {
  saveSetting("key", address.searchParams.get("key") ?? "");
  address.searchParams.delete("key");
  history.replaceState(null, "", address);
}

const client = connect();
client.on("status", (status) =>
  showProblem(status === "reconnecting" ? "Reconnecting to the server…" : ""),
);
showGeometry(client);

// The rooms are made only for a reader who gets that far.
const observer = new IntersectionObserver((entries) => {
  if (!entries.some((entry) => entry.isIntersecting)) return;
  observer.disconnect();
  showSolvers();
});
observer.observe(byId("solvers"));
