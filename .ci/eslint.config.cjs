const { createRequire } = require("node:module");

const fromTests = createRequire(`${__dirname}/../tests/package.json`);
const js = fromTests("@eslint/js");
const globals = fromTests("globals");

module.exports = [
  js.configs.recommended,
  {
    rules: {
      "array-callback-return": "error",
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-throw-literal": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
  {
    files: ["clients/**", "docs/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names and scenes come from strangers, and must reach the page as text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Build elements and set textContent instead.",
        })),
      ],
    },
  },
  {
    // p5.js supplies a sketch's names and calls its functions. tsc checks those against its types.
    files: ["clients/web/examples/sketch.js", "clients/web/examples/alone.js"],
    rules: { "no-undef": "off", "no-unused-vars": "off" },
  },
  {
    // Tests run in Node, and pass functions to the page.
    files: ["tests/**", ".ci/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
