// Imports go one way. docs/architecture.md says what each layer knows.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { rustImports } from "./rust-imports.js";
import { root } from "./support.js";

const JS_LAYERS = `member lazy arguments abort errors schema wasm repair stream rescue guardrails index
  client runner proxy node ai-sdk eval playground cli`.split(/\s+/);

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
    Array.from(read(file).matchAll(/(?<!\$)\bcrate::(\w*)/g), ([, used]) => [file, used]),
  );
  assertOneWay(read("lib.rs").match(/(?<=mod )\w+(?=;)/g), uses);
});

/** The shortest cycle through each file that is on one, given the files that each file imports. */
function cyclesIn(imports) {
  const cycles = new Map();
  for (const start of imports.keys()) {
    const routes = new Map([[start, [start]]]);
    for (const [file, route] of routes) {
      if (imports.get(file).includes(start)) {
        cycles.set(route.toSorted().join(), [...route, start].join(" -> "));
        break;
      }
      for (const next of imports.get(file)) if (!routes.has(next)) routes.set(next, [...route, next]);
    }
  }
  return [...cycles.values()];
}

/** esbuild leaves out the imports of types. */
async function typeScriptImports() {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: filesIn("js", ".ts").map((file) => join("js", file)),
    ...{ bundle: true, splitting: true, format: "esm", packages: "external", external: ["#*"] },
    ...{ outdir: "unwritten", write: false, metafile: true, logLevel: "error" },
  });
  const ownFiles = (imports) => imports.flatMap(({ path, external }) => (external ? [] : [relative("js", path)]));
  return new Map(Object.entries(metafile.inputs).map(([file, it]) => [relative("js", file), ownFiles(it.imports)]));
}

test("a TypeScript folder runs only the code of those before it", async () => {
  const uses = [...(await typeScriptImports())].flatMap(([file, used]) => used.map((path) => [file, layerOf(path)]));
  assertOneWay(JS_LAYERS, uses);
});

test("no TypeScript file imports one that imports it back", async () => {
  assert.deepEqual(cyclesIn(await typeScriptImports()), []);
});

test("no Rust file imports one that imports it back", () => {
  const bindings = existsSync(join(root, "bindings")) ? filesIn("bindings", `${sep}lib.rs`) : [];
  const crates = [join(root, "src"), ...bindings.map((file) => join(root, "bindings", file, ".."))];
  const cycles = crates.flatMap((folder) => cyclesIn(rustImports(folder)));
  assert.deepEqual(cycles, []);
});

test("a cycle is found through a parent's re-export, and none in a comment or a unit test", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "llmend-crate-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const sources = {
    "lib.rs": "mod a; mod b; mod c; pub use a::a; pub use b::{Other, Type as B}; pub use c::C;",
    "a.rs": "use super::{B, C}; pub fn a() {}",
    "b.rs": "fn b() { crate::a() }",
    "c.rs": "// crate::a\n#[cfg(test)]\nmod tests {\n    use crate::a;\n}",
  };
  for (const [file, source] of Object.entries(sources)) writeFileSync(join(folder, file), source);
  assert.deepEqual(cyclesIn(rustImports(folder)), ["b.rs -> a.rs -> b.rs"]);
});
