// The page is the game if its address names a room or a scene, and otherwise the lobby.
import { openGame } from "./game.js";
import { openLobby } from "./lobby.js";
import { saveSetting } from "./settings.js";

const query = new URLSearchParams(location.search);
const key = query.get("key");
if (key) saveSetting("key", key);

if (query.get("room") || query.get("scene")) openGame(query);
else openLobby();
