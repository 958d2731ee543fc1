// The inputs for one value, chosen by its schema.
import { element } from "../page/dom.js";
import { hasKind } from "./drawable.js";

/** @import { Schema } from "./types.js" */

/**
 * `show` takes the value of each thing that is being edited. Undefined is a key left out.
 * @typedef {{ inputs: HTMLElement[], show(values: any[]): void }} Control
 */

/**
 * Takes what becomes of each thing's value. Changes in a row with one `run` are undone together.
 * @typedef {(change: (old: any) => unknown, run?: unknown) => void} Setter
 */

const MIXED = "mixed";
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** @param {unknown[]} values */
const differ = (values) => new Set(values.map((value) => JSON.stringify(value))).size > 1;

/** @param {unknown} value */
const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** Makes what is half typed take effect, before the page or the table goes away. */
export function finishTyping() {
  const field = document.activeElement;
  if (field?.matches(":read-write")) field.dispatchEvent(new Event("change"));
}

/**
 * A field in which to type. Text that is refused gives way to the value that holds, and the field
 * sends "refuse" with the reason. Left empty, it gives undefined.
 * @param {(text: string) => unknown} read Throws an error that says what it expected.
 * @param {(value: unknown) => void} give May throw such an error too.
 * @param {string} usual Shown while there is no value.
 * @param {HTMLInputElement | HTMLTextAreaElement} [input]
 * @returns {Control}
 */
function typed(read, give, usual, input = element("input")) {
  let [given, shown] = ["", ""];
  Object.assign(input, { autocomplete: "off", autocapitalize: "off", spellcheck: false });
  const finish = () => {
    const text = input.value;
    if (text === shown) return;
    input.value = shown; // Until the scene has the new value, and shows it.
    try {
      give(text.trim() ? read(text) : undefined);
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      const detail = text ? `“${text}” was not taken. ${message}` : message;
      input.dispatchEvent(new CustomEvent("refuse", { bubbles: true, detail }));
    }
  };
  input.onchange = input.onblur = finish;
  /** @param {unknown[]} values */
  const show = (values) => {
    const text = differ(values) ? "" : asText(values[0]);
    input.placeholder = differ(values) ? MIXED : usual;
    if (text === given) return; // What is half typed stays.
    given = text;
    input.value = text;
    shown = input.value; // A field drops or changes line breaks.
  };
  return { inputs: [input], show };
}

/**
 * @param {string} text
 * @param {string[]} [words] That may stand in for a number.
 */
export function readNumber(text, words = []) {
  const word = text.trim();
  if (words.includes(word)) return word;
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(word)) {
    const [whole, decimal] = ["", "."].map((mark) => word.replace(",", mark));
    throw new Error(`That could be ${whole} or ${decimal}.`);
  }
  const number = word.replace(",", ".").replaceAll("−", "-");
  if (DECIMAL.test(number) && Number.isFinite(Number(number))) return Number(number);
  throw new Error(`Expected ${["a number, such as 12.5", ...words].join(", or ")}.`);
}

/**
 * A phone's number keyboard may lack a minus, and has no letters. `data-keys` lists what the panel
 * offers in their place.
 * @param {Schema} schema
 * @param {(value: unknown) => void} give
 * @param {string} usual
 */
function number(schema, give, usual) {
  const choices = schema.anyOf ?? [schema];
  const words = choices.map((choice) => choice.const).filter((word) => typeof word === "string");
  const whole = choices.some(({ type }) => type === "integer");
  const input = element("input", { inputMode: whole ? "numeric" : "decimal" });
  input.dataset.keys = [...(whole ? [] : ["−", "e"]), ...words].join(" ");
  if (!choices.some(({ type }) => type === "array"))
    return typed((text) => readNumber(text, words), give, usual, input);
  /** @param {string} text */
  const read = (text) => (text.trim().startsWith("[") ? JSON.parse(text) : readNumber(text));
  return typed(read, give, "a number, or [a, b]");
}

/**
 * @param {Schema} schema
 * @param {Setter} set
 * @param {unknown} [blank] Gives the numbers that are left empty, if the schema does not.
 * @returns {Control}
 */
function numbers(schema, set, blank) {
  const usual = /** @type {number[] | undefined} */ (schema.default);
  const fill = usual ?? (hasKind(blank, schema) ? blank : Array(schema.minItems).fill(0));
  const start = /** @type {number[]} */ (fill);
  const parts = start.map((_, at) => {
    /** @param {unknown} value */
    const give = (value) =>
      set((old) => {
        const numbers = [...(hasKind(old, schema) ? old : start)];
        numbers[at] = value ?? start[at];
        return numbers;
      });
    return number(schema.items ?? {}, give, asText(usual?.[at]));
  });
  return {
    inputs: parts.flatMap((part) => part.inputs),
    show: (values) => parts.forEach((part, at) => part.show(values.map((value) => value?.[at]))),
  };
}

/**
 * Names with commas between them, or as JSON, which can also say that there are none.
 * @param {Setter} set
 * @returns {Control}
 */
function names(set) {
  /** @param {string} text */
  const read = (text) =>
    text.trim().startsWith("[")
      ? JSON.parse(text)
      : text
          .split(",")
          .map((name) => name.trim())
          .filter(Boolean);
  const isPlain = (/** @type {unknown} */ name) => /^[\w-]+$/.test(asText(name));
  /** @param {unknown} value */
  const write = (value) =>
    Array.isArray(value) && value.length > 0 && value.every(isPlain) ? value.join(", ") : value;
  const { inputs, show } = typed(read, (value) => set(() => value), "");
  return { inputs, show: (values) => show(values.map(write)) };
}

/**
 * @param {Schema} schema
 * @param {Setter} set
 * @returns {Control}
 */
function color(schema, set) {
  const text = typed(
    (text) => text.trim(),
    (value) => set(() => value),
    "#rrggbb",
  );
  const picker = element("input", { type: "color" });
  // The picker knows nothing of alpha, so the old colour's is kept.
  picker.oninput = () =>
    set((old) => picker.value + (hasKind(old, schema) ? old.slice(7) : ""), picker);
  /** @param {any[]} values */
  const show = (values) => {
    const known = !differ(values) && hasKind(values[0], schema);
    const hex = known ? values[0] : "#888";
    picker.value = hex.length === 4 ? hex.replace(/\w/g, "$&$&") : hex.slice(0, 7);
    picker.classList.toggle("unset", !known);
    text.show(values);
  };
  return { inputs: [...text.inputs, picker], show };
}

/**
 * @param {Schema} schema
 * @param {Setter} set
 * @returns {Control}
 */
function checkbox(schema, set) {
  const input = element("input", { type: "checkbox" });
  input.onchange = () => set(() => (input.checked === schema.default ? undefined : input.checked));
  /** @param {unknown[]} values */
  const show = (values) => {
    const actual = values.map((value) => value ?? schema.default);
    input.indeterminate = differ(actual) || typeof actual[0] !== "boolean";
    input.checked = actual[0] === true;
  };
  return { inputs: [input], show };
}

/**
 * @param {Schema} schema
 * @param {Setter} set
 * @returns {Control}
 */
function choice(schema, set) {
  const options = (schema.enum ?? []).map((value) => element("option", { value }, value));
  const select = element("select", {}, ...options);
  select.onchange = () => set(() => (select.value === schema.default ? undefined : select.value));
  /** @param {unknown[]} values */
  const show = (values) => {
    const actual = values.map((value) => value ?? schema.default);
    select.value = differ(actual) ? "" : asText(actual[0]);
  };
  return { inputs: [select], show };
}

/**
 * Whatever has no control of its own is typed as JSON.
 * @param {Schema} schema
 * @param {Setter} set
 * @param {unknown} [blank] What a list of numbers starts from.
 * @returns {Control}
 */
export function controlFor(schema, set, blank) {
  const { type, anyOf, items, minItems, pattern, maxLength = 0 } = schema;
  const give = (/** @type {unknown} */ value) => set(() => value);
  const usual = asText(schema.default ?? schema.const);
  if (schema.enum) return choice(schema, set);
  if (type === "boolean") return checkbox(schema, set);
  if (type === "array" && minItems && items?.type === "number") return numbers(schema, set, blank);
  if (type === "array" && items?.type === "string") return names(set);
  if (type === "string" && pattern?.startsWith("^#")) return color(schema, set);
  if (type === "string") {
    return typed(
      String,
      give,
      usual,
      maxLength > 255 ? element("textarea", { rows: 3 }) : undefined,
    );
  }
  if ([schema, ...(anyOf ?? [])].some(({ type }) => type === "number" || type === "integer"))
    return number(schema, give, usual);
  return typed(JSON.parse, give, usual);
}
