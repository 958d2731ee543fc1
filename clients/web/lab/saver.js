// Saves rows as a CSV file, with the decimal mark that the reader's spreadsheet uses.
import { element } from "../page/dom.js";
import { csvText } from "./csv.js";

/** @import { Rows } from "./csv.js" */

const LINK_LIFE_MS = 60_000; // A phone may ask its user before it reads the file.

/** Gives a menu of decimal marks, set by the browser's language, and a `save` that obeys it. */
export function csvSaver() {
  const format = element("select", { ariaLabel: "Numbers" });
  format.append(new Option("Decimal point: 1.5", "."), new Option("Decimal comma: 1,5", ","));
  format.value = (1.5).toLocaleString(navigator.language).includes(",") ? "," : ".";

  /** @type {(name: string, rows: Rows) => void} */
  const save = (name, rows) => {
    const text = csvText(rows, format.value === ",");
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), LINK_LIFE_MS);
  };
  return { format, save };
}
