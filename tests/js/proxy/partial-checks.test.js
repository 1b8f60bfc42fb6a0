// A schema with a keyword that cannot be compiled: all the rest is checked, and nothing valid is refused or changed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { asFunction, scripted } from "./support.js";

const REMOTE = { $ref: "https://schemas.test/a" };
const [STRING, NUMBER] = [{ type: "string" }, { type: "number" }];
const AMOUNT = { type: "number", maximum: 100 };
const object = (properties, more) => ({ type: "object", properties, ...more });

/** What the client gets of `value`, as a call's arguments and as JSON in a format. Both have to agree. */
async function judged(schema, value) {
  const text = JSON.stringify(value);
  const ways = [
    [{ calls: [["pay", text]] }, { tools: [asFunction({ name: "pay", parameters: schema })] }],
    [text, { response_format: { type: "json_schema", json_schema: { schema } } }],
  ];
  const results = [];
  for (const [reply, request] of ways) {
    const proxy = scripted([reply], { maxRetries: 0, maxToolErrors: 0 });
    const response = await proxy.chat(request);
    assert.ok([200, 422].includes(response.status), `the status is ${response.status}`);
    const message = (await response.json()).choices?.[0].message;
    const given = message && JSON.parse(message.tool_calls?.[0].function.arguments ?? message.content);
    results.push({ given, isNoted: proxy.events[0].notes.some(({ kind }) => kind === "unchecked") });
  }
  assert.deepEqual(results[0], results[1]);
  return results[0];
}

/** Each row: the schema of `note`, values that pass as they are, and values that are refused. */
function check(rows, { isNoted, root }) {
  for (const [name, [note, passing, refused]] of Object.entries(rows)) {
    test(`${name}: ${isNoted ? "the rest is checked, with a note" : "all is checked"}`, async () => {
      const schema = object({ amount: AMOUNT, note }, root);
      for (const value of passing) {
        const given = { amount: 1, note: value };
        assert.deepEqual(await judged(schema, given), { given, isNoted });
      }
      for (const given of [{ amount: 999, note: passing[0] }, ...refused.map((note) => ({ amount: 1, note }))]) {
        assert.equal((await judged(schema, given)).given, undefined, JSON.stringify(given));
      }
    });
  }
}

check(
  {
    "a hyphen after a class": [{ pattern: "^[\\w-.]+$" }, ["a-b.c"], ["a,b"]],
    "a brace that opens no count": [{ pattern: "^{\\d{2}}$" }, ["{12}"], ["{1}"]],
    "angle brackets with a backslash": [{ pattern: "^\\<\\w+\\>$" }, ["<a>"], ["a"]],
    "any character, and Python's end": [{ pattern: "^[^]x\\Z" }, ["\nx"], ["axb"]],
    "OpenAPI's `nullable`": [{ ...AMOUNT, nullable: true }, [null, 5], [999]],
    "a long count of any letter": [{ pattern: "^\\p{L}{1,500}$" }, ["雪é"], ["a1"]],
    "such a pattern for keys": [{ patternProperties: { "^[\\w-.]+$": AMOUNT } }, [{ "a-": 1, "+": 999 }], [{ a: 999 }]],
    "a look-ahead for keys": [{ patternProperties: { "^(?!x-)": AMOUNT } }, [{ "x-a": 999 }], [{ a: 999 }]],
    "draft 4's flag": [{ minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false }, [1, 9], [0, 10]],
    "draft 3's flag": [object({ a: { ...NUMBER, required: true }, b: { required: false } }), [{ a: 1 }], [{ b: 1 }]],
    "a tuple beside a flag": [{ items: [AMOUNT], additionalItems: false, required: true }, [[1]], [[999], [1, 2]]],
    "keywords that are null": [{ ...AMOUNT, enum: null, required: null, properties: null }, [5], [999]],
    "names that are repeated": [{ type: ["object", "object"], required: ["a", "a"] }, [{ a: 1 }], [{}]],
    "a bad annotation": [{ ...AMOUNT, description: 5, examples: "1" }, [5], [999]],
    "a bad definition that nothing uses": [{ ...AMOUNT, $defs: { a: REMOTE, b: { type: "money" } } }, [5], [999]],
  },
  { isNoted: false },
);

const BAD = { type: "money" };
const LOOSE_STRING = { ...STRING, minLength: "two" };
const conditional = (condition, then, otherwise) => ({ ...NUMBER, if: condition, then, else: otherwise });
const closed = (schema) => ({ ...schema, required: ["a"], additionalProperties: false });

check(
  {
    "a remote reference": [{ ...REMOTE, maxLength: 2 }, ["ab", { a: 1 }], ["abc"]],
    "a reference to nothing": [{ $ref: "#/$defs/gone" }, [1], []],
    "an unknown type": [{ ...BAD, enum: [1, 2] }, [1], [3]],
    "no schema at all": ["string", [1], []],
    "no pattern at all": [{ pattern: "(", maxLength: 2 }, ["ab"], ["abc"]],
    "a pattern that is too large": [{ pattern: "^\\p{L}{200}\\d$", maxLength: 2 }, ["ab"], ["abc"]],
    "a pattern that backtracks": [{ pattern: "^(a+)+\\1$" }, [`${"a".repeat(40)}!`], ["b"]],
    "a cycle": [{ anyOf: [{ $ref: "#/properties/note" }, NUMBER], ...NUMBER, maximum: 5 }, [1], [9]],
    "under `not`": [{ not: LOOSE_STRING, maxLength: 2 }, ["a"], ["abc"]],
    "beside `not`": [{ ...BAD, not: { const: 5 } }, [4], [5]],
    "under `oneOf`": [{ oneOf: [LOOSE_STRING, { const: "a" }], anyOf: [{ maxLength: 2 }] }, ["a"], [{}, "abc"]],
    "under `if`": [conditional(REMOTE, { maximum: 5 }, { minimum: 10 }), [1, 11], [7]],
    "under `then`": [conditional({ minimum: 5 }, BAD, { const: 1 }), [1, 7], [2]],
    "under `contains`": [{ contains: LOOSE_STRING, maxContains: 1 }, [["a", "bc"]], [[{}]]],
    "behind a reference under `not`": [{ not: { $ref: "#/properties/note/x" }, x: { items: BAD } }, [[1]], []],
    "a bad pattern under `not`": [{ not: { pattern: "(" }, maxLength: 2 }, ["a"], ["abc"]],
    "a bad pattern under `oneOf`": [{ oneOf: [{ ...STRING, pattern: "(" }, { const: "a" }] }, ["a"], [{}]],
    "a bad pattern for keys": [closed({ patternProperties: { "(": NUMBER } }), [{ a: "1", b: "2" }], [{ b: 1 }]],
    "bad properties": [closed({ properties: ["a", "b"] }), [{ a: 1, b: 2 }], [{ b: 1 }]],
    "unevaluated keys": [{ allOf: [REMOTE], required: ["a"], unevaluatedProperties: false }, [{ a: 1 }], [{}]],
    "a bad tuple": [{ prefixItems: STRING, items: false, maxItems: 1 }, [["a"]], [["a", "b"]]],
  },
  { isNoted: true },
);

check(
  { "a stated draft": [{ $ref: "#/properties/amount", maximum: 1, required: true }, [5], [999]] },
  { isNoted: false, root: { $schema: "http://json-schema.org/draft-07/schema#" } },
);
check(
  { "an unknown draft": [{ const: 5 }, [5], [6]] },
  { isNoted: false, root: { $schema: "https://schemas.test/draft" } },
);

test("what is left still guides repair, through a recursive reference", async () => {
  const schema = object({ amount: AMOUNT, note: REMOTE, parts: { type: "array", items: { $ref: "#" } } });
  const { given } = await judged(schema, { parts: [{ amount: "5", note: "7" }] });
  assert.deepEqual(given, { parts: [{ amount: 5, note: "7" }] });
});

test("of thousands of patterns, those that a reply meets are checked, and past its allowance they are noted", async () => {
  const keys = Array.from({ length: 2000 }, (_, index) => `p${index}`);
  const schema = object(Object.fromEntries(keys.map((key) => [key, { pattern: `^${key}-[a-z]+$` }])));
  assert.deepEqual(await judged(schema, { p1999: "p1999-a" }), { given: { p1999: "p1999-a" }, isNoted: false });
  assert.equal((await judged(schema, { p1999: "p0-a" })).given, undefined);
  const given = Object.fromEntries(keys.map((key) => [key, `${key}-a`]));
  assert.deepEqual(await judged(schema, given), { given, isNoted: true });
});

test("patterns for keys that would together fill the memory are noted, and the rest is still checked", async () => {
  const patterns = Array.from({ length: 3000 }, (_, index) => [`^${index}:\\p{L}{1,200}$`, STRING]);
  const schema = { ...object({ amount: AMOUNT }), patternProperties: Object.fromEntries(patterns) };
  assert.deepEqual(await judged(schema, { amount: "5" }), { given: { amount: 5 }, isNoted: true });
  assert.equal((await judged(schema, { amount: 999 })).given, undefined);
});

test("the model is told which pattern it missed, and a tool that it does not call is not noted", async () => {
  const proxy = scripted([{ calls: [["save", { name: "a b" }]] }, { calls: [["save", { name: "a" }]] }]);
  const save = { name: "save", parameters: object({ name: { pattern: "^[\\w-.]+$" } }) };
  await proxy.chat({ tools: [save, { name: "fetch", parameters: REMOTE }].map(asFunction) });
  const told = proxy.requests[1].body.messages.at(-1).content;
  assert.ok(told.includes('name: expected a string (matching /^[\\w-.]+$/) (or leave it out), got "a b"'), told);
  assert.deepEqual(
    proxy.events[0].notes.map(({ kind }) => kind),
    ["retried"],
  );
});

test("references that multiply past all bounds are left out", async () => {
  const twice = (level) => ({ anyOf: [0, 1].map(() => ({ $ref: `#/$defs/${level + 1}` })) });
  const $defs = { ...Array.from({ length: 60 }, (_, level) => twice(level)), 60: STRING };
  const schema = object({ amount: AMOUNT, note: twice(0) }, { $defs });
  assert.deepEqual(await judged(schema, { note: "a" }), { given: { note: "a" }, isNoted: true });
  assert.equal((await judged(schema, { amount: 999 })).given, undefined);
});
