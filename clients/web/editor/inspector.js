// The side panel: the selection, the table, the rules, and the file as text.
import { byId, counted, element, refill } from "../page/dom.js";
import { Form, titleOf } from "./form.js";
import { listOf } from "./geometry.js";
import { KINDS, LISTS } from "./kinds.js";
import { SourcePane } from "./source-pane.js";
import { teamsOf } from "./teams.js";
import { placeOf, thingsOf } from "./things.js";

/** @import { Model } from "./model.js" */
/** @import { Stage } from "./stage.js" */
/** @import { ListName, Problem, Ref, Schema } from "./types.js" */

/** @typedef {"things" | "table" | "rules" | "source"} Tab */

/** @type {Tab[]} */
const TABS = ["things", "table", "rules", "source"];
const RULE_KEYS = ["match", "teams", "vary"];
/** Keys that say which format a file is in, and are shown only if they are at fault. */
const FORMAT_KEYS = ["carom", "$schema"];
/** The most things of one kind to list by number. */
const LISTED_MAX = 60;

/** A finger cannot hover for a field's description, nor type all that a number may need. */
function describeField() {
  const field = document.activeElement;
  const keys = (field instanceof HTMLInputElement && field.dataset.keys?.split(" ")) || [];
  const buttons = keys.filter(Boolean).map((key) => {
    const input = /** @type {HTMLInputElement} */ (field);
    const onclick = () => {
      const { value } = input;
      // A minus goes to the exponent once there is one.
      const negated = value.replace(/^(.*e)?-?/i, (all, head = "") =>
        all === head ? `${head}-` : head,
      );
      input.value = key === "−" ? negated : key === "e" ? `${value}e` : key;
    };
    /** @param {Event} event The field keeps the focus. */
    const onmousedown = (event) => event.preventDefault();
    return element("button", { onclick, onmousedown, tabIndex: -1 }, key === "−" ? "±" : key);
  });
  const text = field?.closest(".key")?.getAttribute("title");
  byId("about").replaceChildren(...(text ? [element("span", {}, text), ...buttons] : []));
}

export class Inspector {
  /** @type {Tab} */ #tab = "things";
  /** @type {Form | undefined} */ #form;
  /** @type {Problem | undefined} */ #problem;
  /** @type {Ref[]} */ #selection = [];
  #source;
  #model;
  #stage;
  #schema;

  /**
   * @param {Model} model
   * @param {Stage} stage
   * @param {Schema} schema
   */
  constructor(model, stage, schema) {
    this.#model = model;
    this.#stage = stage;
    this.#schema = schema;
    this.#source = new SourcePane(model);
    for (const tab of TABS) {
      byId(`tab-${tab}`).onclick = () => {
        if (tab === this.#tab && byId("panel").classList.contains("open")) this.#setOpen(false);
        else this.open(tab);
      };
    }
    byId("panel-close").onclick = () => this.#setOpen(false);
    document.addEventListener("focusin", () => describeField());
    model.addEventListener("view", () => this.#update());
    this.#update();
  }

  /** @param {Tab} tab */
  open(tab) {
    this.#tab = tab;
    this.#form = undefined;
    this.#setOpen(true);
    this.#update();
    byId("form").scrollTop = 0;
  }

  /** @param {Problem | undefined} problem */
  setProblem(problem) {
    this.#problem = problem;
    this.#update();
  }

  /** Goes to where the problem can be fixed: its field if it has one, or else its text. */
  showProblem() {
    const model = this.#model;
    const { path = [], refs = [] } = this.#problem ?? {};
    if (refs.length > 0) model.select(refs.slice(0, 1));
    this.#stage.reveal(refs, this.#problem?.box);
    this.open(refs.length > 0 ? "things" : RULE_KEYS.includes(`${path[0]}`) ? "rules" : "table");
    const field = byId("form").querySelector(".invalid");
    const textual = model.fault || /repeat|twice/.test(this.#problem?.cause ?? "");
    if (textual || (!field && refs.length === 0)) this.#showInSource();
    else field?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} label Of a field of the selection, which gets the cursor. */
  focusField(label) {
    this.open("things");
    const input = [...byId("form").querySelectorAll("input")].find(
      ({ ariaLabel }) => ariaLabel === label,
    );
    input?.focus();
    input?.select();
  }

  #showInSource() {
    this.open("source");
    this.#source.show(this.#problem);
  }

  /** @param {boolean} open It matters on a narrow screen, where the panel folds away. */
  #setOpen(open) {
    byId("panel").classList.toggle("open", open);
  }

  #update() {
    const model = this.#model;
    if (model.selection !== this.#selection) {
      this.#selection = model.selection;
      if (model.selection.length > 0 && this.#tab !== "source") this.#tab = "things";
      this.#form = undefined;
    }
    if (model.fault) this.#tab = "source";
    for (const tab of TABS) {
      const button = byId(`tab-${tab}`, HTMLButtonElement);
      button.ariaSelected = String(tab === this.#tab);
      button.disabled = Boolean(model.fault) && tab !== "source";
    }
    byId("source-pane").hidden = this.#tab !== "source";
    byId("form").hidden = this.#tab === "source";
    if (this.#tab !== "source") this.#updateForm();
    else this.#source.update();
  }

  #updateForm() {
    if (!this.#form || this.#form.isStale) {
      // Taking a field away makes it report a change, which comes back here.
      if (byId("form").contains(document.activeElement)) this.#stage.canvas.focus();
      const form = (this.#form = new Form(this.#model));
      byId("form").replaceChildren(...this.#build(form));
    }
    this.#form.update(this.#problem);
    const teams = teamsOf(this.#model.scene);
    refill(byId("team-names"), teams, () => teams.map((value) => element("option", { value })));
  }

  /** @param {Form} form */
  #build(form) {
    const { selection } = this.#model;
    if (this.#tab === "things") {
      return selection.length > 0 ? this.#selectionForm(form) : this.#inventory(form);
    }
    if (this.#tab === "rules") {
      return RULE_KEYS.flatMap((key) => form.fields(this.#schema, [[]], (other) => other === key));
    }
    const invalid = form.assume(() => FORMAT_KEYS.find((key) => key === this.#problem?.path[0]));
    const elsewhere = [...LISTS, ...RULE_KEYS, ...FORMAT_KEYS];
    return form.fields(this.#schema, [[]], (key) => key === invalid || !elsewhere.includes(key));
  }

  /** @param {ListName} list */
  #itemSchema(list) {
    return this.#schema.properties?.[list].items ?? {};
  }

  /**
   * The keys that all of the selected things have in common.
   * @param {Form} form
   */
  #selectionForm(form) {
    const { selection } = this.#model;
    const lists = LISTS.filter((list) => selection.some((ref) => ref.list === list));
    const counts = lists.map((list) =>
      counted(selection.filter((ref) => ref.list === list).length, list.slice(0, -1)),
    );
    const title = selection.length === 1 ? placeOf(selection[0]) : counts.join(", ");
    const [schema, ...others] = lists.map((list) => this.#itemSchema(list));
    const hidden = form.assume(() =>
      thingsOf(this.#model.scene, selection.slice(0, 1)).flatMap(({ list, item }) =>
        (KINDS[list].hides?.(item) ?? []).filter((key) => !(key in item)),
      ),
    );
    const shared = (/** @type {string} */ key) =>
      !hidden.includes(key) && others.every(({ properties }) => properties?.[key]);
    const fault = element("p", { className: "problem" });
    form.onUpdate((problem) => {
      const { refs = [], path = [], message = "" } = problem ?? {};
      fault.hidden = path.length !== 2 || !refs.some((ref) => placeOf(ref) === title);
      fault.textContent = message;
    });
    return [
      element("h3", {}, title),
      fault,
      ...form.fields(
        schema,
        selection.map(({ list, index }) => [list, index]),
        shared,
      ),
    ];
  }

  /**
   * Everything in the scene by its number, which also reaches what is hidden or has no place.
   * @param {Form} form
   */
  #inventory(form) {
    const model = this.#model;
    const counts = form.assume(() => LISTS.map((list) => listOf(model.scene, list).length));
    /** @type {(label: string, refs: Ref[], title: string) => HTMLElement} */
    const pick = (label, refs, title) => {
      const onclick = () => {
        model.select(refs);
        this.#stage.reveal(refs);
      };
      /** @param {Ref} [hover] */
      const point = (hover) => {
        this.#stage.marks.hover = hover;
        this.#stage.redraw();
      };
      const onpointerenter = () => point(refs.length === 1 ? refs[0] : undefined);
      return element(
        "button",
        { onclick, onpointerenter, onpointerleave: () => point(), title },
        label,
      );
    };
    const groups = LISTS.flatMap((list, at) => {
      const refs = Array.from({ length: counts[at] }, (_, index) => ({ list, index }));
      if (refs.length === 0) return [];
      const each = refs
        .slice(0, LISTED_MAX)
        .map((ref) => pick(`${ref.index}`, [ref], placeOf(ref)));
      return element(
        "section",
        {},
        element("h3", {}, titleOf(list)),
        element(
          "div",
          { className: "chips" },
          pick(`All ${refs.length}`, refs, `All ${list}`),
          ...each,
        ),
      );
    });
    const advice = "Pick a tool and draw, or select something to set its properties.";
    return [element("p", { className: "muted" }, advice), ...groups];
  }
}
