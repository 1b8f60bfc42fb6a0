import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { repairSync, rescueToolCalls } from "llmend";
import * as v from "valibot";
import { z } from "zod";
import {
  array,
  boolean,
  each,
  fenced,
  integer,
  number,
  object,
  partial,
  paths,
  refused,
  repaired,
  strict,
  string,
} from "./support.js";

const gives = (input, schema, data) => assert.deepEqual(repaired(input, schema).data, data);

describe("coercion", () => {
  each(
    [
      ["false", boolean, false],
      ["TRUE", boolean, true],
      [" -1.5e2 ", number, -150],
      ["2.0", integer, 2],
      [7, string, "7"],
      [true, string, "true"],
      ["null", { type: ["number", "null"] }, null],
      ["null", { type: ["string", "null"] }, "null"],
      ["RED", { enum: ["red", "blue"] }, "red"],
      ["On", { const: "on" }, "on"],
      ["x", array(string), ["x"]],
      ["['x', 'y']", array(string), ["x", "y"]],
      [[{ b: 1 }], object({ b: number }), { b: 1 }],
    ],
    (value, schema, a) => gives(JSON.stringify({ a: value }), object({ a: schema }), { a }),
  );

  test("is per field, and keeps unknown keys", () => {
    const result = refused(
      '{"a": "x", "b": "2", "my_c": "3", "d": "4"}',
      object({ a: number, b: number, myC: number }),
    );
    assert.deepEqual([result.partialData, paths(result)], [{ a: "x", b: 2, myC: 3, d: "4" }, ["a"]]);
  });
});

describe("coercion never invents", () => {
  each(
    [
      [undefined, string],
      [undefined, boolean],
      [undefined, { ...number, default: 1 }],
      [null, number],
      [null, string],
      [null, array(string)],
      ["", number],
      [" ", number],
      ["", boolean],
      ["0x10", number],
      ["12 kg", number],
      ["1,000", number],
      ["1.5", integer],
      [1.5, integer],
      [true, number],
      [1, boolean],
      ["yes", boolean],
      [{ b: 1 }, string],
      [[1, 2], number],
      ["red", { enum: ["Red", "RED"] }],
    ],
    (a, schema) => assert.deepEqual(paths(refused(JSON.stringify({ a }), object({ a: schema }))), ["a"]),
  );
});

describe("misnamed keys", () => {
  const contact = partial({ email: string });
  each(
    [
      ['{"e-mail": "a"}', contact, { email: "a" }],
      ['{"e-mail": "a", "E_MAIL": "a"}', contact, { email: "a" }],
      ['{"e-mail": "a", "E_MAIL": "b"}', contact, { "e-mail": "a", E_MAIL: "b" }],
      ['{"e-mail": "a", "email": "b"}', contact, { "e-mail": "a", email: "b" }],
      ['{"emial": "a"}', contact, { emial: "a" }],
      ['{"E-mail": "a"}', { ...contact, additionalProperties: true }, { "E-mail": "a" }],
      ['{"A-B": "a"}', partial({ aB: string, a_b: string }), { "A-B": "a" }],
      ['{"名前": "a"}', partial({ 住所: string }), { 名前: "a" }],
      ['{"ÉTAT": "a"}', partial({ état: string }), { état: "a" }],
      ['{"result": {"a": 1}}', object({ a: number }), { a: 1 }],
    ],
    gives,
  );
});

describe("the schema picks among candidates", () => {
  const schema = object({ a: number });
  each(
    [
      ['See [1]: {"a":1}', schema, { a: 1 }],
      ['{"a": 1} or {"b": 2}', schema, { a: 1 }],
      ['{"a": 1} or {"a": "2"}', schema, { a: 2 }],
      ['<think>{"a": 2}</think>{"a": "1"}', schema, { a: 1 }],
      ['{"a": 1}<thinking>{"a": 2}', schema, { a: 1 }],
      ['{"a": 1}\n{"a": 2}', array(schema), [{ a: 1 }, { a: 2 }]],
      [`It is:\n${fenced("42")}`, number, 42],
    ],
    gives,
  );
  test("a scalar in prose is no candidate", () => refused("It is 42.", number));
});

describe("union branches compete", () => {
  const tagged = { oneOf: [strict({ t: { const: "a" }, x: number }), strict({ t: { const: "b" }, y: number })] };
  each(
    [
      ['"1"', { anyOf: [number, string] }, "1"],
      ['{"a": "1", "b": 2}', { anyOf: [strict({ a: string }), strict({ a: number, b: number })] }, { a: 1, b: 2 }],
      ['{"t": "b", "x": 1, "y": "2"}', tagged, { t: "b", y: 2 }],
    ],
    gives,
  );
  test("loss never chooses one", () =>
    refused('{"a": 1, "b": 2}', { anyOf: [strict({ a: number }), strict({ b: number })] }));
});

describe("a symbol in a key is part of its meaning", () => {
  each(
    [
      ["O-", "O+"],
      ["C++", "C#"],
      ["price $", "price €"],
      ["<18", ">18"],
      ["v11.0", "v1.10"],
    ],
    (written, declared) => gives(JSON.stringify({ [written]: 4 }), partial({ [declared]: number }), { [written]: 4 }),
  );
});

describe("a quoted number with a second reading, or too many digits, is refused", () => {
  each(
    [
      ["25.000", object({ n: integer })],
      ["1.299", z.object({ n: z.number() })],
      ["2.000", z.object({ n: z.bigint() })],
      ["12345678901234567.89", object({ n: number })],
      ["0.12345678901234567891", object({ n: number })],
      ["1e-400", object({ n: number })],
    ],
    (n, schema) => assert.deepEqual(paths(refused(JSON.stringify({ n }), schema)), ["n"]),
  );
  test("a library's bounds can settle it", () => gives('["52.520"]', z.array(z.number().max(90)), [52.52]));
});

describe("a bare list for an object whose only key is a list", () => {
  const trees = z.object({ trees: z.array(z.string()).default(["pine"]) });
  each([['["oak"]'], ["[]"]], (input) => {
    const { data, risk, edits } = repaired(input, trees);
    assert.deepEqual([data, risk, edits[0].kind], [{ trees: JSON.parse(input) }, "guess", "wrap-in-object"]);
  });
  test("needs coerce-types", () => refused('["oak"]', trees, { strategies: ["fuzzy-match-keys"] }));
});

describe("removal never takes the answer, though the validator would strip it", () => {
  const bill = z.object({ vendor: z.string(), currency: z.string().default("USD") });
  const valibotBill = v.object({ vendor: v.string(), currency: v.optional(v.string(), "USD") });
  const misnamed = '{"vendor": "Ek", "currency_code": "EUR"}';
  each(
    [
      ['{"results": ["a"], "count": 1}', z.object({ items: z.array(z.string()).default([]) }), ["count", "results"]],
      ['{"error": "unreadable"}', v.object({ total: v.optional(v.number()) }), ["error"]],
      [misnamed, bill, ["currency_code"]],
      [`[${misnamed}]`, v.array(valibotBill), ["[0].currency_code"]],
      [JSON.stringify({ bill: misnamed }), z.object({ bill }), ["bill.currency_code"]],
      [`As a union: ${misnamed}`, z.union([bill, z.looseObject({})]), ["currency_code"]],
      [`Draft: {"vendor": "?", "a": 1, "b": 2}\nFinal: ${misnamed}`, bill, ["currency_code"]],
    ],
    (input, schema, keys) => {
      const result = refused(input, schema);
      assert.deepEqual([result.errors[0].reason, paths(result)], ["schema-mismatch", keys]);
      assert.throws(() => repairSync(schema, input), { name: "UnrepairableError" });
    },
  );
  test("the error names both keys", () =>
    assert.match(refused(misnamed, bill).errors[0].message, /^currency_code: .* "currency"$/));
  test("an unrelated key is still removed", () =>
    gives('{"vendor": "Ek", "confidence": 0.9}', bill, { vendor: "Ek", currency: "USD" }));
});

describe("a tool does not run on", () => {
  const tools = [{ name: "fell", parameters: z.object({ trees: z.array(z.string()).default([]) }) }];
  each([['["oak"]'], ['{"trees": "oak, elm"}'], ['{"tree_names": ["oak"]}']], (args) => {
    const { calls, rejected } = rescueToolCalls(`<tool_call>{"name": "fell", "arguments": ${args}}</tool_call>`, tools);
    assert.deepEqual([calls, rejected.map(({ fieldErrors }) => fieldErrors.length)], [[], [1]]);
  });
});
