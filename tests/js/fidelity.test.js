import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { repairJson, UnrepairableError } from "llmend";
import { z } from "zod";
import {
  array,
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

describe("valid input is left alone", () => {
  each(
    [
      [' {\n\t"a" : [ 1.50, 1E3, -0 ]\r\n}\n'],
      ['"\\u00e9\\/"'],
      ['"see {a: 1} and [2]"'],
      ['{"a": "<think>x</think>"}'],
      [JSON.stringify({ a: fenced("{b: 1,}") })],
      ["-1.5"],
      ["null"],
    ],
    (input) => {
      const { data, edits, repairedInput } = repaired(input);
      assert.deepEqual([data, edits, repairedInput, repairJson(input)], [JSON.parse(input), [], input, input]);
    },
  );
});

describe("string contents survive a repair around them", () => {
  each(
    [
      ["https://a.example//b"],
      ["src/**/*.js /* x */"],
      [fenced("[1,]")],
      ["True, None, NaN,]"],
      ["it's “so” # ，\u200b"],
    ],
    (text) => {
      assert.deepEqual(repaired(fenced(`{a: ${JSON.stringify(text)},}`)).data, { a: text });
    },
  );
});

describe("repairJson keeps layout and digits", () => {
  each(
    [
      [fenced("{\n    a: 1.50,\n    b: [ 1E3, -0.0 ],\n}"), '{\n    "a": 1.50,\n    "b": [ 1E3, -0.0 ]\n}'],
      ["{'b':1,'2':2,'1':3}", '{"b":1,"2":2,"1":3}'],
      ["[12345678901234567891, 1e999,]", "[12345678901234567891, 1e999]"],
      ['{"a":1"b":"x\ny"}', '{"a":1,"b":"x\\ny"}'],
    ],
    (input, expected) => assert.equal(repairJson(input, { maxRisk: "guess" }), expected),
  );
  test("or throws", () => {
    assert.throws(() => repairJson("no"), UnrepairableError);
    assert.throws(() => repairJson('["a', { truncation: "refuse" }), UnrepairableError);
  });
});

describe("big numbers", () => {
  const digits = "9007199254740993";
  test("the largest safe integer needs no edit", () => assert.equal(repaired("9007199254740991").risk, "none"));
  test("rounding is a lossy edit, even in valid input", () => {
    for (const schema of [undefined, array(integer), z.array(z.number())]) {
      const { data, edits } = repaired(`[-${digits}]`, schema);
      assert.deepEqual([data, edits.map((edit) => [edit.risk, edit.path])], [[-(2 ** 53)], [["lossy", "[0]"]]]);
    }
  });
  test("a bigint or a string keeps every digit", () => {
    const schema = z.tuple([z.bigint(), z.bigint(), z.string()]);
    const { data } = repaired(`[${digits}, "${digits}", ${digits}]`, schema, { maxRisk: "safe" });
    assert.deepEqual(data, [BigInt(digits), BigInt(digits), digits]);
  });
  test("a quoted integer that a number cannot hold is refused", () => refused(`"${digits}"`, integer));
  test("and the refusal says so", () => {
    assert.match(refused(`"${digits}"`, integer).errors[0].message, /hold|large|exact/);
  });
  test("overflow is lossy", () => refused("[1e999]", undefined, { maxRisk: "guess" }));
});

describe("duplicate keys", () => {
  each(
    [
      ['{"a": 1, "a": 1}', { a: 1 }, false],
      ['{"a": 1, "b": 2, "a": 3}', { a: 3, b: 2 }, true],
      ['{"a": 1, "\\u0061": 2}', { a: 2 }, true],
      ['[{"x": {"a": [1], "a": [2]}}]', [{ x: { a: [2] } }], true],
      ['[{"a": 1}, {"a": 2}]', [{ a: 1 }, { a: 2 }], false],
    ],
    (input, data, isLossy) => {
      const result = repaired(input);
      assert.deepEqual([result.data, result.risk === "lossy"], [data, isLossy]);
    },
  );
  test("the schema judges the one that wins", () => {
    assert.deepEqual(repaired('{"a": "x", "a": 1}', object({ a: number })).data, { a: 1 });
    refused('{"a": 1, "a": "x"}', object({ a: number }));
  });
});

describe("a lone surrogate survives", () => {
  each([["\ud800"], ["a\udfffb"], ["\udc00\ud800"], ["\ud83d😀\ufffd\ue000\u{10ffff}"]], (text) => {
    for (const literal of [`"${text}"`, JSON.stringify(text)]) {
      assert.equal(repaired(literal).data, text);
      assert.deepEqual(repaired(`{${literal}: ${literal},}`, { additionalProperties: string }).data, { [text]: text });
      assert.deepEqual(repaired(JSON.stringify(`[${literal},]`), array(string)).data, [text]);
      assert.equal(repairJson(`[${literal},]`), `[${literal}]`);
    }
  });
});

describe("an ordinary key", () => {
  each([["__proto__"], ["constructor"], ["toString"]], (key) => {
    const schema = object({ [key]: object({ x: number }) });
    assert.deepEqual(repaired(`{${key}: {x: "1"}}`, schema).data, { [key]: { x: 1 } });
    assert.deepEqual(repaired(`{${key}: {x: 1}}`).data, { [key]: { x: 1 } });
    assert.deepEqual(repaired(`{"${key}": {}, "a": 1}`, strict({ a: number })).data, { a: 1 });
    assert.deepEqual(repaired("{}", partial({ [key]: number })).data, {});
    assert.deepEqual(paths(refused("{}", schema)), [key]);
    assert.equal({}.x, undefined);
  });
  test("reviving a date beneath __proto__ touches no prototype", () => {
    const dates = { additionalProperties: object({ x: { type: "Date" } }) };
    const { data } = repaired('{"__proto__": {"x": "2024-01-02"}}', dates);
    assert.deepEqual([data, {}.x], [{ ["__proto__"]: { x: new Date("2024-01-02") } }, undefined]);
  });
});
