import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { Type } from "@sinclair/typebox";
import { scope, type } from "arktype";
import { buildSync } from "esbuild";
import * as v from "valibot";
import { z as z4 } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod3";
import { z as z325 } from "zod3-25";
import { z as z4early } from "zod3-25/v4";

const entry = fileURLToPath(new URL("../../js/schema/adapt.ts", import.meta.url));
const [bundle] = buildSync({ entryPoints: [entry], bundle: true, format: "esm", write: false }).outputFiles;
const { adaptSchema } = await import(`data:text/javascript;base64,${Buffer.from(bundle.text).toString("base64")}`);

/** Without the keywords that only go into messages, which `field-errors.test.js` checks. */
const guideOf = (schema) =>
  JSON.parse(adaptSchema(schema).json, (key, value) => (key === "x-llmend-unchecked" ? undefined : value));
const validate = (schema, value) => adaptSchema(schema).validator.validate(value);
const standard = (members) => ({ "~standard": { version: 1, vendor: "other", ...members } });

const string = { type: "string" };
const number = { type: "number" };
const date = { type: "Date" };
const bigint = { type: "bigint" };
const strip = { "x-llmend-strip": true };
const closed = { additionalProperties: false };
const open = { additionalProperties: true };
const orNull = (guide) => ({ anyOf: [guide, { type: "null" }] });
const list = (items) => ({ type: "array", items });
const tuple = (prefixItems, minItems, items) => ({ type: "array", prefixItems, minItems, items });
const object = (properties, required, rest) => ({
  type: "object",
  properties,
  ...(required && { required: required.split(" ") }),
  ...rest,
});
const Level = { 0: "Low", Low: 0, High: "high" };

function checkGuides(rows) {
  for (const [name, schema, expected] of rows) test(name, () => assert.deepEqual(guideOf(schema), expected));
}

const zods = { "Zod 3.23": z3, "Zod 3.25": z325, "Zod 4.0": z4early, "Zod 4": z4 };

for (const [name, z] of Object.entries(zods)) {
  describe(`${name} guides`, () => {
    const [s, n] = [z.string(), z.number()];
    const a = z.object({ a: s });
    const aGuide = (rest) => object({ a: string }, "a", rest);
    const tagged = (tag) => z.object({ tag: z.literal(tag) });
    const taggedGuide = (tag) => object({ tag: { const: tag } }, "tag", strip);
    const tree = z.object({ children: z.array(z.lazy(() => tree)) });
    const itself = z.lazy(() => itself);
    const isZod4 = "_zod" in s;
    // biome-ignore format: one row a case
    checkGuides([
      ["string checks", s.min(4).max(9).regex(/^a/u), { ...string, minLength: 2, maxLength: 9, pattern: "^a" }],
      ["flags and formats", s.email().regex(/^a/i), string],
      ["checks after a transform", s.max(9).trim().max(3).regex(/^a/), { ...string, maxLength: 9 }],
      ["number checks", n.int().min(2).min(1).lt(5).max(Infinity), { type: "integer", minimum: 2, exclusiveMaximum: 5 }],
      ["dates and bigints", z.union([z.date().min(new Date(0)), z.bigint().min(1n), z.literal(1n)]), { anyOf: [date, bigint, bigint] }],
      ["coerce and catch", z.coerce.number().catch(0), number],
      ["enums", z.union([z.enum(["b", "a"]), z.nativeEnum(Level)]), { anyOf: [{ enum: ["b", "a"] }, { enum: [0, "high"] }] }],
      ["input side", s.refine(Boolean).transform(Number).pipe(n).brand("x").readonly(), string],
      ["preprocess", z.preprocess(Number, n), { "x-llmend-behind": number }],
      ["unknown node", z.map(s, s), true],
      ["nullish", s.nullish(), orNull(string)],
      ["array", s.array().length(2), { ...list(string), minItems: 2, maxItems: 2 }],
      ["tuple", z.tuple([s, n.optional()]), tuple([string, number], isZod4 ? 1 : 2, false)],
      ["tuple with rest", z.tuple([s]).rest(n), tuple([string], 1, number)],
      ["strip", a, aGuide(strip)],
      ["strict", a.strict(), aGuide(closed)],
      ["passthrough", a.passthrough(), aGuide(open)],
      ["catchall", a.catchall(n), aGuide({ additionalProperties: number })],
      ["required keys",
        z.object({ a: s.optional().refine(Boolean), b: s.default(""), c: s.catch(""), d: z.unknown(), e: s.or(z.undefined()), f: s.nullable() }),
        object({ a: string, b: string, c: string, d: true, e: { anyOf: [string, false] }, f: orNull(string) }, "f", strip)],
      ["required()", a.partial().required(), aGuide(strip)],
      ["__proto__", z.object({ ["__proto__"]: s }), object({ ["__proto__"]: string }, "__proto__", strip)],
      ["record", z.record(s, n), { type: "object", additionalProperties: number }],
      ["record with enum keys", z.record(z.enum(["a", "b"]), n), object({ a: number, b: number }, isZod4 && "a b", closed)],
      ["tagged union", z.discriminatedUnion("tag", [tagged("y"), tagged("x")]), { anyOf: [taggedGuide("y"), taggedGuide("x")] }],
      ["intersection", a.and(tagged("x")), { allOf: [aGuide(strip), taggedGuide("x")] }],
      ["recursion to the root", tree, object({ children: list({ $ref: "#" }) }, "children", strip)],
      ["recursion below it", tree.array(), { ...list({ $ref: "#/$defs/s0" }), $defs: { s0: object({ children: list({ $ref: "#/$defs/s0" }) }, "children", strip) } }],
      ["a lazy that yields itself", itself, true],
    ]);
  });
}

for (const [name, z] of Object.entries({ "Zod 4.0": z4early, "Zod 4": z4, "Zod Mini": mini })) {
  describe(`${name} guides, beyond Zod 3`, () => {
    const s = z.string();
    const chain = z.object({
      get next() {
        return z.optional(chain);
      },
    });
    // biome-ignore format: one row a case
    checkGuides([
      ["formats as schemas", z.union([z.int(), z.email(), z.templateLiteral(["a", z.literal(1)])]), { anyOf: [{ type: "integer" }, string, { ...string, pattern: "^a(1)$" }] }],
      ["a URL is trimmed", z.url().check(z.maxLength(20)), string],
      ["several literals", z.literal(["a", null, undefined, 1n]), { anyOf: [{ enum: ["a", null] }, bigint] }],
      ["getter", chain, object({ next: { $ref: "#" } }, "", strip)],
      ["partial record", z.partialRecord(z.enum(["a"]), s), object({ a: string }, "", closed)],
      ["strict sides of an intersection",
        z.intersection(z.readonly(z.strictObject({ a: s })), z.strictObject({ b: z.strictObject({ a: s }) })),
        { allOf: [object({ a: string }, "a", strip), object({ b: object({ a: string }, "a", closed) }, "b", strip)] }],
      ...(z.looseRecord ? [["loose record", z.looseRecord(z.string().check(z4.maxLength(3)), s), { type: "object", ...open }]] : []),
    ]);
  });
}

describe("Valibot guides", () => {
  const [s, n] = [v.string(), v.number()];
  const tree = v.object({ children: v.array(v.lazy(() => tree)) });
  // biome-ignore format: one row a case
  checkGuides([
    ["string checks", v.pipe(s, v.brand("x"), v.nonEmpty(), v.maxLength(9), v.regex(/^a/)), { ...string, minLength: 1, maxLength: 9, pattern: "^a" }],
    ["checks after a nested transform", v.pipe(v.pipe(s, v.maxLength(9), v.trim()), v.maxLength(3)), { ...string, maxLength: 9 }],
    ["number checks", v.pipe(n, v.integer(), v.gtValue(0), v.maxValue(5)), { type: "integer", exclusiveMinimum: 0, maximum: 5 }],
    ["leaves", v.union([v.date(), v.bigint(), v.enum(Level), v.literal("a"), v.blob()]), { anyOf: [date, bigint, { enum: [0, "high"] }, { const: "a" }, true] }],
    ["array", v.pipe(v.array(s), v.minLength(2)), { ...list(string), minItems: 2 }],
    ["tuple", v.tuple([s, v.union([n, v.undefined()])]), { ...tuple([string, { anyOf: [number, false] }], 1, false), ...strip }],
    ["strict tuple", v.strictTuple([s]), tuple([string], 1, false)],
    ["tuple with rest", v.tupleWithRest([s], n), tuple([string], 1, number)],
    ["required keys",
      v.object({ a: v.optional(s), b: v.nullish(s), c: v.fallback(s, ""), d: v.nullable(s), e: v.unknown() }),
      object({ a: string, b: orNull(string), c: string, d: orNull(string), e: true }, "d e", strip)],
    ["strict and loose", v.intersect([v.strictObject({ a: s }), v.looseObject({ a: s })]), { allOf: [object({ a: string }, "a", closed), object({ a: string }, "a", open)] }],
    ["rest", v.objectWithRest({ a: s }, n), object({ a: string }, "a", { additionalProperties: number })],
    ["record with listed keys", v.record(v.picklist(["a"]), n), object({ a: number }, "", closed)],
    ["variant", v.variant("t", [v.objectAsync({ t: v.literal(1) })]), { anyOf: [object({ t: { const: 1 } }, "t", strip)] }],
    ["recursion", tree, object({ children: list({ $ref: "#" }) }, "children", strip)],
    ["a lazy that reads its input", v.lazy((input) => (input.length ? s : n)), true],
    ["an async lazy", v.lazyAsync(async () => s), true],
  ]);
});

describe("ArkType guides", () => {
  const { tree } = scope({ tree: { "+": "delete", "children?": "tree[]" } }).export();
  const tag = (key) => object({ [key]: number, t: { ...string, const: key } }, `${key} t`);
  const { outer } = scope({ outer: { "in?": "inner" }, inner: { "+": "delete", "out?": "outer" } }).export();
  // biome-ignore format: one row a case
  checkGuides([
    ["dates and bigints", type({ a: "Date > d'2020-01-01'", b: "bigint", c: "1n" }), object({ a: date, b: bigint, c: bigint }, "a b c")],
    ["morph", type("string.date.parse"), string],
    ["narrow", type("number.integer > 3").narrow(() => true), { type: "integer", exclusiveMinimum: 3 }],
    ["a narrowed date", type("Date").narrow(() => true), date],
    ["patterns", type([/^a/, /^a/i, "string.email", "string >= 4"]), tuple([{ ...string, pattern: "^a" }, string, string, { ...string, minLength: 2 }], 4, false)],
    ["defaults", type({ "+": "reject", a: "string = 'x'", b: "bigint = 1n" }), object({ a: string, b: bigint }, "", closed)],
    ["delete, at its own level only", type({ "+": "delete", a: { b: "string" } }).pipe(Object.keys), object({ a: object({ b: string }, "b") }, "a", strip)],
    ["tagged union", type({ t: "'a'", a: "number" }).or({ t: "'b'", b: "number" }), { anyOf: [tag("a"), tag("b")] }],
    ["record", type("Record<string, number>"), { type: "object", additionalProperties: number }],
    ["items after a rest", type(["...", "number[]", "string"]), { ...list({ anyOf: [number, string] }), minItems: 1 }],
    ["keys without a pattern", type({ "+": "delete", "[string < 3]": "number" }), { type: "object", ...open }],
    ["scope", tree, object({ children: list({ $ref: "#" }) }, "", strip)],
    ["delete behind an alias", outer.array(), { ...list({ $ref: "#/$defs/s0" }), $defs: { s0: object({ in: object({ out: { $ref: "#/$defs/s0" } }, "", strip) }) } }],
    ["__proto__", type({ ["__proto__"]: "string" }), object({ ["__proto__"]: string }, "__proto__")],
    ["unknown node", type("Map"), true],
    ["any object", type("object"), { type: ["object", "array"] }],
    ["never", type("never"), false],
  ]);
});

describe("guides stay small", () => {
  const nesting = (value) =>
    value && typeof value === "object" ? 1 + Math.max(0, ...Object.values(value).map(nesting)) : 0;

  for (const [name, lib] of Object.entries({ ...zods, Valibot: v })) {
    test(`${name}: a lazy that never repeats`, () => {
      const line = () => lib.object({ a: lib.lazy(line) });
      const fork = () => lib.object({ a: lib.lazy(fork), b: lib.lazy(fork) });
      for (const guide of [guideOf(line()), guideOf(fork())]) {
        assert.equal(guide.properties.a.properties.a.type, "object");
        assert.ok(JSON.stringify(guide).length < 500_000 && nesting(guide) < 100);
      }
    });
  }

  for (const [name, lib] of Object.entries({
    ...zods,
    Valibot: v,
    ArkType: { object: (keys) => type({ ...keys, "+": "delete" }) },
  })) {
    test(`${name}: a schema used 2^24 times`, () => {
      let schema = lib.object({});
      for (let level = 0; level < 24; level++) schema = lib.object({ a: schema, b: schema });
      const guide = guideOf(schema);
      assert.deepEqual(guide.properties, { a: { $ref: "#/$defs/s0" }, b: { $ref: "#/$defs/s0" } });
      assert.equal(Object.keys(guide.$defs).length, 23);
    });
  }
});

describe("validators", () => {
  const row = (z) => z.object({ tags: z.array(z.string()) }).strict();
  const strictRows = {
    ...Object.fromEntries(Object.entries(zods).map(([name, z]) => [name, z.array(row(z))])),
    "Zod Mini": mini.array(mini.strictObject({ tags: mini.array(mini.string()) })),
    Valibot: v.array(v.strictObject({ tags: v.array(v.string()) })),
    ArkType: type({ "+": "reject", tags: "string[]" }).array(),
  };
  for (const [name, schema] of Object.entries(strictRows)) {
    test(`${name}: paths`, () => {
      const paths = (value) => validate(schema, value).objections.map(({ path }) => path);
      assert.deepEqual(paths(1), [""]);
      assert.deepEqual(paths([{ tags: ["a", 1], x: 1 }]).sort(), ["[0].tags[1]", "[0].x"]);
    });
  }

  const transforms = {
    ...Object.fromEntries(Object.entries(zods).map(([name, z]) => [name, (run) => z.string().transform(run)])),
    Valibot: (run) => v.pipe(v.string(), v.transform(run)),
    ArkType: (run) => type("string").pipe(run),
  };
  for (const [name, transform] of Object.entries(transforms)) {
    test(`${name}: runs once, returns the output and passes errors on`, async (t) => {
      const run = t.mock.fn((text) => text.length);
      const { validator } = adaptSchema(transform(run));
      assert.deepEqual([validator.validate("ab"), await validator.validateAsync("abc")], [{ value: 2 }, { value: 3 }]);
      assert.equal(run.mock.callCount(), 2);

      run.mock.mockImplementation(() => assert.fail("mine"));
      assert.throws(() => validator.validate("a"), { message: "mine" });
      await assert.rejects(validator.validateAsync("a"), { message: "mine" });
    });
  }

  const asyncSchemas = [
    ...Object.entries(zods).flatMap(([name, z]) => [
      [`${name} refine`, (run) => z.lazy(() => z.string()).pipe(z.string().refine(run).describe("copied"))],
      [`${name} superRefine`, (run) => z.string().superRefine(run).optional()],
      [`${name} transform`, (run) => z.string().transform(run)],
      [`${name} preprocess`, (run) => z.preprocess(run, z.string())],
    ]),
    ["Valibot", (run) => v.pipeAsync(v.string(), v.checkAsync(run))],
    ["another vendor", (run) => standard({ validate: async (value) => ({ value: await run(value) }) })],
  ];
  for (const [name, create] of asyncSchemas) {
    test(`async: ${name}`, async (t) => {
      const run = t.mock.fn(async (text) => text);
      const { validator } = adaptSchema(create(run));
      assert.deepEqual(await validator.validateAsync("a"), { value: "a" });
      assert.equal(run.mock.callCount(), 1);

      run.mock.mockImplementation(async () => assert.fail("mine"));
      assert.throws(() => validator.validate("a"), { name: "TypeError", message: /`repair` or `repairOutputAsync`/ });
      await assert.rejects(validator.validateAsync("a"), { message: "mine" });
      // An unhandled rejection would surface here, and fail the test.
      await nextTurn();
    });
  }

  test("each unknown key has its own error", () => {
    for (const z of Object.values(zods)) {
      const { objections } = validate(row(z), { tags: [], x: 1, y: 2 });
      assert.deepEqual(
        objections.map(({ path, message }) => `${path} ${message}`),
        ["x is not an allowed key", "y is not an allowed key"],
      );
    }
  });

  test("a Zod schema is left as it was", () => {
    const schema = z3.string().refine(Boolean);
    const { refinement } = schema._def.effect;
    validate(schema, "a");
    assert.equal(schema._def.effect.refinement, refinement);
  });
});

describe("adaptSchema", () => {
  test("a plain JSON Schema is its own text, read afresh", () => {
    const schema = { type: "object", properties: { a: string, b: string }, default: new Date(0), title: undefined };
    for (const plain of [schema, true, false, {}, { title: "any" }, runInNewContext("({ type: 'null' })")]) {
      assert.deepEqual(adaptSchema(plain), { json: JSON.stringify(plain) });
    }
    schema.type = "array";
    assert.equal(guideOf(schema).type, "array");
  });

  test("TypeBox bigint bounds keep their digits", () => {
    const { json } = adaptSchema(Type.BigInt({ maximum: 2n ** 63n - 1n }));
    assert.equal(json, '{"maximum":9223372036854775807,"type":"bigint"}');
  });

  test("what Zod exports may be part of a JSON Schema", () => {
    assert.equal(guideOf(list(z4.toJSONSchema(z4.string()))).items.type, "string");
  });

  test("a library schema is cached, and `jsonSchema` replaces its guide for one call", () => {
    const schema = z4.string();
    assert.deepEqual(adaptSchema(schema, number), {
      json: '{"type":"number"}',
      validator: adaptSchema(schema).validator,
    });
    assert.equal(adaptSchema(schema), adaptSchema(schema));
    assert.deepEqual(guideOf(schema), string);
    assert.throws(() => adaptSchema(schema, "{}"), { name: "TypeError", message: /^`jsonSchema` .* a string/ });
    assert.throws(() => adaptSchema(string, number), { name: "TypeError", message: /^`jsonSchema` .* only one/ });
  });

  test("another vendor supplies its own guide, if it can", () => {
    const guide = (jsonSchema) => guideOf(standard({ validate: (value) => ({ value }), jsonSchema }));
    assert.deepEqual([guide({ input: () => number }), guide({ input: assert.fail }), guide()], [number, true, true]);
  });

  const cyclic = { type: "array" };
  cyclic.items = cyclic;
  for (const [schema, cause] of [
    [null, "it is null"],
    ["{}", "it is a string"],
    [[string], "it is an array"],
    [() => true, "it is a function"],
    [new (class Joi {})(), "it is an instance of Joi"],
    [{ validate() {} }, "schema.validate is a function"],
    [{ pattern: /a/ }, "schema.pattern is an instance of RegExp"],
    [cyclic, "schema.items is cyclic"],
    [{ a: z3.string() }, "schema.a is a validator"],
    [{ type: z4.string() }, "schema.type is a validator"],
    [{ anyOf: [v.string()] }, "schema.anyOf[0] is a validator"],
    [{ default: type("string") }, "schema.default is a validator"],
    [{ description: "A tool", parameters: string }, '"parameters" is no JSON Schema keyword'],
  ]) {
    test(`refuses: ${cause}`, () => {
      assert.throws(
        () => adaptSchema(schema),
        (error) => error instanceof TypeError && error.message.startsWith("`schema`") && error.message.includes(cause),
      );
    });
  }
});
