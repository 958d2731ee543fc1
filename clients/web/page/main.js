// The page is the game if its address names a room or a scene, and otherwise the lobby.
import { openGame } from "./game.js";
import { openLobby } from "./lobby.js";
import { urlOf } from "./links.js";
import { saveSetting } from "./settings.js";

const query = new URLSearchParams(location.search);
// Secrets are remembered and leave the address at once, since that may be on a projector.
for (const name of /** @type {const} */ (["key", "admin"])) {
  const secret = query.get(name);
  if (!secret) continue;
  saveSetting(name, secret);
  query.delete(name);
  history.replaceState(null, "", urlOf("", Object.fromEntries(query)));
}

if (query.get("room") || query.get("scene")) openGame(query);
else openLobby();
