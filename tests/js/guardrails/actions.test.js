import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Guardrails } from "llmend";
import { z } from "zod";
import { BAD_ARGUMENTS, call, GOOD, guarded, options, PREMATURE, PROSE, UNKNOWN, UNMET } from "./support.js";

const results = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content);

const ROWS = [
  ["bare text", PROSE, "retry", "retry", "user", "retries"],
  ["an empty batch", [], "retry", "retry", "user", "retries"],
  ["an unknown tool", UNKNOWN, "tool_error", "unknown_tool", "tool", "retries"],
  [
    "an unknown tool in text",
    '<tool_call>{"name": "browse", "arguments": {}}</tool_call>',
    "tool_error",
    "unknown_tool",
    "tool",
    "retries",
  ],
  ["arguments that are no object", [call("finish", 7)], "tool_error", "tool_arg_validation", "tool", "toolErrors"],
  ["arguments that break the schema", BAD_ARGUMENTS, "tool_error", "tool_arg_validation", "tool", "toolErrors"],
  ["a premature terminal call", PREMATURE, "step_blocked", "step", "user", "prematureAttempts"],
  ["an unmet prerequisite", UNMET, "step_blocked", "prerequisite", "user", "prereqViolations"],
];
for (const [name, response, action, kind, role, budget] of ROWS) {
  test(`${name} gives ${action}, and drains only ${budget}`, () => {
    const guard = guarded();
    const result = guard.check(response);
    assert.deepEqual([result.action, result.nudge.kind, result.nudge.role], [action, kind, role]);
    assert.equal(result.toolCalls, undefined);
    assert.deepEqual(
      Object.entries(guard.toJSON().faults).filter(([, count]) => count > 0),
      [[budget, 1]],
    );
  });
}

test("a good batch is executed, with its ids kept or made", () => {
  const { action, toolCalls, nudge } = guarded().check([{ ...GOOD[0], id: "mine" }, call("read", { path: "a" })]);
  assert.deepEqual([action, nudge], ["execute", undefined]);
  assert.deepEqual(toolCalls, [
    { tool: "search", args: { query: "x" }, id: "mine" },
    { tool: "read", args: { path: "a" }, id: "call_000000001" },
  ]);
});

test("the first matching row decides, wherever its call stands", () => {
  const kindOf = (...batches) => guarded().check(batches.flat()).nudge.kind;
  assert.equal(kindOf(UNMET, PREMATURE, BAD_ARGUMENTS, UNKNOWN), "unknown_tool");
  assert.equal(kindOf(UNMET, PREMATURE, BAD_ARGUMENTS), "tool_arg_validation");
  assert.equal(kindOf(UNMET, PREMATURE), "step");
});

test("a step or a prerequisite in the same batch does not count", () => {
  assert.equal(guarded().check([...GOOD, ...PREMATURE]).nudge.kind, "step");
  assert.equal(guarded().check([call("read", { path: "a" }), ...UNMET]).nudge.kind, "prerequisite");
});

test("every call of a blocked batch gets a tagged result, and only the offender is blamed", () => {
  const [blameless, offender] = results(guarded().check([...GOOD, ...UNKNOWN]));
  assert.match(blameless, /^\[UnknownTool\] This call was not run/);
  assert.match(offender, /^\[UnknownTool\] .*"browse".*search, read, edit, finish/);
  assert.match(results(guarded().check(BAD_ARGUMENTS))[0], /^\[ToolArgValidationError\] .*search.*query/);
  assert.match(results(guarded().check([call("finish", [1])]))[0], /finish.*object.*an array: \[1\]/);
  assert.match(results(guarded().check(PREMATURE))[0], /^\[StepEnforcementError\] .*finish.*search/);
  assert.match(results(guarded().check(UNMET))[0], /^\[PrerequisiteError\] .*edit.*read with path = "a"/);
});

test("step nudges escalate to tier 3, with the pending steps in declared order", () => {
  const guard = guarded({ requiredSteps: ["search", "read"], maxPrematureAttempts: 9 });
  const nudges = [1, 2, 3, 4].map(() => guard.check(PREMATURE).nudge);
  assert.deepEqual(
    nudges.map(({ tier }) => tier),
    [1, 2, 3, 3],
  );
  assert.equal(new Set(nudges.map(({ content }) => content)).size, 3);
  for (const { content } of nudges) assert.match(content, /search, read/);
});

test("record tells when the task is over", () => {
  const guard = guarded();
  assert.equal(guard.record(["finish"]), false);
  assert.equal(guard.record(["search"]), false);
  assert.equal(guard.check(PREMATURE).action, "execute");
  assert.equal(guard.record(["finish"]), true);
});

test("matchArg wants a deeply equal value, and an absent one matches nothing", () => {
  const toolPrerequisites = { edit: [{ tool: "read", matchArg: "at" }] };
  const guard = new Guardrails({
    toolNames: ["read", "edit"],
    terminalTool: "edit",
    toolPrerequisites,
    maxPrereqViolations: 9,
  });
  guard.record([["read", { at: { line: 1, file: "a" } }], ["read", {}], "read"]);
  const actionFor = (args) => guard.check([call("edit", args)]).action;
  assert.equal(actionFor({ at: { file: "a", line: 1 } }), "execute");
  for (const args of [{ at: { file: "a", line: "1" } }, { at: { file: "A", line: 1 } }, {}]) {
    assert.equal(actionFor(args), "step_blocked");
  }
});

test("a call written as text is rescued and fitted, unless rescue is off", () => {
  const text = "<think>Look it up.</think><function=search><parameter=query>007</parameter></function>";
  const [{ args, reasoning }] = guarded().check(text).toolCalls;
  assert.deepEqual([args, reasoning], [{ query: "007" }, "Look it up."]);
  assert.equal(guarded({ rescueEnabled: false }).check(text).action, "retry");
});

test("a native call is repaired before it is retried, and its validator has the last word", () => {
  const parameters = z.object({ count: z.int().refine((count) => count % 2 === 0, "must be even"), at: z.date() });
  const guard = new Guardrails({ tools: [{ name: "pair", parameters }], terminalTool: "pair" });
  const [{ args, edits }] = guard.check([call("pair", "{count: '2', at: '2026-01-02',}")]).toolCalls;
  assert.deepEqual(args, { count: 2, at: new Date("2026-01-02") });
  assert.notEqual(edits.length, 0);
  assert.match(guard.check([call("pair", { count: 3, at: "2026-01-02" })]).nudge.content, /count: must be even/);
});

test("arguments that repeat the envelope are taken out of it", () => {
  const argsOf = (args) => guarded().check([call("search", args)]).toolCalls?.[0].args;
  assert.deepEqual(argsOf('{"tool":"search","args":{"query":"x"}}'), { query: "x" });
  assert.deepEqual(argsOf({ name: "search", arguments: { query: 5 } }), { query: "5" });
  assert.equal(argsOf({ tool: "read", args: { query: "x" } }), undefined);
});

test("a cut call never runs, and the history never holds its broken arguments", () => {
  for (const [args, finishReason] of [
    ['{"query": "Par', "tool_calls"],
    [{ query: "Par" }, "length"],
  ]) {
    const { action, messages } = guarded().check([call("search", args)], { finishReason });
    assert.equal(action, "tool_error");
    assert.doesNotThrow(() => JSON.parse(messages[0].tool_calls[0].function.arguments));
  }
});

test("retryNudge replaces only the nudge for bare text", () => {
  const guard = guarded({ retryNudge: (text) => `Not: ${text}` });
  assert.deepEqual(guard.check(PROSE).messages, [
    { role: "assistant", content: PROSE },
    { role: "user", content: `Not: ${PROSE}` },
  ]);
  assert.doesNotMatch(guard.check(UNKNOWN).nudge.content, /Not:/);
});

test("wrong options are a TypeError that names them", () => {
  const wrong = [
    [{ terminalTool: "nope" }, /terminalTool.*"nope"/],
    [{ requiredSteps: ["finish"] }, /requiredSteps.*terminalTool/],
    [{ maxRetries: -1 }, /maxRetries/],
    [{ maxRetry: 1 }, /maxRetry/],
    [{ toolPrerequisites: { edit: [{ tool: "read", match_arg: "path" }] } }, /toolPrerequisites/],
    [{ tools: undefined }, /toolNames/],
  ];
  for (const [more, message] of wrong)
    assert.throws(() => new Guardrails({ ...options, ...more }), { name: "TypeError", message });
});

test("a refinement that throws makes the arguments invalid", () => {
  const parameters = z.object({ url: z.string().refine((text) => new URL(text).protocol === "https:") });
  const guard = new Guardrails({ toolNames: [{ name: "open", parameters }], terminalTool: "open" });
  assert.match(guard.check([call("open", { url: "nope" })]).nudge.content, /Invalid URL/);
});

test("values that JSON cannot tell apart do not meet a prerequisite", () => {
  const parameters = z.object({ path: z.string().transform((text) => new RegExp(text)) });
  const prerequisites = [{ tool: "read", matchArg: "path" }];
  const tools = [
    { name: "read", parameters },
    { name: "edit", parameters, prerequisites },
  ];
  const guard = new Guardrails({ tools, terminalTool: "edit" });
  guard.record(guard.check([call("read", { path: "a" })]).toolCalls);
  assert.equal(guard.check([call("edit", { path: "b" })]).action, "step_blocked");
});

test("a call that a refusal quotes is not rescued", () => {
  const refusal = 'I will not run {"name": "search", "arguments": {"query": "x"}}';
  assert.equal(guarded().check({ role: "assistant", content: null, refusal }).action, "retry");
});

test("a list from inside an SDK's message is the caller's mistake", () => {
  const toolCalls = [{ id: "1", type: "function", function: { name: "search", arguments: "{}" } }];
  assert.throws(() => guarded().check(toolCalls), { name: "TypeError", message: /whole message/ });
});

test("a nudge stays short, whatever the model wrote", () => {
  const guard = new Guardrails({ tools: [{ name: "a", parameters: z.object({}) }], terminalTool: "a" });
  assert.ok(guard.check([call("a", { ["k".repeat(1e5)]: 1 })]).nudge.content.length < 4000);
});

test("a client's response goes into the history with its signed thinking, and without its details", () => {
  const thinkingBlocks = [{ type: "thinking", thinking: "Hm", signature: "signed" }];
  const [withCalls] = guarded().check(Object.assign([...UNKNOWN], { thinkingBlocks })).messages;
  assert.deepEqual(withCalls.thinking_blocks, thinkingBlocks);
  const [withText] = guarded().check({ content: PROSE, finishReason: "stop", usage: { promptTokens: 1 } }).messages;
  assert.deepEqual(withText, { role: "assistant", content: PROSE });
});

test("repaired arguments from another realm keep their dates", () => {
  const tools = [{ name: "plan", parameters: { type: "object", properties: { n: { type: "integer" } } } }];
  const args = runInNewContext("({ n: '1', when: new Date(0) })");
  const [repaired] = new Guardrails({ tools, terminalTool: "plan" }).check([call("plan", args)]).toolCalls;
  assert.deepEqual([repaired.args.n, repaired.args.when === args.when], [1, true]);
});

test("a loss blocks a call, however many edits come before it or stand round it", () => {
  const guard = () => new Guardrails({ tools: ["note"], terminalTool: "note" });
  const many = (item) => `{"xs": [${`${item},`.repeat(10_001)} 0]`;
  assert.equal(guard().check([call("note", `${many("abc")}}`)]).action, "execute");
  for (const args of [
    `${many("abc")}, "id": 1, "id": 2}`,
    `${many("'a'")}} id="5"`,
    '{"tool": "note", "args": {"id": 1}, "args": {"id": 2}}',
  ]) {
    assert.equal(guard().check([call("note", args)]).action, "tool_error");
  }
});
