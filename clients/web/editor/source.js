// A scene file as text. Reading notes how each value was written, and writing changes only the text
// of values that have changed. So comments, order, layout and the spelling of numbers all last.

/** @import { Json, Path } from "./types.js" */

/**
 * A value, and how it was written.
 * @typedef {object} Syntax
 * @property {any} value
 * @property {string} text
 * @property {number} at Where the text starts in the file.
 * @property {Member[]} [members] Of an array or an object.
 * @property {string} [end] The gap before the closing bracket.
 * @property {boolean} [trailingComma]
 */

/**
 * One entry, which reads `lead head value tail , note`. A gap is white space and comments.
 * @typedef {object} Member
 * @property {string} lead The gap before it.
 * @property {string | number} key
 * @property {string} head The key and its colon, in an object.
 * @property {Syntax} node
 * @property {string} tail The gap before its comma.
 * @property {string} note The comments that follow on its line.
 */

/** @typedef {{ before: string, root: Syntax, after: string }} Source */

/** Links an object in a list to its Member. Spreading copies it, and JSON.stringify ignores it. */
export const ORIGIN = Symbol("origin");

const DEPTH_MAX = 64;
const GAP = /(?:[ \t\r\n]+|\/\/[^\r\n]*|\/\*[^]*?\*\/)*/y;
const NOTE = /(?:[ \t]*(?:\/\/[^\r\n]*|\/\*(?:(?!\*\/).)*\*\/))*/y;
const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y;
const WORD = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/**
 * @param {unknown} value
 * @returns {value is Json}
 */
export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Text that is not JSON. */
export class SourceError extends Error {
  /**
   * @param {string} before The text up to the fault.
   * @param {string} cause
   */
  constructor(before, cause) {
    const lines = before.replace(/^\uFEFF/, "").split("\n");
    const [line, column] = [lines.length, [...lines[lines.length - 1]].length + 1];
    super(`line ${line}, column ${column}: ${cause}`);
    this.line = line;
    this.column = column;
  }
}

class Reader {
  at = 0;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  /** @param {RegExp} pattern Sticky. */
  take(pattern) {
    pattern.lastIndex = this.at;
    const taken = pattern.exec(this.text)?.[0] ?? "";
    this.at += taken.length;
    return taken;
  }

  /** @param {string} character */
  skip(character) {
    const found = this.text[this.at] === character;
    if (found) this.at++;
    return found;
  }

  /** @param {string} what */
  expected(what) {
    return new SourceError(this.text.slice(0, this.at), `expected ${what}`);
  }

  /**
   * @param {string} text A token that was just taken, or nothing.
   * @param {string} what
   */
  decode(text, what) {
    try {
      return JSON.parse(text);
    } catch {
      this.at -= text.length;
      throw this.expected(text ? "a string with valid escapes and no control characters" : what);
    }
  }

  /**
   * @param {number} depth
   * @returns {Syntax}
   */
  value(depth) {
    const { at } = this;
    if (depth > DEPTH_MAX) throw this.expected(`nesting of at most ${DEPTH_MAX} levels`);
    const close = this.skip("{") ? "}" : this.skip("[") ? "]" : "";
    if (!close) {
      const text = this.take(STRING) || this.take(WORD);
      return { value: this.decode(text, "a value"), text, at };
    }
    const inside = this.members(close, depth);
    const entries = inside.members.map(({ key, node }) => [key, node.value]);
    const value = close === "}" ? Object.fromEntries(entries) : entries.map(([, item]) => item);
    return { value, text: this.text.slice(at, this.at), at, ...inside };
  }

  /**
   * @param {string} close
   * @param {number} depth
   */
  members(close, depth) {
    /** @type {Member[]} */
    const members = [];
    let comma = false;
    for (;;) {
      const lead = this.take(GAP);
      if (this.skip(close)) return { members, end: lead, trailingComma: comma };
      if (members.length > 0 && !comma) throw this.expected(`',' or '${close}'`);
      const { key, head } = close === "}" ? this.key() : { key: members.length, head: "" };
      const node = this.value(depth + 1);
      const valueEnd = this.at;
      const tail = this.take(GAP);
      comma = this.skip(",");
      if (!comma) this.at = valueEnd;
      const member = { lead, key, head, node, tail: comma ? tail : "", note: this.take(NOTE) };
      if (close === "]" && isObject(node.value)) node.value[ORIGIN] = member;
      members.push(member);
    }
  }

  key() {
    const start = this.at;
    const key = String(this.decode(this.take(STRING), "a key in double quotes"));
    this.take(GAP);
    if (!this.skip(":")) throw this.expected("':'");
    this.take(GAP);
    return { key, head: this.text.slice(start, this.at) };
  }
}

/**
 * Reads a JSON object, which may have a byte order mark, comments and trailing commas. It throws a
 * SourceError.
 * @param {string} text
 * @returns {Source}
 */
export function readSource(text) {
  const reader = new Reader(text);
  const before = reader.take(/\uFEFF/y) + reader.take(GAP);
  if (text[reader.at] !== "{") throw reader.expected("'{', since a scene is a JSON object");
  const root = reader.value(0);
  const after = reader.take(GAP);
  if (reader.at < text.length) throw reader.expected("the end of the file");
  return { before, root, after };
}

/**
 * The deepest value that a path reaches.
 * @param {Source} source
 * @param {Path} path
 */
export function locate({ root }, path) {
  for (const step of path)
    root = root.members?.findLast(({ key }) => key === step)?.node ?? root;
  return root;
}

// ---- Writing

/**
 * Writes a new value as Carom does: on one line, but with a line for each object in a list.
 * @param {any} value
 * @param {string} line What starts a line at this depth.
 * @returns {string}
 */
function format(value, line) {
  if (Array.isArray(value)) {
    const items = value.map((item) => format(item, `${line}  `));
    return value.some(isObject)
      ? `[${line}  ${items.join(`,${line}  `)}${line}]`
      : `[${items.join(", ")}]`;
  }
  if (!isObject(value)) return Object.is(value, -0) ? "-0.0" : JSON.stringify(value);
  return `{${formatEntries(value, line).join(", ")}}`;
}

/**
 * @param {Json} object
 * @param {string} line
 */
const formatEntries = (object, line) =>
  Object.entries(object).map(([key, value]) => `${JSON.stringify(key)}: ${format(value, line)}`);

/**
 * The text of a scene that has had none.
 * @param {Json} scene
 */
export const formatScene = (scene) => `{\n  ${formatEntries(scene, "\n  ").join(",\n  ")}\n}\n`;

/** @typedef {{ key: string | number, value: any, member?: Member }} Entry */

/**
 * Pairs the items of a list with their members: objects by origin, and the rest by position.
 * @param {any[]} list
 * @param {Member[]} members
 * @returns {Entry[]}
 */
function listEntries(list, members) {
  const unused = new Set(members);
  return list.map((value, key) => {
    const member = isObject(value) ? value[ORIGIN] : members[key];
    return { key, value, member: unused.delete(member) ? member : undefined };
  });
}

/**
 * The old keys in their old order, and then the new. A repeated key stays so until it is changed.
 * @param {Json} object
 * @param {Member[]} members
 * @returns {Entry[]}
 */
function objectEntries(object, members) {
  const last = new Map(members.map((member) => [member.key, member]));
  const kept = members.flatMap((member) => {
    const { key, node } = member;
    if (!Object.hasOwn(object, key)) return [];
    if (last.get(key) === member) return [{ key, value: object[key], member }];
    const unchanged = Object.is(object[key], last.get(key)?.node.value);
    return unchanged ? [{ key, value: node.value, member }] : [];
  });
  const added = Object.keys(object).filter((key) => !last.has(key));
  return [...kept, ...added.map((key) => ({ key, value: object[key] }))];
}

/**
 * The last line break of a gap, with the indentation after it.
 * @param {string} gap
 */
const lineOf = (gap) => gap.match(/\r?\n[ \t]*/g)?.at(-1);

/**
 * @param {any} value
 * @param {Syntax | undefined} was
 * @param {string} line What starts a line at this depth.
 * @returns {string}
 */
function rewrite(value, was, line) {
  if (was && Object.is(value, was.value)) return was.text;
  const { members = [], end = "", trailingComma } = was ?? {};
  const sameKind = Array.isArray(value)
    ? Array.isArray(was?.value)
    : isObject(value) && isObject(was?.value);
  if (!sameKind || (members.length === 0 && !end.trim())) return format(value, line);

  const inList = Array.isArray(value);
  const entries = inList ? listEntries(value, members) : objectEntries(value, members);
  const usualLead = lineOf(members.at(-1)?.lead ?? `${line}  `) ?? " ";
  let text = inList ? "[" : "{";
  let inComment = false;
  /** @param {string} gap What comes next must not be swallowed by a comment that ends the line. */
  const addGap = (gap) => (text += inComment && !/^\r?\n/.test(gap) ? line + gap : gap);
  entries.forEach(({ key, value, member }, index) => {
    const lead = member?.lead ?? usualLead;
    addGap(index === 0 && lead === " " && members[0]?.lead === "" ? "" : lead);
    text += member?.head ?? (inList ? "" : `${JSON.stringify(key)}: `);
    text += rewrite(value, member?.node, lineOf(lead) ?? line) + (member?.tail ?? "");
    text += (index < entries.length - 1 || trailingComma ? "," : "") + (member?.note ?? "");
    inComment = member?.note.includes("//") ?? false;
  });
  addGap(entries.length > 0 || end.trim() ? end : "");
  return text + (inList ? "]" : "}");
}

/**
 * The text of a scene that was made from `source.root.value` by copying whatever changed.
 * @param {Json} scene
 * @param {Source} source
 */
export function writeSource(scene, { before, root, after }) {
  return before + rewrite(scene, root, root.text.includes("\r\n") ? "\r\n" : "\n") + after;
}
