// The panel that gives a link to this room, and its QR code.
import { element, setText } from "../dom.js";
import { ROOT, getJson, isKeyRefusal, publicRoot, urlOf } from "../links.js";
import { saveSetting } from "../settings.js";
import { addTool } from "../toolbar.js";

/** @import { Feature, Game } from "../game.js" */

/** @type {Feature} */
export function invite(game) {
  const { client, panels } = game;
  const button = addTool({ id: "invite", icon: "link", label: "Invite" });
  button.className = "primary";
  button.append(element("span", {}, "Invite"));
  const panel = panels.add("invite-panel", element("h2", {}, "Invite a friend"), button);
  const body = panel.appendChild(element("div"));

  /** @param {boolean} [retried] */
  async function fill(retried) {
    try {
      const [root, key] = await Promise.all([publicRoot(), keyFor(game.session.key)]);
      const { room, scene, unlisted } = Object.fromEntries(game.session.query);
      const link = urlOf("", { room, scene, unlisted, key }, root ?? ROOT);
      body.replaceChildren(...(root ? shareable(link) : localOnly(link)));
      const { locked, password } = client.players ?? {};
      if (locked) body.prepend(muted("The room is locked, so this works only once it is unlocked."));
      else if (password) body.prepend(muted("Tell them the room's password too."));
    } catch (error) {
      if (isKeyRefusal(error)) body.replaceChildren(...keyForm(game, retried, () => fill(true)));
      else body.replaceChildren(muted("The server is not answering."));
    }
  }
  panel.addEventListener("open", () => fill());

  // The panel has done its job when a friend takes a match's last seat.
  let wasFull = false;
  client.on("players", () => {
    const seated = game.players.filter(({ bat, bot }) => bat !== null && !bot);
    const full = Boolean(client.scene?.match) && seated.length === client.scene?.bats?.length;
    if (full && !wasFull && !panel.hidden) panels.close();
    wasFull = full;
  });
}

/**
 * The key that a link must carry, if any. An admin may have got in without it, so it is tried first.
 * @param {string} key
 */
async function keyFor(key) {
  if (!(await getJson("api/server")).key) return "";
  await getJson("api/rooms", { key });
  return key;
}

/** @param {(Node | string)[]} parts */
const muted = (...parts) => element("p", { className: "muted" }, ...parts);

/** @param {string} value */
function shareable(value) {
  const src = urlOf("api/qr", { text: value });
  const link = element("input", { id: "invite-link", value, readOnly: true });
  link.ariaLabel = "Link to this room";
  const copy = element("button", { className: "primary" }, "Copy");
  copy.onclick = () => {
    link.select();
    // navigator.clipboard needs HTTPS, which a server on a home network does not have.
    if (document.execCommand("copy")) setText(copy, "Copied");
  };
  return [
    element("p", { className: "row" }, link, copy),
    element("img", { id: "invite-qr", alt: "QR code of the link", src }),
  ];
}

/** @param {string} link */
function localOnly(link) {
  const href = urlOf(link, { guest: "Player 2" });
  const second = element("a", { className: "button", href, target: "_blank", rel: "noopener" });
  second.append("Open a second player here");
  // In a window of its own, since the match waits for a player whose tab is hidden.
  second.onclick = () => (open(href, "", "popup,noopener,width=800,height=560"), false);
  return [
    element("p", {}, "Only this computer can reach the server. To let others in, start it with"),
    element("pre", {}, "carom serve --host 0.0.0.0"),
    muted("Behind a proxy, give its address with ", element("code", {}, "--public-url"), "."),
    second,
  ];
}

/**
 * @param {Game} game
 * @param {boolean | undefined} retried
 * @param {() => void} done
 */
function keyForm({ session }, retried, done) {
  const key = element("input", { type: "password", ariaLabel: "Access key", autocomplete: "off" });
  const form = element("form", { className: "row" }, key, element("button", {}, "Enter"));
  form.onsubmit = (event) => {
    event.preventDefault();
    saveSetting("key", (session.key = key.value.trim()));
    done();
  };
  return [muted(retried ? "That access key is wrong." : "An invite needs the access key."), form];
}
