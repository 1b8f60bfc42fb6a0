import assert from "node:assert/strict";
import { test } from "node:test";
import { createRepairStream } from "llmend";
import { z } from "zod";
import { array, boolean, integer, object, partial, strict, string } from "../support.js";

/** The live view of a text that has not ended, which has to be the same in one chunk and in many. */
function viewOf(text, schema) {
  const [whole, split] = [[text], text.split("")].map((chunks) => {
    const stream = createRepairStream({ schema });
    return chunks.map((chunk) => stream.push(chunk)).at(-1);
  });
  assert.deepEqual(split, whole, text);
  return whole;
}
const shows = (rows, schema) => {
  for (const [text, expected] of rows) assert.deepEqual(viewOf(text, schema), expected, text);
};

test("a value grows as its text comes", () =>
  shows([
    [" ", undefined],
    ["{", {}],
    ["[", []],
    ['{"na', {}],
    ['{"name":', {}],
    ['{"name": "', { name: "" }],
    ['{"name": "Ad', { name: "Ad" }],
    ['{"name": "a\\n\\u00e9\\ud83d', { name: "a\né" }],
    ['{"name": "Ada", "age": 3', { name: "Ada", age: 3 }],
    ['{"a": [1, {"b": tr', { a: [1, {}] }],
    ['[{"a": 1}, {"a": "x', [{ a: 1 }, { a: "x" }]],
    ['"Hel', "Hel"],
  ]));

test("fences, prose, reasoning and faults are handled as they arrive", () =>
  shows([
    ["Sure, the answer is", undefined],
    ['Sure!\n```json\n{"a": "b', { a: "b" }],
    ["As [1] says, use {x}. Here: {name: 'Ad", { name: "Ad" }],
    ['<think>Perhaps {"a": 0} or', undefined],
    ['[THINK]{"a": 0}[/THINK]{"a": 1', { a: 1 }],
    ['Perhaps\n{"a": 0}\n</think>', undefined],
    ['For example {"a": 0}. So:\n{"a": 1', { a: 1 }],
    ['{"a": 1}\nSee\n[the guide](', { a: 1 }],
    ["{a: True, // note\n b: [1 2,], c: 'x\ny", { a: true, b: [1, 2], c: "x\ny" }],
    [`{"say": "he said "hi" to me.${" So on.".repeat(200)}`, { say: `he said "hi" to me.${" So on.".repeat(200)}` }],
    ['"Ada" it is:\n```json\n{"a": "b', { a: "b" }],
    ['["a": 1, "b": "c"]', { a: 1, b: "c" }],
  ]));

test("keys and types are fitted, and what does not fit is not shown", () => {
  const order = strict({ giftWrap: boolean, qty: integer, tags: array(string), size: { enum: ["S", "XL"] } });
  shows(
    [
      ['{"gift_wrap": "True", "QTY": "40", "tags": "a", "', { giftWrap: true, qty: 40, tags: ["a"] }],
      ['{"qty": "4', {}],
      ['{"qty": "a few", "size": "xl", "other": {"a": [1', { size: "XL" }],
      ['{"tags": [1, null, "b', { tags: ["1", "b"] }],
      ['{"order": {"qty": 4, "tags": ["a', { qty: 4, tags: ["a"] }],
      ['[{"qty": 4, "', { qty: 4 }],
    ],
    order,
  );
  shows(
    [
      ['{"items": [{"id": "1"}, {"id": 2', [{ id: 1 }, { id: 2 }]],
      ['{"id": 1}\n{"id": 2}\n{"id": 3', [{ id: 1 }, { id: 2 }, { id: 3 }]],
    ],
    array(object({ id: integer })),
  );
  shows([['{"meta": {"x": 1}, "id": 2', { meta: { x: 1 }, id: 2 }]], partial({ id: integer }));
});

test("a tag decides a union, and a validator's own types are made", () => {
  const shape = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("text"), value: z.string() }),
    z.object({ kind: z.literal("count"), value: z.bigint(), at: z.date() }),
  ]);
  const text = '{"kind": "Count", "value": "7", "at": "2026-01-02T00:00:00Z", "';
  assert.deepEqual(viewOf(text, shape), { kind: "count", value: 7n, at: new Date("2026-01-02") });
});

test("with a validator too, a view never holds a value of the wrong type", () => {
  const schema = z.object({ name: z.string(), tags: z.array(z.date()), age: z.number().optional() });
  shows(
    [
      ['{"name": {"first": "A", "last": "L"}, "tags": "none"}', {}],
      ['{"name": "Ada", "tags": "2024-01-01", "', { name: "Ada" }],
      ['Using ["name", "tags"], here: {"name": "Ad', { name: "Ad" }],
      ['{"company": {"name": "Acme", "age": 90}, "name": "Ad', { name: "Ad" }],
    ],
    schema,
  );
});

test("the live view is one object, and snapshots share what has not changed", () => {
  const stream = createRepairStream();
  const live = stream.push('{"done": {"tags": ["a"]}, "list": [{"id": 1}, {"note": "x');
  const first = stream.snapshot();
  assert.equal(stream.snapshot(), first);
  assert.equal(stream.push('y"'), live);
  const second = stream.snapshot();
  assert.deepEqual([first.list[1], second.list[1]], [{ note: "x" }, { note: "xy" }]);
  assert.ok(second.done === first.done && second.list[0] === first.list[0]);
  assert.equal(stream.push("}]}"), live);
  stream.end();
  assert.equal(stream.snapshot(), second);
});

test("a key cannot reach a prototype", () => {
  const view = viewOf('{"__proto__": {"polluted": "y');
  assert.deepEqual([Object.keys(view), view.polluted, {}.polluted], [["__proto__"], undefined, undefined]);
});

test("a stream that was taken for abandoned goes on where it was", () => {
  const streams = Array.from({ length: 300 }, () => createRepairStream());
  const views = streams.map((stream, id) => stream.push(`{"id": ${id}, "note": "a`));
  for (const chunk of ["b", 'c", "more": [1', ", 2]}"]) for (const stream of streams) stream.push(chunk);
  assert.deepEqual(
    views,
    streams.map((_, id) => ({ id, note: "abc", more: [1, 2] })),
  );
});

test("the user's code runs once, at the end", () => {
  const calls = [];
  const schema = z.object({ a: z.number() }).refine(() => calls.push("refine"));
  const stream = createRepairStream({ schema, onRepair: () => calls.push("repair") });
  stream.push("{a: 1}\n");
  assert.deepEqual(calls, []);
  assert.equal(stream.end(), stream.end());
  assert.deepEqual(calls, ["refine", "repair"]);
});

test("wrong use is a TypeError, and too much text is a refusal", () => {
  assert.throws(() => createRepairStream({ maxRisk: "any" }), { name: "TypeError", message: /`maxRisk`/ });
  assert.throws(() => createRepairStream({ schema: { type: "nope" } }), TypeError);
  const stream = createRepairStream({ maxInputBytes: 8 });
  assert.throws(() => stream.push(new Uint8Array(1)), { name: "TypeError", message: /`chunk`/ });
  assert.deepEqual(
    [stream.push("[1, 2, 3"), stream.push(", 4]")],
    [
      [1, 2, 3],
      [1, 2, 3],
    ],
  );
  assert.equal(stream.end().errors[0].reason, "too-large");
  assert.throws(() => stream.push(""), /after `end`/);
});

test("a snapshot shares a finished container with the last one, also once later members have come", () => {
  const stream = createRepairStream();
  stream.push('[{"tags": [0, 1');
  const first = stream.snapshot();
  stream.push(']}, {"id": 2');
  assert.equal(stream.snapshot()[0], first[0]);
  assert.deepEqual(first, [{ tags: [0, 1] }]);
});

test("the result's data is not a part of any view", () => {
  const stream = createRepairStream();
  const live = stream.push('[{"id": 1}, {"id": 2}]');
  const snapshot = stream.snapshot();
  stream.end().data[0].id = 0;
  assert.deepEqual([live[0], snapshot[0]], [{ id: 1 }, { id: 1 }]);
});

test("a long chunk is shown whole, wherever its characters fall", () => {
  const numbers = [0, -0, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), -(2 ** 31) - 1, 0.1, 1e21];
  for (const lead of ["", " "]) {
    const value = { numbers, text: "😀".repeat(5000), items: Array(500).fill({ a: "é\n" }), last: 1 };
    const text = lead + JSON.stringify(value).replace("[0,0", "[0,-0").slice(0, -1);
    assert.deepEqual(viewOf(text), value);
  }
});

test("a stream goes on after other work has made the memory grow", () => {
  const stream = createRepairStream();
  stream.push("[1, ");
  createRepairStream().push(`["${"a".repeat(4e6)}`);
  assert.deepEqual(stream.push("2, 3"), [1, 2, 3]);
});
