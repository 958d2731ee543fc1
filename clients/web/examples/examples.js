// Shows the examples with this server's address, and runs the referee.
import { connect } from "../carom.mjs";
import { byId, setText } from "../page/dom.js";
import { ROOT, newRoomName, publicRoot, urlOf } from "../page/links.js";
import { setting } from "../page/settings.js";
import { referee } from "./hot-potato.js";

/** @import { Client } from "../carom.mjs" */

const key = setting("key") || undefined;

/**
 * @param {Client} client
 * @param {string} room
 */
async function refereeMatches(client, room) {
  Object.assign(byId("potato-link"), { hidden: false, href: urlOf("", { room }) });
  setText(byId("verdict"), "Play starts once there are two players.");
  for (;;) {
    const winner = await referee(client, { room, key }).catch((error) => {
      if (error.code !== "disconnected") throw error;
    });
    if (!winner) continue; // The client reconnects, and the referee carries on.
    setText(byId("verdict"), `The last match went to ${winner}.`);
    // The room restarts when the players have agreed on a rematch.
    await new Promise((resolve) => {
      const stop = client.on("event", ({ type }) => type === "reset" && resolve(stop()));
    });
  }
}

/** @param {string} room The address keeps it, so that a reload goes back to the same match. */
function startReferee(room) {
  history.replaceState(null, "", `?referee=${encodeURIComponent(room)}`);
  byId("referee").hidden = true;
  const client = connect();
  refereeMatches(client, room).catch(({ code, message }) => {
    client.close();
    byId("referee").hidden = false;
    byId("potato-link").hidden = true;
    const needsKey = "This server needs its access key. Enter it in the lobby, and come back.";
    setText(byId("verdict"), code === "bad_key" ? needsKey : message);
  });
}

byId("referee").onclick = () => startReferee(newRoomName());
const refereed = new URLSearchParams(location.search).get("referee");
if (refereed) startReferee(refereed);

byId("watch", HTMLAnchorElement).href = urlOf("", {
  room: "class",
  scene: "playground",
  watch: "1",
});

async function showSources() {
  const root = (await publicRoot()) ?? ROOT.href;
  setText(byId("script-tag"), `<script src="${urlOf("carom.js", {}, root)}"></script>`);
  byId("needs-https").hidden = root.startsWith("https:");
  for (const name of ["sketch", "alone", "hot-potato"]) {
    const source = await (await fetch(urlOf(`examples/${name}.js`))).text();
    const withKey =
      key && name === "sketch"
        ? source.replace(" });", () => `, key: ${JSON.stringify(key)} });`)
        : source;
    setText(byId(name), withKey);
  }
}

showSources().catch((error) =>
  setText(byId("sketch"), `The examples did not load: ${error.message}`),
);
