// Exchanges recorded from llama-server and Ollama. They are kept beside the repository, with the public suites.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { ASK, inPieces, PROPS, scripted, streamed } from "./support.js";

const folder = new URL("../../../../shared/cases/wire/", import.meta.url);
const call = (args = { city: "Paris" }, finishReason = "tool_calls") => ({
  calls: [["get_weather", args]],
  finishReason,
});
const counted = (promptTokens, completionTokens) => ({ ...call(), usage: { promptTokens, completionTokens } });
const thought = { content: "France.", reasoning: "I know Paris." };

/** What each one comes to. `client` and `routes` are what the recording leaves out. */
const EXPECTED = {
  "llama-server": {
    call: counted(165, 31),
    "call-stream-usage": counted(165, 31),
    "cut-call": call('{"city": "Paris', "length"),
    "stop-in-call": call('{"city": "'),
    "call-as-text": { content: /^<tool_call><function=get_weather>/ },
    "tool-choice-none": { content: /^<tool_call>/, calls: [] },
    "tool-choice-named": { loss: "ignored-tool-choice" },
    "malformed-500": { loss: "malformed-call", content: "" },
    "malformed-500-stream": { loss: "malformed-call", content: "" },
    "bad-history-arguments": { reason: "server-error" },
    overflow: { reason: "overflow", message: /2048 tokens/ },
    "thinking-stream": thought,
    "messages-stream": counted(196, 31),
    "loading-health": { reason: "loading", client: { backend: "llamaserver" } },
    props: { window: 2048, model: "smol.gguf", client: { backend: "llamaserver", model: undefined } },
    models: { window: null, model: "smol.gguf", client: { backend: "vllm", model: undefined } },
  },
  ollama: {
    call: counted(157, 30),
    "call-stream-usage": counted(157, 30),
    "api-call": counted(157, 30),
    "api-call-stream": counted(157, 30),
    "cut-call": { loss: "swallowed-call", finishReason: "length" },
    "malformed-swallowed": { loss: "swallowed-call" },
    "wrapped-arguments": call({ tool: "get_weather", args: { city: "Paris" } }),
    "call-as-text": { content: /^{"name": "get_weather"/ },
    overflow: { reason: "overflow", client: { contextLength: 256 } },
    "unknown-model": { reason: "not-found" },
    "api-no-tool-support": { reason: "no-tool-support" },
    "api-think-unsupported": { name: "ThinkingNotSupportedError", client: { think: true } },
    "api-thinking": thought,
    "messages-cut": { loss: "swallowed-call", finishReason: "length" },
    "api-show": { window: 8192, client: { backend: "ollama", contextLength: 1e6 } },
    "api-ps": { window: 4096, client: { backend: "ollama" } },
  },
};

async function outcome(server, { request: { path, body }, status }, options, pieces) {
  const byPath = { "/api/chat": "ollama", "/v1/messages": "anthropic" }[path];
  const backend = byPath ?? (server === "ollama" ? "openai" : "llamaserver");
  const routes = body?.messages ? { "/props": PROPS } : {};
  const { client } = scripted({ backend, model: "smol", ...options }, [inPieces(pieces, status)], routes);
  try {
    if (!body?.messages) return { window: await client.getContextLength(), model: client.model };
    const sendOptions = { tools: body.tools, toolChoice: body.tool_choice?.function ?? body.tool_choice };
    const response = body.stream
      ? (await streamed(client, ASK, sendOptions)).response
      : await client.send(ASK, sendOptions);
    const calls = Array.isArray(response) ? response.map(({ tool, args }) => [tool, args]) : [];
    const { content, reasoning, finishReason, usage, loss } = response;
    return { calls, content, reasoning, finishReason, usage, loss };
  } catch (error) {
    return { name: error.name, message: error.message, reason: error.reason ?? error.cause?.reason };
  }
}

for (const [server, expectations] of Object.entries(EXPECTED)) {
  test(`every recording of ${server}, however it is split`, {
    skip: !existsSync(folder) && "no ../shared",
  }, async () => {
    const lines = readFileSync(new URL(`${server}.jsonl`, folder), "utf8")
      .trim()
      .split("\n");
    for (const recording of lines.map((line) => JSON.parse(line))) {
      const { client, ...expected } = expectations[recording.id];
      const bytes = new TextEncoder().encode(recording.body);
      const whole = await outcome(server, recording, client, [bytes]);
      for (const [name, value] of Object.entries(expected)) {
        (value instanceof RegExp ? assert.match : assert.deepEqual)(
          whole[name],
          value,
          `${recording.id}: ${JSON.stringify(whole)}`,
        );
      }
      const isStream = recording.request.body?.stream;
      const halves = Array.from(isStream ? bytes : [], (_, at) => [bytes.subarray(0, at), bytes.subarray(at)]);
      for (const pieces of [Array.from(bytes, (byte) => Uint8Array.of(byte)), ...halves]) {
        assert.deepEqual(await outcome(server, recording, client, pieces), whole, recording.id);
      }
    }
  });
}
