import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { each, fenced, number, object, refused, repaired, STRATEGIES, strict, string } from "./support.js";

const schema = strict({ myKey: number });
const needs = [
  ["strip-fences", fenced('{"myKey": 1}')],
  ["extract-json", 'Here: {"myKey": 1}'],
  ["fix-json-syntax", "{myKey: 1}"],
  ["coerce-types", '{"myKey": "1"}'],
  ["fuzzy-match-keys", '{"my_key": 1}'],
  ["remove-extra-fields", '{"myKey": 1, "x": 2}'],
];
const needsAll = `${fenced("Here: {my_key: '1', x: 2}")}`;
const names = (reports) => reports.map(({ strategy }) => strategy);

describe("a strategy is a permission", () => {
  each(needs, (name, input) => {
    const result = repaired(input, schema, { strategies: [name] });
    assert.deepEqual(result.data, { myKey: 1 });
    assert.deepEqual([...new Set(names(result.edits))], [name]);
    // extract-json alone can also cut a value out of a fence.
    const others = STRATEGIES.filter(
      (other) => other !== name && !(name === "strip-fences" && other === "extract-json"),
    );
    const code = STRATEGIES.indexOf(name) < 3 ? "JSON_PARSE_FAILED" : "STRATEGY_FAILED";
    for (const strategies of [others, []]) assert.equal(refused(input, schema, { strategies }).errors[0].code, code);
  });
  each(needs.slice(1), (name, input) => {
    const { errors, steps } = refused(input, schema, { strategies: STRATEGIES.filter((other) => other !== name) });
    assert.equal(errors[0].strategy, name);
    assert.deepEqual(
      steps.filter(({ error }) => error),
      [],
      "no listed strategy gets the blame",
    );
  });
  test("a fence amid prose is an edit of strip-fences", () => {
    const input = 'Here:\n```json\n{"myKey": 1}\n```\nBye.';
    const { edits, steps } = repaired(input, schema);
    assert.deepEqual(
      edits.map(({ strategy, start, end }) => [strategy, input.slice(start, end)]),
      [
        ["extract-json", "Here:\n"],
        ["strip-fences", "```json\n"],
        ["strip-fences", "\n```"],
        ["extract-json", "\nBye."],
      ],
    );
    assert.equal(steps[0].outputAfter, 'Here:\n{"myKey": 1}\nBye.');
    assert.deepEqual(repaired(input, schema, { strategies: ["extract-json"] }).data, { myKey: 1 });
  });
  test("an empty list parses and validates", () => {
    assert.deepEqual(repaired(' {"myKey": 1} ', schema, { strategies: [] }).data, { myKey: 1 });
  });
  test("a refusal names the strategy that it lacks", () => {
    assert.match(refused("[1,]", undefined, { strategies: [] }).errors[0].message, /fix-json-syntax/);
  });
  test("the list also binds inside stringified JSON", () => {
    const options = { strategies: ["coerce-types"] };
    assert.deepEqual(repaired(JSON.stringify('{"myKey": 1}'), schema, options).data, { myKey: 1 });
    refused(JSON.stringify("{myKey: 1}"), schema, options);
  });
});

describe("steps end at the last strategy that was needed", () => {
  each(needs, (name, input) => {
    assert.deepEqual(names(repaired(input, schema).steps), STRATEGIES.slice(0, STRATEGIES.indexOf(name) + 1));
  });
});

test("step k shows the edits of the first k strategies", () => {
  const texts = [
    needsAll,
    "Here: {my_key: '1', x: 2}",
    "{my_key: '1', x: 2}",
    '{"my_key": "1", "x": 2}',
    '{"my_key": 1, "x": 2}',
    '{"myKey": 1, "x": 2}',
    '{"myKey": 1}',
  ];
  assert.deepEqual(
    repaired(needsAll, schema).steps,
    STRATEGIES.map((strategy, k) => ({ strategy, success: true, inputBefore: texts[k], outputAfter: texts[k + 1] })),
  );
});

test("a failed step says why", () => {
  const failed = refused('{"a": "x"}', object({ a: number })).steps.filter((step) => !step.success);
  assert.deepEqual(
    failed.map((step) => [step.strategy, step.error]),
    [["coerce-types", 'a: expected a number, got "x"']],
  );
});

describe("custom orders", () => {
  test("text strategies come first, and a repeated name counts once", () => {
    const strategies = ["coerce-types", "fix-json-syntax", "coerce-types"];
    const { data, steps } = repaired("{myKey: '1'}", schema, { strategies });
    assert.deepEqual([data, names(steps)], [{ myKey: 1 }, ["fix-json-syntax", "coerce-types"]]);
  });
  test("the reverse order gives the same data, and keeps the order of the value strategies", () => {
    const strategies = STRATEGIES.toReversed();
    const { data, steps } = repaired(needsAll, schema, { strategies });
    assert.deepEqual([data, names(steps).slice(3)], [{ myKey: 1 }, strategies.slice(0, 3)]);
  });
  test("removal never takes a key that can be renamed or unwrapped", () => {
    const optional = { ...strict({ myKey: string }), required: [] };
    for (const input of ['{"my_key": "a"}', '{"result": {"myKey": "a"}}']) {
      const { data } = repaired(input, optional, { strategies: ["remove-extra-fields", "fuzzy-match-keys"] });
      assert.deepEqual(data, { myKey: "a" });
    }
  });
});
