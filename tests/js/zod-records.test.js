import assert from "node:assert/strict";
import { test } from "node:test";
import * as lite from "llmend/lite";
import { z } from "zod";
import { refused, repaired } from "./support.js";

const n = z.number();
const keys = z.enum(["first_name", "b"]);

// biome-ignore format: one row a case
const ROWS = [
  ["looseRecord", z.looseRecord(z.string(), n), { a: "1" }, { a: 1 }],
  ["looseRecord, pattern", z.looseRecord(z.string().regex(/^n_/), n), { n_a: "1", zip: "2" }, { n_a: 1, zip: "2" }],
  ["looseRecord, suffix", z.looseRecord(z.string().endsWith("_n"), n), { a_n: "1", zip: "2" }, { a_n: 1, zip: "2" }],
  ["looseRecord, length", z.looseRecord(z.string().min(2), n), { ab: "1", c: "2" }, { ab: 1, c: "2" }],
  ["looseRecord, a pattern too large to compile", z.looseRecord(z.string().min(100_000), n), { zip: "2" }, { zip: "2" }],
  ["looseRecord, template", z.looseRecord(z.templateLiteral(["n", z.int()]), n), { n1: "1", nx: "2" }, { n1: 1, nx: "2" }],
  ["looseRecord, numbers", z.looseRecord(n, n), { 7: "1", zip: "2" }, { 7: 1, zip: "2" }],
  ["looseRecord, enum", z.looseRecord(keys, n), { firstName: "1", b: 2, zip: "2" }, { first_name: 1, b: 2, zip: "2" }],
  ["looseRecord, refined key", z.looseRecord(z.string().refine((key) => key === "a"), n), { a: 1, zip: "2" }, { a: 1, zip: "2" }],
  ["looseRecord beside an object", z.object({ zip: z.string() }).and(z.looseRecord(z.string().regex(/^n_/), n)), { n_a: "1", zip: 2 }, { n_a: 1, zip: "2" }],
  ["partialRecord", z.partialRecord(keys, n), { firstName: "1" }, { first_name: 1 }],
  ["record, pattern", z.record(z.string().regex(/^n_/), n), { n_a: "1" }, { n_a: 1 }],
  ["record, wrapped enum", z.record(keys.readonly(), n), { firstName: "1", b: 2 }, { first_name: 1, b: 2 }],
  ["xor", z.xor([z.object({ a: n }), z.object({ b: n })]), { b: "1", note: "x" }, { b: 1 }],
  ["exactOptional", z.object({ a: n.exactOptional(), b: n.exactOptional() }), { a: "1", b: null }, { a: 1 }],
  ["codec", z.object({ at: z.codec(n, z.date(), { decode: (ms) => new Date(ms), encode: Number }) }), { at: "5" }, { at: new Date(5) }],
  ["stringbool", z.object({ on: z.stringbool() }), { on: true }, { on: true }],
  ["templateLiteral", z.object({ id: z.templateLiteral([z.int()]) }), { id: 12 }, { id: "12" }],
  ["json", z.object({ a: n, any: z.json() }), { a: "1", any: ["1"] }, { a: 1, any: ["1"] }],
  ["int64", z.object({ a: z.int64() }), { a: "5" }, { a: 5n }],
];

for (const [name, schema, given, data] of ROWS) {
  test(name, () => {
    const input = JSON.stringify(given);
    assert.deepEqual(repaired(input, schema).data, data);
    assert.deepEqual(lite.repairOutput({ schema, input }).data, data);
  });
}

test("xor keeps no option of two that both match", () => {
  refused('{"a": 1, "b": 1}', z.xor([z.object({ a: n }), z.object({ b: n })]));
});
