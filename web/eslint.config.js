import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config({
    files: ["**/*.ts"],
    extends: [js.configs.recommended, typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "max-len": ["error", 110] },
});
