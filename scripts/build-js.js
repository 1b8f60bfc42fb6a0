// Assembles pkg/ from js/ and from what build-wasm.js wrote.
import { chmodSync, cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { glueFactory, glueInputs } from "./glue.js";
import { crates, manifestOf, notices, packagesAmong } from "./notices.js";
import { packBinaries } from "./pack-binaries.js";
import { root, run } from "./run.js";
import { hasBrowserBinary, isFullOnly, skipsTypes } from "./settings.js";

const pkg = join(root, "pkg");
const SUBPATHS = ["runner", "proxy", "node", "ai-sdk", "eval"];

function write(path, text) {
  mkdirSync(join(pkg, path, ".."), { recursive: true });
  writeFileSync(join(pkg, path), text);
}

const binaryPlugin = (binary) => ({
  name: "binary",
  setup(plugin) {
    plugin.onResolve({ filter: /^#binary$/ }, () => ({ path: `#${binary}`, external: true }));
    plugin.onResolve({ filter: /^#glue$/ }, () => ({ path: "glue", namespace: "wasm-bindgen" }));
    plugin.onLoad({ filter: /./, namespace: "wasm-bindgen" }, async () => ({ contents: await glueFactory(binary) }));
  },
});

/**
 * CommonJS packages call `require` for Node's modules, which an ES module lacks. Each call becomes an import instead,
 * since a banner that defined `require` would land in the library's files too.
 */
const builtinsPlugin = {
  name: "builtins",
  setup(plugin) {
    plugin.onResolve({ filter: /^[\w:]+$/ }, ({ path, kind, namespace }) => {
      if (namespace === "builtin") return { path, external: true };
      return kind === "require-call" && isBuiltin(path) ? { path, namespace: "builtin" } : undefined;
    });
    plugin.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `import builtin from "${path}"; module.exports = builtin;`,
    }));
  },
};

if (hasBrowserBinary && (await glueFactory("browser/full")) !== (await glueFactory("full"))) {
  throw new Error("The full entry's two binaries share one glue, but wasm-bindgen wrote a different one for each");
}

for (const name of readdirSync(pkg)) {
  if (name !== "README.md") rmSync(join(pkg, name), { recursive: true });
}

const unpacker = await packBinaries(join(pkg, "wasm"));
cpSync(join(root, "wit/llmend.wit"), join(pkg, "wasm/llmend.wit"));

const common = { absWorkingDir: root, outdir: pkg, bundle: true, format: "esm", platform: "node", target: "es2022" };
const bundle = (entryPoints, binary, options) =>
  build({ ...common, entryPoints, plugins: [binaryPlugin(binary), builtinsPlugin], metafile: true, ...options });
const subpaths = Object.fromEntries(SUBPATHS.map((name) => [name, `js/${name}/index.ts`]));
const define = { PACKAGE_VERSION: JSON.stringify(manifestOf(".").version) };
const builds = await Promise.all([
  bundle({ index: "js/index.ts", ...subpaths }, "full", { splitting: true }),
  ...(isFullOnly ? [] : [bundle({ lite: "js/index.ts" }, "lite")]),
  // The command is bundled separately, or its lazy imports would split the library into more files and slow its import.
  bundle({ cli: "js/cli/main.ts" }, "full", { splitting: true, chunkNames: "cli-[name]-[hash]", define }),
]);
chmodSync(join(pkg, "cli.js"), 0o755);
const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const bundled = packagesAmong([...inputs, ...glueInputs, ...unpacker]);
write("LICENSES.txt", notices("llmend contains", [...bundled, ...crates()]));

// `require` reaches the same module as `import`.
write("cjs/package.json", '{ "type": "commonjs" }\n');
write("cjs/index.js", 'module.exports = require("../index.js");\n');
for (const name of [...SUBPATHS, "lite"])
  write(`cjs/${name}/index.js`, `module.exports = require("../../${name}.js");\n`);

if (!skipsTypes) {
  run(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json"]);
  // For `require`, TypeScript needs declarations that it takes for CommonJS.
  cpSync(join(pkg, "types"), join(pkg, "cjs"), { recursive: true });
}
