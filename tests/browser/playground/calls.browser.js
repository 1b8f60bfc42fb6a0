// The Tool calls view: its banner, and the marks that link the text to the lists.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../../js/proxy/support.js";
import { openWith, PHONE } from "./inputs.js";
import { open } from "./support.js";

const callTo = (name, args) => `<tool_call>{"name": "${name}", "arguments": ${args}}</tool_call>`;
const TOOLS = JSON.stringify(["note", { name: "count", parameters: { properties: { n: { type: "integer" } } } }]);

test("the banner says that arguments fit only if there is a schema, and is not green on a guess", async (t) => {
  const tools = { text: callTo("count", '{"n": "3"}'), tools: TOOLS };
  const { page, editor, accessible } = await openWith(t, { view: "tools", tools });
  const banner = (tone, hasText) => page.locator(`.banner.tone-${tone}`, { hasText });
  await banner("safe", "The arguments fit their schema").waitFor();
  await editor("Model output").fill(callTo("note", '{"text": "hi"}'));
  assert.doesNotMatch(await banner("safe", 'no schema for "note"').innerText(), /fit/);
  await editor("Model output").fill(callTo("note", '{"text": "a "b" c"}'));
  await banner("guess", "1 call rescued, with a guess").waitFor();
  await accessible();
});

for (const [section, text, marked, row] of [
  ["Calls", `😀 Noted.\n${callTo("note", "{}")}`, /^<tool_call>.*\{\}\}/, /note\s+hermes/],
  ["Edits", `😀 Noted.\n${callTo("note", "{\"text\": 'hi'}")}`, /^'hi'$/, /single quotes/],
  ["Rejections", `😀 Noted.\n${callTo("nope", "{}")}`, /^<tool_call>.*\{\}\}/, /unknown-tool/],
  [
    "Mentions",
    '😀 I will not run [note(text="hi")] today.',
    /^\[note\(text="hi"\)\]?$/,
    /note\s+\S+\s+The (call|text)/,
  ],
]) {
  test(`a row of ${section} and its mark in the text are linked both ways`, async (t) => {
    const { page, region, accessible } = await openWith(t, { view: "tools", tools: { text } });
    const [button, active] = [region(section).getByRole("button", { name: row }), page.locator(".mark.is-active")];
    await button.focus();
    await eventually(async () => marked.test((await active.allTextContents()).join("")));
    await accessible();
    const { x, y, height } = await active.first().evaluate((mark) => mark.getClientRects()[0].toJSON());
    await page
      .locator(".cm-line")
      .first()
      .click({ position: { x: 8, y: 8 } });
    await active.waitFor({ state: "detached" });
    await page.mouse.click(x + 12, y + height / 2);
    await button.and(page.locator("[aria-current=true]")).waitFor();
  });
}

test("a mention has its reason, and is an answer only in a plain chat", async (t) => {
  const { page, region, says, example, accessible } = await open(t, { ...PHONE, colorScheme: "dark" });
  await example("Only a mention");
  await says("No tool call");
  assert.match(await region("Result").innerText(), /1 call is only mentioned/);
  assert.match(await region("Mentions").innerText(), /get_weather\s+\S+\s+The .+\./);
  assert.match(await region("Guardrails").innerText(), /answer\s+Show the text/);
  await accessible();
  await page.getByRole("combobox", { name: "Terminal tool" }).selectOption("answer");
  await region("Guardrails").filter({ hasText: "ask the model again" }).waitFor();
});

test("a call in the reasoning field is marked there, and runs only if the reply has no text", async (t) => {
  const { page, editor, region, says, holds, example, accessible } = await open(t);
  await example("A call in the reasoning field");
  await holds("Arguments of call 1", { city: "Accra", days: 2 });
  assert.equal(await editor("Reasoning field").locator(".mark.tone-safe").innerText(), '"2"');
  assert.equal(await region("Edits").locator("del").innerText(), '"2"');
  assert.match(await region("Guardrails").innerText(), /execute/);
  await accessible();
  await editor("Model output").fill("It is sunny.");
  await says("No tool call");
  await eventually(async () => (await page.locator(".mark").count()) === 0);
  assert.match(await region("Guardrails").innerText(), /may force the next reply to call get_weather/);
});
