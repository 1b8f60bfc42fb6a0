// The Repair, Tool calls and Stream views.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually } from "../../js/proxy/support.js";
import { run } from "../../package/support.js";
import { open, project } from "./support.js";

test("it opens on a repair, with its data, edits, steps and analysis", async (t) => {
  const { page, region, says } = await open(t);
  await says("Repaired with 11 edits");
  assert.equal(page.workers().length, 1);
  assert.match(await region("Data").innerText(), /"orderId": 1042/);
  assert.match(await region("Result").innerText(), /JSON\.parse throws: Unexpected token/);
  assert.match(await region("Analysis").innerText(), /trailing-comma/);
  const step = region("Strategies").getByRole("listitem").filter({ hasText: "fuzzy-match-keys" });
  assert.deepEqual(
    [await step.locator("del").innerText(), await step.locator("ins").innerText()],
    ["order_id", "orderId"],
  );
});

test("an edit and its place in the input are linked both ways", async (t) => {
  const { page, region } = await open(t);
  await region("Edits")
    .getByRole("button", { name: /Removed a comment/ })
    .focus();
  await page.locator(".mark.is-active", { hasText: "// on offer" }).waitFor();
  const mark = () => page.locator(".mark", { hasText: "Shipped" });
  await mark().hover();
  await region("Edits").locator("[aria-current=true]", { hasText: "allowed value" }).waitFor();
  await mark().hover({ position: { x: 20, y: 6 } });
  assert.match(await page.locator(".mark-tooltip").innerText(), /safe\s*Read "Shipped" as/);
});

test("strategies can be switched and reordered, and a refusal shows its fields and partial data", async (t) => {
  const { page, region, press, says } = await open(t);
  await press("Move fuzzy-match-keys up");
  const names = () => region("Strategies").locator("label code").allInnerTexts();
  await eventually(async () => (await names())[3] === "fuzzy-match-keys");
  await eventually(() => page.evaluate(() => document.activeElement.ariaLabel === "Move fuzzy-match-keys up"));
  await page.getByRole("checkbox", { name: "coerce-types" }).uncheck();
  await says("Refused");
  assert.match(await region("Field errors").innerText(), /orderId.*expected.*integer/s);
  assert.match(await region("Partial data").innerText(), /"orderId": "1042"/);
});

test("markup stays text, and a broken schema gets a message in its place", async (t) => {
  const { page, editor, holds, says } = await open(t);
  const markup = "<img src=x onerror=console.error(1)>";
  await editor("JSON Schema").fill("");
  await editor("Model output").fill(`${markup} {a: '${markup}'}`);
  await holds("Data", { a: markup });
  assert.equal(await page.locator("main img[src]").count(), 0);
  for (const [schema, message] of [
    ['{"type": ', /must be valid JSON/],
    ['{"type": "nope"}', /unusable at type: "nope"/],
  ]) {
    await editor("JSON Schema").fill(schema);
    await page.getByRole("alert").filter({ hasText: message }).waitFor();
    await says("Correct the schema");
    assert.equal(await editor("JSON Schema").innerText(), schema);
  }
  assert.match(await editor("Model output").innerText(), /onerror/);
});

test("typing goes on while a megabyte is repaired", async (t) => {
  const { page, editor, says } = await open(t);
  await editor("JSON Schema").fill("");
  await page.evaluate(
    (text) => navigator.clipboard.writeText(text),
    `[\n${"{id: 1, name: 'Somebody',},\n".repeat(38_000)}`,
  );
  await editor("Model output").press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
  await page.keyboard.type("7]");
  await says("Repaired with 152,000 edits");
  assert.ok((await page.locator("*").count()) < 5000, "only what is in sight is drawn");
});

test("the Tool calls view shows calls, rejections and what Guardrails does", async (t) => {
  const { page, editor, region, says, holds, example } = await open(t);
  await page.getByRole("tab", { name: "Repair" }).press("ArrowRight");
  await holds("Arguments of call 1", { city: "Oslo", days: 3 });
  assert.match(await region("Calls").innerText(), /get_weather\s+hermes/);
  assert.match(await region("Guardrails").innerText(), /execute/);
  await example("A cut-off call");
  await says("1 call rejected");
  assert.match(await region("Rejections").innerText(), /truncated/);
  await example("Answering too early");
  await region("Guardrails")
    .filter({ hasText: /step_blocked.*too early to call answer/ })
    .waitFor();
  await page.getByRole("checkbox", { name: "Require get_weather" }).uncheck();
  await region("Guardrails").filter({ hasText: "execute" }).waitFor();
  await editor("Tools").fill("[1]");
  await says("Correct the tools");
  await editor("Tools").fill("[]");
  await page.getByRole("alert").filter({ hasText: "at least one tool" }).waitFor();
});

test("the Stream view plays to the end, and scrubs back", async (t) => {
  const { page, press, says, holds, example } = await open(t);
  await example("A list that grows");
  await page.getByRole("combobox", { name: "Speed" }).selectOption("100");
  await says("Repaired with");
  await page.getByRole("slider").fill("24");
  await says("still writing");
  await holds("Value so far", [{ title: "Middl" }]);
  await press("Play");
  await says("Repaired with");
});

test("the code that is copied runs", async (t) => {
  const { page, press, clipboard } = await open(t);
  for (const [view, expected] of [
    ["Repair", /orderId: 1042/],
    ["Tool calls", /execute.*Oslo/s],
    ["Stream", /orderId: 1042/],
  ]) {
    await page.getByRole("tab", { name: view }).click();
    await page.evaluate(() => navigator.clipboard.writeText(""));
    await press("Copy as TypeScript");
    await eventually(clipboard);
    writeFileSync(join(project, "copied.js"), await clipboard());
    assert.match(run(project, process.execPath, ["copied.js"]), expected);
  }
});
