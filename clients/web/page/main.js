// The page is the game if its address names a room or a scene, and otherwise the lobby.
import { FEATURES } from "./features/index.js";
import { Game } from "./game.js";
import { openLobby } from "./lobby.js";
import { urlOf } from "./links.js";
import { saveSetting } from "./settings.js";

function openGame() {
  const { client, table } = new Game(new URLSearchParams(location.search), FEATURES);
  Object.assign(globalThis, { carom: { client, table } }); // For the browser's console, and tests.
}

// Secrets are remembered and leave the address at once, since that may be on a projector. They may
// come after "#", which a browser sends to no server and so to no log.
const query = new URLSearchParams(location.search);
const fragment = new URLSearchParams(location.hash.slice(1));
for (const name of /** @type {const} */ (["key", "admin", "jwt"])) {
  const secret = query.get(name) || fragment.get(name);
  if (!secret) continue;
  saveSetting(name, secret);
  query.delete(name);
  history.replaceState(null, "", urlOf("", Object.fromEntries(query)));
}

// A page that comes out of the browser's back-forward cache shows a room as it once was.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

if (query.get("room") || query.get("scene")) openGame();
else openLobby(openGame);
