import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { guarded } from "./support.js";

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
