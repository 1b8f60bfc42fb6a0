import assert from "node:assert/strict";
import { test } from "node:test";
import {
  ASK,
  completion,
  delta,
  events,
  inPieces,
  nativeCall,
  PROPS,
  scripted,
  status,
  streamed,
  weather,
} from "./support.js";

const tools = [weather];
const answer = (options, reply, more) => scripted(options, [reply]).client.send(ASK, { tools, ...more });
const answerStreamed = (options, reply) => streamed(scripted(options, [reply]).client, ASK, { tools });
const [llama, openai] = [{ backend: "llamaserver" }, { backend: "openai" }];
const PARIS = { tool: "get_weather", args: { city: "Paris" } };
const fragment = (index, id, name, args) => delta({ tool_calls: [{ index, id, function: { name, arguments: args } }] });

const STREAMS = {
  openai: `: hello\r\n\r\n${events(
    delta({ reasoning_content: "Hm" }),
    delta({ content: "Zürich 🌧" }),
    fragment(0, "a", "get_", ""),
    fragment(1, "b", "get_weather", { city: "Oslo" }),
    fragment(0, undefined, "weather", '{"city": "Pa'),
    fragment(0, undefined, undefined, 'ris"}'),
    delta({}, "tool_calls"),
    { choices: [], usage: { prompt_tokens: 7, completion_tokens: 3 } },
  )}data: [DONE]\n\n`,
  ollama: [
    { message: { thinking: "Hm", content: "Zürich 🌧" } },
    {
      message: {
        tool_calls: [
          nativeCall("get_weather", { city: "Paris" }, "a"),
          nativeCall("get_weather", { city: "Oslo" }, "b"),
        ],
      },
    },
    { message: { content: "" }, done: true, done_reason: "stop", prompt_eval_count: 7, eval_count: 3 },
  ]
    .map((line) => JSON.stringify(line))
    .join("\n"),
  anthropic: events(
    {
      type: "message_start",
      message: { usage: { input_tokens: 1, cache_read_input_tokens: 4, cache_creation_input_tokens: 2 } },
    },
    { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: "Hm" } },
    { type: "content_block_delta", index: 0, delta: { type: "signature_delta", signature: "s" } },
    { type: "ping" },
    { type: "content_block_delta", index: 1, delta: { type: "text_delta", text: "Zürich 🌧" } },
    ...Object.entries({ a: "Paris", b: "Oslo" }).flatMap(([id, city], at) => [
      {
        type: "content_block_start",
        index: at + 2,
        content_block: { type: "tool_use", id, name: "get_weather", input: {} },
      },
      {
        type: "content_block_delta",
        index: at + 2,
        delta: { type: "input_json_delta", partial_json: `{"city": "${city}"}` },
      },
    ]),
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { input_tokens: 1, output_tokens: 3 } },
    { type: "message_stop" },
  ),
};

for (const [backend, text] of Object.entries(STREAMS)) {
  const bytes = new TextEncoder().encode(text);

  test(`a stream from ${backend} is read the same when it comes byte by byte`, async () => {
    for (const pieces of [[bytes], Array.from(bytes, (byte) => Uint8Array.of(byte))]) {
      const { chunks, response } = await answerStreamed({ backend }, inPieces(pieces));
      assert.deepEqual(response, [
        { ...PARIS, id: "a", reasoning: "Hm" },
        { ...PARIS, args: { city: "Oslo" }, id: "b" },
      ]);
      assert.deepEqual(
        [response.usage, response.finishReason],
        [{ promptTokens: 7, completionTokens: 3 }, "tool_calls"],
      );
      assert.deepEqual(chunks[0], { type: "text_delta", content: "Zürich 🌧" });
      assert.equal(response.thinkingBlocks?.[0].signature, backend === "anthropic" ? "s" : undefined);
    }
  });

  test(`half a stream from ${backend} is a StreamError`, async () => {
    const end =
      bytes.length - Buffer.byteLength(text.slice(text.search(/"finish_reason":"tool|"done":true|message_stop/)));
    for (let length = 0; length < end; length += 7) {
      await assert.rejects(answerStreamed({ backend }, inPieces([bytes.subarray(0, length)])), { name: "StreamError" });
    }
  });
}

test("calls that share an index are told apart by their ids", async () => {
  const calls = ["a", "b"].map((id) => fragment(0, id, "get_weather", '{"city": "Paris"}'));
  const { response } = await answerStreamed(openai, events(...calls, delta({}, "tool_calls")));
  assert.deepEqual(response, [
    { ...PARIS, id: "a" },
    { ...PARIS, id: "b" },
  ]);
});

test("a server that ignores `stream` is understood", async () => {
  assert.deepEqual((await answerStreamed(openai, completion({ content: "Hi" }))).response, { content: "Hi" });
});

test("empty arguments are {} unless cut off, and unsound ones stay text", async () => {
  const argsOf = async (text, reason) =>
    (await answer(openai, completion({ tool_calls: [nativeCall("a", text)] }, reason)))[0].args;
  assert.deepEqual(await argsOf("", "tool_calls"), {});
  for (const text of ["", '{"a": "b', "[1]", '{"id": 12345678901234567891}', '{"a": 1, "a": 2}']) {
    assert.equal(await argsOf(text, "length"), text);
  }
});

test("reasoning comes from its field, else think tags, else the text beside the calls", async () => {
  const reasoningOf = async (options, message) =>
    (await answer(options, completion({ ...message, tool_calls: [nativeCall("a", "{}")] })))[0].reasoning;
  assert.equal(await reasoningOf(llama, { reasoning: "field", content: "<think>tags</think>beside" }), "field");
  assert.equal(await reasoningOf(llama, { content: "<think>tags</think>beside" }), "tags");
  assert.equal(await reasoningOf(llama, { content: "beside" }), "beside");
  assert.equal(await reasoningOf(openai, { content: "beside", reasoning: { not: "text" } }), undefined);
});

test("calls are rescued from llama.cpp's 500, once each, and nothing else of it is kept", async () => {
  const call = "<tool_call><function=get_weather><parameter=city>Paris</parameter></function></tool_call>";
  const error = (text) => ({ error: { code: 500, message: `Failed to parse input at pos 3: ${text}` } });
  const { client } = scripted(llama, [status(500, error(`${call}\n${call} junk`)), events(error(call))]);
  assert.deepEqual(await client.send(ASK, { tools }), [PARIS]);
  assert.deepEqual((await streamed(client, ASK, { tools })).response, [PARIS]);
  assert.equal(client.rescuedToolCalls, 2);
  assert.deepEqual(await answer(llama, status(500, error(call.slice(0, 50)))), { content: "", loss: "malformed-call" });
  await assert.rejects(answer(llama, status(500, { error: { message: "Out of memory" } })), { reason: "server-error" });
  const quotingPrompt = status(500, { error: { message: `The template failed at ${call}` } });
  await assert.rejects(answer({ backend: "openai" }, quotingPrompt), { reason: "server-error" });
});

test("an empty reply that cost tokens is a swallowed call", async () => {
  const reply = { message: { role: "assistant", content: "" }, done: true, done_reason: "stop", eval_count: 31 };
  assert.deepEqual(await answer({ backend: "ollama" }, reply), { content: "", loss: "swallowed-call" });
  const afterThinking = { ...reply, message: { content: "", thinking: "I will call it." } };
  assert.equal((await answer({ backend: "ollama" }, afterThinking)).loss, "swallowed-call");
});

test("a template without tools is found before the prompt is sent", async () => {
  const props = { ...PROPS, chat_template_caps: { supports_tools: false } };
  const { client, requests } = scripted(llama, [], { "/props": props });
  await assert.rejects(client.send(ASK, { tools }), { reason: "no-tool-support", message: /capability: "prompt"/ });
  assert.equal(requests.length, 0);
});

test("a prompt that fills Ollama's window exactly was cut", async () => {
  const reply = { message: { content: "Here's" }, done: true, prompt_eval_count: 256, eval_count: 4 };
  await assert.rejects(answer({ backend: "ollama", contextLength: 256 }, reply), {
    reason: "overflow",
    message: /contextLength/,
  });
});

test("a tool choice is enforced where the server ignores it", async () => {
  const other = completion({ tool_calls: [nativeCall("other", "{}")] }, "tool_calls");
  const { client, requests } = scripted(llama, [
    other,
    completion({ content: "Sunny." }),
    completion({ content: "Hi" }),
  ]);
  const send = (toolChoice) => client.send(ASK, { tools: [weather, { name: "other" }], toolChoice });
  assert.deepEqual(await send({ name: "get_weather" }), { content: "", loss: "ignored-tool-choice" });
  assert.deepEqual(await send("required"), { content: "Sunny.", loss: "ignored-tool-choice" });
  assert.deepEqual(await send("none"), { content: "Hi" });
  assert.deepEqual(
    requests.map(({ body }) => body.tools?.length),
    [1, 2, undefined],
  );
});

test("a key that is an ordinary word stays in rescued arguments", async () => {
  const message = 'Failed to parse input at pos 3: <tool_call>{"name": "get_weather", "arguments": {"city": "Paris"}}';
  assert.deepEqual(await answer({ ...openai, apiKey: "Paris" }, status(500, { error: { message } })), [PARIS]);
});

test("a call that another server's error quotes from the prompt is not taken", async () => {
  const message = 'Out of memory. Prompt: <tool_call>{"name": "get_weather", "arguments": {"city": "Paris"}}';
  await assert.rejects(answer(openai, status(500, { error: { message } })), { reason: "server-error" });
});

test("a call that may have been cut before its arguments is marked so", async () => {
  const { response } = await answerStreamed(openai, `${events(fragment(0, "a", "rm", ""))}data: [DONE]\n\n`);
  const stopped = await answer(llama, completion({ tool_calls: [nativeCall("rm", "")] }, "tool_calls"), { stop: "{" });
  for (const calls of [response, stopped]) assert.deepEqual([calls[0].args, calls.finishReason], ["", "incomplete"]);
});

test("a new id on each fragment does not make two calls of one", async () => {
  const fragments = [fragment(0, "a", "get_weather", ""), fragment(0, "b", "get_weather", '{"city": "Paris"}')];
  const { response } = await answerStreamed(openai, events(...fragments, delta({}, "tool_calls")));
  assert.deepEqual(response, [{ ...PARIS, id: "a" }]);
});
