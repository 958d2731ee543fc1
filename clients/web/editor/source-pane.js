// The Source tab: the file as text, on the same undo history as every other edit.
import { byId } from "../page/dom.js";
import { locate, readSource } from "./source.js";

/** @import { Model } from "./model.js" */
/** @import { Problem } from "./types.js" */

export class SourcePane {
  #area = byId("source", HTMLTextAreaElement);
  /** The file's text when it was last put in the editing area or taken from it. */
  #text = "";
  /** The step that typing is adding to, and where the caret stood after its last key. */
  #run = { inputType: "", caret: -1 };
  #model;

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
    const area = this.#area;
    area.onbeforeinput = ({ inputType, data }) => {
      // A step is one word typed, or one run of deleting, at one place.
      const goesOn =
        inputType === this.#run.inputType &&
        /Text$|deleteContent/.test(inputType) &&
        area.selectionStart === this.#run.caret &&
        !/\s/.test(data ?? "");
      if (!goesOn) this.#run = { inputType, caret: -1 };
    };
    area.oninput = () => {
      // A text area gives every line ending as LF.
      const { value } = area;
      this.#text = this.#text.includes("\r\n") ? value.replaceAll("\n", "\r\n") : value;
      this.#run.caret = area.selectionStart;
      model.setText(this.#text, this.#run);
    };
  }

  /** Shows a change that was made elsewhere, such as an undo, with the caret at its end. */
  update() {
    const area = this.#area;
    if (this.#model.text === this.#text) return;
    const { value: before, scrollTop } = area;
    area.value = this.#text = this.#model.text;
    const { value } = area;
    let [start, end] = [0, value.length];
    while (start < end && value[start] === before[start]) start++;
    const grown = value.length - before.length;
    while (end > start + Math.max(0, grown) && value[end - 1] === before[end - 1 - grown]) end--;
    if (document.activeElement === area) area.setSelectionRange(end, end);
    area.scrollTop = scrollTop;
  }

  /** @param {Problem | undefined} problem The caret goes to its place. */
  show(problem) {
    const area = this.#area;
    const { fault } = this.#model;
    const { path = [], line = fault?.line, column = fault?.column } = problem ?? {};
    const lines = area.value.split("\n");
    const at = line
      ? lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, (column ?? 1) - 1)
      : locate(readSource(area.value), path).at;
    area.focus();
    area.setSelectionRange(at, at + 1);
    const above = area.value.slice(0, at).split("\n").length;
    area.scrollTop = (above / lines.length) * area.scrollHeight - area.clientHeight / 2;
  }
}
