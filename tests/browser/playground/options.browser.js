// The library's options in the page, in a link and in the copied code.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually } from "../../js/proxy/support.js";
import { run } from "../../package/support.js";
import { openWith } from "./inputs.js";
import { home, open, project } from "./support.js";

const choose = (page, name, value) => page.getByRole("combobox", { name }).selectOption(value);

async function copied({ page, press, clipboard }, button) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await press(button);
  await eventually(clipboard);
  return clipboard();
}

async function outputOfCopiedCode(playground) {
  writeFileSync(join(project, "copied.js"), await copied(playground, "Copy as TypeScript"));
  return run(project, process.execPath, ["copied.js"]);
}

test("a stream that ends in a refusal shows no data", async (t) => {
  const { page, region, says, holds, accessible } = await openWith(t, {
    view: "stream",
    repair: { text: '{"a":1,"b": 3 + 4}' },
  });
  await says("Refused");
  assert.equal(await region("Value so far").count(), 0);
  await accessible();
  await page.getByRole("slider").fill("5");
  await holds("Value so far", { a: 1 });
});

for (const view of ["repair", "stream"]) {
  test(`the ${view} view can refuse a cut, and so does its copied code`, async (t) => {
    const playground = await openWith(t, { view, repair: { text: '["a", "b' } });
    await playground.says("Repaired");
    await choose(playground.page, "Truncation", "refuse");
    await playground.says("Refused");
    assert.match(await outputOfCopiedCode(playground), /reason: 'truncated'/);
    await playground.accessible();
  });
}

test("a time with no zone is refused with a retry prompt, until a time zone is chosen", async (t) => {
  const playground = await open(t, { timezoneId: "Asia/Tokyo" });
  const { page, region, says, holds, example, accessible } = playground;
  await example("A time with no zone");
  await says("Refused");
  assert.match(await region("Retry prompt").innerText(), /starts: expected an ISO 8601 date-time/);
  await accessible();
  await choose(page, "Time zone", "local");
  await holds("Data", { starts: "2025-03-03T00:30:00.000Z" });
  await choose(page, "Time zone", "utc");
  await holds("Data", { starts: "2025-03-03T09:30:00.000Z" });
  assert.match(await outputOfCopiedCode(playground), /starts: 2025-03-03T09:30:00.000Z/);
});

test("the example of lenient readings has them switched on", async (t) => {
  const { holds, example } = await open(t);
  await example("Values in words");
  await holds("Data", { paid: true, total: 1200.5, due: "2025-03-03", tax: null });
});

test("a stored link of version 3 opens with its settings, which the copied code has too", async (t) => {
  const stored = readFileSync(new URL("../../stored/playground-3.txt", import.meta.url), "utf8").trim();
  const playground = await open(t, { url: home + stored });
  const { page, editor, says, holds } = playground;
  await holds("Arguments of call 1", { at: "2025-03-03T10:00:00.000Z" });
  assert.match(await outputOfCopiedCode(playground), /^execute.*at: 2025-03-03T10:00:00.000Z/s);
  await editor("Model output").fill("It is set.");
  assert.match(await outputOfCopiedCode(playground), /^answer It is set\./);
  await page.getByRole("tab", { name: "Repair" }).click();
  await says("Refused");
  const values = ["Finish reason", "Truncation", "Time zone"].map((name) =>
    page.getByRole("combobox", { name }).inputValue(),
  );
  assert.deepEqual(await Promise.all(values), ["content_filter", "refuse", "utc"]);
});

test("a link has version 3 only while it has a setting that needs it", async (t) => {
  const playground = await open(t);
  const { page, editor } = playground;
  const version = async () => new URL(await copied(playground, "Share")).hash.split(".")[0];
  for (const [view, name, value, usual] of [
    ["Repair", "Truncation", "refuse", "recover"],
    ["Repair", "Time zone", "utc", ""],
    ["Tool calls", "Time zone", "local", ""],
    ["Tool calls", "Finish reason", "content_filter", "stop"],
    ["Tool calls", "Terminal tool", "", "answer"],
  ]) {
    await page.getByRole("tab", { name: view }).click();
    await choose(page, name, value);
    assert.equal(await version(), "#v3", name);
    await choose(page, name, usual);
    assert.equal(await version(), "#v1", name);
  }
  await page.locator("summary", { hasText: "Reasoning field" }).click();
  await editor("Reasoning field").fill("Hmm.");
  assert.equal(await version(), "#v3");
});
