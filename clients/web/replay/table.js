// The CSV button: the server's table of a recording, with the reader's decimal mark.
import { csvSaver } from "../lab/saver.js";
import { byId, setText } from "../page/dom.js";

/**
 * The server's table has plain words in its first row, and then numbers and empty cells.
 * @param {string} url
 */
async function fetchRows(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error((await response.json()).message);
  const lines = (await response.text()).trimEnd().split("\n");
  const [header, ...rows] = lines.map((line) => line.split(","));
  return [header, ...rows.map((cells) => cells.map(parseFloat))];
}

export function setUpTable() {
  const link = byId("csv", HTMLAnchorElement);
  const dialog = byId("csv-dialog", HTMLDialogElement);
  const button = byId("csv-save", HTMLButtonElement);
  const { format, save } = csvSaver();
  button.before(format);
  link.onclick = (event) => {
    event.preventDefault();
    setText(byId("csv-problem"), "");
    dialog.showModal();
  };
  button.onclick = async () => {
    const { href, download } = link;
    button.disabled = true;
    try {
      save(download, await fetchRows(href));
      dialog.close();
    } catch (error) {
      setText(byId("csv-problem"), `The table was not saved: ${Object(error).message}.`);
    }
    button.disabled = false;
  };
}
