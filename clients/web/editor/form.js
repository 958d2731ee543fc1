// Forms made from the schema, so that a key that the format gains appears with no change here.
import { element } from "../page/dom.js";
import { controlFor } from "./controls.js";
import { renameTeam, valueAt, withValue } from "./edits.js";
import { sizeOf } from "./geometry.js";
import { resize } from "./resize.js";
import { isObject } from "./source.js";

/** @import { Setter } from "./controls.js" */
/** @import { Model } from "./model.js" */
/** @import { Json, Path, Problem, Schema } from "./types.js" */

/**
 * Sections that are either there or not, with what each starts as. A scene with an empty `match`
 * differs from one with none.
 * @type {Map<string, Json>}
 */
const SWITCHED = new Map([
  ["match", { points: 5, bots: true }],
  ["kick", { reach: 4, impulse: 300 }],
  ["surface", {}],
]);

/**
 * Sets a value, with what follows from it: a team's members take its name, and a pitch its size.
 * @param {Json} scene
 * @param {Path} path
 * @param {unknown} value
 */
export function withField(scene, path, value) {
  const old = valueAt(scene, path);
  if (path[0] === "size") return resize(scene, value);
  if (path[0] !== "teams" || path[2] !== "name" || typeof old !== "string")
    return withValue(scene, path, value);
  if (typeof value !== "string") throw new Error("A team needs a name.");
  return renameTeam(scene, old, value);
}

/** @param {string} key */
export const titleOf = (key) =>
  key.length > 2 ? key[0].toUpperCase() + key.slice(1).replaceAll("_", " ") : key;

/**
 * @param {string} icon
 * @param {string} label
 * @param {() => void} onclick
 */
export function iconButton(icon, label, onclick) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  use.setAttribute("href", `icons.svg#${icon}`);
  svg.append(use);
  return element("button", { className: "icon", title: label, ariaLabel: label, onclick }, svg);
}

/**
 * The keys that the schema's conditions rule out or demand for this object, as for a marking's shape.
 * @param {Schema} schema
 * @param {unknown} object
 */
function rulesFor({ allOf = [], required = [] }, object) {
  const met = allOf.filter((rule) =>
    Object.entries(rule.if.properties ?? {}).every(
      ([key, wanted]) => valueAt(object, [key]) === wanted.const,
    ),
  );
  const keys = met.flatMap(({ then }) => Object.entries(then.properties ?? {}));
  return {
    barred: keys.filter(([, allowed]) => allowed === false).map(([key]) => key),
    required: [...required, ...met.flatMap(({ then }) => then.required ?? [])],
  };
}

/**
 * One form. Each of its parts edits the same key at several `paths`, so as to serve a selection.
 */
export class Form {
  /** @type {((problem: Problem | undefined) => void)[]} */ #updates = [];
  /** @type {(() => boolean)[]} */ #assumptions = [];
  #model;

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
  }

  /** Whether the scene now needs other fields than this form has. */
  get isStale() {
    return !this.#assumptions.every((holds) => holds());
  }

  /** @param {Problem | undefined} problem */
  update(problem) {
    for (const update of this.#updates) update(problem);
  }

  /** @param {(problem: Problem | undefined) => void} update */
  onUpdate(update) {
    this.#updates.push(update);
  }

  /**
   * Gives something that the choice of fields depends on, and watches it for a change.
   * @template T
   * @param {() => T} fact
   */
  assume(fact) {
    const now = fact();
    const text = JSON.stringify(now);
    this.#assumptions.push(() => JSON.stringify(fact()) === text);
    return now;
  }

  /**
   * The fields of objects: first those that the schema knows, then any others that they have.
   * @param {Schema} schema
   * @param {Path[]} paths
   * @param {(key: string) => boolean} [wanted]
   * @returns {HTMLElement[]}
   */
  fields(schema, paths, wanted = () => true) {
    const properties = schema.properties ?? {};
    const { shown, required } = this.assume(() => {
      const objects = this.#valuesAt(paths);
      const conditions = objects.map((object) => rulesFor(schema, object));
      const barred = new Set(conditions.flatMap(({ barred }) => barred));
      const present = objects.length === 1 && isObject(objects[0]) ? Object.keys(objects[0]) : [];
      const allowed = Object.keys(properties).filter((key) => !barred.has(key) && key !== "id");
      return { shown: [...new Set([...allowed, ...present])], required: conditions[0].required };
    });
    return shown.filter(wanted).map((key) => {
      const inner = paths.map((path) => [...path, key]);
      const kind = Object.hasOwn(properties, key) ? properties[key] : undefined;
      if (kind?.type === "object") return this.#section(key, kind, inner);
      if (kind?.items?.type === "object") return this.#list(key, kind, inner[0]);
      return this.row(key, kind, inner, required.includes(key));
    });
  }

  /**
   * @param {string} key
   * @param {Schema | undefined} schema Undefined for a key that the format lacks.
   * @param {Path[]} paths
   */
  row(key, schema, paths, required = false) {
    const set = this.#setterFor(paths);
    const { inputs, show } = controlFor(schema ?? {}, set, [0, 0, ...sizeOf(this.#model.scene)]);
    const title = schema ? titleOf(key) : key;
    inputs.forEach((input, at) => {
      input.ariaLabel = at > 0 ? `${title} ${at + 1}` : title;
      if (key === "team") input.setAttribute("list", "team-names");
    });
    const clear = iconButton("close", `Clear ${title}`, () => set(() => undefined));
    const row = element(
      "div",
      { className: "key", title: schema?.description ?? "The format has no such key." },
      element("span", { className: "name", onclick: () => inputs[0].focus() }, title),
      element("span", { className: `inputs of-${inputs.length}` }, ...inputs),
      clear,
    );
    const refusal = row.appendChild(element("small", { className: "problem", role: "alert" }));
    row.addEventListener("refuse", (event) => {
      refusal.textContent = /** @type {CustomEvent} */ (event).detail;
    });
    row.oninput = () => (refusal.textContent = "");
    this.onUpdate(() => {
      const values = this.#valuesAt(paths);
      clear.disabled = required || values.every((value) => value === undefined);
      show(values);
    });
    return this.#withError(row, paths, true);
  }

  /**
   * @param {string} key
   * @param {Schema} schema
   * @param {Path[]} paths
   */
  #section(key, schema, paths) {
    const start = SWITCHED.get(key);
    const on = !start || this.assume(() => this.#valuesAt(paths)[0] !== undefined);
    const model = this.#model;
    const onchange = () =>
      this.#setterFor(paths)((old) => {
        if (!on) return model.switchedOff[key] ?? { ...start };
        model.switchedOff = { ...model.switchedOff, [key]: old };
        return undefined;
      });
    const toggle = start && element("input", { type: "checkbox", checked: on, onchange });
    const head = element(
      "header",
      {},
      element("h3", {}, element("label", {}, toggle, titleOf(key))),
      element("p", { className: "muted" }, schema.description),
    );
    const fields = on ? this.fields(schema, paths) : [];
    return element("section", {}, this.#withError(head, paths, false), ...fields);
  }

  /**
   * @param {string} key
   * @param {Schema} schema
   * @param {Path} path
   */
  #list(key, { items = {}, description }, path) {
    const noun = key.replace(/s$/, "");
    const count = this.assume(() => {
      const [list] = this.#valuesAt([path]);
      return Array.isArray(list) ? list.length : 0;
    });
    /** @type {(index: number, item?: Json) => void} */
    const put = (index, item) => this.#setterFor([[...path, index]])(() => item);
    const entries = Array.from({ length: Math.min(count, 64) }, (_, index) =>
      element(
        "div",
        { className: "entry" },
        ...this.fields(items, [[...path, index]]),
        iconButton("delete", `Remove this ${noun}`, () => put(index)),
      ),
    );
    const fresh = items.properties?.name ? { name: `${noun} ${count + 1}` } : {};
    const head = element(
      "header",
      {},
      element("h3", {}, titleOf(key)),
      element("p", { className: "muted" }, description),
    );
    const more = element("button", { onclick: () => put(count, fresh) }, `Add a ${noun}`);
    return element("section", {}, this.#withError(head, [path], false), ...entries, more);
  }

  /**
   * Makes an element show the problem, when that is at one of its paths.
   * @param {HTMLElement} parent
   * @param {Path[]} paths
   * @param {boolean} orBelow
   */
  #withError(parent, paths, orBelow) {
    const fault = parent.appendChild(element("small", { className: "problem" }));
    this.onUpdate((problem) => {
      const at = problem?.path ?? [];
      const here = paths.some(
        (path) => (orBelow || path.length === at.length) && path.every((step, n) => step === at[n]),
      );
      fault.textContent = here && problem ? problem.cause : "";
      parent.classList.toggle("invalid", here);
    });
    return parent;
  }

  /** @param {Path[]} paths */
  #valuesAt(paths) {
    return paths.map((path) => valueAt(this.#model.shown, path));
  }

  /**
   * @param {Path[]} paths
   * @returns {Setter}
   */
  #setterFor(paths) {
    const model = this.#model;
    /** @type {(scene: Json, path: Path, change: (old: any) => unknown) => Json} */
    const apply = (scene, path, change) => withField(scene, path, change(valueAt(scene, path)));
    return (change, run) => {
      const scene = paths.reduce((scene, path) => apply(scene, path, change), model.scene);
      model.commit(scene, model.selection, run);
    };
  }
}
