import assert from "node:assert/strict";
import { test } from "node:test";
import * as full from "llmend";
import * as lite from "llmend/lite";
import { z } from "zod";
import { allCases } from "../js/cases.js";
import { array, integer, object, random, string } from "../js/support.js";
import { outcomes } from "./exercise.js";

const UNCHECKED = /llmend\/lite cannot check the keyword "(.+?)".*Import from "llmend"/;

test("it has the same exports, and errors of one are errors of the other", () => {
  assert.deepEqual(Object.keys(lite), Object.keys(full));
  assert.throws(() => lite.repairSync(integer, "none"), full.UnrepairableError);
});

test("each case has the full entry's result, unless its schema is refused by a keyword that it has", () => {
  const [ours, theirs] = [lite, full].map((entry) => JSON.parse(outcomes(entry, allCases)));
  let refusals = 0;
  for (const [index, { id, schema, tools }] of allCases.entries()) {
    const keyword = ours[index].thrown?.match(UNCHECKED)?.[1];
    if (keyword) assert.ok(JSON.stringify(schema ?? tools).includes(`"${keyword}":`), id);
    else assert.deepEqual(ours[index], theirs[index], id);
    refusals += keyword ? 1 : 0;
  }
  assert.ok(refusals < allCases.length / 10, `${refusals} schemas were refused`);
});

test("a keyword that it cannot check is an error wherever a schema is taken", () => {
  const schema = object({ codes: array({ type: "string", pattern: "^[A-Z]+$" }) });
  const tools = [{ name: "ship", parameters: schema }];
  const uses = [
    () => lite.repairSync(schema, '{"codes": ["x"]}'),
    () => lite.isValid(schema, '{"codes": ["x"]}'),
    () => lite.createRepairStream({ schema }).push("{"),
    () => lite.rescueToolCalls("[ship(codes=['x'])]", tools),
    () => new lite.Guardrails({ tools, terminalTool: "ship" }),
  ];
  for (const use of uses) assert.throws(use, (error) => error.message.match(UNCHECKED)?.[1] === "pattern");
});

test("Python's type names are read, and one that means nothing is refused", () => {
  for (const entry of [lite, full]) {
    const rescue = (type) =>
      entry.rescueToolCalls("[ship(codes=['1'])]", [
        { name: "ship", parameters: { type: "dict", properties: { codes: { type } } } },
      ]);
    assert.deepEqual(rescue("Optional[List[int]]").calls[0].args, { codes: [1] });
    assert.throws(() => rescue("List[Code]"), { name: "TypeError", message: /codes.type/ });
  }
});

test("a bound holds for the double that the caller gets", () => {
  for (const entry of [lite, full]) {
    assert.ok(!entry.isValid({ exclusiveMaximum: 1 }, "0.99999999999999999999"));
    assert.ok(!entry.isValid({ exclusiveMinimum: 0 }, "1e-400"));
    assert.ok(entry.isValid({ maximum: 0.1 }, "0.10000000000000001"));
  }
});

test("a schema library checks such keywords itself", () => {
  const Code = z.object({ code: z.string().regex(/^[A-Z]+$/), mail: z.email() });
  assert.deepEqual(lite.repairSync(Code, "{code: 'AB', mail: 'a@example.com'}"), { code: "AB", mail: "a@example.com" });
  assert.throws(() => lite.repairSync(Code, "{code: 'ab', mail: 'a@example.com'}"), lite.UnrepairableError);
});

test("its validator agrees with the full one on random schemas and values", () => {
  const { below, pick } = random(7);
  const some = (make) => Array.from({ length: 1 + below(3) }, make);
  const keyed = (make) => Object.fromEntries(some(() => [pick(["a", "b", "c"]), make()]));
  const value = (depth) =>
    pick([
      () => pick([null, true, false, 0, 1, 1.5, -2, 1e21, "", "a", "😀😀", "abc", [], {}]),
      ...(depth > 0 ? [() => some(() => value(depth - 1)), () => keyed(() => value(depth - 1))] : []),
    ])();
  const types = ["null", "boolean", "integer", "number", "string", "array", "object"];
  const bounds = "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems".split(" ");
  const keyword = (inner) =>
    pick([
      () => ["type", pick([pick(types), [...new Set(some(() => pick(types)))]])],
      () => [pick(bounds), below(3)],
      () => ["const", value(1)],
      () => ["enum", some(() => value(1))],
      () => ["required", Object.keys(keyed(() => 0))],
      () => ["properties", keyed(inner)],
      () => [pick(["items", "additionalProperties"]), inner()],
      () => [pick(["allOf", "anyOf", "oneOf", "prefixItems"]), some(inner)],
    ])();
  const schemaOf = (depth) =>
    depth < 0
      ? pick([true, false, string, integer])
      : Object.fromEntries(some(() => keyword(() => schemaOf(depth - 1))));

  const verdicts = new Set();
  for (let round = 0; round < 1500; round += 1) {
    const schema = schemaOf(below(3));
    for (const text of some(() => JSON.stringify(value(2)))) {
      const verdict = full.isValid(schema, text);
      assert.equal(lite.isValid(schema, text), verdict, `${text} against ${JSON.stringify(schema)}`);
      verdicts.add(verdict);
    }
  }
  assert.equal(verdicts.size, 2);
});

test("a cycle of references that never enters the value is refused", () => {
  assert.throws(() => lite.repairSync({ allOf: [{ $ref: "#" }] }, "1"), { name: "TypeError", message: /leads back/ });
});
