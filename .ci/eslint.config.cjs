const globals = require("globals");

module.exports = [
  require("@eslint/js").configs.recommended,
  { files: ["{pipeline,ship,wasm}/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["**/*.cjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
