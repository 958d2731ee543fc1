// Shows the examples with this server's address, and runs the referee.
import { connect } from "../carom.mjs";
import { byId, setText } from "../page/dom.js";
import { ROOT, newRoomName, publicRoot, urlOf } from "../page/links.js";
import { setting } from "../page/settings.js";
import { referee } from "./hot-potato.js";

const key = setting("key") || undefined;
const room = newRoomName();
/** @type {ReturnType<typeof connect> | undefined} */
let client;

const button = byId("referee", HTMLButtonElement);
button.onclick = async () => {
  button.disabled = true;
  Object.assign(byId("potato-link"), { hidden: false, href: urlOf("", { room }) });
  setText(byId("verdict"), "Play starts once there are two players.");
  const verdict = await referee((client ??= connect()), { room, key }).then(
    (winner) => `The winner is ${winner}.`,
    (error) => error.message,
  );
  setText(byId("verdict"), verdict);
  button.disabled = false;
};

byId("watch", HTMLAnchorElement).href = urlOf("", {
  room: "class",
  scene: "playground",
  watch: "1",
});
const root = (await publicRoot()) ?? ROOT.href;
setText(byId("script-tag"), `<script src="${urlOf("carom.js", {}, root)}"></script>`);
byId("needs-https").hidden = root.startsWith("https:");
for (const name of ["sketch", "hot-potato"]) {
  const source = await (await fetch(urlOf(`examples/${name}.js`))).text();
  const withKey =
    key && name === "sketch"
      ? source.replace(" });", () => `, key: ${JSON.stringify(key)} });`)
      : source;
  setText(byId(name), withKey);
}
