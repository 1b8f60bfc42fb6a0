import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Type } from "@sinclair/typebox";
import { scope, type } from "arktype";
import { isValid, repair, repairOutput, repairOutputAsync, repairSync, UnrepairableError } from "llmend";
import * as v from "valibot";
import { z as z4 } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod3";
import { z as z325 } from "zod3-25";
import { z as z4early } from "zod3-25/v4";
import { each, paths, refused, repaired } from "./support.js";

const zods = { "Zod 3.23": z3, "Zod 3.25": z325, "Zod 4": z4, "Zod 4 of 3.25": z4early };

/** The same schemas in each library. A library leaves out what it cannot express. */
function inZod(z) {
  const tree = z.object({ n: z.number(), kids: z.array(z.lazy(() => tree)) });
  return {
    user: z.object({ id: z.number(), tags: z.array(z.string()), eMail: z.optional(z.string()) }),
    strict: z.strictObject({ a: z.number() }),
    native: z.object({ at: z.array(z.date()), big: z.bigint() }),
    tuple: z.tuple([z.number(), z.boolean()]),
    record: z.record(z.string(), z.number()),
    tagged: z.discriminatedUnion("t", [
      z.object({ t: z.literal("a"), x: z.string() }),
      z.object({ t: z.literal("b"), x: z.number() }),
    ]),
    tree,
    stripping: z.object({ a: z.number() }),
  };
}

const valibotTree = v.object({ n: v.number(), kids: v.array(v.lazy(() => valibotTree)) });
const libraries = {
  ...Object.fromEntries(
    Object.entries(zods).map(([name, z]) => [
      name,
      {
        ...inZod(z),
        doubled: z.number().transform((n) => n * 2),
        defaulted: z.object({ a: z.number().default(5) }),
        caught: z.array(z.number().catch(-1)),
        odd: z.object({ a: z.number().refine((n) => n % 2 === 1, "must be odd") }),
        asyncOdd: z.object({ a: z.number().refine(async (n) => n % 2 === 1, "must be odd") }),
      },
    ]),
  ),
  "Zod Mini": inZod(mini),
  Valibot: {
    user: v.object({ id: v.number(), tags: v.array(v.string()), eMail: v.optional(v.string()) }),
    strict: v.strictObject({ a: v.number() }),
    native: v.object({ at: v.array(v.date()), big: v.bigint() }),
    tuple: v.tuple([v.number(), v.boolean()]),
    record: v.record(v.string(), v.number()),
    tagged: v.variant("t", [
      v.object({ t: v.literal("a"), x: v.string() }),
      v.object({ t: v.literal("b"), x: v.number() }),
    ]),
    tree: valibotTree,
    stripping: v.object({ a: v.number() }),
    doubled: v.pipe(
      v.number(),
      v.transform((n) => n * 2),
    ),
    defaulted: v.object({ a: v.optional(v.number(), 5) }),
    caught: v.array(v.fallback(v.number(), -1)),
    odd: v.object({
      a: v.pipe(
        v.number(),
        v.check((n) => n % 2 === 1, "must be odd"),
      ),
    }),
    asyncOdd: v.objectAsync({
      a: v.pipeAsync(
        v.number(),
        v.checkAsync(async (n) => n % 2 === 1, "must be odd"),
      ),
    }),
  },
  ArkType: {
    user: type({ id: "number", tags: "string[]", "eMail?": "string" }),
    strict: type({ "+": "reject", a: "number" }),
    native: type({ at: "Date[]", big: "bigint" }),
    tuple: type(["number", "boolean"]),
    record: type({ "[string]": "number" }),
    tagged: type({ t: "'a'", x: "string" }).or({ t: "'b'", x: "number" }),
    tree: scope({ tree: { n: "number", kids: "tree[]" } }).export().tree,
    stripping: type({ "+": "delete", a: "number" }),
    doubled: type("number").pipe((n) => n * 2),
    defaulted: type({ a: "number = 5" }),
    odd: type({ a: type("number").narrow((n, context) => n % 2 === 1 || context.mustBe("odd")) }),
  },
  TypeBox: {
    user: Type.Object({ id: Type.Number(), tags: Type.Array(Type.String()), eMail: Type.Optional(Type.String()) }),
    strict: Type.Object({ a: Type.Number() }, { additionalProperties: false }),
    native: Type.Object({ at: Type.Array(Type.Date()), big: Type.BigInt() }),
    tuple: Type.Tuple([Type.Number(), Type.Boolean()]),
    record: Type.Record(Type.String(), Type.Number()),
    tagged: Type.Union([
      Type.Object({ t: Type.Literal("a"), x: Type.String() }),
      Type.Object({ t: Type.Literal("b"), x: Type.Number() }),
    ]),
    tree: Type.Recursive((tree) => Type.Object({ n: Type.Number(), kids: Type.Array(tree) })),
  },
};

const gives = (input, data) => async (schema) => {
  assert.deepEqual(repairSync(schema, input), data);
  assert.deepEqual(await repair(schema, input), data);
};
const failsAt = (input, expected) => (schema) => assert.deepEqual(paths(refused(input, schema)), expected);

function reportsRemoval(schema) {
  const { data, edits } = repaired('{"a": 1, "b": 2}', schema);
  assert.deepEqual(data, { a: 1 });
  assert.deepEqual(
    edits.map((x) => [x.strategy, x.path, x.risk]),
    [["remove-extra-fields", "b", "lossy"]],
  );
  refused('{"a": 1, "b": 2}', schema, { maxRisk: "guess" });
}

const checks = [
  ["user", "repairs text and values", gives("Sure: {ID: '1', tags: 'a',}", { id: 1, tags: ["a"] })],
  ["user", "recovers an optional key", gives('{"id": 1, "tags": [], "e-mail": "a"}', { id: 1, tags: [], eMail: "a" })],
  ["user", "drops an optional null", gives('{"id": 1, "tags": [], "eMail": null}', { id: 1, tags: [] })],
  ["user", "reports each field", failsAt('{"id": "", "tags": ["a", {}]}', ["id", "tags[1]"])],
  ["strict", "rescues a strict object", reportsRemoval],
  ["stripping", "reports a stripped key", reportsRemoval],
  [
    "native",
    "revives dates and bigints",
    gives('{"at": ["2024-01-02T03:04:05+01:00"], "big": 12345678901234567891}', {
      at: [new Date("2024-01-02T02:04:05Z")],
      big: 12345678901234567891n,
    }),
  ],
  [
    "native",
    "invents no date or bigint",
    failsAt('{"at": ["2024-02-30", "1", null], "big": 1.5}', ["at[0]", "at[1]", "at[2]", "big"]),
  ],
  ["tuple", "descends into tuples", gives('["1", "false"]', [1, false])],
  ["record", "leaves record keys alone", gives('{"A_b": "1"}', { A_b: 1 })],
  ["tagged", "follows a union's tag", gives('{"t": "B", "x": "1"}', { t: "b", x: 1 })],
  [
    "tree",
    "follows recursion",
    gives('{"n": "1", "kids": [{"N": "2", "kids": []}]}', { n: 1, kids: [{ n: 2, kids: [] }] }),
  ],
  ["doubled", "transforms once", gives('"2"', 4)],
  ["defaulted", "applies the caller's default", gives("{}", { a: 5 })],
  ["caught", "repairs before the caller's fallback", gives('["1", "x"]', [1, -1])],
  ["odd", "lets a refinement choose the runner-up", gives('{"a": "1"} or {"a": 2}', { a: 1 })],
  [
    "odd",
    "gives a refinement the last word",
    (schema) => {
      assert.match(refused('{"a": "2"}', schema).errors[0].message, /^a: .*must be odd/);
      assert.deepEqual(
        ['{"a": 1}', '{"a": 2}'].map((input) => isValid(schema, input)),
        [true, false],
      );
    },
  ],
  [
    "asyncOdd",
    "awaits an async refinement",
    async (schema) => {
      assert.deepEqual(await repair(schema, '{"a": "1"} or {"a": 2}'), { a: 1 });
      const { fieldErrors } = await repairOutputAsync({ schema, input: '{"a": 2}' });
      assert.deepEqual(fieldErrors, [{ path: "a", message: "must be odd" }]);
      await assert.rejects(repair(schema, '{"a": 2}'), UnrepairableError);
    },
  ],
  [
    "asyncOdd",
    "points a sync caller to the async functions",
    (schema) => {
      const input = '{"a": 1}';
      for (const call of [
        () => repairSync(schema, input),
        () => repairOutput({ schema, input }),
        () => isValid(schema, input),
      ]) {
        assert.throws(call, { name: "TypeError", message: /repairOutputAsync/ });
      }
    },
  ],
];

for (const [library, schemas] of Object.entries(libraries)) {
  describe(library, () => {
    for (const [key, name, check] of checks) if (key in schemas) test(name, () => check(schemas[key]));
  });
}

for (const [name, z] of Object.entries(zods)) {
  describe(`${name}, in depth`, () => {
    const a = z.object({ a: z.number() });
    each(
      [
        ['{"a": "1", "b": "2"}', a.passthrough(), { a: 1, b: "2" }],
        ['{"a": "1", "c": "2"}', a.catchall(z.number()), { a: 1, c: 2 }],
        ['{"a": "1", "b": 2}', z.intersection(a, z.object({ b: z.string() })), { a: 1, b: "2" }],
        [
          '{"A": "1"}',
          a
            .refine(() => true)
            .nullable()
            .optional(),
          { a: 1 },
        ],
        ['[1, "2", "3"]', z.tuple([z.string()]).rest(z.number()), ["1", 2, 3]],
        ['["1", "true"]', z.array(z.union([z.number(), z.boolean()])), [1, true]],
        ['"false"', z.coerce.boolean(), false],
        ['"HIGH"', z.enum(["low", "high"]), "high"],
        ['"2024-01-02"', z.union([z.date(), z.string()]), "2024-01-02"],
        ['"2024-01-02"', z.union([z.number(), z.date()]), new Date("2024-01-02")],
      ],
      (input, schema, data) => assert.deepEqual(repaired(input, schema).data, data),
    );
  });
}

describe("a validator's own code", () => {
  test("may call llmend", () => {
    const schema = z4.string().transform((text) => repairSync(z4.array(z4.number()), text));
    assert.deepEqual(repairSync(z4.object({ a: schema }), "{a: '[1,]'}"), { a: [1] });
  });
  test("may throw, and the error is passed on", async () => {
    const schema = z4.number().refine(() => assert.fail("mine"));
    assert.throws(() => repairSync(schema, "1"), { message: "mine" });
    await assert.rejects(repair(schema, "1"), { message: "mine" });
  });
  test("may interleave with other repairs", async () => {
    const schema = z4.object({ a: z4.number().refine(async (n) => n >= 0) });
    const numbers = Array.from({ length: 100 }, (_, n) => n);
    const all = await Promise.all(numbers.map((n) => repair(schema, `{a: '${n}'} {a: -1}`)));
    assert.deepEqual(
      all,
      numbers.map((a) => ({ a })),
    );
  });
  test("may come from any Standard Schema", () => {
    const validate = (value) =>
      value.a ? { value: value.a } : { issues: [{ message: "no", path: [{ key: "a" }, 0] }] };
    const schema = { "~standard": { version: 1, vendor: "other", validate } };
    assert.equal(repairSync(schema, "{a: 1}"), 1);
    assert.deepEqual(refused("{}", schema).fieldErrors, [{ path: "a[0]", message: "no" }]);
  });
});
