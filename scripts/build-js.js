// Assembles pkg/ from js/ and from what build-wasm.js wrote.
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { manifestOf, notices } from "./notices.js";
import { root, run } from "./run.js";

const compiled = join(root, "target/wasm-pack");
const pkg = join(root, "pkg");
const SUBPATHS = ["runner", "proxy", "node"];

function write(path, text) {
  mkdirSync(join(pkg, path, ".."), { recursive: true });
  writeFileSync(join(pkg, path), text);
}

/**
 * wasm-bindgen's glue holds one instance for good. Wrapped in a function, it gives a fresh one on each call.
 * Its async loader is left out, since bundlers would follow the URL in it.
 */
async function glueFactory() {
  const { outputFiles } = await build({
    stdin: {
      contents:
        'export { initSync, repair, isValid, analyze, retryPrompt, rescue, validateResponse, guardTask, restoreTask, planCompaction, isInterrupted, proxyError, proxyForward, proxyFailure, proxyCount, LiveRepair, ClientCall, WorkflowRun, ProxyExchange } from "./llmend.js";',
      resolveDir: compiled,
    },
    bundle: true,
    format: "iife",
    globalName: "glue",
    logOverride: { "empty-import-meta": "silent" },
    write: false,
  });
  return `export function createGlue() {\n${outputFiles[0].text}\nreturn glue;\n}`;
}

const gluePlugin = {
  name: "glue",
  setup(plugin) {
    plugin.onResolve({ filter: /^#glue$/ }, () => ({ path: "glue", namespace: "wasm-bindgen" }));
    plugin.onLoad({ filter: /./, namespace: "wasm-bindgen" }, async () => ({ contents: await glueFactory() }));
  },
};

/**
 * Commander calls `require` for Node's modules, which an ES module lacks. Each call becomes an import instead,
 * since a banner that defined `require` would land in the library's files too.
 */
const builtinsPlugin = {
  name: "builtins",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:/ }, ({ path, kind, namespace }) => {
      if (namespace === "builtin") return { path, external: true };
      return kind === "require-call" ? { path, namespace: "builtin" } : undefined;
    });
    plugin.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `import builtin from "${path}"; module.exports = builtin;`,
    }));
  },
};

for (const name of readdirSync(pkg)) {
  if (name !== "README.md") rmSync(join(pkg, name), { recursive: true });
}

write("binary.js", `export default "${readFileSync(join(compiled, "llmend_bg.wasm"), "base64")}";\n`);

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: {
    index: "js/index.ts",
    cli: "js/cli/main.ts",
    ...Object.fromEntries(SUBPATHS.map((name) => [name, `js/${name}/index.ts`])),
  },
  outdir: pkg,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "es2022",
  external: ["#binary"],
  define: { PACKAGE_VERSION: JSON.stringify(manifestOf(".").version) },
  plugins: [gluePlugin, builtinsPlugin],
  metafile: true,
});
chmodSync(join(pkg, "cli.js"), 0o755);
write("LICENSES.txt", notices("The command and llmend/node contain", Object.keys(metafile.inputs)));

run(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json"]);

// `require` reaches the same module as `import`. TypeScript needs declarations that it takes for CommonJS.
write("cjs/package.json", '{ "type": "commonjs" }\n');
write("cjs/index.js", 'module.exports = require("../index.js");\n');
for (const name of SUBPATHS) write(`cjs/${name}/index.js`, `module.exports = require("../../${name}.js");\n`);
cpSync(join(pkg, "types"), join(pkg, "cjs"), { recursive: true });
