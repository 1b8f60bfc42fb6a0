// The messages have the shapes that @langchain/openai, @langchain/anthropic and @langchain/ollama give.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AIMessage, AIMessageChunk, coerceMessageLikeToMessage } from "@langchain/core/messages";
import { Guardrails, ResponseValidator } from "llmend";

const tools = [{ name: "read", parameters: { type: "object", properties: { path: { type: "string" } } } }, "done"];
const read = (id, args) => ({ id, name: "read", args });
const raw = (id, text) => ({ id, type: "function", function: { name: "read", arguments: text } });
const streamed = (...chunks) =>
  chunks.map((fields) => new AIMessageChunk({ content: "", ...fields })).reduce((all, next) => all.concat(next));

/** `history` is what a LangChain model makes of `messages`. */
function check(fields) {
  const message = fields.type === "ai" ? fields : new AIMessage({ content: "", ...fields });
  const before = JSON.stringify(message);
  const result = new Guardrails({ tools, terminalTool: "done" }).check(message);
  const history = result.messages.map(coerceMessageLikeToMessage);
  assert.equal(JSON.stringify(message), before);
  return { ...result, history, paths: result.toolCalls?.map(({ id, args }) => `${id} ${args.path}`) };
}

test("calls run, and go back with their ids and the provider's fields", () => {
  const fields = { id: "msg_1", additional_kwargs: { reasoning_content: "Hm." }, response_metadata: { model: "m" } };
  const { toolCalls, history } = check({ ...fields, tool_calls: [{ ...read("a", { path: "x" }), signature: "s" }] });
  assert.deepEqual(toolCalls, [{ tool: "read", args: { path: "x" }, id: "a", reasoning: "Hm." }]);
  const [{ id, additional_kwargs, response_metadata, tool_calls }] = history;
  assert.deepEqual({ id, additional_kwargs, response_metadata }, fields);
  assert.deepEqual(tool_calls, [{ ...read("a", { path: "x" }), signature: "s", type: "tool_call" }]);
  const validator = new ResponseValidator({ tools });
  assert.equal(validator.validate(new AIMessage({ content: "", tool_calls })).toolCalls[0].id, "a");
});

test("invalid calls are repaired, in the model's order where the message has it", () => {
  const lists = { tool_calls: [read("b", { path: "y" })], invalid_tool_calls: [read("a", "{path: 'x'}")] };
  assert.deepEqual(check(lists).paths, ["b y", "a x"]);
  const { paths, history } = check({
    ...lists,
    additional_kwargs: { tool_calls: [raw("a", "{path: 'x'}"), raw("b", '{"path":"y"}')] },
  });
  assert.deepEqual(paths, ["a x", "b y"]);
  assert.deepEqual(
    [history[0].tool_calls.length, history[0].invalid_tool_calls, history[0].additional_kwargs],
    [2, [], {}],
  );
});

test("a call that cannot be repaired blocks its batch, and each call gets a result", () => {
  for (const invalid of [read("a", "???"), { id: "a", args: "{}" }]) {
    const { action, history } = check({ tool_calls: [read("b", { path: "y" })], invalid_tool_calls: [invalid] });
    assert.equal(action, "tool_error");
    const answers = history.slice(1).map(({ type, tool_call_id, status }) => `${type} ${tool_call_id} ${status}`);
    assert.deepEqual(answers, ["tool b error", "tool a error"]);
  }
});

test("a cut call does not run, though LangChain has closed it", () => {
  const pieces = [
    { ...read("a", '{"path": '), index: 0 },
    { args: '"/tmp/a', index: 0 },
  ];
  for (const message of [
    streamed(...pieces.map((it) => ({ tool_call_chunks: [it] }))),
    streamed({ tool_call_chunks: pieces }),
  ]) {
    assert.deepEqual(message.tool_calls[0].args, { path: "/tmp/a" });
    assert.equal(check(message).action, "tool_error");
  }
  const tool_calls = [read("a", { path: "/tmp/a" })];
  for (const evidence of [
    { additional_kwargs: { tool_calls: [raw("a", '{"path": "/tmp/a')] } },
    {
      content: [
        { type: "tool_use", id: "a", name: "read", input: "", index: 1 },
        { type: "input_json_delta", input: '{"path": "/tmp/a', index: 1 },
      ],
    },
    { response_metadata: { finish_reason: "length" } },
    { response_metadata: { done_reason: "length" } },
    { response_metadata: { status: "incomplete" } },
    { additional_kwargs: { stop_reason: "max_tokens" } },
  ]) {
    assert.equal(check({ tool_calls, ...evidence }).action, "tool_error", JSON.stringify(evidence));
  }
});

test("a number keeps the digits that LangChain rounds away", () => {
  const message = streamed({ tool_call_chunks: [{ ...read("a", '{"path": 12345678901234567891}'), index: 0 }] });
  assert.deepEqual(check(message).paths, ["a 12345678901234567891"]);
});

test("an edit to `tool_calls` outweighs the provider's text", () => {
  const additional_kwargs = { tool_calls: [raw("a", '{"path":"x"}'), raw("b", '{"path":"y"}')] };
  assert.deepEqual(check({ additional_kwargs, tool_calls: [read("b", { path: "y" })] }).paths, ["b y"]);
  const tool_calls = [read("a", { path: "z" }), read("b", { path: "y" })];
  assert.deepEqual(check({ additional_kwargs, tool_calls }).paths, ["a z", "b y"]);
});

test("a call that is also a block is one call, and both go back repaired", () => {
  const thinking = { type: "thinking", thinking: "Hm.", signature: "s" };
  const use = { type: "tool_use", id: "a", name: "read", input: { path: 7 } };
  const anthropic = check({ content: [thinking, use], tool_calls: [read("a", { path: 7 })] });
  assert.deepEqual([anthropic.paths, anthropic.toolCalls[0].reasoning], [["a 7"], "Hm."]);
  assert.deepEqual(anthropic.history[0].content, [thinking, { ...use, input: { path: "7" } }]);

  const standard = check({ content: undefined, contentBlocks: [{ type: "tool_call", ...read("a", { path: 7 }) }] });
  assert.deepEqual(standard.paths, ["a 7"]);
  assert.deepEqual(standard.history[0].content, [{ type: "tool_call", ...read("a", { path: "7" }) }]);
});

test("the Responses API's own copy of a turn goes back only if the turn is unchanged", () => {
  const outputAfter = (path) => {
    const output = [
      { type: "function_call", id: "fc_1", call_id: "a", name: "read", arguments: JSON.stringify({ path }) },
    ];
    return check({ tool_calls: [read("a", { path })], response_metadata: { output } }).history[0].response_metadata
      .output;
  };
  assert.deepEqual([outputAfter("x").length, outputAfter(7)], [1, undefined]);
});

test("a call in the text is rescued, but not from reasoning or a refusal", () => {
  const written = '<tool_call>{"name": "read", "arguments": {"path": "x"}}</tool_call>';
  for (const content of [`On it. ${written}`, [{ type: "text", text: `On it. ${written}` }]]) {
    const { toolCalls, history } = check({ content });
    assert.deepEqual([history[0].text, history[0].tool_calls[0].id], ["On it.", toolCalls[0].id]);
  }
  for (const fields of [
    {
      content: [
        { type: "reasoning", reasoning: written },
        { type: "text", text: "Hello." },
      ],
    },
    { additional_kwargs: { refusal: `I will not run ${written}` } },
  ]) {
    assert.deepEqual(
      check(fields).history.map(({ type }) => type),
      ["ai", "human"],
    );
  }
});
