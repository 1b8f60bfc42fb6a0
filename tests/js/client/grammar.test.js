// What a server is sent in place of a schema. LLMEND_SEEDS takes the properties further.
import assert from "node:assert/strict";
import { test } from "node:test";
import { repairOutput } from "llmend";
import { z } from "zod";
import { random } from "../support.js";
import { ASK, completion, delta, events, scripted, status, streamed } from "./support.js";

const SEEDS = Number(process.env.LLMEND_SEEDS ?? 300);
const ANY = { type: ["object", "array", "string", "number", "boolean", "null"] };
const [STRING, NUMBER] = [{ type: "string" }, { type: "number" }];
const closed = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const holding = (schema) => ({ constraint: { schema: JSON.stringify(schema) } });
const ANSWERS = {
  anthropic: { type: "message", content: [{ type: "text", text: "{}" }], stop_reason: "end_turn" },
  other: completion({ content: "{}" }),
};

async function exchange(schema, options) {
  const { client, requests } = scripted(options, [ANSWERS[options.backend] ?? ANSWERS.other]);
  const { constrained = false } = await client.send(ASK, holding(schema));
  return { constrained, body: requests[0].body };
}

const grammarOf = async (schema) =>
  (await exchange(schema, { backend: "llamaserver" })).body.response_format?.json_schema.schema ?? true;

const grammarOfMember = async (schema) => (await grammarOf(closed({ member: schema }))).properties.member;
const accepts = (schema, data) => repairOutput({ schema, input: JSON.stringify(data), strategies: [] }).success;

test("a grammar has the form of a value, and leaves sizes, ranges and the rest to the validator", async () => {
  for (const [schema, expected] of [
    [{ type: "integer", exclusiveMinimum: 0, maximum: 2 ** 53 - 1 }, { type: "integer" }],
    [{ type: "string", maxLength: 5000, pattern: "unanchored", format: "date-time" }, STRING],
    [
      { type: "string", pattern: "^.+$", format: "date" },
      { type: "string", format: "date" },
    ],
    [
      { type: "array", maxItems: 3, items: true },
      { type: "array", items: ANY },
    ],
    [
      { enum: ["a", null] },
      {
        anyOf: [
          { type: "string", enum: ["a"] },
          { type: "null", enum: [null] },
        ],
      },
    ],
    [{ type: "string", enum: ["C:\\"] }, STRING],
    [{ type: "string", nullable: true }, { anyOf: [STRING, { type: "null" }] }],
    [
      { allOf: [closed({ a: STRING }), { properties: { b: NUMBER }, not: {} }] },
      closed({ a: STRING, b: NUMBER }, ["a"]),
    ],
    [{ type: "object", properties: { a: STRING }, required: ["b"] }, closed({ a: STRING, b: ANY }, ["b"])],
    [closed({ $ref: STRING }), { type: "object" }],
    [{ $ref: "https://example.com/elsewhere" }, ANY],
  ]) {
    assert.deepEqual(await grammarOfMember(schema), expected, JSON.stringify(schema));
  }
});

test("recursion goes through $defs, and never through the root", async () => {
  const node = (target) => closed({ children: { type: "array", items: { $ref: target } } });
  const expected = { ...node("#/$defs/llmend-0"), $defs: { "llmend-0": node("#/$defs/llmend-0") } };
  assert.deepEqual(await grammarOf(node("#")), expected);
  assert.deepEqual(await grammarOf({ $ref: "#/definitions/a~1b", definitions: { "a/b": node("#") } }), expected);
});

test("an object is not closed where another keyword may call for more keys", async () => {
  const inner = { type: "object", properties: { a: STRING } };
  const schema = { type: "object", properties: { inner }, anyOf: [{ properties: { inner: { required: ["b"] } } }] };
  assert.ok(accepts(await grammarOf(schema), { inner: { b: 1 }, more: 2 }));
});

test("Zod's patterns arrive without the syntax that breaks llama.cpp, for a tool's arguments too", async () => {
  const parameters = z.object({ email: z.email(), day: z.iso.date(), code: z.string().regex(/^[a-z]\d$/i) });
  const { client, requests } = scripted({ backend: "llamaserver" }, [ANSWERS.other]);
  await client.send(ASK, { tools: [{ name: "save", parameters }], constraint: { tools: ["save"] } });
  const { properties } = requests[0].body.response_format.json_schema.schema.anyOf[0].properties.arguments;
  for (const [key, good, bad] of [
    ["email", "a.b+c@example.com", "a at example.com"],
    ["day", "2028-02-29", "2027-02-29"],
    ["code", "A1", "AA"],
  ]) {
    const { pattern } = properties[key];
    assert.doesNotMatch(pattern, /\(\?|\\[^x]/);
    assert.deepEqual(
      [good, bad].map((text) => new RegExp(pattern).test(text)),
      [true, false],
    );
  }
});

test("a pattern that is sent matches every text that the schema's does", async () => {
  const ATOMS = ["a", "1", "-", "\\d", "\\w", "\\.", "[a-b]", "[\\d-.]", "[-^]", "(?:a|1)", "(a?1)", "(a*)", "."];
  const COUNTS = ["", "", "?", "*", "+?", "{2}", "{0,2}", "{1,}"];
  let matches = 0;
  for (let seed = 0; seed < SEEDS; seed += 1) {
    const { below, pick } = random(seed);
    const several = (make) => Array.from({ length: 1 + below(3) }, make).join("");
    const piece = () => (below(8) ? pick(ATOMS) + pick(COUNTS) : pick(["(?!a)", "(?=[)1])", "|", "$|^"]));
    const source = `^${several(piece)}$`;
    const { pattern = "" } = await grammarOfMember({ type: "string", pattern: source });
    const texts = Array.from({ length: 60 }, () => several(() => pick([..."ab1-.^", ""])));
    for (const text of texts.filter((it) => pattern && new RegExp(source).test(it))) {
      assert.match(text, new RegExp(pattern), source);
      matches += 1;
    }
  }
  assert.ok(matches > SEEDS);
});

test("a grammar accepts every value that its schema does", async () => {
  let valid = 0;
  for (let seed = 0; seed < SEEDS; seed += 1) {
    const { below, pick } = random(seed);
    const list = (make) => Array.from({ length: below(3) }, make);
    const keyed = (make) => Object.fromEntries(list(() => [pick(["a", "b", "c"]), make()]));
    const value = (depth = 0) =>
      depth < 2 && below(2) ? pick([list, keyed])(() => value(depth + 1)) : pick([null, true, 1, 1.5, "a"]);
    function schema(depth = 0) {
      if (depth > 2) return pick([true, false, STRING, NUMBER]);
      const inner = () => schema(depth + 1);
      const member = () => (below(5) ? inner() : { $ref: "#" });
      const keywords = [
        () => ({ type: pick([...ANY.type, "integer", ["integer", "null"]]) }),
        () => ({ [pick(["anyOf", "oneOf", "allOf"])]: [inner(), inner()] }),
        () => pick([{ enum: [value()] }, { const: value() }, { not: inner() }]),
        () => ({ properties: keyed(member), additionalProperties: below(2) ? inner() : false }),
        () => pick([{ required: ["a"], additionalProperties: true }, { patternProperties: { b: inner() } }]),
        () => pick([{ items: member() }, { prefixItems: [inner()], minItems: below(2), items: pick([true, false]) }]),
      ];
      return Object.assign({}, ...list(() => pick(keywords)()), pick(keywords)());
    }
    const given = schema();
    const grammar = await grammarOf(given);
    for (const data of Array.from({ length: 40 }, () => value()).filter((it) => accepts(given, it))) {
      assert.ok(accepts(grammar, data), JSON.stringify({ seed, given, data }));
      valid += 1;
    }
  }
  assert.ok(valid > SEEDS);
});

test("a hosted service is sent a schema only in a form that it takes", async () => {
  const [full, optional, open] = [closed({ a: STRING }), closed({ a: STRING }, []), closed({ a: ANY })];
  const sent = (backend, schemas, read) =>
    Promise.all(schemas.map(async (it) => exchange(it, { backend }).then((x) => [x.constrained, read(x.body)])));
  assert.deepEqual(
    await sent("openai", [full, optional, { type: "array" }], (body) => body.response_format?.json_schema),
    [
      [true, { name: "reply", strict: true, schema: full }],
      [true, { name: "reply", schema: optional }],
      [false, undefined],
    ],
  );
  assert.deepEqual(
    await sent("anthropic", [optional, { ...open, additionalProperties: true }], (body) => body.output_config),
    [
      [true, { format: { type: "json_schema", schema: optional } }],
      [false, undefined],
    ],
  );
});

test("a bare number or string is not constrained, unless it is one of some choices", async () => {
  for (const [schema, expected] of [
    [NUMBER, false],
    [{ type: ["string", "null"] }, false],
    [{ enum: ["yes", "no"] }, true],
    [{ type: ["string", "array"] }, true],
    [{ anyOf: [STRING, { $ref: "#/$defs/a" }], $defs: { a: closed({}) } }, true],
  ]) {
    assert.equal((await exchange(schema, { backend: "llamaserver" })).constrained, expected);
  }
});

test("a format in extraBody is the caller's choice, and stays", async () => {
  for (const response_format of [{ type: "json_object" }, null]) {
    const { constrained, body } = await exchange(closed({}), { backend: "openai", extraBody: { response_format } });
    assert.deepEqual([constrained, body.response_format], [false, response_format ?? undefined]);
  }
});

test("a response says so if the server refused the schema, in a stream too, or ignored it", async () => {
  const error = { error: { code: 400, message: "This response_format type is unavailable now" } };
  const answer = (content) => `${events(delta({ content }, "stop"))}data: [DONE]\n\n`;
  for (const [replies, expected] of [
    [[answer("{}")], true],
    [[status(400, error), answer("{}")], undefined],
    [[events(error), answer("{}")], undefined],
    [[answer("Sure! {}")], undefined],
  ]) {
    const count = replies.length;
    const { client, requests } = scripted({ backend: "openai" }, replies);
    const { response } = await streamed(client, ASK, holding(closed({})));
    assert.equal(response.constrained, expected);
    assert.deepEqual(
      requests.map(({ body }) => "response_format" in body),
      [true, false].slice(0, count),
    );
  }
});

test("Ollama gets a large schema with blanks in it, since it sizes its grammar's buffer by the schema", async () => {
  const schema = closed(Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`key${index}`, STRING])));
  let bytes;
  const { client, requests } = scripted({ backend: "ollama" }, [
    (_, { body }) => {
      bytes = body.length;
      return Response.json({ message: { role: "assistant", content: "{}" }, done: true });
    },
  ]);
  await client.send(ASK, holding(schema));
  assert.deepEqual([requests[0].body.format, bytes > 256 * 1024], [schema, true]);
});
