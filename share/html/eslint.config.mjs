import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import globals from "globals";

export default [{
    files: ["*.js"],
    languageOptions: {sourceType: "script", globals: globals.browser},
    plugins: {stylistic},
    rules: {
        ...js.configs.recommended.rules,
        "eqeqeq": "error",
        "max-lines-per-function": ["error", 60],
        "no-eval": "error",
        "no-restricted-properties": ["error", {property: "innerHTML"}, {property: "outerHTML"},
                                     {property: "insertAdjacentHTML"}],
        "no-var": "error",
        "prefer-const": "error",
        "stylistic/indent": ["error", 4, {CallExpression: {arguments: "off"},
                                          ArrayExpression: "off", ObjectExpression: "off"}],
        "stylistic/max-len": ["error", 100],
        "stylistic/quotes": ["error", "double"],
        "stylistic/semi": "error",
    },
}];
