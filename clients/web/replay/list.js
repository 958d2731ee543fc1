// The list of recordings.
import { byId, element, setText } from "../page/dom.js";
import { isKeyRefusal, urlOf } from "../page/links.js";
import { saveSetting, setting } from "../page/settings.js";
import { durationText, list, node } from "./api.js";

/** @import { Entry } from "./api.js" */

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Entry} entry */
function row({ id, finished, summary }) {
  const { title, room, players, score, started_ms, first_tick, last_tick, tick_rate } = summary;
  const length = durationText((last_tick - first_tick) / tick_rate);
  return element(
    "li",
    {},
    element(
      "span",
      { className: "grow" },
      element("b", {}, title),
      ` ${[...new Set(players)].join(", ")}`,
      element("small", { className: "muted" }, `${length} · ${DATE.format(started_ms)} · ${room}`),
    ),
    !finished && element("span", { className: "tag", title: "The room is still open" }, "open"),
    element("b", { className: "score" }, Object.values(score).join(" – ")),
    element("a", { className: "button", href: urlOf("replay/", { id, node }) }, "Watch"),
  );
}

/**
 * Says why the server gave nothing, and asks for the access key if that is the reason.
 * @param {unknown} error
 * @param {string} ifMissing
 */
export function showRefusal(error, ifMissing) {
  /** @type {Record<number, string>} */
  const texts = {
    400: ifMissing,
    404: ifMissing,
    422: "This recording is damaged, or needs a newer Carom.",
  };
  const text = texts[Object(error).status] ?? "The server is not answering.";
  const aboutKey = setting("key") ? "That access key is wrong." : "This server needs its access key.";
  setText(byId("list-note"), isKeyRefusal(error) ? aboutKey : text);
  byId("list").hidden = false;
  byId("key-form").hidden = !isKeyRefusal(error);
  byId("key-form").onsubmit = (event) => {
    event.preventDefault();
    saveSetting("key", byId("key", HTMLInputElement).value.trim());
    location.reload();
  };
}

/** @param {string} before */
async function showPage(before) {
  const [rows, older] = [byId("recordings"), byId("older")];
  older.hidden = true;
  try {
    const { recordings, more } = await list(before);
    const played = recordings.filter(({ summary }) => summary.last_tick > summary.first_tick);
    rows.append(...played.map(row));
    older.hidden = !more;
    older.onclick = () => showPage(recordings[recordings.length - 1].id);
    setText(byId("list-note"), rows.firstChild || more ? "" : "Nothing has been played yet.");
  } catch (error) {
    showRefusal(error, "This server records nothing. Start it with --data DIR.");
  }
}

export function openList() {
  byId("list").hidden = false;
  showPage("");
}
