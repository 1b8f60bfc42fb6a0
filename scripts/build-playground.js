// Builds www/ into pkg/playground, with the WebAssembly that build-js.js wrote.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { crates, notices, packagesAmong } from "./notices.js";
import { root } from "./run.js";

// Vite's own list of licences leaves the worker out.
const modules = [];
const listing = () => [{ name: "list-modules", renderChunk: (_, { moduleIds }) => void modules.push(...moduleIds) }];

await build({ root: join(root, "www"), plugins: listing(), worker: { plugins: listing } });
const contents = [...packagesAmong([...modules, "node_modules/lzma1"]), ...crates()];
writeFileSync(join(root, "pkg/playground/LICENSES.txt"), notices("The playground contains", contents));
