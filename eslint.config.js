import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text enters a page as text: use textContent or append.",
        })),
      ],
    },
  },
  {
    // Browser tests hand functions to the page.
    files: ["server/web/**", "tests/browser/**"],
    languageOptions: { globals: { ...globals.browser, Chart: "readonly", CodeMirror: "readonly" } },
  },
  {
    ignores: ["server/web/**"],
    languageOptions: { globals: globals.nodeBuiltin },
  },
];
