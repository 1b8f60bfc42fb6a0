// The settings of a reading, and what it says, through the paths that `paths.test.js` holds to agree by default.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { tool as aiTool, generateText, wrapLanguageModel } from "ai";
import { Guardrails } from "llmend";
import { llmendMiddleware } from "llmend/ai-sdk";
import { generateObject, tool, Workflow, WorkflowRunner } from "llmend/runner";
import { z } from "zod";
import { ASK, completion, nativeCall, scripted, status } from "./client/support.js";
import { CLOCK, OSLO, pairs, scripted as scriptedProxy, tagged, WAYS, WEATHER } from "./proxy/support.js";

const PROMPT_MODE = { backend: "openai", capability: "prompt" };
const LLAMA = { backend: "llamaserver" };
const said = (content, finish) => completion({ content }, finish);
const callable = (args) => args;
const add = tool({ name: "add", description: "", parameters: z.object({ count: z.number() }), callable });
const other = tool({ name: "other", description: "", parameters: z.object({}), callable: assert.fail });

/** Gives the arguments that `add` ran on with the kinds of their edits, or the message of the last fault. */
async function run(clientOptions, replies, options) {
  const edits = [];
  const onMessage = ({ metadata }) => edits.push(...(metadata.repairs?.[0].edits.map(({ kind }) => kind) ?? []));
  const { client } = scripted(clientOptions, [...replies]);
  const limits = { maxRetriesPerStep: replies.length - 1, maxToolErrors: 0 };
  const runner = new WorkflowRunner({ client: { ...client }, onMessage, ...limits, ...options });
  const workflow = new Workflow({ name: "w", tools: [add, other], terminalTool: "add" });
  return runner.run(workflow, "Go").then(
    (args) => [args, edits.sort()],
    (error) => error.message,
  );
}

const faulty = { Count: "40" };
const quotedInError = status(500, { error: { message: `Failed to parse input at pos 0: ${tagged("add", faulty)}` } });
for (const [way, client, replies] of [
  ["prompt mode", PROMPT_MODE, [said(tagged("add", faulty))]],
  ["a constrained retry", LLAMA, [said("Hm."), said(tagged("add", faulty))]],
  ["a server's error", LLAMA, [quotedInError]],
]) {
  test(`the runner reports the repairs of a call from ${way}, and obeys its settings`, async () => {
    assert.deepEqual(await run(client, replies), [{ count: 40 }, ["rename-key", "to-number"]]);
    for (const off of [{ repairEnabled: false }, { rescueEnabled: false }]) {
      assert.match(await run(client, replies, off), /The last fault/);
    }
  });
}

test("without rescue, the plain JSON that a prompt or a grammar asked for is still a call", async () => {
  const [asked, off] = [said('{"tool": "add", "args": {"count": 1}}'), { rescueEnabled: false }];
  assert.deepEqual((await run(PROMPT_MODE, [asked], off))[0], { count: 1 });
  assert.deepEqual((await run(LLAMA, [said("Hm."), said("Hm."), asked], off))[0], { count: 1 });
  assert.match(await run(LLAMA, [asked], off), /had no tool call/);
  for (const { ask } of WAYS.slice(0, 2)) {
    const proxy = (text) => scriptedProxy([text], { backendCapability: "prompt", noRescue: true });
    assert.deepEqual(pairs(await ask(proxy('{"tool": "get_time", "args": {}}'))), [["get_time", {}]]);
    assert.equal((await ask(proxy(tagged("get_time", {})))).text, tagged("get_time", {}));
  }
});

test("the runner holds a call in the text to the client's tool choice and stop strings", async () => {
  const named = { ...LLAMA, toolChoice: { name: "add" } };
  assert.match(await run(named, [said(tagged("other", {}))]), /not the tool.*does not enforce/);
  assert.match(await run({ ...LLAMA, toolChoice: "none" }, [said(tagged("add", { count: 1 }))]), /had no tool call/);
  const open = said("<tool_call>\n<function=add>\n<parameter=count>\n1\n</parameter>");
  assert.deepEqual((await run(LLAMA, [open]))[0], { count: 1 });
  assert.match(await run({ ...LLAMA, stop: ["\n<p"] }, [open]), /cut off/);
});

test("a client alone tells of its edits, and a wrapper's change to a call counts", async () => {
  const [call] = await scripted(PROMPT_MODE, [said(`雪 ${tagged("add", { count: "4" })}`)]).client.send(ASK, {
    tools: [add],
  });
  assert.deepEqual(
    [call.args, call.edits[0].start],
    [{ count: 4 }, `雪 ${tagged("add", { count: "4" })}`.indexOf('"4"')],
  );

  const tools = [{ name: "tag", parameters: z.object({ version: z.string() }) }];
  const reply = completion({ tool_calls: [nativeCall("tag", '{"version": 2.10}')] });
  const response = await scripted(LLAMA, [reply]).client.send(ASK, { tools });
  const version = () => new Guardrails({ tools, terminalTool: "tag" }).check(response).toolCalls[0].args.version;
  assert.equal(version(), "2.10");
  response[0].args.version = 3;
  assert.equal(version(), "3");
});

test("a wrapper round the client sees the calls in the text, and what it makes of them counts", async () => {
  const wrappers = {
    copying: (response) => (Array.isArray(response) ? response.map((call) => ({ ...call })) : { ...response }),
    editing: (response) => Object.assign(response[0]?.args ?? {}, { count: 7 }) && response,
  };
  const through = (wrapper, options, reply) => {
    const { client } = scripted(options, [reply]);
    const send = async (...request) => wrappers[wrapper](await client.send(...request));
    return run(options, [reply], { client: { send } });
  };
  assert.deepEqual((await through("editing", PROMPT_MODE, said(tagged("add", faulty))))[0], { count: 7 });
  assert.deepEqual((await through("copying", LLAMA, quotedInError))[0], { count: 40 });
  const native = completion({ tool_calls: [nativeCall("add", '{"count": 1}')] });
  assert.match(await through("copying", { ...LLAMA, toolChoice: "none" }, native), /does not enforce/);
});

test("no call in the text runs under toolChoice none, whatever copy of the response the runner gets", async () => {
  const copies = [(it) => it, (it) => ({ ...it }), structuredClone, (it) => JSON.parse(JSON.stringify(it))];
  for (const options of [LLAMA, PROMPT_MODE, { backend: "openai" }]) {
    for (const text of [tagged("add", { count: 1 }), '{"tool": "add", "args": {"count": 1}}']) {
      for (const copy of copies) {
        const replies = [said(text), said(text)];
        const { client } = scripted({ ...options, toolChoice: "none" }, [...replies]);
        const send = async (...request) => copy(await client.send(...request));
        assert.match(await run(options, replies, { client: { send } }), /does not enforce/);
      }
    }
  }
  const { client } = scripted({ ...LLAMA, toolChoice: "none" }, [said("Sunny.")]);
  assert.deepEqual(await client.send(ASK, { tools: [add] }), { content: "Sunny." });
});

test("Guardrails gives each call of a mixed batch an id and its place in the history, in both protocols", () => {
  const check = (message) => new Guardrails({ tools: [WEATHER, CLOCK], terminalTool: "get_time" }).check(message);
  const openAI = (content) => ({ content, tool_calls: [nativeCall("get_time", "{}", "a")] });
  const use = { type: "tool_use", id: "a", name: "get_time", input: {} };
  const anthropic = (text) => ({ type: "message", content: [{ type: "text", text }, use] });

  const text = `雪.\n${tagged("get_weather", { city: "Oslo", days: "2" })}${tagged("get_time", {})}`;
  const { toolCalls, messages } = check(openAI(text));
  const ids = toolCalls.map(({ id }) => id);
  assert.deepEqual([ids, toolCalls[1].edits[0].start], [["a", "call_000000001"], text.indexOf('"2"')]);
  assert.deepEqual([messages[0].content, messages[0].tool_calls.map(({ id }) => id)], ["雪.", ids]);
  const blocks = check(anthropic(text)).messages[0].content;
  assert.deepEqual(
    blocks.map(({ id, text }) => id ?? text),
    ["雪.", ...ids],
  );

  for (const faulty of [tagged("get_weather", {}), "<tool_call>{]</tool_call>"]) {
    const [turn, ...results] = check(openAI(faulty)).messages;
    assert.deepEqual(
      results.map((it) => it.tool_call_id),
      turn.tool_calls.map(({ id }) => id),
    );
    const [uses, answers] = check(anthropic(faulty)).messages.map(({ content }) => content);
    assert.deepEqual(
      answers.map((it) => it.tool_use_id),
      uses.flatMap(({ id }) => id ?? []),
    );
  }
});

test("a client hands on a mixed batch whole or not at all, and the runner reads it under its own settings", async () => {
  const mixed = (text) => completion({ content: text, tool_calls: [nativeCall("add", '{"count": 1}')] });
  const send = (text) => scripted(LLAMA, [mixed(text)]).client.send(ASK, { tools: [add, WEATHER] });
  assert.deepEqual(
    (await send(tagged(...OSLO))).map(({ tool }) => tool),
    ["add", "get_weather"],
  );
  const faulty = tagged("get_weather", {});
  assert.deepEqual(await send(faulty), { content: faulty, loss: "malformed-call" });
  // Without its schema the call in the text is sound, but the native one is missing.
  const guard = new Guardrails({ toolNames: ["add", "get_weather"], terminalTool: "add" });
  assert.equal(guard.check(await send(faulty)).action, "retry");
  assert.deepEqual((await run(LLAMA, [mixed(tagged("other", {}))], { rescueEnabled: false }))[0], { count: 1 });
});

for (const { name, ask } of WAYS) {
  test(`the proxy delivers a mixed batch whole, or asks again: ${name}`, async () => {
    const time = ["get_time", {}];
    const outcome = async (text, request) => {
      const reply = await ask(scriptedProxy([{ text, calls: [time] }, { calls: [OSLO] }]), request);
      assert.equal(new Set(reply.calls.map(({ id }) => id)).size, reply.calls.length);
      return [reply.text, pairs(reply)];
    };
    assert.deepEqual(await outcome(`Both.\n${tagged(...OSLO)}`), ["Both.", [time, OSLO]]);
    assert.deepEqual(await outcome(`Once.\n${tagged(...time)}`), ["Once.", [time]]);
    assert.deepEqual(await outcome(`Hm.\n${tagged("get_weather", {})}`), ["Hm.", [OSLO]]);
    const record = '{"name": "Bob", "parameters": {"age": 3}}';
    for (const data of [record, `It is ${record}`, `It is ${record}, I think.`]) {
      assert.deepEqual(await outcome(data), [data, [time]]);
    }
    const single = name.startsWith("messages")
      ? { tool_choice: { type: "auto", disable_parallel_tool_use: true } }
      : { parallel_tool_calls: false };
    assert.deepEqual(await outcome(tagged("get_weather", { city: "Bern" }), single), ["", [OSLO]]);
    assert.deepEqual(await outcome(tagged(...time), single), ["", [time]]);
  });
}

test("the proxy loses no prose that is too long to search, nor the reasoning before `respond`", async () => {
  const [{ ask }, text] = [WAYS[0], "Snow. ".repeat(3_000_000).trim()];
  const beside = await ask(scriptedProxy([{ text, calls: [["get_time", {}]] }]));
  assert.deepEqual([beside.text.length, pairs(beside)], [text.length, [["get_time", {}]]]);
  const proxy = scriptedProxy([`<think>why</think>${tagged("respond", { message: "{a: 1}" })}`], {
    injectRespondTool: true,
  });
  const { message } = (await ask(proxy, { schema: { type: "object" } })).raw.choices[0];
  assert.deepEqual([message.content, message.reasoning_content], ['{"a": 1}', "why"]);
});

test("the middleware quotes no reply that it mends, and rescues nothing if a provider's tool was chosen", async () => {
  const notes = [];
  const tools = [
    { type: "function", name: "add", inputSchema: {} },
    { type: "provider", name: "search" },
  ];
  const doGenerate = async () => ({
    content: [{ type: "text", text: tagged("add", {}) }],
    finishReason: { unified: "stop" },
  });
  const typeFor = async (toolChoice) => {
    const middleware = llmendMiddleware({ onNote: (note) => notes.push(note) });
    return (await middleware.wrapGenerate({ params: { tools, toolChoice }, doGenerate })).content[0].type;
  };
  assert.deepEqual([await typeFor(), await typeFor({ type: "tool", toolName: "search" })], ["tool-call", "text"]);
  assert.deepEqual(notes, [{ kind: "rescued", reason: "hermes", tool: "add" }]);
});

test("matchArg compares what the tool gets, in the runner as in Guardrails", async () => {
  const parameters = z.object({ path: z.string().default("a.txt") });
  const replies = [[{ tool: "read", args: {} }], [{ tool: "edit", args: { path: "a.txt" } }]];
  const prerequisites = [{ tool: "read", matchArg: "path" }];
  const tools = [
    tool({ name: "read", description: "", parameters, callable }),
    tool({ name: "edit", description: "", parameters, prerequisites, callable }),
  ];
  const runner = new WorkflowRunner({ client: { send: async () => replies.shift() } });
  assert.deepEqual(await runner.run(new Workflow({ name: "w", tools, terminalTool: "edit" }), "Go"), { path: "a.txt" });
});

test("a nudge and the history quote what the model sent, and not its repair", () => {
  const [written, cabin] = ['{"To": "LIM", "cabin": "business"}', /"To": "LIM", "cabin": "business"/];
  const strict = { type: "object", properties: { to: { type: "string" } }, additionalProperties: false };
  for (const parameters of [strict, z.object({ to: z.string() })]) {
    for (const reply of [
      `<tool_call>{"name": "fly", "arguments": ${written}}</tool_call>`,
      [{ tool: "fly", args: written }],
    ]) {
      const { nudge, messages } = new Guardrails({ tools: [{ name: "fly", parameters }], terminalTool: "fly" }).check(
        reply,
      );
      assert.match(nudge.content, cabin);
      assert.match(messages[0].tool_calls[0].function.arguments, /business/);
    }
  }
});

test("generateObject does not ask again after a refusal, nor trust a stop that a stop string may have caused", async () => {
  const ask = (options, ...replies) =>
    generateObject({ client: scripted(options, replies).client, schema: z.array(z.number()), prompt: "Go" });
  const refused = await ask(LLAMA, said("No.", "content_filter"));
  assert.deepEqual([refused.success, refused.attempts], [false, 1]);
  assert.deepEqual((await ask(LLAMA, said("[1, 2"))).data, [1, 2]);
  assert.deepEqual((await ask({ ...LLAMA, stop: "5" }, said("[1, 2"), said("[1, 3]"))).data, [1, 3]);
});

test("the middleware leaves a misfit to the tool's own schema, and runs no batch that loses data", async () => {
  const ran = async (written, { finish = "tool_calls", ...options } = {}) => {
    const tool_calls = [nativeCall("log", "{}", "a"), nativeCall("write", written, "b")];
    const fetch = async () => Response.json(completion({ tool_calls }, finish));
    const local = createOpenAICompatible({ name: "m", baseURL: "http://model.test", fetch });
    const calls = [];
    const recording = (inputSchema) => aiTool({ inputSchema, execute: (args) => calls.push(args) });
    const tools = {
      log: recording(z.object({})),
      write: recording(z.object({ path: z.preprocess(String, z.string()) })),
    };
    await generateText({
      model: wrapLanguageModel({ model: local("m"), middleware: llmendMiddleware() }),
      prompt: "Go",
      tools,
      ...options,
    });
    return calls;
  };
  assert.deepEqual(await ran('{"path": ["a", "b"]}'), [{}, { path: "a,b" }]);
  assert.deepEqual(await ran('{"path": "a", "path": "b"}'), []);
  assert.deepEqual(await ran('{"path": "a", "dryRun": true}'), []);
  assert.deepEqual(await ran('{"path": "a"}', { finish: "length" }), []);
  assert.deepEqual(await ran('{"path": "a"}', { toolChoice: { type: "tool", toolName: "log" } }), []);
});
