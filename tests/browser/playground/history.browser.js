// The history of replaced text.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stored } from "./stored.js";
import { open } from "./support.js";

const rowsOf = (page) => page.getByRole("dialog").getByRole("listitem");

test("after an example, a switch and another example, the typed text is what comes back", async (t) => {
  const { page, editor, press, reads, example, accessible } = await open(t);
  await editor("Model output").fill("{mine: 1}");
  await example("A refusal");
  await page.getByRole("checkbox", { name: "coerce-types" }).uncheck();
  await example("A list that grows").then(accessible);
  await press("Bring it back");
  await reads("Model output", "{mine: 1}");
  assert.equal(await page.getByRole("tab", { selected: true }).innerText(), "Repair");
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("the alert about replaced text goes once undo has brought the text back", async (t) => {
  const { page, editor, reads, alerts, example } = await open(t);
  await editor("Model output").fill("{mine: 1}");
  await example("A refusal");
  await alerts("Your own text has been replaced");
  await editor("Model output").press("ControlOrMeta+z");
  await reads("Model output", "{mine: 1}");
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("an example of another view replaces nothing and raises no alert, and an alert can be dismissed", async (t) => {
  const { page, editor, press, says, reads, view, alerts, example, accessible } = await open(t);
  await editor("Model output").fill("{mine: 1}");
  await example("A cut-off call");
  await says("1 call rejected").then(accessible);
  assert.equal(await page.getByRole("alert").count(), 0);
  await view("Repair");
  await reads("Model output", "{mine: 1}");
  await example("A refusal");
  await alerts("Your own text has been replaced");
  await press("Dismiss");
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("the history survives a reload, keeps what a restore replaces, and loses only what is deleted", async (t) => {
  const { page, editor, press, reads, example, accessible } = await open(t);
  const markup = "<img src=x onerror=console.error(1)>";
  await editor("Model output").fill(markup);
  await example("A refusal");
  await editor("Model output").fill("[2]");
  await page.reload();
  await press("History");
  await rowsOf(page).filter({ hasText: "Replaced by an example" }).filter({ hasText: markup }).waitFor();
  await accessible();
  await press("Restore");
  await reads("Model output", markup);
  await press("History");
  await rowsOf(page)
    .filter({ hasText: /Replaced from History.*\[2\]/s })
    .waitFor();
  await press("Delete");
  await page.getByText("no other text to bring back").waitFor();
  assert.doesNotMatch(JSON.stringify(await stored(page)), /\[2\]/);
});

test("the oldest entries give way, but never typed text to other text", async (t) => {
  const { page, editor, press } = await open(t);
  await editor("Model output").fill("[]");
  const [own] = Object.values(await stored(page));
  const entry = (time) => {
    const workspace = { ...own.workspace, repair: { ...own.workspace.repair, text: `text ${time}.` } };
    return [time, { ...own, time, workspace, typed: time === 0 ? own.typed : [], replacedBy: "model" }];
  };
  await stored(page, Object.fromEntries(Array.from({ length: 53 }, (_, time) => entry(time))));
  await press("History");
  await rowsOf(page).filter({ hasText: "text 0." }).waitFor();
  const all = await stored(page);
  assert.deepEqual([await rowsOf(page).count(), 1 in all, 2 in all, 3 in all], [51, false, false, true]);
});

test("an edit after playback shows its result, and comes back after an example", async (t) => {
  const { editor, press, says, holds, view, example } = await open(t);
  await editor("JSON Schema").fill("");
  await editor("Model output").fill("[1,]");
  await view("Stream");
  await says("Repaired with");
  await editor("Model output").fill("[1, 2, 3, 4, 5, 6,]");
  await holds("Value so far", [1, 2, 3, 4, 5, 6]);
  await example("A list that grows");
  await press("Bring it back");
  await holds("Value so far", [1, 2, 3, 4, 5, 6]);
});
