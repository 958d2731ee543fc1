// `replay/` lists the matches, and `replay/?id=ID&from=A&to=B&tick=T` plays a stretch of a recording.
import { urlOf } from "../page/links.js";
import { saveSetting } from "../page/settings.js";
import { node } from "./api.js";
import { Player } from "./player.js";
import { openList, showRefusal } from "./list.js";
import { loadStretch } from "./stretch.js";
import { setUpTable } from "./table.js";

const address = new URL(location.href);
const [id, from, to, tick, key] = ["id", "from", "to", "tick", "key"].map((name) =>
  address.searchParams.get(name),
);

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
  const wanted = { id, from, to };
  setUpTable();
  loadStretch(wanted).then(
    (stretch) => new Player(wanted, stretch, tick === null ? NaN : Number(tick)),
    (error) => showRefusal(error, "There is no such recording. It may have been dropped."),
  );
} else {
  openList();
}
