// Ollama's habits. `tests/live/ollama.live.js` shows them on a real one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { z } from "zod";
import { scripted as client, status } from "../client/support.js";
import { strict } from "./strict-server.js";
import { ASK, asFunction, eventsIn, OSLO, pairs, scripted, WAYS, WEATHER } from "./support.js";

const options = { backend: "ollama" };
const tools = [asFunction(WEATHER)];
const lines = (...all) => status(200, all.map((line) => `${JSON.stringify(line)}\n`).join(""));

for (const way of WAYS) {
  test(`a prompt that is too long is an error, and is not cut: ${way.name}`, async () => {
    const refuses = ({ truncate }) =>
      truncate === false && status(400, { error: "the input length exceeds the context length" });
    const proxy = scripted([strict(refuses, ["Cut."])], options);
    await assert.rejects(way.ask(proxy), /prompt is too long.*OLLAMA_CONTEXT_LENGTH/);
  });

  test(`a call that is lost after some thinking is retried: ${way.name}`, async () => {
    const lost = lines({ message: { role: "assistant", thinking: "Hm." } }, { error: "tool 'get_wether' not found" });
    assert.deepEqual(pairs(await way.ask(scripted([lost, { calls: [OSLO] }], options))), [OSLO]);
  });
}

test("its parsers' errors are the model's faults, and its other errors are not", async () => {
  const statusAfter = async (error, backend = "ollama") =>
    (await scripted([status(500, { error }), { calls: [OSLO] }], { backend }).chat({ tools })).status;
  for (const error of [
    "invalid character '}' looking for beginning of object key string",
    "unexpected end of JSON input",
    "EOF",
    "empty function name",
    'undeclared Glimmer function "get_wether"',
    'incomplete GLM tool call: required argument "city" is missing for tool "weather"',
    "mismatched arg_key and arg_value counts: 2 keys, 1 values",
  ]) {
    assert.deepEqual([await statusAfter(error), await statusAfter(error, "openai")], [200, 502], error);
  }
  for (const error of [
    "an error was encountered while running the model: unexpected EOF",
    'template: :12:9: executing "" at <.ToolCalls>: error calling tool_call',
    "model requires more system memory",
  ]) {
    assert.equal(await statusAfter(error), 502, error);
  }
});

test("a pattern that would crash it is left out of the format, and still checked", async () => {
  const schema = z.toJSONSchema(z.object({ email: z.string().regex(/^(?!\.)\S+@\S+$/) }));
  const proxy = scripted(['{"email": "none"}', '{"email": "a@example.com"}'], options);
  const reply = await proxy.chat({ response_format: { type: "json_schema", json_schema: { name: "c", schema } } });
  assert.equal((await reply.json()).choices[0].message.content, '{"email": "a@example.com"}');
  assert.deepEqual(proxy.requests[0].body.format.properties, { email: { type: "string" } });
});

test("an effort becomes `think`, until the model turns out not to think", async () => {
  const refuses = ({ model, think }) =>
    model === "plain" && think && status(400, { error: '"plain" does not support thinking' });
  const proxy = scripted([strict(refuses, ["Fine."])], options);
  for (const [model, effort] of [
    ["plain", "medium"],
    ["plain", "medium"],
    ["m", "minimal"],
    ["m", "none"],
    ["m", "xhigh"],
  ]) {
    assert.equal((await proxy.post("/v1/responses", { model, input: "Hi", reasoning: { effort } })).status, 200);
  }
  assert.deepEqual(
    proxy.requests.map(({ body }) => body.think),
    ["medium", undefined, undefined, "low", false, "high"],
  );
});

test("a model that thinks without levels can still be told not to", async () => {
  const refuses = ({ think }) =>
    think === "high" && status(400, { error: 'think value "high" is not supported for this model' });
  const proxy = scripted([strict(refuses, ["Fine."])], options);
  for (const reasoning_effort of ["high", "none"]) await proxy.chat({ reasoning_effort });
  assert.deepEqual(
    proxy.requests.map(({ body }) => body.think),
    ["high", true, false],
  );
});

test("it gets the images and audio that its OpenAI route takes", async () => {
  const proxy = scripted(["Fine."], options);
  const content = [
    { type: "image_url", image_url: "data:image/png;base64,AAAA" },
    { type: "input_audio", input_audio: { data: "BBBB" } },
  ];
  await proxy.chat({ messages: [{ role: "user", content }] });
  assert.deepEqual(proxy.requests[0].body.messages[0].images, ["AAAA", "BBBB"]);
});

test("a Chat client still gets its logprobs", async () => {
  const logprobs = [{ token: "Hi", logprob: -0.5 }];
  const proxy = scripted([lines({ message: { content: "Hi" }, logprobs, done: true })], options);
  const whole = await (await proxy.chat({ logprobs: true })).json();
  const chunks = eventsIn(await (await proxy.chat({ logprobs: true, stream: true })).text());
  const given = [whole, ...chunks].flatMap(({ choices }) => choices[0].logprobs ?? []);
  assert.deepEqual([proxy.requests[0].body.logprobs, given], [true, [{ content: logprobs }, { content: logprobs }]]);
});

test("a Chat request that is only observed stays on the OpenAI route", async () => {
  const proxy = scripted(["Fine."], { ...options, observe: true });
  await proxy.chat();
  assert.equal(proxy.requests[0].path, "/v1/chat/completions");
});

async function shown(parameters) {
  const made = client(options, [{ message: { content: "Fine." }, done: true }]);
  await made.client.send(ASK, { tools: [{ name: "ship", parameters }] });
  const { $schema, ...rest } = made.requests[0].body.tools[0].function.parameters;
  return rest;
}
const [STRING, NUMBER] = [{ type: "string" }, { type: "number" }];
const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const STREET = object({ street: STRING });
const $defs = { Street: STREET, Tree: object({ next: { $ref: "#/$defs/Tree" } }, []) };

for (const [name, schema, expected] of [
  ["a plain schema", object({ n: { ...NUMBER, minimum: 0 } }), object({ n: { ...NUMBER, minimum: 0 } })],
  ["a reference at the root", { $defs, $ref: "#/$defs/Street" }, STREET],
  [
    "one with a description, in a list",
    {
      $defs,
      ...object({ to: { type: "array", items: { allOf: [{ $ref: "#/$defs/Street" }], description: "Where" } } }),
    },
    object({ to: { type: "array", items: { ...STREET, description: "Where" } } }),
  ],
  [
    "one that is used twice",
    { $defs, ...object({ a: { $ref: "#/$defs/Street" }, b: { $ref: "#/$defs/Street" } }) },
    object({ a: STREET, b: STREET }),
  ],
  ["recursion", { $defs, $ref: "#/$defs/Tree" }, object({ next: { type: "object" } }, [])],
  ["an intersection", { allOf: [STREET, object({ zip: NUMBER })] }, object({ street: STRING, zip: NUMBER })],
  [
    "`oneOf` and `const`",
    object({ to: { oneOf: [{ const: "home" }, STREET] } }),
    object({ to: { anyOf: [{ enum: ["home"] }, STREET] } }),
  ],
  [
    "a union at the root",
    { oneOf: [object({ kind: { const: "a" }, street: STRING }), object({ kind: { const: "b" } })] },
    object({ kind: { anyOf: [{ enum: ["a"] }, { enum: ["b"] }] }, street: STRING }, ["kind"]),
  ],
  [
    "a union within that one",
    { anyOf: [{ oneOf: [STREET, object({ street: STRING, zip: NUMBER })] }, { type: "null" }] },
    object({ street: STRING, zip: NUMBER }, ["street"]),
  ],
  [
    "branches that share a base, which is also a property",
    {
      $defs,
      oneOf: [
        { $ref: "#/$defs/Street" },
        { allOf: [{ $ref: "#/$defs/Street" }, object({ via: { $ref: "#/$defs/Street" } })] },
      ],
    },
    object({ street: STRING, via: STREET }, ["street"]),
  ],
  [
    "the root's own word on a property that a branch narrows",
    { ...object({ n: NUMBER }), anyOf: [{ properties: { n: { minimum: 1 } } }] },
    object({ n: NUMBER }),
  ],
  [
    "references in a tuple and a record",
    {
      $defs,
      ...object({
        a: { prefixItems: [{ $ref: "#/$defs/Street" }] },
        b: { additionalProperties: { $ref: "#/$defs/Street" } },
      }),
    },
    object({ a: { prefixItems: [STREET] }, b: { additionalProperties: STREET } }),
  ],
  ["a schema that is `true`, which Ollama refuses", object({ any: true }), object({ any: {} })],
]) {
  test(`the model is shown ${name}`, async () => assert.deepEqual(await shown(schema), expected));
}

test("and a Zod schema with an id", async () => {
  const { properties } = await shown(z.object({ to: z.object({ street: z.string() }).meta({ id: "Address" }) }));
  assert.deepEqual(properties.to.properties, STREET.properties);
});

test("references that double at each level are copied only so far", async () => {
  const level = (n) => ({ $ref: `#/$defs/${n}` });
  const levels = Array.from({ length: 40 }, (_, n) => [n, object({ a: level(n + 1), b: level(n + 1) })]);
  const schema = { $defs: { ...Object.fromEntries(levels), 40: STRING }, ...level(0) };
  assert.ok(JSON.stringify(await shown(schema)).length < 10 * JSON.stringify(schema).length);
});
