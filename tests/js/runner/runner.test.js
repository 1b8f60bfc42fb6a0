import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { test } from "node:test";
import { Guardrails } from "llmend";
import { respondTool, ToolDef, ToolResolutionError, ToolSpec, tool, Workflow, WorkflowRunner } from "llmend/runner";
import { z } from "zod";
import { completion, delta, events, nativeCall, scripted, status } from "../client/support.js";
import { assertValidTranscript, call, FINISH, PROSE, SEARCH, scriptedClient, start, workflowWith } from "./support.js";

const times = (count, value) => Array(count).fill(value);
const throwing = (error) => () => Promise.reject(error);
const BAD = [call("search", { query: {} })];

test("a run records each step, and gives the terminal tool's value", async () => {
  const { result, messages, requests } = start([[{ ...SEARCH[0], id: "own", reasoning: "First" }], FINISH]);
  assert.equal(await result, "done");
  const callId = "call_000000001";
  assert.deepEqual(messages.slice(0, 5), [
    { role: "system", content: "Work.", metadata: { type: "system_prompt" } },
    { role: "user", content: "Go.", metadata: { type: "user_input" } },
    { role: "assistant", content: "First", metadata: { type: "reasoning", stepIndex: 0 } },
    {
      role: "assistant",
      content: "",
      toolCalls: [{ name: "search", args: { query: "x" }, callId }],
      metadata: { type: "tool_call", stepIndex: 0 },
    },
    {
      role: "tool",
      content: "found",
      toolName: "search",
      toolCallId: callId,
      metadata: { type: "tool_result", stepIndex: 0 },
    },
  ]);
  assert.deepEqual(
    requests[0].options.tools.map(({ name }) => name),
    ["search", "read", "edit", "finish"],
  );
});

test("each fault gets its nudge, and the retry is held to the tools that are due", async () => {
  const text = { content: "<tool_call>{'name': 'search', 'arguments': {'Query': 7}}</tool_call>" };
  const replies = [PROSE, [call("browse")], BAD, FINISH, [call("edit", { path: "a" })], text, FINISH];
  const { result, types, ran, requests, messages } = start(replies, { retryNudge: (raw) => `No: ${raw}` });
  await result;
  assert.deepEqual(
    types().filter((_, index) => index % 2),
    ["retry_nudge", "retry_nudge", "retry_nudge", "step_nudge", "prerequisite_nudge", "tool_result", "tool_result"],
  );
  assert.deepEqual([messages[3].role, messages[3].content], ["user", "No: I would search."]);
  assert.deepEqual(ran, [
    ["search", { query: "7" }],
    ["finish", { text: "done" }],
  ]);
  assert.deepEqual(
    requests.map(({ options }) => options.constraint?.tools.join()),
    [undefined, "search", "search", "search", "search", undefined, undefined],
  );
});

const boom = new RangeError("boom");
const ENDINGS = [
  [times(4, PROSE), {}, { name: "ToolCallError", attempts: 4, rawResponse: PROSE.content }],
  [
    times(3, BAD),
    { maxRetriesPerStep: 0 },
    { name: "ToolCallError", attempts: 3, rawResponse: /search/, message: /query/ },
  ],
  [
    times(3, SEARCH),
    { callables: { search: throwing(boom) } },
    { name: "ToolExecutionError", toolName: "search", cause: boom },
  ],
  [
    times(4, FINISH),
    {},
    { name: "StepEnforcementError", terminalTool: "finish", attempts: 4, pendingSteps: ["search"] },
  ],
  [
    times(3, [call("edit", { path: "a" })]),
    {},
    { name: "PrerequisiteError", toolName: "edit", violations: 3, missingPrereqs: ["read"] },
  ],
  [
    [SEARCH, PROSE],
    { maxIterations: 2 },
    { name: "MaxIterationsError", iterations: 2, completedSteps: ["search"], pendingSteps: [] },
  ],
  [
    times(10, SEARCH).map((_, index) => [call("search", { query: `x${index}` })]),
    { callables: { search: throwing(new ToolResolutionError("None")) } },
    { name: "MaxIterationsError", pendingSteps: ["search"] },
  ],
  [times(4, SEARCH), {}, { name: "RepeatedCallError", toolName: "search", repeats: 3, message: /4 times.*maxRepeats/ }],
];
for (const [replies, options, expected] of ENDINGS) {
  test(`${expected.name} after ${replies.length} model calls, all of them seen by onMessage`, async () => {
    const { result, requests, messages } = start(replies, options);
    await assert.rejects(result, expected);
    assert.equal(requests.length, replies.length);
    assert.equal(messages.filter(({ role }) => role === "assistant").length, replies.length);
  });
}

test("a whole batch runs in order, and its last terminal call decides", async () => {
  const read = call("read", { path: "a" });
  const { result, ran, messages } = start([SEARCH, [...FINISH, read, call("finish", { text: "last" }), read]], {
    callables: { read: throwing(boom) },
  });
  assert.equal(await result, "last");
  assert.deepEqual(
    ran.map(([name]) => name),
    ["search", "finish", "read", "finish", "read"],
  );
  assert.equal(
    messages.at(-1).content,
    "[ToolError] RangeError: boom\nCorrect the arguments, and call read again, if that is safe and can help.",
  );
  const exhausting = start([SEARCH, [...FINISH, read]], { callables: { read: throwing(boom) }, maxToolErrors: 0 });
  await assert.rejects(exhausting.result, { name: "ToolExecutionError", toolName: "read" });
});

test("any result will do", async () => {
  const circular = {};
  circular.self = circular;
  const cases = [
    [undefined, "null"],
    [null, "null"],
    [{ id: 2n ** 64n }, '{"id":18446744073709551616}'],
    [circular, /cannot be written/],
    [{ toJSON: assert.fail }, /cannot be written/],
  ];
  for (const [value, content] of cases) {
    const { result, messages } = start([SEARCH, FINISH], { callables: { finish: () => value } });
    assert.equal(await result, value);
    (content instanceof RegExp ? assert.match : assert.equal)(messages.at(-1).content, content);
  }
});

test("a tool gets what its validator made, in the caller's async context, and the history what the model wrote", async () => {
  const storage = new AsyncLocalStorage();
  const parameters = z.object({
    day: z.date(),
    id: z.bigint(),
    n: z.number().default(1),
    tag: z.string().refine(async (tag) => tag !== "bad"),
  });
  const save = tool({ name: "save", parameters, callable: (args) => ({ ...args, user: storage.getStore() }) });
  const reply = (tag) => [call("save", `{"day": "2026-01-02", "id": 12345678901234567891, "tag": "${tag}"}`)];
  const client = scriptedClient([reply("bad"), reply("good")]);
  const run = () =>
    new WorkflowRunner({ client }).run(new Workflow({ name: "w", tools: [save], terminalTool: "save" }), "Go.");
  assert.deepEqual(await storage.run("ann", run), {
    day: new Date("2026-01-02"),
    id: 12345678901234567891n,
    n: 1,
    tag: "good",
    user: "ann",
  });
  assert.match(client.requests[1].messages.at(-1).content, /^\[ToolArgValidationError].*tag/);
});

test("reasoning is replayed by policy", async () => {
  const thinking = (reasoning) => [{ ...SEARCH[0], reasoning }];
  for (const [reasoningReplay, expected] of Object.entries({
    none: ["", ""],
    "keep-last": ["", "b"],
    full: ["a", "b"],
  })) {
    const { result, requests } = start([thinking("a"), thinking("b"), FINISH], { reasoningReplay });
    await result;
    assert.deepEqual(
      requests[2].messages.filter(({ role }) => role === "assistant").map(({ content }) => content),
      expected,
    );
  }
});

test("a conversation goes on from initialMessages, whose calls complete no step", async () => {
  const first = start([SEARCH, FINISH]);
  await first.result;
  const image = [{ type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }];
  const initialMessages = Object.freeze([...first.messages.slice(0, -1), { role: "user", content: image }]);
  const { result, messages, requests } = start([FINISH, SEARCH, FINISH], { run: { initialMessages } });
  await result;
  assert.deepEqual([messages[0].toolCalls[0].callId, messages[0].metadata.stepIndex], ["call_000000003", 2]);
  assert.equal(messages[1].metadata.type, "step_nudge");
  assert.deepEqual(requests[0].messages.at(-1), { role: "user", content: image });
});

test("cancelling stops before the first call, during one, and between tools", async () => {
  const early = start([], { run: { signal: AbortSignal.abort("why") } });
  await assert.rejects(early.result, { name: "WorkflowCancelledError", iteration: 0, cause: "why" });

  const during = new AbortController();
  const hanging = () => new Promise(() => during.abort());
  const inFlight = start([SEARCH, hanging], { run: { signal: during.signal } });
  await assert.rejects(inFlight.result, { name: "WorkflowCancelledError", iteration: 2, completedSteps: ["search"] });
  assert.ok(inFlight.requests[1].options.signal.aborted);

  const between = new AbortController();
  const search = async (_, { signal }) => {
    between.abort();
    return signal.aborted;
  };
  const { result, ran } = start([[...SEARCH, ...SEARCH]], { callables: { search }, run: { signal: between.signal } });
  const { messages } = await result.catch((error) => error);
  assert.deepEqual(
    [ran.length, ...messages.slice(-2).map(({ content }) => content)],
    [1, "true", "This call was not run."],
  );
});

test("a stream is observed, and only its final chunk is acted on", async () => {
  const whole = (name, args) =>
    events(delta({ content: "On it" }), delta({ tool_calls: [{ index: 0, ...nativeCall(name, args) }] }, "tool_calls"));
  const { client } = scripted({ backend: "openai" }, [
    whole("search", '{"query": "x"}'),
    whole("finish", '{"text": "ok"}'),
  ]);
  const seen = [];
  const runner = new WorkflowRunner({ client, stream: true, onChunk: async ({ type }) => seen.push(await type) });
  assert.equal(await runner.run(workflowWith().workflow, "Go."), "ok");
  assert.deepEqual(seen, times(2, ["text_delta", "tool_call_delta", "final"]).flat());
  const unfinished = {
    send() {},
    async *sendStream() {
      yield { type: "text_delta", content: "a" };
    },
  };
  await assert.rejects(start([], { client: unfinished, stream: true }).result, { name: "StreamError" });
});

test("what a server loses costs a retry, runs no tool, and keeps its error out of the history", async () => {
  const calling = (name, args, reason = "tool_calls") => completion({ tool_calls: [nativeCall(name, args)] }, reason);
  const rejected = status(500, { error: { message: "Failed to parse input at pos 0: <tool_call>{LEAK" } });
  const swallowed = completion({ content: "" }, "stop", { prompt_tokens: 9, completion_tokens: 31 });
  const cut = [calling("search", '{"query": "x"}', "length"), calling("search", '{"query": "')];
  const { client, requests } = scripted({ backend: "llamaserver" }, [
    rejected,
    swallowed,
    ...cut,
    calling("search", '{"query": "y"}'),
    rejected,
    ...times(3, swallowed),
  ]);
  const { result, ran } = start([], { client, constrainRetries: false });
  await assert.rejects(result, { name: "ToolCallError", message: /capability: "prompt"/ });
  assert.deepEqual(ran, [["search", { query: "y" }]]);
  assertValidTranscript(requests.at(-1).body.messages);
  assert.doesNotMatch(JSON.stringify(requests), /LEAK|response_format/);
});

test("Guardrails takes a client's response with its finish reason", async () => {
  const { client } = scripted({ backend: "openai" }, [
    completion({ tool_calls: [nativeCall("done", "{}")] }, "length"),
  ]);
  const response = await client.send([{ role: "user", content: "Go." }]);
  assert.equal(new Guardrails({ toolNames: ["done"], terminalTool: "done" }).check(response).action, "tool_error");
});

test("a workflow takes tools by name, fills its template, and can chat through respond", async () => {
  const ping = new ToolDef({
    spec: ToolSpec.fromJsonSchema("ping", "Pings", { type: "object" }),
    callable: () => "pong",
  });
  const options = { name: "chat", tools: { ping, respond: respondTool() }, terminalTool: ["respond"] };
  const workflow = new Workflow({ ...options, systemPromptTemplate: "You are {who}. Say {{hi}}." });
  const client = scriptedClient([[call("respond", { message: "Hello" })]]);
  const runner = new WorkflowRunner({ client });
  assert.equal(await runner.run(workflow, "Hi", { promptVars: { who: "{kind}" } }), "Hello");
  assert.equal(client.requests[0].messages[0].content, "You are {kind}. Say {hi}.");
  await assert.rejects(runner.run(workflow, "Hi"), { name: "TypeError", message: /promptVars.*"who"/ });

  const wrong = [
    [{ tools: { pong: ping } }, /"pong"/],
    [{ requiredSteps: ["nope"] }, /requiredSteps.*"nope"/],
    [{ requiredSteps: ["respond"] }, /also a `terminalTool`/],
    [{ tools: [respondTool(), { name: "a", callable() {}, prerequisites: ["nope"] }] }, /prerequisites.*"nope"/],
    [{ tools: [respondTool(), { name: "a", callable() {}, parameters: { type: "obj" } }] }, /"a"/],
  ];
  for (const [more, message] of wrong)
    assert.throws(() => new Workflow({ ...options, ...more }), { name: "TypeError", message });
  assert.throws(() => new WorkflowRunner({ client, reasoningReplay: "all" }), /reasoningReplay/);
});

test("cancelling does not wait for a validator", async () => {
  const controller = new AbortController();
  const parameters = z.object({}).refine(() => new Promise(() => controller.abort()));
  const workflow = { tools: [{ name: "finish", parameters, callable: assert.fail }], requiredSteps: [] };
  const { result } = start([[call("finish")]], { workflow, run: { signal: controller.signal } });
  await assert.rejects(result, { name: "WorkflowCancelledError", iteration: 1 });
});

test("arguments that were edited between runs are sent as edited", async () => {
  const first = start([SEARCH, FINISH]);
  await first.result;
  first.messages[2].toolCalls[0].args = { query: "***" };
  const { result, requests } = start([SEARCH, FINISH], { run: { initialMessages: first.messages } });
  await result;
  assert.equal(requests[0].messages[2].tool_calls[0].function.arguments, '{"query":"***"}');
});

test("arguments nested nearly to the limit cost a retry", async () => {
  const content = `{"tool": "search", "args": {"query": ${"[".repeat(508)}${"]".repeat(508)}}}`;
  const { client } = scripted(
    { backend: "ollama", capability: "prompt" },
    times(3, { message: { content }, done: true }),
    { "/api/ps": {}, "/api/generate": {} },
  );
  await assert.rejects(start([], { client }).result, { name: "ToolCallError", attempts: 3 });
});

test("a misspelt schema or prerequisite is refused, and a tool's own members are not", () => {
  const define = (key) => tool({ name: "a", callable() {}, [key]: {} });
  for (const key of ["schema", "params", "argsSchema", "prerequisite"])
    assert.throws(() => define(key), new RegExp(key));
  assert.throws(() => tool({ spec: { name: "a" }, parameters: {}, callable() {} }), /`parameters` is not read here/);
  assert.throws(() => tool({ function: { name: "a", schema: {} }, callable() {} }), /`schema` is not read/);
  assert.equal(define("paramCache").name, "a");
  assert.equal(tool({ name: "a", parameters: {}, schema: "public", callable() {} }).name, "a");
});

test("a warning that was gathered from an earlier run is not sent again", async () => {
  const said = (content, type) => ({ role: "user", content, metadata: { type } });
  const initialMessages = [said("Nearly full.", "context_warning"), said("Go.", "user_input")];
  const { result, requests } = start([SEARCH, FINISH], { run: { initialMessages } });
  await result;
  assert.deepEqual(requests[0].messages, [{ role: "user", content: "Go." }]);
});
