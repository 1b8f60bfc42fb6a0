import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { array, each, fenced, number, object, partial, refused, repaired, replay, strict, string } from "./support.js";

describe("offsets index the JavaScript string", () => {
  for (const text of ["a", "é", "漢字", "😀👩‍👩‍👧", "\ud800"]) {
    test(`after ${JSON.stringify(text)}`, () => {
      const input = `${text} {"s": "${text}", "N": "1", "t": True,}`;
      const result = repaired(input, object({ s: string, n: number }));
      assert.deepEqual(
        result.edits.map((x) => [x.strategy, input.slice(x.start, x.end), x.replacement]),
        [
          ["extract-json", `${text} `, ""],
          ["fuzzy-match-keys", '"N"', '"n"'],
          ["coerce-types", '"1"', "1"],
          ["fix-json-syntax", "True", "true"],
          ["fix-json-syntax", ",", ""],
        ],
      );
      assert.deepEqual(JSON.parse(replay(result)), { s: text, n: 1, t: true });
    });
  }
});

test("an edit has its place, a sentence and a risk", () => {
  assert.deepEqual(repaired('{"a": [1, "2"]}', object({ a: array(number) })).edits, [
    {
      strategy: "coerce-types",
      kind: "to-number",
      risk: "safe",
      start: 10,
      end: 13,
      replacement: "2",
      path: "a[1]",
      message: 'Read "2" as a number.',
    },
  ]);
});

test("an edit inside stringified JSON spans that whole string", () => {
  const inner = JSON.stringify("{b: '1',}");
  const input = `{"😀": ${inner}}`;
  const result = repaired(input, object({ "😀": object({ b: number }) }));
  assert.ok(result.edits.some((edit) => edit.kind === "trailing-comma"));
  for (const { start, end } of result.edits) assert.equal(input.slice(start, end), inner);
  assert.deepEqual(JSON.parse(replay(result)), { "😀": { b: 1 } });
});

describe("maxRisk refuses anything above it", () => {
  const RISKS = ["none", "safe", "guess", "lossy"];
  each(
    [
      ["[1]", "none", [1]],
      ["[1,]", "safe", [1]],
      ['{"a": null}', "safe", {}, partial({ a: string })],
      ['{"a": 1} or {"a": 2}', "guess", { a: 2 }],
      [String.raw`["C:\new\dir"]`, "guess", [String.raw`C:\new\dir`]],
      ['{"a": 1, "a": 2}', "lossy", { a: 2 }],
      ["[1, 2, ...]", "lossy", [1, 2]],
      ['["cut', "lossy", ["cut"]],
      ["[9007199254740993]", "lossy", [2 ** 53]],
      ["[-0.0000000000000000]", "none", [-0]],
      ['{"a": 1, "b": 2}', "lossy", { a: 1 }, strict({ a: number })],
      [JSON.stringify("[1, ...]"), "lossy", [1], array(number)],
    ],
    (input, risk, data, schema) => {
      for (const maxRisk of [undefined, "safe", "guess", "lossy"]) {
        if (RISKS.indexOf(risk) <= RISKS.indexOf(maxRisk ?? "lossy")) {
          const result = repaired(input, schema, { maxRisk });
          assert.deepEqual([result.data, result.risk], [data, risk]);
        } else {
          const [{ reason, message }] = refused(input, schema, { maxRisk }).errors;
          assert.equal(reason, "too-risky");
          assert.match(message, /maxRisk/);
        }
      }
    },
  );
});

describe("a cut is recovered and flagged, or refused", () => {
  each(
    [
      ['{"a": "hel', { a: "hel" }],
      ['{"a": "', { a: "" }],
      ['{"a": [{', { a: [{}] }],
      ['{"a": 1,', { a: 1 }],
      ['{"a": 1, "b', { a: 1 }],
      ['{"a": 1, "b":', { a: 1 }],
      ['{"a": 1, "b": tr', { a: 1 }],
      ["[1, 2.", [1]],
      ["[1, 2e", [1]],
      ["[1, -", [1]],
      ['["a\\', ["a"]],
      ['["a\\u00', ["a"]],
      ['["a\\ud83d', ["a"]],
      ['[{"a": 1, "b": 2}, {"a": 3,', [{ a: 1, b: 2 }], array(object({ a: number, b: number }))],
    ],
    (input, data, schema) => {
      const result = repaired(input, schema);
      assert.deepEqual([result.data, result.truncated, result.risk], [data, true, "lossy"]);
      const refusal = refused(input, schema, { truncation: "refuse" });
      assert.deepEqual([refusal.errors[0].reason, refusal.truncated], ["truncated", true]);
    },
  );
  test("a number that could be complete is kept, and one that cannot is dropped", () => {
    assert.deepEqual(repaired('{"sku": "a", "price": 12').data, { sku: "a", price: 12 });
    assert.deepEqual(repaired('{"sku": "a", "price": 12.').data, { sku: "a" });
  });
  test("a complete element that does not fit is not dropped", () => {
    refused('[{"a": 1}, {"b": 2}, {"a": 3,', array(object({ a: number })));
  });
});

describe("no cut", () => {
  each([[fenced('{"a": 1')], ['```json\n{"a": 1}'], ['{"a": 1} I hope th']], (input) => {
    const { data, truncated } = repaired(input, undefined, { truncation: "refuse" });
    assert.deepEqual([data, truncated], [{ a: 1 }, false]);
  });
});

test("a long key is not copied into the path of each edit under it", () => {
  const schema = { type: "object", additionalProperties: array(number) };
  const inner = JSON.stringify({ ["k".repeat(3000)]: ["1", "2"] });
  const { edits, editCount } = repaired(JSON.stringify({ a: inner }), object({ a: schema }));
  assert.deepEqual([editCount, edits.map(({ path }) => path)], [3, ["a", "a.…[0]", "a.…[1]"]]);
});

test("an integer that a double changes is lossy with a zero fraction too, and a float is not", () => {
  const risks = ["9007199254740993.0", "9007199254740992.0", "1.0000000000000001e23"].map(
    (it) => repaired(`[${it}]`).risk,
  );
  assert.deepEqual(risks, ["lossy", "none", "none"]);
});

test("a loss is listed, even after 10,000 safe edits", () => {
  const { edits, editCount } = repaired(`[${"True,".repeat(12_000)}NaN]`);
  assert.deepEqual([editCount, edits.length, edits.at(-1).risk], [12_001, 10_001, "lossy"]);
});
