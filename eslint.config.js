import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/.venv/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Names come from other people's streams, and must never be read as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  // Tests run in Node, and hand functions to the browser.
  { files: ["tests/**", "benches/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
