// The option `lenient` changes no value that passes without it.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { repairOutput, repairOutputAsync } from "llmend";
import { z } from "zod";
import { repairCases } from "../cases.js";
import { each, random, repaired, replay } from "../support.js";

/** Returns both results. */
function compare(options) {
  const [strict, lenient] = [false, true].map((lenient) => repairOutput({ ...options, lenient }));
  if (strict.success) assert.deepEqual({ ...lenient }, { ...strict }, options.input);
  else if (lenient.success) assert.ok(["guess", "lossy"].includes(lenient.risk), options.input);
  return { strict, lenient };
}

test("no labelled case changes", () => {
  for (const { input, schema, finishReason } of repairCases) compare({ input, schema, finishReason });
});

describe("a value that fits stays, alone and beside one that needs a lenient reading", () =>
  each(
    [
      ['"none"', z.enum(["none", "some"]).nullable(), "none"],
      ['"N/A"', z.string().nullable(), "N/A"],
      ['""', z.string().optional(), ""],
      ['"yes"', z.union([z.boolean(), z.array(z.string())]), ["yes"]],
      ['"1"', z.union([z.boolean(), z.number()]), 1],
      ['"March 3, 2025"', z.union([z.iso.date(), z.string()]), "March 3, 2025"],
      ['{"k": "no"}', z.union([z.object({ k: z.boolean() }), z.object({ k: z.array(z.enum(["no"])) })]), { k: ["no"] }],
      ["[1,200]", z.array(z.int()), [1, 200]],
    ],
    (written, a, expected) => {
      const schema = z.object({ a, b: z.boolean() });
      for (const b of ["true", '"yes"']) {
        assert.deepEqual(repaired(`{"a": ${written}, "b": ${b}}`, schema, { lenient: true }).data, {
          a: expected,
          b: true,
        });
      }
    },
  ));

describe("what the validator accepts by itself stays", () =>
  each(
    [
      ['"no"', z.coerce.boolean(), true],
      ['""', z.coerce.number().nullable(), 0],
      ['"$5"', z.number().catch(-1), -1],
      ['{"n": 1}\n{"n": "$2", "m": 3}', z.object({ n: z.number().catch(0) }), { n: 0 }],
      ['{"n": 1}\n{"n": 2}', z.object({ n: z.number().refine((n) => n < 2) }), { n: 1 }],
    ],
    (input, schema, expected) => assert.deepEqual(compare({ input, schema }).lenient.data, expected),
  ));

test("a refinement sees each value once", async () => {
  const seen = [];
  const schema = z.object({
    a: z
      .string()
      .nullable()
      .refine(async (a) => seen.push(a) && a !== "N/A"),
  });
  assert.deepEqual((await repairOutputAsync({ schema, input: '{"a": "N/A"}', lenient: true })).data, { a: null });
  assert.deepEqual(seen, ["N/A", null]);
});

const VALUES = [
  ...['"yes"', "No", "1", "0", '"0"', "true", "null", '"N/A"', '"none"', '""', "12.5", '"7"', '"$1,200.50"', '"1,200"'],
  ...["-7,250.00", "2_500", "1,200", '"March 3, 2025"', '"2025-03-03"', '"3 Mar 2025 10:00 +0100"', '"oak"', "[1,200]"],
];
const SCALARS = [
  z.boolean(),
  z.number(),
  z.int(),
  z.string(),
  z.enum(["none", "yes"]),
  z.iso.date(),
  z.iso.datetime(),
  z.email(),
];
const BEYOND_JSON = [z.date(), z.coerce.number(), z.coerce.boolean(), z.string().refine((text) => text.length > 3)];

function randomSchema(rng, scalars, depth) {
  const inner = () => randomSchema(rng, scalars, depth - 1);
  if (depth === 0) return rng.pick(scalars);
  return rng.pick([
    inner,
    () => inner().nullable(),
    () => inner().nullable(),
    () => inner().optional(),
    () => inner().default("default"),
    () => inner().catch("caught"),
    () => z.union([inner(), inner()]),
    () => z.array(inner()),
    () => z.object({ a: inner() }),
  ])();
}

function randomObject(rng) {
  const value = () => (rng.below(8) === 0 ? randomObject(rng) : rng.pick(VALUES));
  const keys = rng.pick([["a"], ["a", "b"], ["a", "b"], ["B", "a"], ["a", "c"]]);
  return `{${keys.map((key) => `"${key}": ${value()}`).join(", ")}}`;
}

test("no success changes, for random schemas and replies", () => {
  const counts = { kept: 0, gained: 0 };
  for (let seed = 0; seed < Number(process.env.LLMEND_SEEDS ?? 400); seed += 1) {
    const rng = random(seed);
    const isZod = seed % 2 === 0;
    const member = () => randomSchema(rng, isZod ? [...SCALARS, ...BEYOND_JSON] : SCALARS, 2);
    const zod = z.object({ a: member(), b: member() });
    const schema = isZod ? zod : JSON.parse(JSON.stringify(z.toJSONSchema(zod, { io: "input" })));
    const [first, second] = [randomObject(rng), randomObject(rng)];
    for (const input of [first, `${first}\nOr: ${second}`, first.slice(0, -1 - rng.below(6)), JSON.stringify(first)]) {
      const { strict, lenient } = compare({ input, schema });
      if (lenient.success) counts[strict.success ? "kept" : "gained"] += 1;
      if (lenient.success && !isZod) assert.deepEqual(JSON.parse(replay(lenient)), lenient.data, input);
    }
  }
  assert.ok(counts.kept > 100 && counts.gained > 30, JSON.stringify(counts));
});
