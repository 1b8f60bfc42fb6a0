// Long lists: every item can be reached, and a limit of the library is stated.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../../js/proxy/support.js";
import { isInSight, openWith, PHONE } from "./inputs.js";

/** It needs `count` edits, of which the last is lossy. */
const listNeeding = (count) => `[\n${Array.from({ length: count - 1 }, (_, index) => `'v${index}',\n`).join("")}NaN]`;
const callTo = (name, args) => `<tool_call>\n{"name": "${name}", "arguments": ${args}}\n</tool_call>\n`;
const repeated = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");

async function rowsOnAllPages(section, noun) {
  const [rows, next] = [[], section.getByRole("button", { name: `Next ${noun}` })];
  for (;;) {
    rows.push(...(await section.getByRole("listitem").allInnerTexts()));
    if (await next.isDisabled()) return rows;
    await next.click();
  }
}

test("all of 183 edits can be reached, the riskiest first", async (t) => {
  const { page, region, says, accessible } = await openWith(t, { repair: { text: listNeeding(183) } });
  await says("Repaired with 183 edits");
  await accessible();
  const rows = await rowsOnAllPages(region("Edits"), "edits");
  assert.equal(new Set(rows).size, 183);
  assert.match(rows[0], /lossy.*NaN/s);
  assert.match(rows.at(-1), /safe.*v181/s);
  await page.locator(".mark", { hasText: "'v1'" }).click();
  await region("Edits").locator("[aria-current=true]", { hasText: "'v1'" }).waitFor();
});

for (const [count, lastListed] of [
  [5000, "v4998"],
  [12_000, "v9999"],
]) {
  test(`the one lossy edit of ${count} is listed first, and leads to its place`, async (t) => {
    const { page, region, says } = await openWith(t, { repair: { text: listNeeding(count) } });
    await says(`Repaired with ${count.toLocaleString("en")} edits`);
    const first = region("Edits").getByRole("listitem").first();
    assert.match(await first.innerText(), /^lossy\s+Replaced a number that JSON cannot hold/);
    await first.click();
    await eventually(() => isInSight(page.locator(".mark.tone-lossy.is-active")));
    const pages = page.getByRole("combobox", { name: "Page of edits" });
    await pages.selectOption({ index: (await pages.locator("option").count()) - 1 });
    await region("Edits").getByRole("listitem").filter({ hasText: lastListed }).waitFor();
    assert.equal(/12,000 edits in all/.test(await region("Edits").innerText()), count > 10_000);
  });
}

test("on a phone, tabbing through the edits keeps the focused row in view", async (t) => {
  const { page, region, says, accessible } = await openWith(t, { repair: { text: listNeeding(183) } }, PHONE);
  await says("Repaired with 183 edits");
  await region("Edits").getByRole("button", { name: "Next edits" }).focus();
  for (const text of ["NaN", ...Array.from({ length: 19 }, (_, index) => `'v${index}'`)]) {
    await page.keyboard.press("Tab");
    // The editor has scrolled to the edit, so the page would have moved by now.
    await page.waitForFunction((text) => {
      const [mark, frame] = [".mark.is-active", ".cm-scroller"].map((it) => document.querySelector(it));
      const [inner, outer] = [mark?.getBoundingClientRect(), frame.getBoundingClientRect()];
      return mark?.textContent === text && inner.top >= outer.top && inner.bottom <= outer.bottom;
    }, text);
    assert.ok(await isInSight(page.locator(".mark-row:focus")), text);
  }
  await accessible();
});

test("all field errors can be reached, up to the library's limit", async (t) => {
  const schema = '{"type": "array", "items": {"type": "integer"}}';
  const { page, region, says } = await openWith(t, { repair: { text: JSON.stringify(Array(1200).fill("x")), schema } });
  await says("Refused");
  await page.getByRole("combobox", { name: "Page of field errors" }).selectOption("981–1,000");
  await region("Field errors")
    .filter({ hasText: /\[999\].*first 1,000 field errors/ })
    .waitFor();
});

test("all calls and their edits can be reached, the riskiest edit first", async (t) => {
  const text =
    repeated(120, (index) => callTo("note", `{"text": 'n${index}'}`)) + callTo("note", '{"text": "a "b" c"}');
  const { region, says, holds, accessible } = await openWith(t, { view: "tools", tools: { text } });
  await says("121 calls rescued");
  await accessible();
  assert.equal((await rowsOnAllPages(region("Calls"), "calls")).length, 121);
  await holds("Arguments of call 121", { text: 'a "b" c' });
  const edits = await rowsOnAllPages(region("Edits"), "edits");
  assert.match(edits[0], /^guess/);
  assert.match(edits.at(-1), /n119/);
});

test("past the library's limit on rejections, the page says that there may be more", async (t) => {
  const text = repeated(120, (index) => callTo(`unknown${index}`, "{}"));
  const { region, says } = await openWith(t, { view: "tools", tools: { text } });
  await says("At least 100 calls rejected");
  assert.match((await rowsOnAllPages(region("Rejections"), "rejections"))[99], /unknown99/);
  assert.match(await region("Rejections").innerText(), /first 100 rejections/);
});
