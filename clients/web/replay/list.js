// The list of recorded matches.
import { byId, element, setText } from "../page/dom.js";
import { teamsOf } from "../page/history.js";
import { isKeyRefusal, urlOf } from "../page/links.js";
import { nameOf } from "../page/scoreboard.js";
import { saveSetting, setting } from "../page/settings.js";
import { durationText, list, node } from "./api.js";

/** @import { Match } from "./api.js" */

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {Record<string, string>} */
const TAGS = {
  abandoned: "It was restarted, or everyone left",
  unfinished: "It had not ended when it was last recorded",
};

/**
 * The players, side by side in the order of the score, with the winners in bold.
 * @param {Match} match
 */
function sides({ players, score, winner }) {
  const teams = [...Object.keys(score), null].filter((team) =>
    players.some((player) => player.team === team),
  );
  return teams.flatMap((team, index) => {
    const names = players
      .filter((player) => player.team === team)
      .map((player) => `${nameOf(player)}${player.departed && team ? " (left early)" : ""}`);
    const won = team !== null && team === winner;
    const side = element(won ? "b" : "span", won ? { title: "Won" } : {}, names.join(", "));
    return index > 0 ? [element("span", { className: "muted" }, " vs "), side] : [side];
  });
}

/** @param {Match} match */
function row(match) {
  const { recording, status, title, room, score, started_ms, first_tick, last_tick } = match;
  const length = durationText((last_tick - first_tick) / match.tick_rate);
  const hasEnded = status === "finished" || status === "abandoned";
  const stretch = {
    id: recording,
    from: status === "free" ? null : `${first_tick}`,
    to: hasEnded ? `${last_tick}` : null,
    node,
  };
  return element(
    "li",
    {},
    element(
      "span",
      { className: "grow" },
      ...sides(match),
      element(
        "small",
        { className: "muted" },
        [title, length, DATE.format(started_ms), room].filter(Boolean).join(" · "),
      ),
    ),
    status in TAGS && element("span", { className: "tag", title: TAGS[status] }, status),
    element("b", { className: "score" }, teamsOf(match).map((team) => score[team]).join(" – ")),
    element("a", { className: "button", href: urlOf("replay/", stretch) }, "Watch"),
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

/**
 * @param {string} before
 * @returns {Promise<void>}
 */
async function showPage(before) {
  const [rows, older] = [byId("recordings"), byId("older")];
  older.hidden = true;
  try {
    const { matches, next } = await list(before);
    // The server goes by when each room was opened, and an old room may have the latest match.
    rows.append(...matches.sort((a, b) => b.started_ms - a.started_ms).map(row));
    if (next && matches.length === 0) return await showPage(next);
    older.hidden = !next;
    older.onclick = () => showPage(next ?? "");
    setText(byId("list-note"), rows.firstChild ? "" : "Nothing has been played yet.");
  } catch (error) {
    showRefusal(error, "This server records nothing. Start it with --data DIR.");
  }
}

export function openList() {
  byId("list").hidden = false;
  showPage("");
}
