// Reads a formula, such as 2 * pi * sqrt(L / g), into a tree. meter.js gives its words their meaning.

/** @typedef {number | { name: string, operands?: Tree[] }} Tree An operator is a function's name. */

const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[\p{L}_][\p{L}\d_.]*|\S/giu;
const LENGTH_MAX = 512; // It bounds the depth of the tree too.

/**
 * Throws an error that says what is wrong.
 * @param {string} text
 * @returns {Tree}
 */
export function parse(text) {
  if (text.length > LENGTH_MAX) throw new Error(`a formula has at most ${LENGTH_MAX} characters`);
  const tokens = [...(text.match(TOKEN) ?? [])];

  /** @param {string[]} wanted */
  const take = (...wanted) => (wanted.includes(tokens[0]) ? tokens.shift() : undefined);

  /** @param {string} what */
  const expected = (what) =>
    new Error(`expected ${what}, found ${tokens.length ? `"${tokens[0]}"` : "the end"}`);

  /** @type {(next: () => Tree, ...operators: string[]) => Tree} */
  function chain(next, ...operators) {
    let left = next();
    for (let name; (name = take(...operators));) left = { name, operands: [left, next()] };
    return left;
  }

  const sum = () => chain(() => chain(factor, "*", "/"), "+", "-");

  /** @returns {Tree} */
  function factor() {
    if (take("-")) return { name: "-", operands: [0, factor()] };
    const base = atom();
    return take("^") ? { name: "^", operands: [base, factor()] } : base;
  }

  /** @returns {Tree} */
  function atom() {
    if (take("(")) return closed(sum());
    if (/^\.?\d/.test(tokens[0] ?? "")) return Number(tokens.shift());
    if (!/^[\p{L}_]/u.test(tokens[0] ?? "")) throw expected("a number or a name");
    const name = String(tokens.shift());
    if (!take("(")) return { name };
    const operands = [sum()];
    while (take(",")) operands.push(sum());
    return closed({ name, operands });
  }

  /** @param {Tree} tree */
  function closed(tree) {
    if (!take(")")) throw expected('")"');
    return tree;
  }

  const tree = sum();
  if (tokens.length) throw expected("an operator");
  return tree;
}

/**
 * The parts of a text that has ; or a new line between them.
 * @param {string} [text]
 */
export const partsOf = (text = "") =>
  text
    .split(/[;\n]/)
    .map((part) => part.trim())
    .filter(Boolean);
