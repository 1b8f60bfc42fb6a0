// The module that js/wasm imports as `#glue`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { lentValidatorPlugin } from "./lent-validator.js";
import { binaries, root } from "./run.js";

/**
 * wasm-bindgen's two loaders are replaced. Bundlers would follow the URL in the async one. `initSync` tests the module
 * with `instanceof`, which fails if it was compiled in another realm, as it is in Next's edge runtime.
 */
const LOADERS = "export { initSync, __wbg_init as default };";
const OWN_LOADER = `export const instantiate = (module) =>
  __wbg_finalize_init(new WebAssembly.Instance(module, __wbg_get_imports()), module);`;

/** The files that have been bundled into any glue. */
export const glueInputs = [];

/** Wraps wasm-bindgen's glue, which can hold only one instance, in a function that makes a fresh copy on each call. */
export async function glueFactory(binary) {
  const glue = readFileSync(join(binaries, `${binary}.js`), "utf8");
  if (!glue.includes(LOADERS)) throw new Error("wasm-bindgen's glue has changed. Adapt LOADERS and OWN_LOADER to it");
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    stdin: { contents: glue.replace(LOADERS, OWN_LOADER), resolveDir: binaries },
    bundle: true,
    format: "iife",
    globalName: "glue",
    plugins: [lentValidatorPlugin],
    metafile: true,
    write: false,
  });
  glueInputs.push(...Object.keys(metafile.inputs));
  return `export function createGlue() {\n${outputFiles[0].text}\nreturn glue;\n}`;
}
