// The work that is kept in the browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { eventually } from "../../js/proxy/support.js";
import { stored } from "./stored.js";
import { home, open } from "./support.js";

const SAMPLE = JSON.parse(readFileSync(new URL("../../stored/playground-saved-1.json", import.meta.url), "utf8"));
const themeOf = (page) => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);

test("a reload keeps the texts, the settings, the view and the theme, until they are cleared", async (t) => {
  const { page, editor, press, reads, says, view, accessible } = await open(t);
  await editor("Model output").fill("{a: 1}");
  await editor("JSON Schema").fill('{"type": "object"}');
  await page.getByRole("checkbox", { name: "coerce-types" }).uncheck();
  await view("Tool calls");
  await editor("Tools").fill('["mine"]');
  await press("Theme");
  await page.reload();
  await reads("Tools", '["mine"]');
  assert.equal(await themeOf(page), "dark");
  await view("Repair");
  await reads("Model output", "{a: 1}");
  await reads("JSON Schema", '{"type": "object"}');
  assert.equal(await page.getByRole("checkbox", { name: "coerce-types" }).isChecked(), false);
  assert.equal(await page.getByRole("alert").count(), 0);

  await press("History");
  await press("Clear saved data").then(accessible);
  await Promise.all([page.waitForEvent("load"), press("Delete everything")]);
  await says("Repaired with");
  assert.deepEqual([await stored(page), await themeOf(page)], [{}, "light dark"]);
});

test("a reload in the same instant as a keystroke keeps it", async (t) => {
  const { page, editor, reads } = await open(t);
  const prompts = [];
  page.on("dialog", (dialog) => prompts.push(dialog.type()) && dialog.accept());
  for (const text of ["[1", "[2", "[3"]) {
    await editor("Model output").fill(text);
    await page.evaluate(() => addEventListener("keyup", () => location.reload()));
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("7")]);
    await reads("Model output", `${text}7`);
  }
  assert.deepEqual(prompts, []);
});

test("a text that is too large for localStorage survives a reload", async (t) => {
  const { page, editor } = await open(t);
  const text = `${"a long line of prose, ".repeat(40)}\n`.repeat(7000);
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await editor("Model output").press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
  await page.keyboard.type("end");
  await page.reload();
  await editor("Model output").press("ControlOrMeta+End");
  await page.keyboard.type("!");
  await eventually(async () => Object.values(await stored(page))[0].workspace.repair.text === `${text}end!`);
});

test("saved work of version 1 opens", async (t) => {
  const { page, editor, press, says, holds, reads, view } = await open(t);
  await says("Repaired");
  await stored(page, SAMPLE);
  await page.reload();
  await holds("Arguments of call 1", { text: "Hi" });
  assert.equal(await themeOf(page), "dark");
  await view("Repair");
  await holds("Data", { count: 3 });
  await press("Ask a model");
  assert.equal(await editor("Prompt").inputValue(), "Count to three.");
  await press("Close");
  await press("History");
  await press("Restore");
  await reads("Model output", "{earlier: 'text'}");
});

test("damaged or newer work is reported, is never overwritten, and can be downloaded", async (t) => {
  const { page, editor, press, reads, alerts, accessible } = await open(t);
  await editor("Model output").fill("[1]");
  const [[key, own]] = Object.entries(await stored(page));
  for (const [value, message] of [
    [{ ...own, version: 2 }, "needs a newer playground"],
    [{ ...own, workspace: { view: "repair" } }, "is damaged"],
  ]) {
    await stored(page, { [key]: value });
    await page.reload();
    await alerts(message);
    await editor("Model output").fill("[2]");
    await page.reload();
    await reads("Model output", "[2]");
    assert.deepEqual((await stored(page))[key], value);
  }
  await press("History");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
  assert.deepEqual(JSON.parse(readFileSync(await download.path(), "utf8")).workspace, { view: "repair" });
  await accessible();
  await press("Delete");
  await page.getByText("is damaged").first().waitFor({ state: "detached" });
  assert.equal((await stored(page))[key], undefined);
});

test("forbidden storage is reported, the history works without it, and leaving asks first", async (t) => {
  const before = () => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("Access is denied.", "SecurityError");
    };
  };
  const { page, editor, press, reads, alerts, example, accessible } = await open(t, { before });
  await alerts("Your work is not being saved").then(accessible);
  await editor("Model output").fill("[1]");
  await example("A refusal");
  await press("History");
  await press("Restore");
  await reads("Model output", "[1]");
  const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  assert.equal(dialog.type(), "beforeunload");
  await dialog.accept();
});

test("full storage is reported, and saving resumes when there is room", async (t) => {
  const { page, editor, reads, alerts } = await open(t);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: new URL(home).origin, quotaSize: 200_000 });
  // Random, since the browser compresses what it stores.
  await page.evaluate(() => navigator.clipboard.writeText(Array.from({ length: 50_000 }, Math.random).join("\n")));
  await editor("Model output").press("ControlOrMeta+v");
  await alerts("storage is full");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("7");
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: new URL(home).origin });
  await page.getByText("storage is full").waitFor({ state: "detached" });
  await page.reload();
  await reads("Model output", "7");
});

test("each of two tabs keeps its own work, and finds the other's in the history", async (t) => {
  const first = await open(t);
  await first.editor("Model output").fill("[1]");
  const second = await first.newTab();
  await second.reads("Model output", "[1]");
  await second.editor("Model output").fill("[2]");
  await first.editor("Model output").fill("[3]");
  await Promise.all([first.page.reload(), second.page.reload()]);
  await first.reads("Model output", "[3]");
  await second.reads("Model output", "[2]");
  await second.page.close();
  await first.press("History");
  await first.press("Restore");
  await first.reads("Model output", "[2]");
});

test("a link opened over saved work keeps that work, and a reload does not open the link over an edit", async (t) => {
  const link = home + readFileSync(new URL("../../stored/playground-2.txt", import.meta.url), "utf8").trim();
  const first = await open(t);
  await first.editor("Model output").fill("[1]");
  const { page, editor, press, reads, holds } = await first.newTab(link);
  await press("Bring it back");
  await reads("Model output", "[1]");

  await page.goto(link);
  await holds("Partial data", { paid: true, total: "$1,200.75" });
  await page.reload();
  await holds("Partial data", { paid: true, total: "$1,200.75" });
  assert.equal(await page.getByRole("alert").count(), 0);
  await editor("Model output").fill("[2]");
  await page.reload();
  await reads("Model output", "[2]");
});

test("the form of a model is kept, but no key is, wherever it was typed", async (t) => {
  const { page, editor, press } = await open(t);
  await press("Ask a model");
  await page.getByLabel("Key, if it needs one").fill("secret-1");
  for (const [typed, kept] of [
    ["http://127.0.0.1:1/secret-1/v1", "http://127.0.0.1:1"],
    ["secret-2", ""],
    ["http://secret-3:secret-4@127.0.0.1:1/v1?key=secret-5#secret-6", "http://127.0.0.1:1/v1"],
  ]) {
    await editor("Address").fill(typed);
    await editor("Prompt").fill(`To ${kept}`);
    await eventually(async () => Object.values(await stored(page))[0].question.prompts.repair === `To ${kept}`);
    assert.equal(Object.values(await stored(page))[0].question.address, kept);
  }
  const elsewhere = await page.evaluate(() => [{ ...localStorage }, { ...sessionStorage }, location.href]);
  assert.doesNotMatch(JSON.stringify([await stored(page), elsewhere]), /secret/);
  await page.reload();
  await press("Ask a model");
  assert.equal(await editor("Address").inputValue(), "http://127.0.0.1:1/v1");
  assert.equal(await page.getByLabel("Key, if it needs one").inputValue(), "");
});
