// Past some size, the core keeps edits and trees in other forms, and a library is handed less. No result may show it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { type } from "arktype";
import { repairOutput, repairOutputAsync, rescueToolCalls } from "llmend";
import * as v from "valibot";
import { z } from "zod";
import { z as z3 } from "zod3";

const COUNT = 40_000;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const listOf = (items) => ({ type: "array", items });
const dataOf = (schema, input, options) => repairOutput({ schema, input, ...options }).data;

test("a comma is known to be trailing after any number of other edits", () => {
  const result = repairOutput({ input: `[1,${"/**/".repeat(COUNT)}]` });
  assert.deepEqual([result.data, result.editCount, result.edits[0].kind], [[1], COUNT + 1, "trailing-comma"]);
});

test("a dense list that is cut off keeps its cut and its paths through validation", () => {
  const result = repairOutput({ schema: listOf({ type: "string" }), input: `[${"0 ".repeat(COUNT)}"a` });
  assert.deepEqual(result.data, [...times(COUNT, () => "0"), "a"]);
  assert.deepEqual([result.truncated, result.edits[9998].path], [true, "[4999]"]);
});

test("a loss in the last of many strings of JSON is found", () => {
  const input = JSON.stringify([...times(COUNT / 2, () => "[1,]"), "[2"]);
  const result = repairOutput({ schema: listOf(listOf({ type: "number" })), input, truncation: "refuse" });
  assert.deepEqual([result.errors[0].reason, result.errors[0].position], ["truncated", input.length - 5]);
});

test("dates and bigints are made in their places", () => {
  const schema = z.object({ "a\t\n": z.array(z.array(z.bigint())), b: z.array(z.date().nullable()) });
  const input =
    '{"a\\t\\n": [[1, 2], [], [12345678901234567890, "4"]], "b": ["2026-01-01", null, "2026-01-02", "2026-01-03"]}';
  const [a, b] = Object.values(dataOf(schema, input));
  assert.deepEqual(a, [[1n, 2n], [], [12345678901234567890n, 4n]]);
  assert.deepEqual(
    b.map((date) => date?.getUTCDate()),
    [1, undefined, 2, 3],
  );
});

/** The paths of the first thousand issues that the library has with the whole value. */
function firstPaths(schema, value) {
  const issues = schema.safeParse?.(value).error.issues ?? schema["~standard"].validate(value).issues;
  const step = (key, index) => (typeof key === "number" ? `[${key}]` : `${index > 0 ? "." : ""}${key}`);
  return Array.from(issues)
    .slice(0, 1000)
    .map(({ path = [] }) =>
      Array.from(path, (it) => it.key ?? it)
        .map(step)
        .join(""),
    )
    .sort();
}

const row = z.object({ a: z.number(), b: z.number() });
const rows = (good, bad) => [...times(good, () => ({ a: 1, b: 2 })), ...times(bad, () => ({}))];
const REFUSED = {
  "Zod 4": [z.array(row).min(5000), rows(0, 25_000)],
  "Zod 3, too long": [z3.array(z3.object({ a: z3.number(), b: z3.number() })).max(3000), rows(0, 25_000)],
  Valibot: [v.array(v.object({ a: v.number(), b: v.number() })), rows(6000, 5000)],
  ArkType: [type({ a: "number", b: "number" }).array(), rows(6000, 3000)],
  "lists in another order than the schema's": [
    z.object({ first: z.array(row), second: z.array(row).nullable() }),
    { second: rows(0, 20_000), first: rows(3000, 100) },
  ],
  "lists of lists": [z.array(z.array(row)), times(100, () => rows(1, 300))],
  "a record": [z.record(z.string(), row), Object.fromEntries(times(10_000, (index) => [`k${index}`, {}]))],
  "a format": [z.array(z.email()), times(20_000, () => "a")],
};

for (const [name, [schema, value]] of Object.entries(REFUSED)) {
  test(`a large value gets the library's first thousand errors: ${name}`, async () => {
    const input = JSON.stringify(value);
    const result = repairOutput({ schema, input });
    assert.deepEqual(result.fieldErrors.map(({ path }) => path).sort(), firstPaths(schema, value));
    assert.deepEqual(result.partialData, value);
    assert.deepEqual((await repairOutputAsync({ schema, input })).fieldErrors, result.fieldErrors);
  });
}

test("a library does not see all of a list whose start is enough to refuse it", () => {
  let seen = 0;
  const schema = z.array(z.object({ a: z.number(), b: z.number().default(() => (seen += 1)) }));
  assert.equal(repairOutput({ schema, input: JSON.stringify(rows(0, COUNT)) }).fieldErrors.length, 1000);
  assert.ok(seen < COUNT / 10, `${seen} items`);
});

test("what a library accepts is not refused for an excerpt", () => {
  const input = JSON.stringify(rows(0, 25_000));
  assert.deepEqual(dataOf(z.array(row).catch([]), input), []);
  assert.equal(dataOf(z.array(row.catch({ a: 0, b: 0 })), input).length, 25_000);
  assert.deepEqual(
    dataOf(
      z.preprocess((all) => (all.length === 25_000 ? [] : all), z.array(row)),
      input,
    ),
    [],
  );
  assert.equal(dataOf(z.union([z.array(row), z.array(z.object({})).length(25_000)]), input).length, 25_000);
});

test("the caller's code runs once on each item of a large value that fits", () => {
  let next = 0;
  const schema = z.array(z.object({ id: z.number().default(() => (next += 1)) }));
  assert.equal(dataOf(schema, JSON.stringify(rows(0, COUNT))).at(-1).id, COUNT);
});

const linked = times(6000, (id) => ({ id, next: (id + 3001) % 6000 }));

/** Each row has to point to another, which an excerpt may lack. */
function linking(zod, extra, onRun = () => {}) {
  const rows = zod.array(zod.object({ id: zod.number(), next: zod.number() }));
  return zod.object({ extra, rows }).superRefine((value, context) => {
    onRun();
    const ids = new Set(value.rows.map(({ id }) => id));
    for (const [index, { next }] of value.rows.entries()) {
      if (!ids.has(next)) context.addIssue({ code: "custom", message: "points nowhere", path: ["rows", index] });
    }
  });
}

test("the caller's code sees only the whole of a value that a fallback or a coercion lets pass", () => {
  const input = JSON.stringify({ extra: "maybe", rows: linked });
  let runs = 0;
  const count = () => (runs += 1);
  const entries = { extra: v.fallback(v.number(), 0), rows: v.array(v.object({ id: v.number(), next: v.number() })) };
  const schemas = [
    ...[z, z3].flatMap((zod) => [zod.number().catch(0), zod.coerce.boolean()].map((it) => linking(zod, it, count))),
    v.pipe(v.object(entries), v.check(count)),
  ];
  for (const schema of schemas) assert.deepEqual(dataOf(schema, input)?.rows, linked);
  assert.equal(runs, schemas.length);
});

test("what a refinement has against an excerpt refuses nothing", () => {
  // This is no integer as it is written, but it is one once it has been parsed.
  const input = `{"extra": 1.00000000000000000001, "rows": ${JSON.stringify(linked)}}`;
  assert.deepEqual(dataOf(linking(z, z.int()), input)?.rows, linked);
});

test("a lenient repair mends more faults than are reported", () => {
  const input = JSON.stringify(times(15_000, () => "N/A"));
  assert.deepEqual(
    dataOf(z.array(z.email().nullable()), input, { lenient: true }),
    times(15_000, () => null),
  );
});

test("a long union takes what a short one does", () => {
  const event = (kind) => ({
    type: "object",
    properties: { kind: { const: kind }, n: { type: "number" } },
    required: ["kind"],
  });
  const tags = ["InProgress", 7, "8", true];
  const values = ["in-progress", "7", 7.0, 8, "TRUE", "yes", "other", null];
  for (const [branch, write] of [
    [(tag) => ({ const: tag }), (value) => value],
    [event, (kind) => ({ kind, n: "1" })],
    [event, (Kind) => ({ Kind, n: "1" })],
  ]) {
    const [short, long] = [0, 2000].map((more) =>
      listOf({ anyOf: [...times(more, (index) => `x${index}`), ...tags].map(branch) }),
    );
    for (const input of values.map((value) => JSON.stringify([write(value)]))) {
      assert.deepEqual(dataOf(long, input, { lenient: true }), dataOf(short, input, { lenient: true }), input);
    }
  }
});

test("a removed key may belong under any of many absent keys", () => {
  const numbers = times(500, (index) => [`item_${index}`, { type: "number" }]);
  const properties = Object.fromEntries([...numbers, ["item_note", { type: "string" }]]);
  const result = repairOutput({
    schema: { properties, additionalProperties: false },
    input: '{"item_0": 1, "item_text": "a"}',
  });
  assert.match(result.fieldErrors[0].message, /may belong under "item_note"/);
});

test("rejections end at a hundred", () => {
  const { calls, rejected } = rescueToolCalls('<tool_call>{"name": "nope", "arguments": {}}</tool_call>'.repeat(500), [
    "save",
  ]);
  assert.deepEqual([calls.length, rejected.length], [0, 100]);
});
