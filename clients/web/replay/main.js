// `replay/` lists the recordings, and `replay/?id=ID&tick=T` plays one.
import { urlOf } from "../page/links.js";
import { saveSetting } from "../page/settings.js";
import { describe, node } from "./api.js";
import { Player } from "./player.js";
import { openList, showRefusal } from "./list.js";

const address = new URL(location.href);
const [id, tick, key] = ["id", "tick", "key"].map((name) => address.searchParams.get(name));

// The key is kept out of the address bar, where others might see it.
if (key) {
  saveSetting("key", key);
  address.searchParams.delete("key");
  history.replaceState(null, "", address);
}

for (const link of document.querySelectorAll('a[href="./"]')) {
  link.setAttribute("href", urlOf("replay/", { node }));
}

if (id) {
  describe(id).then(
    (description) => new Player(id, description, tick === null ? NaN : Number(tick)),
    (error) => showRefusal(error, "There is no such recording. It may have been dropped."),
  );
} else {
  openList();
}
