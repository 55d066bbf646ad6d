import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["codemirror.js"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["tests/**", "bundle.mjs"], languageOptions: { globals: globals.node } },
];
