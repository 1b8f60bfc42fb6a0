import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { scoresOf } from "../../eval/results/scores.js";
import { Totaller } from "../../eval/results/totals.js";
import type { Totals } from "../../eval/results/types.js";
import { UsageError } from "../exit.js";
import { Input } from "../io/input.js";
import { print, say } from "../io/output.js";
import { counted, printable } from "../report/text.js";
import { cannotWrite, readRows } from "./row-file.js";
import { compactReport, markdownReport, progressReport, terminalReport } from "./tables.js";

interface Flags {
  html?: string;
  markdown?: string;
  compact?: boolean;
  progress?: boolean;
  includeUnfinished?: boolean;
  retired?: string[];
}

export async function report(files: string[], flags: Flags): Promise<void> {
  for (const path of [flags.html ?? [], flags.markdown ?? []].flat()) await checkOutput(path);
  const totaller = new Totaller();
  for (const input of files.map((path) => new Input(path))) {
    const torn = await readRows(input, (row) => totaller.add(row));
    if (torn) await say([printable(`${input.name}, line ${torn.number} is half written, and is left out.`)]);
  }
  const totals = totaller.totals(flags.retired);
  if (totals.entries.length === 0) throw new UsageError(`there are no rows in ${files.join(", ")}`);

  const current = scoresOf(totals.entries).filter(({ isRetired }) => !isRetired);
  const showsUnfinished = Boolean(flags.includeUnfinished);
  const scores = current.filter(({ isUnfinished }) => showsUnfinished || flags.progress || !isUnfinished);
  const hidden = current.length - scores.length;
  if (hidden > 0) await say([`Left out: ${counted(hidden, "unfinished configuration")}. See --include-unfinished.`]);

  const save = (path: string, text: string) => writeFile(path, text).catch((error) => cannotWrite(path, error));
  if (flags.markdown) await save(flags.markdown, markdownReport(scores));
  if (flags.html) await save(flags.html, await dashboard(totals, showsUnfinished));
  const view = flags.progress ? progressReport : flags.compact ? compactReport : terminalReport;
  if (scores.length > 0) await print(view(scores));
}

/** Refuses to overwrite a file of rows, which take hours to make. Rows start with `{`, and no report does. */
async function checkOutput(path: string): Promise<void> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return;
  const start = await text(createReadStream(path, { end: 4096 })).catch((error) => cannotWrite(path, error));
  if (start.trimStart().startsWith("{")) throw new UsageError(`${path} holds rows, so no report is written there`);
}

async function dashboard(totals: Totals, showsUnfinished: boolean): Promise<string> {
  const built = (name: string) => readFile(new URL(`dashboard/${name}`, import.meta.url), "utf8");
  const [script, styles] = await Promise.all([built("main.js"), built("main.css")]);
  const hash = createHash("sha256").update(script).digest("base64");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>llmend evaluation</title>
<style>${styles}</style>
<main></main>
<script type="application/json">${JSON.stringify({ totals, showsUnfinished }).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</html>
`;
}
