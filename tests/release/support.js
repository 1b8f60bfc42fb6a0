import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** In bytes. A quick build exceeds each of them. */
const BUDGETS = { "full.wasm": 6_700_000, "component.wasm": 4_200_000, llmend: 1_150_000, "llmend/lite": 350_000 };

async function gzippedBundle(project, entry) {
  const stdin = { contents: `export * from "${entry}";`, resolveDir: project };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: "esm", write: false });
  return gzipSync(outputFiles[0].contents, { level: 9 });
}

/** An entry is measured as a browser gets it: minified and gzipped. */
export async function checkSizes(project) {
  for (const [name, budget] of Object.entries(BUDGETS)) {
    const { length } = name.endsWith(".wasm")
      ? readFileSync(join(project, "node_modules/llmend/pkg/wasm", name))
      : await gzippedBundle(project, name);
    assert.ok(length <= budget, `${name} is ${length} bytes, and may be ${budget}`);
  }
}
