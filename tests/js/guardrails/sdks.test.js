import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import Anthropic from "@anthropic-ai/sdk";
import { guarded } from "./support.js";

test("the example's OpenAI SDK loop gets a wayward model to the answer", async (context) => {
  const native = (name, args) => ({
    content: null,
    tool_calls: [{ id: `id_${name}`, type: "function", function: { name, arguments: args } }],
  });
  const replies = [
    { content: "It is probably cold." },
    native("answer", '{"text": "Cold."}'),
    { content: "<tool_call>{'name': 'get_weather', 'arguments': {'City': 'Oslo'}}</tool_call>" },
    native("answer", '{"text": "It is 4 °C in Oslo."}'),
  ];
  let history;
  const server = createServer(async (request, response) => {
    history = (await json(request)).messages;
    const choices = [{ index: 0, finish_reason: "stop", message: { role: "assistant", ...replies.shift() } }];
    response.setHeader("content-type", "application/json").end(JSON.stringify({ choices }));
  }).listen(0, "127.0.0.1");
  context.after(() => server.close());
  await once(server, "listening");

  const env = { ...process.env, OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1` };
  const { stdout } = await promisify(execFile)(process.execPath, ["examples/guardrails/openai-loop.js"], { env });
  assert.match(stdout, /It is 4 °C in Oslo\.\n$/);
  assert.equal(history.map(({ role }) => role).join(" "), "user assistant user assistant tool assistant tool");
  const [rescued, result] = history.slice(-2);
  assert.deepEqual(JSON.parse(rescued.tool_calls[0].function.arguments), { city: "Oslo" });
  assert.equal(result.tool_call_id, rescued.tool_calls[0].id);
});

async function fromAnthropic(content, stop_reason = "tool_use") {
  const fetch = async () => Response.json({ id: "msg", type: "message", role: "assistant", content, stop_reason });
  return new Anthropic({ apiKey: "unused", fetch }).messages.create({ model: "any", max_tokens: 9, messages: [] });
}
const thinking = { type: "thinking", thinking: "Hm.", signature: "signed" };
const use = (id, name, input) => ({ type: "tool_use", id, name, input });

test("an Anthropic message is answered in its own protocol, with its thinking untouched", async () => {
  const content = [thinking, use("toolu_1", "search", { query: "x" }), use("toolu_2", "finish", {})];
  const [assistant, user, ...others] = guarded().check(await fromAnthropic(content)).messages;
  assert.deepEqual([assistant, others], [{ role: "assistant", content }, []]);
  assert.deepEqual(
    user.content.map(({ type, tool_use_id, is_error }) => [user.role, type, tool_use_id, is_error]),
    [
      ["user", "tool_result", "toolu_1", true],
      ["user", "tool_result", "toolu_2", true],
    ],
  );
});

test("a call in an Anthropic text block becomes a tool_use block", async () => {
  const text = 'Looking. <invoke name="search"><parameter name="query">x</parameter></invoke>';
  const { toolCalls, messages } = guarded().check(await fromAnthropic([{ type: "text", text }], "end_turn"));
  const content = [{ type: "text", text: "Looking." }, use(toolCalls[0].id, "search", { query: "x" })];
  assert.deepEqual(messages, [{ role: "assistant", content }]);
});

test("an Anthropic message brings its own stop reason, so an emptied call does not run", async () => {
  const guard = guarded({ requiredSteps: [] });
  for (const reason of ["max_tokens", "refusal"]) {
    assert.equal(guard.check(await fromAnthropic([use("toolu_1", "finish", {})], reason)).action, "tool_error");
  }
});

test("an id that the model wrote as text is not repeated to Anthropic", async () => {
  const text = '<tool_call>{"id": "call_1", "name": "search", "arguments": {"query": "x"}}</tool_call>';
  const [guard, message] = [guarded(), await fromAnthropic([{ type: "text", text }], "end_turn")];
  assert.notEqual(guard.check(message).toolCalls[0].id, guard.check(message).toolCalls[0].id);
});
