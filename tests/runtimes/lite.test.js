import assert from "node:assert/strict";
import { test } from "node:test";
import * as full from "llmend";
import * as lite from "llmend/lite";
import { z } from "zod";
import { allCases } from "../js/cases.js";
import { LOOSELY_WRITTEN } from "../js/loose-schemas.js";
import { array, integer, object, random, string } from "../js/support.js";
import { outcomes } from "./exercise.js";

const linesOf = (entry, schema, input) => entry.repairOutput({ schema, input }).fieldErrors;

test("it has the same exports, and errors of one are errors of the other", () => {
  assert.deepEqual(Object.keys(lite), Object.keys(full));
  assert.throws(() => lite.repairSync(integer, "none"), full.UnrepairableError);
});

test("each case has the full entry's result", () => {
  const [ours, theirs] = [lite, full].map((entry) => JSON.parse(outcomes(entry, allCases)));
  for (const [index, { id }] of allCases.entries()) assert.deepEqual(ours[index], theirs[index], id);
});

test("it takes the schemas that the full entry takes in spite of how they are written", () => {
  for (const [schema, valid, invalid] of LOOSELY_WRITTEN) {
    const [good, bad] = [valid, invalid].map((value) => JSON.stringify(value));
    assert.deepEqual([lite.isValid(schema, good), lite.isValid(schema, bad)], [true, false], JSON.stringify(schema));
    assert.deepEqual(linesOf(lite, schema, bad), linesOf(full, schema, bad));
  }
});

test("a keyword that it cannot check is an error wherever a schema is taken", () => {
  const schema = object({ codes: array({ $dynamicRef: "#" }) });
  const tools = [{ name: "ship", parameters: schema }];
  const uses = [
    () => lite.repairSync(schema, '{"codes": ["x"]}'),
    () => lite.isValid(schema, '{"codes": ["x"]}'),
    () => lite.createRepairStream({ schema }).push("{"),
    () => lite.rescueToolCalls("[ship(codes=['x'])]", tools),
    () => new lite.Guardrails({ tools, terminalTool: "ship" }),
  ];
  for (const use of uses) assert.throws(use, { name: "TypeError", message: /\$dynamicRef.*Import from "llmend"$/ });
});

test("a schema that would fail on some value is refused before any value", () => {
  for (const part of [{ $ref: "#/nowhere" }, { pattern: "(" }, { patternProperties: { "[": {} } }, { minimum: "1" }]) {
    const schema = { properties: { a: part } };
    const messageOf = (entry) => {
      try {
        entry.isValid(schema, "{}");
      } catch (error) {
        return `${error}`;
      }
    };
    assert.match(messageOf(lite), /^TypeError: the schema is unusable at properties\.a\..{10,120}$/);
    assert.equal(messageOf(lite), messageOf(full));
  }
});

test("what JavaScript would round, inherit or fail to encode is judged as in the full entry", () => {
  for (const [schema, input, verdict] of [
    [{ not: { maximum: 2 ** 53 } }, "9007199254740993", true],
    [{ multipleOf: 2 }, "9007199254740993", false],
    [{ uniqueItems: true }, "[9007199254740992, 9007199254740993]", true],
    [{ uniqueItems: true }, '[{"a": 1, "b": 2.0}, {"b": 2, "a": 1}]', false],
    [{ not: { type: ["integer"] } }, "1e400", false],
    [{ dependentRequired: { a: ["constructor"] } }, '{"a": 1}', false],
    [{ properties: { a: true }, unevaluatedProperties: false }, '{"__proto__": 1}', false],
    [{ patternProperties: { ".": integer } }, '{"\\ud800": 1}', true],
    [{ format: "date-time" }, '"2024-01-31 10:00:00Z"', false],
    [{ format: "url" }, '"http://localhost/"', true],
  ]) {
    for (const entry of [lite, full]) assert.equal(entry.isValid(schema, input), verdict, input);
  }
});

test("a long refusal reports its first 1,000 faults, and invents none", () => {
  const list = { ...array(object({ a: { ...string, pattern: "^a" }, b: integer })), minItems: 5000, contains: {} };
  const keys = Array.from({ length: 200_000 }, (_, index) => `"k${index}": 1`);
  for (const entry of [lite, full]) {
    for (const schema of [list, { anyOf: [list, { type: "null" }] }]) {
      const lines = linesOf(entry, schema, `[${Array(50_000).fill("{}")}]`);
      assert.equal(lines.length, 1000);
      assert.ok(lines.every(({ message }) => message.startsWith("is required")));
    }
    assert.ok(!entry.isValid({ allOf: [{ propertyNames: { pattern: "^a" } }] }, `{${keys}}`));
  }
});

test("nested unions are checked once at each depth, as deep as a value may be", () => {
  const branch = (key) => ({ properties: { next: { $ref: "#" } }, required: [key] });
  const nested = (end) => `${'{"b": 1, "next": '.repeat(500)}${end}${"}".repeat(500)}`;
  const schema = { oneOf: [branch("a"), branch("b")] };
  assert.ok(lite.isValid(schema, nested('{"a": 1}')));
  assert.ok(!lite.isValid(schema, nested("{}")));
  assert.notEqual(linesOf(lite, schema, nested("{}")).length, 0);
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
      () => [
        pick(["items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"]),
        inner(),
      ],
      () => [pick(["unevaluatedItems", "unevaluatedProperties"]), inner()],
      () => [pick(["patternProperties", "dependentSchemas"]), keyed(inner)],
      () => ["dependentRequired", keyed(() => ["a"])],
      () =>
        pick([
          ["pattern", "^a"],
          ["multipleOf", 0.5],
          ["multipleOf", 2],
          ["uniqueItems", true],
          ["format", "uri"],
        ]),
      () => [pick(["minContains", "maxContains"]), below(3)],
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
