import assert from "node:assert/strict";
import { test } from "node:test";
import { repairStream } from "llmend";
import { z } from "zod";
import { all } from "./support.js";

const CHUNKS = ["Sure: ", "{name: 'A", "da', ", " ", "age: '36'}"];
const Person = z.object({ name: z.string(), age: z.number() });
const VALUES = [{ name: "A" }, { name: "Ada" }, { name: "Ada", age: 36 }];

async function* generate(chunks, state = {}) {
  try {
    for (const chunk of chunks) {
      state.read = (state.read ?? 0) + 1;
      yield chunk;
    }
  } finally {
    state.isClosed = true;
  }
}

test("it gives each new value once, from an iterable or a ReadableStream", async () => {
  for (const source of [generate(CHUNKS), ReadableStream.from(CHUNKS)]) {
    const partials = repairStream(source, { schema: Person });
    assert.deepEqual(await all(partials), VALUES);
    assert.deepEqual((await partials.result).data, VALUES.at(-1));
  }
});

test("the result can be awaited alone, before the loop, or within it", async () => {
  const start = () => repairStream(generate(CHUNKS), { schema: Person });
  assert.equal((await start().result).success, true);
  const [beside, within] = [start(), start()];
  assert.deepEqual((await Promise.all([beside.result, all(beside)]))[1], VALUES);
  for await (const _ of within) assert.equal((await within.result).success, true);
});

test("the last value is the data, after an async refinement and a transform", async () => {
  const schema = z.object({ name: z.string().refine(async () => true), age: z.number().transform((age) => age + 1) });
  assert.deepEqual((await all(repairStream(generate(CHUNKS), { schema }))).at(-1), { name: "Ada", age: 37 });
});

test("output that cannot be repaired is a result, and a source that fails is an error", async () => {
  const refused = repairStream(generate(["No."]));
  assert.deepEqual([await all(refused), (await refused.result).success], [[], false]);
  const broken = repairStream(new ReadableStream({ pull: (controller) => controller.error(new Error("reset")) }));
  await assert.rejects(all(broken), /reset/);
  await assert.rejects(broken.result, /reset/);
  assert.throws(() => repairStream("text"), { name: "TypeError", message: /`source`/ });
});

test("leaving the loop stops the source, and gives no result for a part of the text", async () => {
  const state = {};
  const partials = repairStream(generate(["[1", ...Array(1000).fill(", 1")], state));
  for await (const _ of partials) break;
  await assert.rejects(partials.result, { name: "AbortError" });
  await new Promise(setImmediate);
  assert.ok(state.isClosed && state.read <= 2, JSON.stringify(state));

  const waiting = new ReadableStream({
    start: (it) => it.enqueue("[1"),
    cancel: () => Object.assign(state, { isCancelled: true }),
  });
  for await (const _ of repairStream(waiting)) break;
  await new Promise(setImmediate);
  assert.ok(state.isCancelled);
});

test("an endless source is left at the limit", async () => {
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue("word ") });
  assert.equal((await repairStream(endless, { maxInputBytes: 1000 }).result).errors[0].reason, "too-large");
});

test("a long list is copied less often, so that all the copies are linear", async () => {
  const values = await all(repairStream(generate(["[", ...Array(20_000).fill("1,"), "2]"])));
  assert.equal(values.at(-1).length, 20_001);
  assert.ok(values.reduce((copied, { length }) => copied + length, 0) < 600 * 20_000);
});

test("a ReadableStream is unlocked when it has been read", async () => {
  const source = ReadableStream.from(CHUNKS);
  await repairStream(source).result;
  assert.equal(source.locked, false);
});

test("calls of `next` that overlap get the values in order, and then the end", async () => {
  const values = repairStream(generate(CHUNKS), { schema: Person })[Symbol.asyncIterator]();
  const steps = await Promise.all(Array.from({ length: 5 }, () => values.next()));
  assert.deepEqual(
    steps.map(({ done, value }) => (done ? "done" : value)),
    [...VALUES, "done", "done"],
  );
});

test("a value that is taken back and shown again within a chunk is not given twice", async () => {
  const text = '{"a": "a": "a": 1}';
  const values = await all(repairStream(generate(text.split(""))));
  for (const [index, value] of values.entries()) assert.notDeepEqual(value, values[index - 1]);
});

test("of calls of `next` that overlap, only one gets the error", async () => {
  const source = new ReadableStream({ pull: (controller) => controller.error(new Error("lost")) });
  const values = repairStream(source)[Symbol.asyncIterator]();
  const [first, second] = await Promise.allSettled([values.next(), values.next()]);
  assert.deepEqual([first.reason.message, second.value?.done], ["lost", true]);
});
