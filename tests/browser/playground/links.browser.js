// Share links, and the links that `llmend replay` prints.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { linesOf, recorded } from "../../js/proxy/record-support.js";
import { eventually, WEATHER } from "../../js/proxy/support.js";
import { cli, home, open } from "./support.js";

test("a share link opens what was shared, and so does a stored one of version 1", async (t) => {
  const first = await open(t);
  await first.editor("JSON Schema").fill("");
  await first.editor("Model output").fill("{雪: '😀'}");
  await first.press("Share");
  await first.page.getByText("Link copied").waitFor();
  await (await open(t, { url: await first.clipboard() })).holds("Data", { 雪: "😀" });
  await first.editor("Model output").fill("[]");
  await eventually(() => first.page.url() === home);

  const stored = readFileSync(new URL("../../stored/playground-1.txt", import.meta.url), "utf8").trim();
  const { page, holds, says } = await open(t, { url: home + stored });
  await holds("Arguments of call 1", { text: "Hi" });
  assert.equal(await page.getByRole("combobox", { name: "Finish reason" }).inputValue(), "length");
  assert.ok(await page.getByRole("checkbox", { name: "Require search" }).isChecked());
  await page.getByRole("tab", { name: "Repair" }).click();
  await says("Repaired");
  await holds("Data", { count: 3 });
  assert.equal(await page.getByRole("checkbox", { name: "strip-fences" }).isChecked(), false);
  assert.equal(await page.getByRole("combobox", { name: "Highest risk" }).inputValue(), "guess");
});

test("a lenient reading has a switch, and is kept in a link and in the copied code", async (t) => {
  const stored = readFileSync(new URL("../../stored/playground-2.txt", import.meta.url), "utf8").trim();
  const { page, holds, press, clipboard } = await open(t, { url: home + stored });
  await holds("Partial data", { paid: true, total: "$1,200.75" });
  await page.getByRole("checkbox", { name: "numbers" }).check();
  await holds("Data", { paid: true, total: 1200.75 });
  await press("Copy as TypeScript");
  await eventually(async () => (await clipboard()).includes('lenient: ["booleans","numbers"]'));
  await press("Share");
  await eventually(async () => (await clipboard()).includes("#v2."));
  await (await open(t, { url: await clipboard() })).holds("Data", { paid: true, total: 1200.75 });
});

const linkTo = (request, record) =>
  String(
    spawnSync(process.execPath, [cli, "replay", "-", "--link", request, "--playground-url", home], { input: record })
      .stdout,
  );

test("a real model's recorded failure opens by the link that `llmend replay` prints", async (t) => {
  const record = readFileSync(new URL("../../stored/record-1.jsonl", import.meta.url));
  const { page, editor, region, says } = await open(t, { url: linkTo("2", record) });
  await says("1 call rejected");
  assert.equal(await editor("Model output").innerText(), "```python\nget_weather(city");
  assert.match(await editor("Tools").innerText(), /Get the weather in a city/);
  assert.equal(await page.getByRole("combobox", { name: "Finish reason" }).inputValue(), "length");
  assert.match(await region("Rejections").innerText(), /get_weather was cut off/);
});

test("recorded JSON opens with its schema and its finish reason, which the repair heeds", async (t) => {
  const proxy = recorded([{ text: '{"city": "Oslo", "days": 1', finish: "length" }]);
  await proxy.chat({
    response_format: { type: "json_schema", json_schema: { name: "it", schema: WEATHER.parameters } },
  });
  const { page, holds, region } = await open(t, { url: linkTo("1", linesOf(await proxy.records(1))) });
  await holds("JSON Schema", WEATHER.parameters);
  const cut = region("Edits").getByText("was cut off");
  await cut.waitFor();
  await page.getByRole("combobox", { name: "Finish reason" }).selectOption("stop");
  await cut.waitFor({ state: "detached" });
  await holds("Data", { city: "Oslo", days: 1 });
});

test("a broken share link gets a message, and the text is kept", async (t) => {
  const { page, editor, press } = await open(t);
  await editor("Model output").fill("[1, 2");
  const holding = (content) => `#v1.${deflateSync(content).toString("base64url")}`;
  for (const [fragment, message] of [
    ["#v1.eJxLTEoGAA", /damaged/],
    ["#what", /damaged/],
    [holding('{"view":"repair"}'), /damaged/],
    [holding(Buffer.alloc(5e7)), /limit of 40 MiB/],
    ["#v99.abc", /version 99/],
  ]) {
    await page.evaluate((hash) => location.assign(hash), fragment);
    await page.getByRole("alert").filter({ hasText: message }).waitFor();
    assert.equal(await editor("Model output").textContent(), "[1, 2");
    await press("Dismiss");
  }
});
