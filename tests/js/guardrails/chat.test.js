import assert from "node:assert/strict";
import { test } from "node:test";
import { actions, GOOD, guarded, PROSE, times, UNKNOWN } from "./support.js";

const chat = (more) => guarded({ terminalTool: undefined, requiredSteps: [], ...more });

test("with no terminal tool, prose is the answer, and a call still runs", () => {
  const guard = chat();
  const content = "Hello! How can I help?";
  assert.deepEqual(guard.check(content), { action: "answer", content, messages: [{ role: "assistant", content }] });
  const { toolCalls } = guard.check('<tool_call>{"name": "search", "arguments": {"query": "x"}}</tool_call>');
  assert.equal(guard.record(toolCalls), false);
});

test("the answer is the text as it was written, without its reasoning", () => {
  const asWritten = [
    'The user is {"name": "Ada", "arguments": {"age": 3}}, as you asked.',
    'You could call `search({"query": "x"})` for that.',
    '```json\n{"a": 1}\n```',
    "  Two lines,\n\nas they are.\n",
  ];
  for (const rescueEnabled of [true, false]) {
    for (const text of asWritten) assert.equal(chat({ rescueEnabled }).check(text).content, text);
    assert.equal(chat({ rescueEnabled }).check("<think>A greeting.</think>\n\nHello.").content, "Hello.");
  }
  const blocks = [{ type: "text", text: "Hello." }];
  const { content, messages } = chat().check({ type: "message", content: blocks, stop_reason: "end_turn" });
  assert.deepEqual([content, messages], ["Hello.", [{ role: "assistant", content: blocks }]]);
  assert.equal(chat().check({ role: "assistant", content: null, refusal: "I cannot." }).content, "I cannot.");
});

test("what is empty, cut off or an attempt at a call is no answer, and forces no call", () => {
  const faulty = [
    [""],
    ["<think>Only a thought.</think>"],
    ["The three reasons are", { finishReason: "length" }],
    ["The three reasons are", { finishReason: "content_filter" }],
    [{ content: "", loss: "swallowed-call" }],
    ['Looking.\n<tool_call>{"name": "search", "arguments": {"query": '],
    [UNKNOWN],
  ];
  for (const [response, options] of faulty) {
    const { nudge, forcedTools } = chat().check(response, options);
    assert.deepEqual([nudge !== undefined, forcedTools], [true, []], JSON.stringify(response));
  }
  assert.equal(actions(chat(), times(4, "")).at(-1), "fatal");
});

test("prose is no answer while a step is pending", () => {
  const guard = chat({ requiredSteps: ["search"] });
  assert.deepEqual(guard.check(PROSE).forcedTools, ["search"]);
  guard.record(guard.check(GOOD).toolCalls);
  assert.equal(guard.check(PROSE).action, "answer");
});

test("an answer ends the turn, so the next may make the same calls and faults again", () => {
  const guard = chat();
  for (let turn = 0; turn < 6; turn += 1) {
    guard.record(guard.check(GOOD).toolCalls, ["same"]);
    assert.deepEqual(actions(guard, ["", "", "", PROSE]), ["retry", "retry", "retry", "answer"]);
  }
});
