import { join } from "node:path";
import { defineConfig } from "vite";
import { glueFactory } from "../scripts/glue.js";
import { root } from "../scripts/run.js";

const GLUE = "\0glue";
const glue = () => ({
  name: "glue",
  enforce: "pre",
  resolveId: (id) => (id === "#glue" ? GLUE : undefined),
  load: (id) => (id === GLUE ? glueFactory("full") : undefined),
});

export default defineConfig({
  // Relative addresses, so that the files work from any folder of any host.
  base: "./",
  logLevel: "warn",
  // js/playground uses parts of llmend that the package does not export. The public API is built from the same
  // source, so that the page has one copy of llmend and compiles its WebAssembly once.
  resolve: { alias: { llmend: join(root, "js/index.ts"), "#binary": join(root, "pkg/wasm/full.browser.js") } },
  plugins: [glue()],
  worker: { format: "es", plugins: () => [glue()] },
  build: {
    outDir: "../pkg/playground",
    emptyOutDir: true,
    chunkSizeWarningLimit: 8000,
  },
});
