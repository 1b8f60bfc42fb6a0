// Builds www/dashboard into the script and the styles that `llmend eval report --html` writes into its page.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { notices, packagesAmong } from "./notices.js";
import { root } from "./run.js";

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["www/dashboard/main.tsx"],
  outdir: "pkg/dashboard",
  bundle: true,
  minify: true,
  legalComments: "none",
  metafile: true,
});
// The page is shared as a single file, so it must include its own licences.
const used = Object.keys(metafile.outputs["pkg/dashboard/main.js"].inputs);
const licences = notices("This page contains", packagesAmong(used)).replaceAll("*/", "* /").replaceAll("\r", "");
appendFileSync(join(root, "pkg/dashboard/main.js"), `/*\n${licences}*/\n`);
