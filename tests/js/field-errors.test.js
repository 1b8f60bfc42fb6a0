import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Type } from "@sinclair/typebox";
import { type } from "arktype";
import { Guardrails, repairOutput, rescueToolCalls, retryPrompt } from "llmend";
import * as lite from "llmend/lite";
import * as v from "valibot";
import { z as z4 } from "zod";
import { z as z3 } from "zod3";
import { z as z325 } from "zod3-25";
import { z as z4early } from "zod3-25/v4";
import { array, integer, number, object, partial, refused, string } from "./support.js";

const ZODS = { "Zod 3.23": z3, "Zod 3.25": z325, "Zod 4.0": z4early, "Zod 4": z4 };
const linesOf = ({ fieldErrors }) => fieldErrors.map(({ path, message }) => `${path}: ${message}`);
const faults = (schema, value) => linesOf(refused(JSON.stringify(value), schema));
const orNull = (schema) => ({ anyOf: [schema, { type: "null" }] });

const zodTicket = (z) =>
  z.object({
    due: z.string().date().nullable(),
    email: z.string().email().optional(),
    site: z.string().url().nullish(),
    id: z.string().uuid(),
    code: z.string().regex(/^[A-Z]{3}$/),
    title: z.string().min(5).max(9),
    stars: z.number().int().min(1).max(5).nullable(),
    price: z.number().positive(),
    pack: z.number().int().multipleOf(6),
    state: z.enum(["closed", "open"]).nullable(),
    paid: z.boolean(),
    tags: z.array(z.string()).max(2),
    step: z.union([
      z.object({ do: z.literal("go"), km: z.number() }),
      z.object({ do: z.literal("say"), text: z.string() }),
    ]),
  });
const jsonTicket = {
  due: orNull({ ...string, format: "date" }),
  email: { ...string, format: "email" },
  site: { type: ["string", "null"], format: "uri" },
  id: { ...string, format: "uuid" },
  code: { ...string, pattern: "^[A-Z]{3}$" },
  title: { ...string, minLength: 5, maxLength: 9 },
  stars: { type: ["integer", "null"], minimum: 1, maximum: 5 },
  price: { ...number, exclusiveMinimum: 0 },
  pack: { ...integer, multipleOf: 6 },
  state: { enum: ["closed", "open", null] },
  paid: { type: "boolean" },
  tags: { ...array(string), maxItems: 2 },
  step: { anyOf: [object({ do: { const: "go" }, km: number }), object({ do: { const: "say" }, text: string })] },
};
const boxOrNull = (...schemas) => Type.Union([...schemas, Type.Null()]);

const TICKETS = {
  ...Object.fromEntries(Object.entries(ZODS).map(([name, z]) => [name, zodTicket(z)])),
  Valibot: v.object({
    due: v.nullable(v.pipe(v.string(), v.isoDate())),
    email: v.optional(v.pipe(v.string(), v.email())),
    site: v.nullish(v.pipe(v.string(), v.url())),
    id: v.pipe(v.string(), v.uuid()),
    code: v.pipe(v.string(), v.regex(/^[A-Z]{3}$/)),
    title: v.pipe(v.string(), v.minLength(5), v.maxLength(9)),
    stars: v.nullable(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(5))),
    price: v.pipe(v.number(), v.gtValue(0)),
    pack: v.pipe(v.number(), v.integer(), v.multipleOf(6)),
    state: v.nullable(v.picklist(["closed", "open"])),
    paid: v.boolean(),
    tags: v.pipe(v.array(v.string()), v.maxLength(2)),
    step: v.variant("do", [
      v.object({ do: v.literal("go"), km: v.number() }),
      v.object({ do: v.literal("say"), text: v.string() }),
    ]),
  }),
  ArkType: type({
    due: "string.date.iso | null",
    "email?": "string.email",
    "site?": "string.url | null",
    id: "string.uuid",
    code: /^[A-Z]{3}$/,
    title: "5 <= string <= 9",
    stars: "1 <= number.integer <= 5 | null",
    price: "number > 0",
    pack: "number % 6",
    state: "'closed' | 'open' | null",
    paid: "boolean",
    tags: "string[] <= 2",
    step: type({ do: "'go'", km: "number" }).or({ do: "'say'", text: "string" }),
  }),
  TypeBox: Type.Object({
    ...Object.fromEntries(Object.entries(jsonTicket).map(([key, schema]) => [key, Type.Unsafe(schema)])),
    email: Type.Optional(Type.String({ format: "email" })),
    site: Type.Optional(boxOrNull(Type.String({ format: "uri" }))),
    stars: boxOrNull(Type.Integer({ minimum: 1, maximum: 5 })),
    state: boxOrNull(Type.Literal("closed"), Type.Literal("open")),
  }),
  "JSON Schema": partial(jsonTicket, { required: Object.keys(jsonTicket).filter((key) => !/email|site/.test(key)) }),
};

const GOOD = {
  due: null,
  id: "3f2b8c1e-7a4d-4e6f-9b0a-5c8d7e6f1a2b",
  code: "EUR",
  title: "Printer",
  stars: 3,
  price: 1,
  pack: 6,
  state: "open",
  paid: true,
  tags: [],
  step: { do: "go", km: 1 },
};

// biome-ignore format: one row a case
const FAULTS = [
  [{ due: "next week" }, 'due: expected a date as YYYY-MM-DD or null, got "next week"'],
  [{ due: undefined }, "due: is required, but missing: expected a date as YYYY-MM-DD or null"],
  [{ email: "unknown" }, 'email: expected an email address (or leave it out), got "unknown"'],
  [{ site: "see above" }, 'site: expected a URL with its scheme or null (or leave it out), got "see above"'],
  [{ id: "7" }, 'id: expected a UUID, got "7"'],
  [{ code: "euro" }, 'code: expected a string (matching /^[A-Z]{3}$/), got "euro"'],
  [{ title: "Oops" }, 'title: expected a string (at least 5 characters, at most 9 characters), got "Oops"'],
  [{ stars: 7.5 }, "stars: expected an integer (at least 1, at most 5) or null, got 7.5"],
  [{ stars: "many" }, 'stars: expected an integer (at least 1, at most 5) or null, got "many"'],
  [{ price: 0 }, "price: expected a number (more than 0), got 0"],
  [{ price: null }, "price: expected a number (more than 0), got null"],
  [{ pack: 7 }, "pack: expected an integer (a multiple of 6), got 7"],
  [{ state: "new" }, 'state: expected one of ["closed","open"] or null, got "new"'],
  [{ paid: "partly" }, 'paid: expected a boolean, got "partly"'],
  [{ tags: ["a", "b", "c"] }, "tags: expected an array (at most 2 items), got an array with 3 items"],
  [{ tags: ["a", {}] }, "tags[1]: expected a string, got an object"],
  [{ step: { do: "go", km: "far" } }, 'step.km: expected a number, got "far"'],
  [{ step: { do: "say" } }, "step.text: is required, but missing: expected a string"],
  [{ step: { do: "fly" } }, 'step.do: expected one of ["go","say"], got "fly"'],
];

for (const [name, schema] of Object.entries(TICKETS)) {
  describe(name, () => {
    // ArkType has no keyword for a date alone.
    const own = (line) =>
      name === "ArkType" ? line.replace("YYYY-MM-DD", "$& or a date-time in UTC as YYYY-MM-DDTHH:MM:SSZ") : line;
    for (const [change, line] of FAULTS) {
      test(line, () => {
        const input = JSON.stringify({ ...GOOD, ...change });
        assert.deepEqual(linesOf(refused(input, schema)), [own(line)]);
        if (/Zod|Valibot|ArkType/.test(name))
          assert.deepEqual(linesOf(lite.repairOutput({ schema, input })), [own(line)]);
      });
    }

    test("a tool's arguments get the same line", () => {
      const [change, line] = FAULTS[2];
      const tools = [{ name: "file", parameters: schema }];
      const text = `<tool_call>${JSON.stringify({ name: "file", arguments: { ...GOOD, ...change } })}</tool_call>`;
      assert.deepEqual(linesOf(rescueToolCalls(text, tools).rejected[0]), [line]);
      assert.ok(new Guardrails({ tools, terminalTool: "file" }).check(text).nudge.content.includes(line));
    });
  });
}

test("llmend/lite words a JSON Schema's faults as the main entry does", () => {
  const { stars, state, tags, step, paid } = jsonTicket;
  const request = {
    schema: object({ stars, state, tags, step, paid }),
    input: '{"stars": 9, "state": 1, "tags": ["a", "b", []], "step": {"do": "go"}}',
  };
  assert.equal(linesOf(repairOutput(request)).length, 6);
  assert.deepEqual(linesOf(lite.repairOutput(request)), linesOf(repairOutput(request)));
});

describe("the user's own words", () => {
  const mine = "Invalid date: use the day of delivery";
  const schemas = {
    ...Object.fromEntries(
      Object.entries(ZODS).map(([name, z]) => [name, z.object({ n: z.number().min(3, mine).nullable() })]),
    ),
    Valibot: v.object({ n: v.nullable(v.pipe(v.number(), v.minValue(3, mine))) }),
    ArkType: type({ n: type("number >= 3").configure({ message: mine }).or("null") }),
  };
  for (const [name, schema] of Object.entries(schemas)) {
    test(`${name}: a check's message stands beside what is expected`, () => {
      assert.deepEqual(faults(schema, { n: 1 }), [`n: ${mine}`, "n: expected a number (at least 3) or null, got 1"]);
    });
  }

  for (const [name, z] of Object.entries(ZODS)) {
    test(`${name}: a short message that is stock only for another rule or release is kept`, () => {
      const mine = {
        a: "Required",
        b: "Invalid date",
        c: z === z3 || z === z325 ? "Invalid email address" : "Invalid email",
      };
      const schema = z.object({
        a: z.string().min(1, mine.a),
        b: z.string().length(10, mine.b),
        c: z.string().email(mine.c),
      });
      const lines = faults(schema, { a: "", b: "", c: "" });
      for (const [key, message] of Object.entries(mine)) assert.ok(lines.includes(`${key}: ${message}`), message);
    });
  }

  test("a refinement's message is kept as it is, and the model learns that it may give no value", () => {
    const odd = z4.number().refine((n) => n % 2 === 1, "must be odd");
    assert.deepEqual(faults(z4.object({ a: odd, b: odd.nullish() }), { a: 2, b: 4 }), [
      "a: must be odd",
      "b: must be odd",
      "b: expected another value or null (or leave it out), got 4",
    ]);
  });
});

describe("what the shapes cannot know keeps the validator's words", () => {
  // biome-ignore format: one row a case
  const rows = [
    ["a check of Zod's", z4.string().startsWith("x"), "a", 'Invalid string: must start with "x", got "a"'],
    ["a check of Valibot's", v.pipe(v.string(), v.startsWith("x")), "a", 'Invalid start: Expected "x", got "a"'],
    ["a check after a transform", z4.string().transform(Number).pipe(z4.number().min(5)), "3", 'Too small: expected number to be >=5, got "3"'],
    ["a URL's protocol", z4.url({ protocol: /^https$/ }), "http://a.example", 'Invalid protocol: must match /^https$/, got "http://a.example"'],
    ["two divisors", z4.number().multipleOf(2).multipleOf(3), 3, "Invalid number: must be a multiple of 2, got 3"],
    ["a refinement with no message", z4.number().refine(() => false), 1, "Invalid input, got 1"],
    ["a condition", { ...number, if: { maximum: 5 }, else: { multipleOf: 5 } }, 7, "expected a multiple of 5, got 7"],
    ["uniqueItems", { ...array(number), uniqueItems: true }, [1, 1], "expected items that all differ, got an array"],
  ];
  for (const [name, schema, value, message] of rows) {
    test(name, () => assert.deepEqual(faults(schema, value), [`: ${message}`]));
  }
});

test("each pattern of a time is one that the library accepts", () => {
  const schemas = [
    ...[{}, { local: true }, { precision: 3 }, { precision: -1 }].flatMap((it) => [
      z4.iso.datetime(it),
      z4.iso.time(it),
    ]),
    ...[v.isoDateTime, v.isoTimestamp, v.isoTime, v.isoTimeSecond].map((check) => v.pipe(v.string(), check())),
    ...["date-time", "time"].map((format) => ({ ...string, format })),
    z3.string().datetime({ precision: 6 }),
    z4.date(),
  ];
  for (const schema of schemas) {
    const [pattern] = faults(schema, "soon")[0].match(/[YH]{2}[YMDTHSsZ:.-]+/);
    const input = JSON.stringify(pattern.replace(/[YMDHSs]/g, "1"));
    assert.equal(repairOutput({ schema, input }).success, true, pattern);
  }
});

test("a value that the validator accepts is not blamed, whatever its guide says", () => {
  const schema = z4.object({ a: z4.number().catch(0), b: z4.number() });
  assert.deepEqual(faults(schema, { a: "x", b: "y" }), ['b: expected a number, got "y"']);
});

test("a format is named after trimming, and in a union of formats", () => {
  for (const schema of [
    z4.string().trim().email(),
    z3.string().trim().email(),
    v.pipe(v.string(), v.trim(), v.email()),
  ]) {
    assert.deepEqual(faults(schema, "x"), [': expected an email address, got "x"']);
  }
  for (const schema of [z4.email().or(z4.uuid()), v.union([v.email(), v.uuid()].map((it) => v.pipe(v.string(), it)))]) {
    assert.deepEqual(faults(schema, "x"), [': expected an email address or a UUID, got "x"']);
  }
});

test("a key behind a preprocess step is not said to be optional", () => {
  const schema = z4.object({ a: z4.preprocess((value) => value, z4.number()) });
  assert.deepEqual(faults(schema, { a: "x" }), ['a: Invalid input: expected number, got "x"']);
  assert.doesNotMatch(faults(z4.object({ a: schema.shape.a.nullable() }), { a: "x" }).join(), /leave it out/);
});

test("a UUID's version is named", () => {
  assert.match(faults(z4.uuidv7(), crypto.randomUUID())[0], /UUID v7/);
});

test("a date that is refused for its zone may be null too", () => {
  for (const date of [z4.coerce.date(), z3.coerce.date(), z4.date()]) {
    const [zone, ...rest] = faults(date.nullable(), "2025-03-03T09:00");
    assert.match(zone, /time zone/);
    assert.deepEqual(rest, [': expected another value or null, got "2025-03-03T09:00"']);
  }
});

test("a long enum is cut, and null is still named", () => {
  const schema = z4.enum(Array.from({ length: 500 }, (_, index) => `value-${index}`)).nullable();
  assert.match(faults(schema, "x")[0], /^: expected one of \["value-0",.{300,400}… or null, got "x"$/);
});

test("a library's faults stop at 1,000", () => {
  assert.equal(faults(z4.array(z4.number()), Array(1500).fill("x")).length, 1000);
});

test("a result that went through JSON gives the same prompt", () => {
  const result = refused(JSON.stringify({ ...GOOD, ...FAULTS[0][0] }), TICKETS["Zod 4"]);
  assert.ok(retryPrompt(result).includes(`\n- ${FAULTS[0][1]}\n`));
  assert.equal(retryPrompt(JSON.parse(JSON.stringify(result))), retryPrompt(result));
});
