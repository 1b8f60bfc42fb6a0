// Writes the TypeScript types of the boundary into js/wasm/generated: the data from ts-rs, the functions from wasm-bindgen.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { binaries, root, run } from "./run.js";

const folder = join(root, "js/wasm/generated");
rmSync(folder, { recursive: true, force: true });

// Build without the `full` feature: no type depends on it, and its validator is slow to compile.
const what = ["--package=llmend-js", "--no-default-features", "--features=backends"];
const settings = { TS_RS_EXPORT_DIR: folder, TS_RS_IMPORT_EXTENSION: "js", TS_RS_LARGE_INT: "number" };
run("cargo", ["test", "--locked", "--profile=dev", ...what, "--", "--quiet"], { ...process.env, ...settings });
const exports = readdirSync(folder).map((file) => `export type * from "./${file.replace(/ts$/, "js")}";\n`);
writeFileSync(join(folder, "index.ts"), exports.join(""));

// Write a .ts file, since tsc does not check a .d.ts and a misspelt type would pass as `any`. Drop the loader's types.
const [declarations] = readFileSync(join(binaries, "full.d.ts"), "utf8").split("export type InitInput");
// `Symbol.dispose` would make users add a library to their tsconfig.json.
const portable = declarations.replaceAll("[Symbol.dispose](): void;", "");
const imports = 'import type * as Types from "./index.js";\n';
writeFileSync(join(folder, "core.ts"), imports + portable.replaceAll(/^export /gm, "export declare "));
