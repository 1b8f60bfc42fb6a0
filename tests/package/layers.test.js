// Imports go one way. docs/architecture.md says what each layer knows.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "./support.js";

const JS_LAYERS = `member lazy arguments abort errors schema wasm repair stream rescue guardrails index
  client runner proxy node ai-sdk eval cli`.split(/\s+/);

const filesIn = (folder, ending) =>
  readdirSync(join(root, folder), { recursive: true }).filter((name) => name.endsWith(ending));
const layerOf = (path) => path.split(sep)[0].split(".")[0];

/** Each use is a file, and the layer that it names. */
function assertOneWay(layers, uses) {
  assert.ok(uses.length > 100, "hardly any imports were found");
  const isAllowed = ([file, used]) => layers.includes(used) && layers.indexOf(used) <= layers.indexOf(layerOf(file));
  assert.deepEqual(
    uses.filter((use) => !isAllowed(use)),
    [],
  );
}

test("a Rust module uses only those that lib.rs lists before it", () => {
  const read = (file) => readFileSync(join(root, "src", file), "utf8");
  const uses = filesIn("src", ".rs").flatMap((file) =>
    Array.from(read(file).matchAll(/\bcrate::(\w*)/g), ([, used]) => [file, used]),
  );
  assertOneWay(read("lib.rs").match(/(?<=mod )\w+(?=;)/g), uses);
});

test("a TypeScript folder runs only the code of those before it", async () => {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: filesIn("js", ".ts").map((file) => join("js", file)),
    ...{ bundle: true, splitting: true, format: "esm", packages: "external", external: ["#*"] },
    ...{ outdir: "unwritten", write: false, metafile: true, logLevel: "error" },
  });
  const uses = Object.entries(metafile.inputs).flatMap(([file, { imports }]) =>
    imports.flatMap(({ path, external }) => (external ? [] : [[relative("js", file), layerOf(relative("js", path))]])),
  );
  assertOneWay(JS_LAYERS, uses);
});
