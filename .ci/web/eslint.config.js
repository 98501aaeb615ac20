import js from "@eslint/js";
import globals from "globals";

const markupProperties = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: `Identifier[name=/^(${markupProperties.join("|")})$/]`,
          message: "Build elements with dom.js, so that text cannot become markup.",
        },
        {
          selector: "ImportDefaultSpecifier, ImportNamespaceSpecifier, ImportExpression, ExportDefaultDeclaration",
          message: "The atlas concatenates the modules, which requires static, named imports and exports.",
        },
      ],
    },
  },
];
