// The file that `llmend eval report --html` writes, opened from disk in real Chromium with no network.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { jsonLines, manyRows, row, rowsOf } from "../js/eval/support.js";
import { emptyProject, installTarball, run } from "../package/support.js";
import { launch } from "./support.js";

const project = emptyProject();
installTarball(project);
const browser = await launch();

/** The test fails on any error in the console, and on any request but the page's own. */
async function open(t, rows, ...flags) {
  writeFileSync(join(project, "rows.jsonl"), jsonLines(rows));
  const command = ["node_modules/llmend/pkg/cli.js", "eval", "report", "rows.jsonl", "--html", "report.html"];
  run(project, process.execPath, [...command, "--compact", ...flags]);
  const url = pathToFileURL(join(project, "report.html")).href;
  const context = await browser.newContext({ offline: true, viewport: { width: 1280, height: 900 } });
  const [page, faults] = [await context.newPage(), []];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  const table = (name) => page.getByRole("table", { name, exact: true });
  return {
    page,
    table,
    choose: (name, value) => page.locator(`select[name=${name}]`).selectOption(value),
    says: (text) => page.getByRole("status").filter({ hasText: text }).waitFor(),
    column: (index) => table("Scores").locator(`tbody tr > :nth-child(${index})`).allTextContents(),
  };
}

const [NAME, SCORE] = [2, 4];

test("filters narrow the rows, and a scope works the scores out again", async (t) => {
  const rows = manyRows(390 * 4);
  const { choose, says, column } = await open(t, rows);
  await says("12 of 12 configurations, 1,560 runs, 26 scenarios");
  await choose("quantisation", "Q8_0");
  await says("6 of 12");
  await choose("family", "family3");
  await choose("screen", "guarded");
  await choose("form", "stateful");
  await choose("suite", "advanced_reasoning");
  await says("1 of 12 configurations, 20 runs, 4 scenarios");
  const kept = rows.filter(({ model, ablation, tags }) => {
    const isInScope = tags.includes("stateful") && tags.includes("advanced_reasoning");
    return model.startsWith("family3") && ablation === "reforged" && isInScope;
  });
  assert.deepEqual(await column(SCORE), [`${kept.filter(({ correct }) => correct).length * 5}.0%`]);
  await choose("family", "family2");
  await says("0 of 12");
});

test("it sorts, groups and compares, and draws both charts", async (t) => {
  const { page, table, choose, column } = await open(t, manyRows(390 * 2));
  const best = (await column(SCORE)).map(Number.parseFloat);
  assert.deepEqual(
    best,
    best.toSorted((a, b) => b - a),
  );
  await page.getByRole("button", { name: "Score", exact: true }).click();
  await page.locator('[aria-sort="ascending"]').waitFor();
  assert.deepEqual((await column(SCORE)).map(Number.parseFloat), best.toReversed());

  const boxes = table("Scores").getByRole("checkbox");
  await boxes.first().check();
  await boxes.last().check();
  const difference = await table("Comparison")
    .getByRole("row", { name: /^Score/ })
    .getByRole("cell")
    .last()
    .innerText();
  assert.ok(Math.abs(Number.parseFloat(difference) - (best[0] - best.at(-1))) < 0.11, difference);

  assert.equal(await table("Against guarded").locator("tbody tr").count(), 4);
  assert.equal(await page.getByRole("img", { name: "with intervals" }).locator("circle").count(), 6);
  assert.equal(await table("By scenario").getByRole("cell").count(), 6 * 26);
  await choose("grouping", "family");
  await page.locator("tr.group").first().waitFor();
  assert.deepEqual(await page.locator("tr.group").allTextContents(), ["family0", "family1"]);
  assert.deepEqual((await new AxeBuilder({ page }).analyze()).violations, []);
});

const LONG_NAME = "hf.co/publisher/Some_Very_Long_Model_Name_30B_A3B_Instruct_2507_GGUF_with_no_space_in_it";
const withLongNames = (rows) => rows.map((it) => ({ ...it, model: `${LONG_NAME}${it.model}` }));
const overflowOf = (locator) => locator.evaluate((it) => it.scrollWidth - it.clientWidth);

for (const [width, colorScheme] of [
  [1280, "light"],
  [390, "dark"],
]) {
  async function openAtWidth(t, rows) {
    const opened = await open(t, withLongNames(rows));
    await opened.page.setViewportSize({ width, height: 800 });
    await opened.page.emulateMedia({ colorScheme });
    return opened;
  }

  test(`at ${width} px, two ticked rows of 30 come into view side by side`, async (t) => {
    const { page, table } = await openAtWidth(t, manyRows(390 * 10));
    const boxes = table("Scores").getByRole("checkbox");
    await boxes.nth(0).check();
    await boxes.nth(1).check();
    const names = table("Comparison").getByRole("columnheader", { name: LONG_NAME });
    const [first, second] = [await names.first().boundingBox(), await names.last().boundingBox()];
    assert.ok(first.y === second.y && first.x + first.width <= second.x + 1);
    const score = await table("Comparison")
      .getByRole("row", { name: /^Score/ })
      .boundingBox();
    assert.ok(first.y >= 0 && score.y + score.height <= 800, "the names and the scores are on the screen");
    assert.equal(await overflowOf(table("Comparison").locator("..")), 0);
    assert.equal(await overflowOf(page.locator("html")), 0);

    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await table("Comparison").waitFor({ state: "detached" });
    assert.ok(await boxes.nth(1).evaluate((box) => box.matches(":focus:not(:checked)")));
  });

  test(`at ${width} px, the charts fit their panels with text at full size, and axe finds nothing`, async (t) => {
    const { page, table } = await openAtWidth(t, manyRows(390));
    for (const box of (await table("Scores").getByRole("checkbox").all()).slice(1)) await box.check();
    const chart = page.getByRole("img", { name: "with intervals" });
    assert.equal(await overflowOf(chart), 0);
    assert.equal(await overflowOf(page.getByRole("region", { name: "Heat map" })), 0);
    assert.ok((await chart.locator("svg").first().boundingBox()).width > width * 0.4);
    assert.ok((await chart.getByText("50%", { exact: true }).boundingBox()).height >= 12);
    assert.deepEqual((await new AxeBuilder({ page }).analyze()).violations, []);
  });
}

test("on a phone, the keyboard scrolls each table that is wider than its panel", async (t) => {
  const { page } = await open(t, manyRows(390 * 4));
  await page.setViewportSize({ width: 390, height: 800 });
  for (const name of ["Table of scores", "Table of differences", "Heat map"]) {
    const panel = page.getByRole("region", { name });
    assert.equal(await panel.getAttribute("tabindex"), "0");
    await panel.press("ArrowRight");
    await page.waitForFunction(() => document.activeElement.scrollLeft > 0);
  }
});

test("names and errors stay text", async (t) => {
  const hostile = '</script><!--<img src=x onerror="document.title=1">';
  const fields = { model: hostile, backend: hostile, scenario: hostile, error_type: "E", error_message: hostile };
  const { page, column } = await open(t, [row({ ...fields, correct: false }), row({ scenario: "__proto__" })]);
  assert.equal((await column(NAME))[1], `guarded ${hostile} on ${hostile}`);
  assert.ok(await page.getByTitle(`E: ${hostile}`).isVisible());
  assert.deepEqual([await page.locator("img").count(), await page.title()], [0, "llmend evaluation"]);
});

test("simulated rows are marked and come last, and hidden ones can be shown", async (t) => {
  const real = [row({ correct: false }), row({ model: "old" }), row({ model: "slow", planned_rows: 9 })];
  const { page, says, column } = await open(t, [...(await rowsOf({ simulate: {} })), ...real], "--retired", "old");
  assert.deepEqual(await column(NAME), ["guarded m on ollama", "guarded SIMULATED"]);
  await page.getByText("from a script, not a model").waitFor();
  await page.getByLabel("Show retired (1)").check();
  await page.getByLabel("Show unfinished (1)").check();
  await says("4 of 4");
});

test("with 100,000 rows it draws a page at a time, and its controls answer", async (t) => {
  const { page, choose, says, column } = await open(t, manyRows(100_000), "--include-unfinished");
  await says("771 of 771 configurations, 100,000 runs");
  const first = await column(NAME);
  assert.equal(first.length, 30);
  assert.ok((await page.locator("*").count()) < 10_000);
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("Page 2 of 26").waitFor();
  assert.notDeepEqual(await column(NAME), first);
  await choose("form", "stateful");
  await says("13 scenarios");
});
