// How a report grows with its rows. It needs Chromium, as the browser tests do.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../scripts/run.js";
import { startChromium } from "../tests/browser/support.js";
import { jsonLines, manyRows } from "../tests/js/eval/support.js";
import { inTurn, printTable, ratio, sideBySide } from "./measure.js";

const SIZES = [10_000, 100_000];

/** Runs in the page, until the change has been painted. */
async function changeScope() {
  const select = document.querySelector("select[name=form]");
  select.value = select.value ? "" : "stateful";
  select.dispatchEvent(new Event("change"));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

export async function evaluation() {
  const [folder, browser] = [mkdtempSync(join(tmpdir(), "llmend-bench-")), await startChromium()];
  const tasks = {};
  for (const size of SIZES) {
    const [rows, html] = ["jsonl", "html"].map((ending) => join(folder, `${size}.${ending}`));
    writeFileSync(rows, jsonLines(manyRows(size)));
    const args = [join(root, "pkg/cli.js"), "eval", "report", rows, "--html", html, "--include-unfinished"];
    const page = await browser.newPage();
    tasks[`build ${size}`] = () => execFileSync(process.execPath, args, { maxBuffer: 2 ** 28 });
    tasks[`open ${size}`] = () => page.goto(pathToFileURL(html).href);
    tasks[`change ${size}`] = () => page.evaluate(changeScope);
  }
  const time = await sideBySide(tasks, 5);
  const steps = { build: "Building the report", open: "Opening the page", change: "Changing the scope" };
  const rows = await inTurn(Object.entries(steps), ([step, title]) => ({
    Step: title,
    "100,000 rows against 10,000": ratio(time[`${step} ${SIZES[1]}`] / time[`${step} ${SIZES[0]}`]),
    "100,000 rows": `${time[`${step} ${SIZES[1]}`].toFixed(0)} ms`,
  }));
  const megabytes = statSync(join(folder, `${SIZES[1]}.html`)).size / 1e6;
  await browser.close();
  rmSync(folder, { recursive: true });
  printTable(`Evaluation reports, where the larger page has ${megabytes.toFixed(1)} MB`, rows);
}
