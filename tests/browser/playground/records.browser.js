// A file from `llmend proxy --record`, dropped on the page or chosen.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { linesOf, recorded } from "../../js/proxy/record-support.js";
import { eventually, WEATHER } from "../../js/proxy/support.js";
import { open } from "./support.js";

const RECORD = readFileSync(new URL("../../stored/record-1.jsonl", import.meta.url), "utf8");
const LINES = RECORD.trimEnd().split("\n");

const rowsOf = (page) => page.getByRole("dialog").getByRole("listitem");

/** Onto the editor, which would otherwise paste the file into its text. */
async function drop({ page, editor }, name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (unit) => unit.charCodeAt(0))], name));
      return transfer;
    },
    [name, Buffer.from(content).toString("base64")],
  );
  await editor("Model output").dispatchEvent("dragover", { dataTransfer });
  await page.getByText("Drop a record").waitFor();
  await editor("Model output").dispatchEvent("drop", { dataTransfer });
}

async function choose({ page, press }, content) {
  await press("Records");
  await page
    .getByLabel(/Choose .* file/)
    .setInputFiles({ name: "it.jsonl", mimeType: "", buffer: Buffer.from(content) });
}

test("a dropped record is listed, and a reply opens in its view with a way back", async (t) => {
  const tab = await open(t, { viewport: { width: 390, height: 844 } });
  const { page, editor, press, says, reads, view, accessible } = tab;
  await view("Tool calls");
  await editor("Model output").fill("mine");
  await view("Repair");
  await drop(tab, "record.jsonl", RECORD);
  const row = rowsOf(page).nth(1);
  await row.getByRole("button", { name: "Reply 2" }).waitFor();
  assert.equal(await rowsOf(page).count(), LINES.length);
  assert.match(await row.innerText(), /Line 2\s+exhausted\s+Dec 31, 2026.*any.*no usable reply/s);
  await accessible();
  await row.getByRole("button", { name: /Line 2/ }).click();
  await says("1 call rejected");
  assert.equal(await editor("Model output").innerText(), "```python\nget_weather(city");
  assert.equal(await page.getByRole("combobox", { name: "Finish reason" }).inputValue(), "length");
  await press("Bring it back");
  await reads("Model output", "mine");
});

test("a chosen record gives each reply of a retry, in Repair with the request's schema", async (t) => {
  const proxy = recorded(["No JSON here.", "{city: 'Oslo'}"]);
  await proxy.chat({
    response_format: { type: "json_schema", json_schema: { name: "it", schema: WEATHER.parameters } },
  });
  const tab = await open(t);
  await tab.view("Tool calls");
  await choose(tab, linesOf(await proxy.records(1)));
  await tab.press("Reply 2");
  await tab.holds("Data", { city: "Oslo" });
  await tab.holds("JSON Schema", WEATHER.parameters);
  await tab.press("Records");
  await tab.press("Reply 1");
  await tab.reads("Model output", "No JSON here.");
});

test("a recorded reply brings its separate reasoning into the Tool calls view", async (t) => {
  const proxy = recorded([{ reasoning: "Oslo, I think.", calls: [["get_weather", { city: "Oslo" }]] }]);
  await proxy.chat({ tools: [{ type: "function", function: WEATHER }] });
  const tab = await open(t);
  await choose(tab, linesOf(await proxy.records(1)));
  await tab.press("Reply 1");
  await tab.holds("Arguments of call 1", { city: "Oslo" });
  await tab.reads("Reasoning field", "Oslo, I think.");
});

test("a BOM, CRLF, blank lines and UTF-16 change nothing, and a bad line is named and skipped", async (t) => {
  const tab = await open(t);
  const saved = `\uFEFF${LINES.join("\r\n\r\n")}\r\n`;
  for (const [name, content, skipped] of [
    ["bom.jsonl", saved, []],
    ["utf-16.jsonl", Buffer.from(saved, "utf16le"), []],
    ["cut.jsonl", RECORD + LINES[0].slice(0, 500), [`Line ${LINES.length + 1} was skipped: it is cut short.`]],
    ["newer.jsonl", `{"record":2}\n${RECORD}`, ["Line 1 was skipped: its version is 2, which needs a newer llmend."]],
  ]) {
    await drop(tab, name, content);
    await tab.page.getByText(`${name} has ${LINES.length} exchanges`).waitFor();
    assert.deepEqual(await tab.page.getByText("was skipped").allInnerTexts(), skipped);
    await tab.press("Close");
  }
});

test("a file that is no record gets a message, and the text stays", async (t) => {
  const tab = await open(t);
  await tab.editor("Model output").fill("mine");
  for (const [name, content, cause] of [
    ["notes.txt", "Some notes\n", "Line 1: it is not JSON"],
    ["data.json", '{"a": 1}', "not written by llmend proxy --record"],
    ["photo.png", Buffer.from([0x89, 0x50, 0x4e, 0x47]), "not valid UTF-8"],
    ["empty.jsonl", "", "It is empty"],
  ]) {
    await drop(tab, name, content);
    await tab.alerts(new RegExp(`${name} is not a record.*${cause}`));
    assert.equal(await tab.editor("Model output").textContent(), "mine");
  }
  await tab.accessible();
});

test("a large record is shown a page at a time, and can be narrowed to one outcome", async (t) => {
  const tab = await open(t);
  const { page, press, says } = tab;
  await choose(tab, `${`${LINES[0]}\n`.repeat(3000)}${LINES[1]}`);
  await page.getByText("3,001 exchanges").waitFor();
  assert.equal(await rowsOf(page).count(), 20);
  await press("Next exchanges");
  await page.getByText("Line 21", { exact: true }).waitFor();
  await page.getByRole("combobox", { name: "Page of exchanges" }).selectOption("99");
  await page.getByText("Line 2000", { exact: true }).waitFor();
  await page.getByRole("combobox", { name: "Outcome" }).selectOption("exhausted");
  await eventually(async () => (await rowsOf(page).count()) === 1);
  await press("Line 3001");
  await says("1 call rejected");
});
