// The Repair view's list of strategies: their order, their switches and what each did.
import assert from "node:assert/strict";
import { test } from "node:test";
import { STRATEGIES } from "../../js/support.js";
import { openWith } from "./inputs.js";
import { open } from "./support.js";

const SCHEMA = JSON.stringify({
  type: "object",
  properties: { orderId: { type: "integer" } },
  required: ["orderId"],
  additionalProperties: false,
});

const stepOf = (page, name) => page.getByRole("listitem").filter({ has: page.getByRole("checkbox", { name }) });
const listed = (region) => region("Strategies").locator("label code").allInnerTexts();

test("a schema strategy moves to the top of its group, and the page says why it goes no further", async (t) => {
  const { page, region, press, says, accessible } = await open(t);
  await says("Repaired");
  await press("Move fuzzy-match-keys up");
  const up = page.getByRole("button", { name: "Move fuzzy-match-keys up", disabled: true });
  await up.press("Enter");
  assert.deepEqual(await listed(region), STRATEGIES.with(3, "fuzzy-match-keys").with(4, "coerce-types"));
  assert.match(await region("Strategies").innerText(), /parsed JSON, so they cannot move above the text strategies/);
  // It now runs before `coerce-types`, so its diff still has the quoted number.
  await stepOf(page, "fuzzy-match-keys").locator(".diff", { hasText: '"1042"' }).waitFor();
  await page.getByRole("button", { name: "Move fix-json-syntax down", disabled: true }).waitFor();
  await accessible();
});

test("a link with the strategies in any order shows the order in which they run", async (t) => {
  const strategies = STRATEGIES.toReversed().map((name) => ({ name, isOn: true }));
  const { region, holds } = await openWith(t, { repair: { text: "{order_id: '7'}", schema: SCHEMA, strategies } });
  await holds("Data", { orderId: 7 });
  assert.deepEqual(await listed(region), [...STRATEGIES.slice(0, 3).reverse(), ...STRATEGIES.slice(3).reverse()]);
});

test("the opening sample's fence is under strip-fences, and in the analysis", async (t) => {
  const { page, region, accessible } = await open(t);
  await stepOf(page, "strip-fences").locator("del", { hasText: "```json" }).waitFor();
  assert.match(await region("Analysis").innerText(), /in a fence.*fence-wrapper/s);
  await accessible();
});

for (const [name, text, message, alsoOff] of [
  // `extract-json` would cut the value out of a fence too.
  ["strip-fences", '```json\n{"orderId": 7}\n```', /needs the strategy strip-fences/, "extract-json"],
  ["extract-json", 'Here it is: {"orderId": 7}', /needs the strategy extract-json/],
  ["fix-json-syntax", "{orderId: 7}", /needs the strategy fix-json-syntax/],
  ["coerce-types", '{"orderId": "7"}', /expected an integer/],
  ["fuzzy-match-keys", '{"order_id": 7}', /orderId: is required/],
  ["remove-extra-fields", '{"orderId": 7, "gift": true}', /gift: is not an allowed key/],
]) {
  test(`with ${name} off, the error is beside that switch and no other`, async (t) => {
    const { page, region, says, holds, accessible } = await openWith(t, { repair: { text, schema: SCHEMA } });
    await holds("Data", { orderId: 7 });
    const statuses = () => region("Strategies").locator(".step-status").allInnerTexts();
    assert.deepEqual(
      await statuses(),
      STRATEGIES.map((it) => (it === name ? "" : "not needed")),
    );
    for (const off of [alsoOff ?? name, name]) await page.getByRole("checkbox", { name: off }).uncheck();
    await says("Refused");
    assert.match(await stepOf(page, name).locator(".step-error").innerText(), message);
    assert.equal(await page.locator(".step-error").count(), 1);
    assert.match(await stepOf(page, name).innerText(), /off, but needed/);
    assert.doesNotMatch((await statuses()).join(), /no change|not needed/);
    await accessible();
  });
}

for (const [cause, repair, statuses, blamed] of [
  [
    "a syntax error",
    { text: '{"orderId": 3 + 4}' },
    [...Array(3).fill("made no edit"), ...Array(3).fill("not reached")],
    [],
  ],
  ["a missing key", { text: "{}" }, Array(6).fill("made no edit"), []],
  [
    "too risky an edit",
    { text: '{"orderId": 7, "gift": 1}', maxRisk: "safe" },
    [...Array(5).fill("made no edit"), ""],
    ["remove-extra-fields"],
  ],
]) {
  test(`after ${cause}, only a strategy that caused the refusal has the error`, async (t) => {
    const { page, says } = await openWith(t, { repair: { ...repair, schema: SCHEMA } });
    await says("Refused");
    assert.deepEqual(await page.locator(".step-status").allInnerTexts(), statuses);
    assert.deepEqual(await page.locator(".step:has(.step-error) label").allInnerTexts(), blamed);
  });
}
