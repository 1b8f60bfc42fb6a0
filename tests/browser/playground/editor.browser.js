// The model's text in its editor: line endings, and scrolling to a refusal.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../../js/proxy/support.js";
import { isInSight, openWith } from "./inputs.js";

const FAR_DOWN = `[\n${"1,\n".repeat(300)}3 + 4,\n${"2,\n".repeat(300)}5]`;

async function paste({ page, editor }, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await editor("Model output").press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
}

/** The text as the page holds it, which the copied code has as a JSON string. */
async function heldText({ page, press, clipboard }) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await press("Copy as TypeScript");
  await eventually(clipboard);
  return JSON.parse((await clipboard()).match(/const input = (.*);/)[1]);
}

test("CRLF is one line break, marks stay in place, and the text is not altered", async (t) => {
  const playground = await openWith(t, { repair: { text: "[]" } });
  const { page, says, holds, accessible } = playground;
  await says("Valid");
  await paste(playground, "{\r\n  a: 1,\r\n  \"b\": 'x'\r\n}\r\n");
  await holds("Data", { a: 1, b: "x" });
  assert.deepEqual(await page.locator(".mark").allTextContents(), ["a", "'x'"]);
  assert.equal(await page.locator(".cm-specialChar").count(), 0);
  await accessible();

  // Typing at the end of a line goes before its CR, an arrow key steps over the pair, and Backspace removes both.
  for (const key of ["ControlOrMeta+Home", "End", "Space", "ArrowRight", "ArrowDown", "Backspace"])
    await page.keyboard.press(key);
  assert.equal(await heldText(playground), "{ \r\n  a: 1,  \"b\": 'x'\r\n}\r\n");
});

test("a click past the end of a CRLF line puts the cursor on that line", async (t) => {
  const playground = await openWith(t, { repair: { text: "[1,\r\n2,\r\n3]" } });
  const { page, editor, says } = playground;
  await says("Valid");
  await editor("Model output").locator(".cm-line").first().click();
  // The keys still take the pair as one character after a click.
  for (const key of ["Space", "Delete"]) await page.keyboard.press(key);
  assert.equal(await heldText(playground), "[1, 2,\r\n3]");
});

test("an edit of a line break has a mark that can be seen", async (t) => {
  const { page, holds } = await openWith(t, { repair: { text: '["a\r\nb"]' } });
  await holds("Data", ["a\r\nb"]);
  assert.ok(await isInSight(page.locator(".mark")));
});

test("a CR with no LF after it is still shown", async (t) => {
  const { page, holds } = await openWith(t, { repair: { text: "[1,\r2,\r\n3]" } });
  await holds("Data", [1, 2, 3]);
  assert.equal(await page.locator(".cm-specialChar").count(), 1);
});

test("a refusal far down is scrolled into view after a paste, but not while the user types", async (t) => {
  const playground = await openWith(t, { repair: { text: "[]" } });
  const { page, region, press, says, accessible } = playground;
  const refusalIsInSight = () => isInSight(page.locator(".mark.tone-error"));
  await says("Valid");
  await paste(playground, FAR_DOWN);
  await eventually(refusalIsInSight);
  await accessible();

  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.press("Enter");
  await region("Result").filter({ hasText: "line 303" }).waitFor();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  assert.equal(await refusalIsInSight(), false);
  await press("Show this place in the text");
  await eventually(refusalIsInSight);
});

for (const [what, workspace] of Object.entries({
  "in one long line": { repair: { text: `[${"1, ".repeat(5000)}3 + 4, ${"2, ".repeat(5000)}5]` } },
  "at the end of a stream": { view: "stream", repair: { text: FAR_DOWN } },
  "of a call": {
    view: "tools",
    tools: { text: `${"A line.\n".repeat(300)}<tool_call>{"name": "nope", "arguments": {}}</tool_call>` },
  },
})) {
  test(`a refusal ${what} is scrolled into view`, async (t) => {
    const { page } = await openWith(t, workspace, { reducedMotion: "reduce" });
    await eventually(() => isInSight(page.locator(".mark.tone-error")));
  });
}

test("selecting all the text to paste over it leaves the verdict in sight", async (t) => {
  const { page, editor, says } = await openWith(t, { repair: { text: `[${"'a',".repeat(18)}1] Thanks!` } });
  await says("Repaired");
  await editor("Model output").press("ControlOrMeta+a");
  // A row scrolls into view a frame after it is chosen.
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  assert.ok(await isInSight(page.locator(".banner")));
});

test("undo brings back text that was pasted over, even after a visit to another view", async (t) => {
  const playground = await openWith(t, { repair: { text: "mine" }, tools: { text: "my call" } });
  const { editor, view, reads, example } = playground;
  const undo = () => editor("Model output").press("ControlOrMeta+z");
  await paste(playground, "pasted");
  await view("Tool calls");
  await reads("Model output", "my call");
  await paste(playground, "pasted");
  await view("Stream");
  await undo();
  await reads("Model output", "mine");

  // The text of Tool calls is replaced while its editor is not on the page.
  await example("XML and Python");
  await editor("Model output").filter({ hasText: "get_weather" }).waitFor();
  await undo();
  await reads("Model output", "pasted");
  await undo();
  await reads("Model output", "my call");
});
