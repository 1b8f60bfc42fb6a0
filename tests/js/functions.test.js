import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { isValid, repair, repairOutput, repairOutputAsync, repairSync, UnrepairableError } from "llmend";
import { z } from "zod";
import { array, each, fenced, number, object, paths, refused, repaired, string } from "./support.js";

const schema = object({ a: number });

describe("each entry point", () => {
  const input = "Sure! {a: '1',}";
  test("repairSync needs no initialisation", () => assert.deepEqual(repairSync(schema, input), { a: 1 }));
  test("repair resolves to the data", async () => {
    const pending = repair(schema, input);
    assert.ok(pending instanceof Promise);
    assert.deepEqual(await pending, { a: 1 });
  });
  test("repair rejects where repairSync throws", async () => {
    await assert.rejects(repair(schema, "no"), UnrepairableError);
    assert.throws(() => repairSync(schema, "no"), UnrepairableError);
  });
  test("repairOutput works with and without await, and with no schema", async () => {
    assert.deepEqual(repairOutput({ schema, input }).data, { a: 1 });
    assert.deepEqual((await repairOutput({ input })).data, { a: "1" });
  });
  test("repairOutputAsync agrees with repairOutput", async () => {
    for (const options of [{ schema, input }, { input }, { schema, input: "no" }, { schema, input: '{"a": "x"}' }]) {
      assert.deepEqual({ ...(await repairOutputAsync(options)) }, { ...repairOutput(options) });
    }
  });
  test("a falsy value is a success", () => {
    for (const value of [null, false, 0, ""]) assert.equal(repairSync(true, JSON.stringify(value)), value);
  });
});

describe("results", () => {
  test("of valid input", () => {
    const input = '{ "a": 1 }';
    assert.deepEqual(
      { ...repaired(input, schema) },
      {
        success: true,
        data: { a: 1 },
        originalInput: input,
        repairedInput: input,
        steps: [],
        errors: [],
        truncated: false,
        risk: "none",
        edits: [],
        editCount: 0,
      },
    );
  });
  test("repairedInput keeps the layout after text edits, and is compact after value edits", () => {
    assert.equal(repaired(fenced("{ a: 1, }"), schema).repairedInput, '{ "a": 1 }');
    assert.equal(repaired(fenced("{ a: '1', }"), schema).repairedInput, '{"a":1}');
  });
  test("a mismatch carries the most repaired value and its violations", () => {
    const result = refused("{a: 'few', b: '2'}", object({ a: number, b: number }));
    assert.deepEqual(result.partialData, { a: "few", b: 2 });
    assert.deepEqual(result.fieldErrors, [{ path: "a", message: 'expected a number, got "few"' }]);
    assert.equal(result.errors[0].code, "STRATEGY_FAILED");
    assert.equal(result.errors[0].strategy, "coerce-types");
  });
});

describe("field paths", () => {
  each(
    [
      ['{"address": {"zip": []}}', object({ address: object({ zip: string }) }), "address.zip"],
      ['{"tags": ["a", {}]}', object({ tags: array(string) }), "tags[1]"],
      ["[{}]", array(object({ id: number })), "[0].id"],
      ['{"0": "x"}', object({ 0: number }), "0"],
      ['{"a/b~": "x"}', object({ "a/b~": number }), "a/b~"],
      ["true", number, ""],
    ],
    (input, schema, path) => assert.deepEqual(paths(refused(input, schema)), [path]),
  );
});

describe("text with no readable value", () => {
  each(
    [
      ["", "empty"],
      [" \n", "empty"],
      ["I cannot help with that.", "no-json"],
      ['<think>{"a": 1}', "only-reasoning"],
      ['{"a": }', "syntax"],
    ],
    (input, reason) => {
      const { errors, partialData, fieldErrors } = refused(input, schema);
      assert.deepEqual([errors[0].code, errors[0].reason], ["JSON_PARSE_FAILED", reason]);
      assert.deepEqual([partialData, fieldErrors], [undefined, undefined]);
    },
  );
  test("a syntax fault has a position, a line and a column", () => {
    const input = '{"a": 1,\n "😀": @}';
    const [{ position, line, column, message }] = refused(input).errors;
    assert.deepEqual([position, line, column], [input.indexOf("@"), 2, 7]);
    assert.match(message, /line 2, column 7/);
  });
});

describe("reports are plain data", () => {
  const copies = { "JSON.stringify": (x) => JSON.parse(JSON.stringify(x)), spread: (x) => ({ ...x }), structuredClone };
  for (const [name, copy] of Object.entries(copies)) {
    test(`they survive ${name}`, () => {
      for (const [input, repairedInput] of [
        ["{a: '1'}", '{"a":1}'],
        ["{a: 'x'}", '{"a": "x"}'],
      ]) {
        const result = repairOutput({ schema, input });
        const copied = copy(result);
        assert.equal(copied.repairedInput, repairedInput);
        assert.equal(copied.edits[0].replacement, '"a"');
        assert.equal(copied.steps[0].inputBefore, input);
        assert.deepEqual(copied, { ...result });
      }
    });
  }
  test("they can be assigned, and read from a frozen result", () => {
    const result = repaired("[1,]");
    assert.equal(result.edits, result.edits);
    result.steps = [];
    assert.deepEqual(result.steps, []);
    assert.equal(Object.freeze(repaired("[1,]")).edits.length, 1);
  });
  test("they describe the call as it was made", () => {
    const [mutable, strategies] = [object({ a: number }), ["coerce-types"]];
    const result = repaired('{"a": "1"}', mutable, { strategies });
    mutable.properties.a = string;
    strategies.pop();
    result.data.a = 2;
    assert.deepEqual(repaired('{"a": 5}', mutable).data, { a: "5" });
    assert.equal(result.repairedInput, '{"a":1}');
    assert.deepEqual(
      result.edits.map((edit) => edit.replacement),
      ["1"],
    );
  });
});

describe("isValid makes no repair", () => {
  each(
    [
      [' {"a": 1}\n', true],
      ['{"a": 1, "b": 2}', true],
      ['{"a": "1"}', false],
      ['{"A": 1}', false],
      ['{"a": 1,}', false],
      ['{"a": 1', false],
      ['{"a": 1} ok', false],
      ['\ufeff{"a": 1}', false],
      [fenced('{"a": 1}'), false],
      ["", false],
    ],
    (input, expected) => {
      assert.equal(isValid(schema, input), expected);
      assert.equal(isValid(z.object({ a: z.number() }), input), expected);
    },
  );
});
