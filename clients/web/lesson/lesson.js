// The lesson page: three figures, then the two solvers side by side under one pointer.
import { connect } from "../carom.mjs";
import { byId, counted, setText } from "../page/dom.js";
import { newRoomName } from "../page/links.js";
import { LiveTable } from "../page/live.js";
import { setting } from "../page/settings.js";
import { pointerAt } from "../table/view.js";
import { showGeometry } from "./geometry.js";

/** @import { Scene, State } from "../types.js" */

/** @param {string} text */
const complain = (text) => Object.assign(byId("problem"), { hidden: !text, textContent: text });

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
 * A room of our own on a scene, which counts the ticks that its ball spends in a wall.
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
  client
    .join({ room: newRoomName(), scene, unlisted: true, key: setting("key") || undefined })
    .catch(({ code, message }) =>
      complain(
        code === "bad_key" ? "The tables need the access key: enter it in the lobby." : message,
      ),
    );
  return { client, table };
}

function showSolvers() {
  const pair = ["classic", "sandbox"].map(openTable);
  for (const { canvas, view } of pair.map(({ table }) => table.renderer)) {
    canvas.onpointerdown = canvas.onpointermove = (event) => {
      for (const { table } of pair) table.move(view.toScene(pointerAt(canvas, event)));
    };
  }
  byId("restart").onclick = () => {
    for (const { client } of pair)
      client.request("restart").catch(({ message }) => complain(message));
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

const client = connect();
client.on("status", (status) =>
  complain(status === "reconnecting" ? "Reconnecting to the server…" : ""),
);
showGeometry(client);

// The rooms are made only for a reader who gets that far.
const sight = new IntersectionObserver((entries) => {
  if (!entries.some((entry) => entry.isIntersecting)) return;
  sight.disconnect();
  showSolvers();
});
sight.observe(byId("solvers"));
