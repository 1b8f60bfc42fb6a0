// What the package costs before it does anything.
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { root } from "../scripts/run.js";
import { inTurn, printTable, ratio, sideBySide } from "./measure.js";

const ENTRIES = ["llmend/lite", "llmend"];

async function gzippedBytes(entry) {
  const stdin = { contents: `export * from "${entry}";`, resolveDir: root };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    logLevel: "error",
  });
  return gzipSync(outputFiles[0].contents, { level: 9 }).length;
}

const node = (code) => () => execFileSync(process.execPath, ["--input-type=module", "--eval", code], { cwd: root });
const firstRepair = (entry) => node(`import { repairSync } from "${entry}"; repairSync({ type: "array" }, "[1,]");`);

export async function packaging() {
  const tasks = { empty: node(""), ...Object.fromEntries(ENTRIES.map((entry) => [entry, firstRepair(entry)])) };
  const time = await sideBySide(tasks, 21);
  const rows = await inTurn(ENTRIES, async (entry) => ({
    Entry: entry,
    "For a browser, minified and gzipped": `${((await gzippedBytes(entry)) / 1000).toFixed(0)} KB`,
    "Start, import and first repair": `${time[entry].toFixed(0)} ms`,
    "Against an empty Node start": ratio(time[entry] / time.empty),
  }));
  printTable("Size and start-up", rows);
}
