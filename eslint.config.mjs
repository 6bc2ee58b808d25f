import js from "@eslint/js";
import globals from "globals";

// These scripts are older than this check. Every other script is linted, so add none to the list.
const unlinted = [
  "arena/report/page/dice.js",
  "arena/report/page/me.js",
  "arena/report/page/viewer.js",
  "arena/report/page/words.js",
  "arena/site/page/board.js",
  "arena/site/page/editor.js",
  "arena/site/page/site.js",
  "examples/javascript/bot.js",
];

export default [
  { ignores: [...unlinted, ".venv*/", "dist/", "results/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  // A page's scripts share its globals. Each names those that it takes and gives, in a comment.
  { files: ["arena/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["examples/**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
