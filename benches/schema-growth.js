// Time with a schema and an input that are both eight times as large. A walk over the schema for each value would make
// that 64 times as long.
import assert from "node:assert/strict";
import { repairOutput, rescueToolCalls } from "llmend";
import { z } from "zod";
import { printTable, ratio } from "./measure.js";

const [SMALL, LARGE] = [400, 3200];
const [NUMBER, STRING] = [{ type: "number" }, { type: "string" }];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const keyed = (count, make) => Object.fromEntries(times(count, make));
const listOf = (items) => ({ type: "array", items });
const objectOf = (properties, more) => ({ type: "object", properties, required: Object.keys(properties), ...more });
const options = (properties) => objectOf(properties, { required: [], additionalProperties: false });
const fields = (count, schema = NUMBER) => keyed(count, (index) => [`fieldName${index}`, schema]);
const categories = (count) => times(count, (index) => `Category_${index}`);
const events = (count) => times(count, (index) => objectOf({ kind: { const: `Event${index}` }, size: NUMBER }));
const tools = (count) => times(count, (index) => ({ name: `get_${index}`, parameters: objectOf({ id: NUMBER }) }));

function repair(schema, value, outcome = "accepted", more = {}) {
  const input = JSON.stringify(value);
  return () => assert.equal(repairOutput({ schema, input, ...more }).errors[0]?.reason ?? "accepted", outcome);
}
const refusal = (schema, value, more) => repair(schema, value, "schema-mismatch", more);

function rescue(count, write, calls) {
  const [text, given] = [times(count, write).join("\n"), tools(count)];
  return () => assert.equal(rescueToolCalls(text, given).calls.length, calls);
}

/** Each makes the work for a size. The time includes compiling the schema. */
const LOADS = {
  "Enum values in the wrong case": (n) =>
    repair(
      listOf({ enum: categories(n) }),
      times(n, (i) => `category_${i}`),
    ),
  "Enum values that are not listed": (n) =>
    refusal(
      listOf({ enum: categories(n) }),
      times(n, (i) => `other_${i}`),
    ),
  "An enum of objects": (n) =>
    repair(
      listOf({ enum: times(n, (id) => ({ id })) }),
      times(n, (id) => ({ id })),
    ),
  "A union of constants": (n) =>
    repair(
      listOf({ anyOf: categories(n).map((it) => ({ const: it })) }),
      times(n, (i) => `category_${i}`),
    ),
  "A tagged union": (n) =>
    repair(
      listOf({ anyOf: events(n) }),
      times(n, (i) => ({ kind: `event${i}`, size: "1" })),
    ),
  "A tagged union, refused": (n) =>
    refusal(
      listOf({ anyOf: events(n) }),
      times(n, (i) => ({ kind: `Event${i}` })),
    ),
  "Misspelt keys": (n) =>
    repair(
      objectOf(fields(n)),
      keyed(n, (i) => [`field_name_${i}`, i]),
    ),
  "Removed keys beside absent ones": (n) =>
    repair(options(fields(n)), { fieldName0: 0, ...keyed(n, (i) => [`field_note_${i}`, "a"]) }),
  "A removed key in each of many records": (n) =>
    repair(
      listOf(options(fields(n))),
      times(n, (i) => ({ [`fieldName${i}`]: 0, field_note: "a" })),
    ),
  "Records that lack many keys": (n) =>
    refusal(
      listOf(objectOf(fields(n))),
      times(n, () => ({ fieldName0: 0 })),
    ),
  "The same, lenient": (n) =>
    refusal(
      listOf(objectOf(fields(n))),
      times(n, () => ({ fieldName0: 0 })),
      { lenient: true },
    ),
  "Wide records that may be null": (n) =>
    repair(
      listOf({ anyOf: [options(fields(n, STRING)), { type: "null" }] }),
      times(n, (i) => ({ [`fieldName${i}`]: i })),
    ),
  "Zod, misspelt keys": (n) =>
    repair(
      z.object(keyed(n, (i) => [`fieldName${i}`, z.number()])),
      keyed(n, (i) => [`field_name_${i}`, i]),
    ),
  "Zod, a tagged union": (n) =>
    repair(
      z.array(
        z.discriminatedUnion(
          "kind",
          times(n, (i) => z.object({ kind: z.literal(`Event${i}`), size: z.number() })),
        ),
      ),
      times(n, (i) => ({ kind: `event${i}`, size: "1" })),
    ),
  "Zod, keys behind a preprocess step": (n) =>
    repair(
      z.preprocess((value) => value, z.object(keyed(n, (i) => [`fieldName${i}`, z.number()]))),
      keyed(2 * n, (i) => [`fieldName${i}`, i]),
    ),
  "Calls to many tools": (n) =>
    rescue(n, (i) => `<tool_call>{"name": "Get-${i}", "arguments": {"id": 1}}</tool_call>`, n),
  "Calls to tools that do not exist": (n) =>
    rescue(n, (i) => `<tool_call>{"name": "set_${i}", "arguments": {}}</tool_call>`, 0),
};

/** The least of several sizes near `size`, each of which is a new schema. */
function timeOf(make, size) {
  const milliseconds = times(4, (extra) => {
    const [work, start] = [make(size + extra), performance.now()];
    work();
    return performance.now() - start;
  });
  return Math.min(...milliseconds);
}

export function schemaGrowth() {
  const rows = Object.entries(LOADS).map(([name, make]) => {
    const [large, small] = [timeOf(make, LARGE), timeOf(make, SMALL)];
    return {
      Work: name,
      [`${LARGE} against ${SMALL}`]: ratio(large / small),
      [`${LARGE} of each`]: `${large.toFixed(0)} ms`,
    };
  });
  printTable("Growth of time with eight times the schema and eight times the input", rows);
}
