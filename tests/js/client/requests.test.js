import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient, ToolSpec } from "llmend/runner";
import * as v from "valibot";
import { z } from "zod";
import { z as z3 } from "zod3";
import { ASK, completion, nativeCall, scripted, status, weather } from "./support.js";

const OK = {
  openai: completion({ content: "Hi" }),
  ollama: { message: { role: "assistant", content: "Hi" }, done: true },
  anthropic: { type: "message", content: [{ type: "text", text: "Hi" }], stop_reason: "end_turn" },
};
async function sent(options, messages = ASK, sendOptions = {}) {
  const { client, requests } = scripted(options, [OK[options.backend] ?? OK.openai]);
  await client.send(messages, sendOptions);
  return requests[0];
}
const PNG = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
const HISTORY = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Oslo?" },
  { role: "assistant", content: "", tool_calls: [nativeCall("get_weather", '{"city":"Oslo"}', "c1")] },
  { role: "tool", tool_call_id: "c1", tool_name: "get_weather", content: "4 °C" },
  { role: "user", content: [{ type: "text", text: "And here?" }, PNG] },
];

test("a generic server gets the messages and the schema unchanged, and nothing that was not set", async () => {
  const parameters = { $defs: { a: { type: ["string", "null"] } }, properties: { z: { $ref: "#/$defs/a" }, a: {} } };
  const messages = [...HISTORY, { role: "user", content: "Well?" }];
  const { body, headers } = await sent({ backend: "openai", apiKey: "sk-1\n" }, messages, {
    tools: [{ ...weather, parameters }],
  });
  assert.deepEqual(Object.keys(body), ["messages", "tools", "model", "stream"]);
  assert.deepEqual(body.messages, messages);
  assert.equal(JSON.stringify(body.tools[0].function.parameters), JSON.stringify(parameters));
  assert.equal(headers.authorization, "Bearer sk-1");
});

test("a path prefix and a query are kept, and /v1 is optional", async () => {
  const expected = {
    "http://h.test/v1/": "http://h.test/v1/chat/completions",
    "http://h.test/llm?team=1": "http://h.test/llm/v1/chat/completions?team=1",
    "http://h.test/v1beta/openai": "http://h.test/v1beta/openai/chat/completions",
  };
  for (const [baseUrl, url] of Object.entries(expected))
    assert.equal((await sent({ backend: "openai", baseUrl })).url, url);
  assert.equal((await sent({ backend: "ollama", baseUrl: "http://h.test/v1" })).path, "/api/chat");
});

test("llama-server gets its own fields, and neighbours of one role merged", async () => {
  const messages = [...ASK, { role: "user", content: "Now." }, ...HISTORY.slice(2, 4), { role: "user", content: "Go" }];
  const options = { backend: "llamaserver", slotId: 0, topP: 0.5, min_p: 0.1, extraBody: { mirostat: 2 } };
  const { body } = await sent(options, messages, { top_p: 0.9 });
  assert.deepEqual([body.cache_prompt, body.id_slot, body.top_p, body.min_p, body.mirostat], [true, 0, 0.9, 0.1, 2]);
  assert.deepEqual(body.messages, [{ role: "user", content: "Weather in Paris?\n\nNow." }, ...messages.slice(2)]);
});

test("extraBody replaces and removes", async () => {
  const { body } = await sent({ backend: "llamaserver", extraBody: { cache_prompt: null, model: "other" } });
  assert.deepEqual(body, { messages: ASK, stream: false, model: "other" });
});

test("Ollama gets objects, images, options, and no licence to cut the prompt", async () => {
  const options = { backend: "ollama", contextLength: 512, maxTokens: 9, stop: "x", temperature: 0 };
  const { body } = await sent({ ...options, extraBody: { options: { num_gpu: 0 }, keep_alive: "1h" } }, HISTORY);
  assert.deepEqual(body.options, { num_ctx: 512, num_predict: 9, stop: ["x"], temperature: 0, num_gpu: 0 });
  assert.deepEqual([body.truncate, body.stream, body.keep_alive, body.think], [false, false, "1h", undefined]);
  assert.deepEqual(body.messages[2].tool_calls[0].function.arguments, { city: "Oslo" });
  assert.equal(body.messages[3].tool_name, "get_weather");
  assert.deepEqual(body.messages[4], { role: "user", content: "And here?", images: ["AAAA"] });
  const linked = [{ role: "user", content: [{ type: "image_url", image_url: { url: "https://h.test/a.png" } }] }];
  await assert.rejects(sent(options, linked), { name: "BackendError", message: /data:/ });
});

test("Ollama's thinking is on by name, off once refused, and an error if asked for", async () => {
  const refusal = status(400, { error: '"m" does not support thinking' });
  const { client, requests } = scripted({ backend: "ollama", model: "m-thinking" }, [refusal, OK.ollama, OK.ollama]);
  await client.send(ASK);
  await client.send(ASK);
  assert.deepEqual(
    requests.map(({ body }) => body.think),
    [true, undefined, undefined],
  );
  const asked = scripted({ backend: "ollama", think: true }, [refusal]).client.send(ASK);
  await assert.rejects(asked, { name: "ThinkingNotSupportedError", model: "m", statusCode: 400 });
});

test("Anthropic gets alternating turns in which each call is answered", async () => {
  const thinking = { type: "thinking", thinking: "Hm", signature: "s" };
  const calls = [...HISTORY[2].tool_calls, nativeCall("get_weather", '{"city": "Os', "c2")];
  const messages = HISTORY.with(2, {
    role: "assistant",
    content: "\n",
    tool_calls: calls,
    thinking_blocks: [thinking],
  });
  const options = { backend: "anthropic", apiKey: "k", promptCaching: true, toolChoice: "any", stop: ["x"], minP: 0.1 };
  const { body, headers, path } = await sent(options, messages, { tools: [weather] });
  const cache_control = { type: "ephemeral" };
  const use = (id, input) => ({ type: "tool_use", id, name: "get_weather", input });
  assert.deepEqual([path, headers["x-api-key"], headers["anthropic-version"]], ["/v1/messages", "k", "2023-06-01"]);
  assert.deepEqual(body, {
    model: "m",
    stream: false,
    max_tokens: 4096,
    system: [{ type: "text", text: "Be brief.", cache_control }],
    tools: [{ name: weather.name, description: weather.description, input_schema: weather.parameters, cache_control }],
    tool_choice: { type: "any" },
    stop_sequences: ["x"],
    messages: [
      { role: "user", content: [{ type: "text", text: "Oslo?" }] },
      { role: "assistant", content: [thinking, use("c1", { city: "Oslo" }), use("c2", {})] },
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "c1", content: "4 °C" },
          { type: "tool_result", tool_use_id: "c2", content: "This call was not run.", is_error: true },
          { type: "text", text: "And here?" },
          { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } },
        ],
      },
    ],
  });
  const withThinking = await sent({ ...options, thinking: { type: "enabled", budget_tokens: 5000 } }, ASK, {
    tools: [weather],
  });
  assert.deepEqual([withThinking.body.tool_choice, withThinking.body.max_tokens], [undefined, 9096]);
  assert.equal((await sent({ backend: "openai" }, messages)).body.messages[2].thinking_blocks, undefined);
});

test("prompt mode describes the tools, rewrites the history and reads calls from the text", async () => {
  const parameters = {
    ...weather.parameters,
    properties: { city: { type: "string" }, unit: { enum: ["c", "f"], default: "c" } },
  };
  const reply = completion({ content: '```json\n{"tool": "get_weather", "args": {"city": "Paris"}}\n```' });
  const { client, requests } = scripted({ backend: "llamafile", capability: "prompt" }, [reply], {});
  const response = await client.send(HISTORY, { tools: [{ ...weather, parameters }] });
  assert.deepEqual(response, [{ tool: "get_weather", args: { city: "Paris" } }]);
  const { tools, messages } = requests[0].body;
  assert.equal(tools, undefined);
  assert.match(
    messages[0].content,
    /- city \(string, required\)\n- unit \(optional, one of "c", "f"\) {"default":"c"}.*Be brief.$/s,
  );
  assert.deepEqual(messages.slice(2), [
    { role: "assistant", content: '{"tool":"get_weather","args":{"city":"Oslo"}}' },
    { role: "user", content: [{ type: "text", text: "4 °C" }, ...HISTORY[4].content] },
  ]);
});

test("vLLM adopts its first model, and asks again after a failed look-up", async () => {
  const models = { data: [{ id: "first", max_model_len: 8192 }, { id: "second" }] };
  const { client, requests } = scripted({ backend: "vllm", model: undefined }, [status(503, ""), models, OK.openai]);
  await assert.rejects(client.send(ASK), { statusCode: 503 });
  await client.send(ASK, { tools: [weather] });
  assert.deepEqual([client.model, requests[2].body.model, requests[2].body.tool_choice], ["first", "first", "auto"]);
});

test("a constraint is a grammar or a forced choice, and is given up if the server refuses it", async () => {
  const options = { tools: [weather, { name: "done" }], constraint: { tools: ["get_weather"] } };
  const grammar = (await sent({ backend: "llamaserver" }, ASK, options)).body.response_format.json_schema.schema;
  assert.deepEqual(
    grammar.anyOf.map((it) => it.properties),
    [{ name: { const: "get_weather" }, arguments: { ...weather.parameters, additionalProperties: false } }],
  );
  assert.deepEqual((await sent({ backend: "ollama" }, ASK, options)).body.format, grammar);
  const { client, requests } = scripted({ backend: "openai" }, [status(400, {}), OK.openai]);
  await client.send(ASK, options);
  assert.deepEqual(
    requests.map(({ body }) => body.tool_choice?.function.name),
    ["get_weather", undefined],
  );
});

test("a choice that is forced among several tools is shown no other", async () => {
  const names = ["get_weather", "done"];
  const options = { tools: [weather, { name: "order" }, { name: "done" }], constraint: { tools: names } };
  const { body: openai } = await sent({ backend: "openai" }, ASK, options);
  assert.deepEqual([openai.tool_choice, openai.tools.map((it) => it.function.name)], ["required", names]);
  const { body: anthropic } = await sent({ backend: "anthropic" }, ASK, options);
  assert.deepEqual([anthropic.tool_choice.type, anthropic.tools.map((it) => it.name)], ["any", names]);
});

test("each backend's window is found", async () => {
  const windowOf = (options, replies, routes) => scripted(options, replies, routes).client.getContextLength();
  const running = {
    models: [
      { name: "other", context_length: 1 },
      { name: "m:latest", context_length: 4096 },
    ],
  };
  const shown = { model_info: { "general.architecture": "llama", "llama.context_length": 8192 } };
  assert.equal(await windowOf({ backend: "llamaserver" }), 2048);
  assert.equal(await windowOf({ backend: "ollama" }, [{ models: [] }, { done: true }, running]), 4096);
  assert.equal(await windowOf({ backend: "ollama", contextLength: 1e6 }, [shown]), 8192);
  assert.equal(
    await windowOf({ backend: "vllm" }, [
      {
        data: [
          { id: "x", max_model_len: 1 },
          { id: "m", max_model_len: 2 },
        ],
      },
    ]),
    2,
  );
  assert.equal(await windowOf({ backend: "anthropic", baseUrl: undefined }, [{ max_input_tokens: 2e5 }]), 2e5);
  assert.equal(await windowOf({ backend: "anthropic" }, []), null);
  assert.equal(await windowOf({ backend: "openai", contextLength: 7 }, []), 7);
  await assert.rejects(windowOf({ backend: "llamaserver" }, [status(500, "")], {}), { name: "ContextDiscoveryError" });
});

test("a model is shown a plain JSON Schema with the descriptions, whatever the library", () => {
  const schemas = [z, z3].map((zod) =>
    zod.object({ when: zod.date().describe("The day"), n: zod.number().optional() }),
  );
  schemas.push(v.object({ when: v.pipe(v.date(), v.description("The day")), n: v.optional(v.number()) }));
  for (const parameters of schemas) {
    assert.deepEqual(new ToolSpec({ name: "a", parameters }).getJsonSchema(), {
      type: "object",
      properties: { when: { type: "string", format: "date-time", description: "The day" }, n: { type: "number" } },
      required: ["when"],
    });
  }
  const email = new ToolSpec({ name: "a", parameters: z.object({ to: z.email() }) }).getJsonSchema();
  assert.equal(email.properties.to.format, "email");
});

test("wrong options are a TypeError that names them and repeats no secret", () => {
  const wrong = [
    [{ backend: undefined }, /`backend`/],
    [{ backend: "ollama" }, /`model`/],
    [{ backend: "openai", model: "m" }, /`baseUrl`/],
    [{ backend: "vllm", capability: "prompt" }, /`capability`/],
    [{ baseUrl: "localhost:8080" }, /`baseUrl`/],
    [{ baseUrl: "http://me:SECRET@h.test" }, /`baseUrl`/],
    [{ apiKey: "SECRET\nmore" }, /`apiKey`/],
    [{ headers: { "x-key": "SECRET\u2026" } }, /`headers.x-key`/],
    [{ timeout: 0 }, /`timeout`/],
    [{ temprature: 1 }, /`temprature`/],
  ];
  for (const [options, message] of wrong) {
    const isRight = (error) =>
      error instanceof TypeError && message.test(error.message) && !/SECRET/.test(error.message);
    assert.throws(() => createClient({ backend: "llamaserver", ...options }), isRight);
  }
});

test("a history in one protocol's form is put into the other's", async () => {
  const messages = [
    { role: "assistant", content: "", tool_calls: [nativeCall("get_weather", { city: "Oslo" }, "c1")] },
    { role: "tool", tool_call_id: "c1", content: "4 °C" },
  ];
  assert.deepEqual((await sent({ backend: "openai" }, messages)).body.messages[0], HISTORY[2]);
  const options = {
    backend: "ollama",
    seed: 1,
    temperature: 1,
    extraBody: { options: { seed: null, temperature: 0 } },
  };
  const { body } = await sent(options, messages);
  assert.deepEqual([body.messages[1].tool_name, body.options], ["get_weather", { temperature: 0 }]);
});
