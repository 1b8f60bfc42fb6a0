// One reply gets one judgement, whichever part of llmend reads it. Each difference that is meant is a field of the
// policy (`src/reply/policy.rs`), and is named here where it shows.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { Guardrails, repair, rescueToolCalls, StructuredRepairError } from "llmend";
import { llmendMiddleware } from "llmend/ai-sdk";
import { generateObject, ToolCallError, tool, Workflow, WorkflowRunner } from "llmend/runner";
import { repairCases, rescueCases } from "./cases.js";
import { completion, nativeCall, scripted as scriptedClient } from "./client/support.js";
import { asFunction, CLOCK, scripted as scriptedProxy, tagged, WEATHER } from "./proxy/support.js";

const [PROSE, REFUSED] = ["prose", "refused"];
const kindsOf = (edits = []) => [...new Set(edits.map(({ kind }) => kind))].sort().join("+");
const digest = ({ tool, args, edits }) => ({ tool, args, edits: kindsOf(edits) });
const isBareText = (message) => message.includes("had no tool call");

/** A reply is `{ text, native?, finishReason }`, where `native` is a name and its arguments as text. */
const onTheWire = ({ text, native, finishReason }) =>
  completion({ content: text, tool_calls: native && [nativeCall(...native)] }, finishReason);

/** The proxy and the middleware tell of edits in their notes, which name the tool but not the call. */
function withNotedEdits(calls, notes) {
  const mended = notes.filter(({ kind }) => kind === "rescued" || kind === "repaired");
  return calls.map((call) => {
    if (mended[0]?.kind === "rescued") mended.shift();
    return { ...call, edits: mended[0]?.kind === "repaired" ? mended.shift().reason : "" };
  });
}

async function throughRunner(client, tools) {
  const [ran, repairs, ids] = [[], new Map(), []];
  const runnable = ({ name, parameters = {} }) =>
    tool({ name, description: "", parameters, callable: (args) => ran.push({ tool: name, args }) });
  const workflow = new Workflow({ name: "w", tools: tools.map(runnable), terminalTool: tools.map(({ name }) => name) });
  const onMessage = ({ toolCalls = [], metadata }) => {
    ids.push(...toolCalls.map(({ callId }) => callId));
    for (const { callId, edits } of metadata.repairs ?? []) repairs.set(callId, edits);
  };
  try {
    await new WorkflowRunner({ client, onMessage, maxRetriesPerStep: 0, maxToolErrors: 0 }).run(workflow, "Go");
    return ran.map((call, index) => digest({ ...call, edits: repairs.get(ids[index]) }));
  } catch (error) {
    if (!(error instanceof ToolCallError)) throw error;
    return isBareText(error.message) ? PROSE : REFUSED;
  }
}

async function throughProxy(reply, request, options) {
  const proxy = scriptedProxy([() => Response.json(onTheWire(reply))], { maxRetries: 0, maxToolErrors: 0, ...options });
  const { choices } = await (await proxy.chat(request)).json();
  const [{ notes }] = proxy.events;
  return { ...choices?.[0].message, notes, gaveUp: notes.find(({ kind }) => kind === "gave-up")?.reason };
}

async function throughMiddleware({ text, native, finishReason }, params) {
  const notes = [];
  const parts = [
    { type: "text", text },
    ...(native ? [{ type: "tool-call", toolCallId: "id", toolName: native[0], input: native[1] }] : []),
  ];
  const doGenerate = async () => ({ content: parts, finishReason: { unified: finishReason } });
  const { content } = await llmendMiddleware({ onNote: (note) => notes.push(note) }).wrapGenerate({
    params,
    doGenerate,
  });
  return { content, notes, isRefused: notes.some(({ kind }) => kind === "refused") };
}

const proxyCalls = (options) => async (reply, tools) => {
  const { tool_calls = [], notes, gaveUp } = await throughProxy(reply, { tools: tools.map(asFunction) }, options);
  if (gaveUp) return gaveUp === "bare-text" ? PROSE : REFUSED;
  const calls = tool_calls.map(({ function: call }) => ({ tool: call.name, args: JSON.parse(call.arguments) }));
  return calls.length > 0 ? withNotedEdits(calls, notes) : PROSE;
};
const runnerOn = (options) => (reply, tools) =>
  throughRunner(scriptedClient(options, [onTheWire(reply)]).client, tools);

/** Each gives the calls that would run, `PROSE` or `REFUSED`. */
const CALL_PATHS = {
  Guardrails({ text, native, finishReason }, tools) {
    const guard = new Guardrails({ tools, terminalTool: tools[0].name });
    const result = guard.check(onTheWire({ text, native }).choices[0].message, { finishReason });
    if (result.action === "execute") return result.toolCalls.map(digest);
    return isBareText(result.nudge.content) ? PROSE : REFUSED;
  },
  "the runner": runnerOn({ backend: "openai" }),
  "the runner in prompt mode": runnerOn({ backend: "llamaserver", capability: "prompt" }),
  "the proxy, where prose is a fault": proxyCalls({ bareText: "retry" }),
  "the proxy": proxyCalls(),
  async "the middleware"(reply, tools) {
    const params = {
      tools: tools.map(({ name, parameters }) => ({ type: "function", name, inputSchema: parameters })),
    };
    const { content, notes, isRefused } = await throughMiddleware(reply, params);
    if (isRefused) return REFUSED;
    const parts = content.filter(({ type }) => type === "tool-call");
    const calls = parts.map(({ toolName, input }) => ({ tool: toolName, args: JSON.parse(input.trim() || "{}") }));
    return calls.length > 0 ? withNotedEdits(calls, notes) : PROSE;
  },
};

/** Each gives the data and the kinds of its edits, or `REFUSED`. */
const JSON_PATHS = {
  async generateObject(reply, schema) {
    // A reply that a grammar may have spoilt is asked for once more.
    const { client } = scriptedClient({ backend: "openai" }, [onTheWire(reply), onTheWire(reply)]);
    const { success, data, edits } = await generateObject({ client, schema, prompt: "Go", maxRetries: 0 });
    return success ? { data, edits: kindsOf(edits) } : REFUSED;
  },
  async "the proxy"(reply, schema) {
    const request = { response_format: { type: "json_schema", json_schema: { schema } } };
    const { content, notes, gaveUp } = await throughProxy(reply, request);
    return gaveUp ? REFUSED : withNotedEdits([{ data: JSON.parse(content) }], notes)[0];
  },
  async "the middleware"(reply, schema) {
    const { content, notes, isRefused } = await throughMiddleware(reply, { responseFormat: { type: "json", schema } });
    return isRefused ? REFUSED : withNotedEdits([{ data: JSON.parse(content[0].text) }], notes)[0];
  },
};

/** `Policy::output`: the proxy hands on text, which keeps the digits that a JavaScript number would lose. */
const keepsLongNumber = (path, text) => path.startsWith("the proxy") && /\d{16}|\de[+-]?\d{3}/i.test(text);

/** `Demand::needs_call` and `Policy::can_ask_again`: where prose will do, JSON in it that names no tool may be data. */
const mayTakeForData = (path, { text, tools }) =>
  ["the proxy", "the middleware"].includes(path) &&
  rescueToolCalls(text, tools).rejected.every(({ tool }) => tool && tools.every(({ name }) => name !== tool));

/** Fails once, with all the subjects on which a path gives something else. */
async function assertAgreement(subjects, judge, isMeant = () => false) {
  const disagreements = [];
  for (const subject of subjects) {
    const actual = await judge(subject);
    if (!isDeepStrictEqual(actual, subject.expected) && !isMeant(subject, actual)) {
      disagreements.push(`${subject.id}: ${JSON.stringify(actual)}, not ${JSON.stringify(subject.expected)}`);
    }
  }
  assert.deepEqual(disagreements, []);
}

describe("calls in the text are judged as by rescueToolCalls", () => {
  const subjects = rescueCases.map(({ id, text, tools, finishReason = "stop" }) => {
    const { calls, rejected } = rescueToolCalls(text, tools, { finishReason });
    const expected = calls.length > 0 ? calls.map(digest) : rejected.length > 0 ? REFUSED : PROSE;
    return { id, text, finishReason, tools, expected };
  });
  for (const [path, judge] of Object.entries(CALL_PATHS)) {
    const isMeant = (it, actual) =>
      it.expected === REFUSED && (actual === PROSE ? mayTakeForData(path, it) : keepsLongNumber(path, it.text));
    test(path, () => assertAgreement(subjects, (it) => judge(it, it.tools), isMeant));
  }
});

describe("a native call is judged as by Guardrails", () => {
  const subjects = repairCases
    .filter(({ schema }) => schema?.type === "object")
    .map(({ id, input, schema, finishReason = "stop" }) => {
      const [reply, tools] = [
        { text: "", native: ["save", input], finishReason },
        [{ name: "save", parameters: schema }],
      ];
      return { id, ...reply, tools, expected: CALL_PATHS.Guardrails(reply, tools) };
    });
  for (const [path, judge] of Object.entries(CALL_PATHS).slice(1)) {
    const isMeant = (it) => keepsLongNumber(path, it.native[1]);
    test(path, () => assertAgreement(subjects, (it) => judge(it, it.tools), isMeant));
  }
});

describe("a call in the text and a native one are one batch", () => {
  const tools = [WEATHER, CLOCK];
  const native = ["get_weather", '{"city": "Oslo", "days": 2}'];
  const oslo = { tool: "get_weather", args: { city: "Oslo", days: 2 }, edits: "" };
  const time = { tool: "get_time", args: {}, edits: "" };
  const record = '{"name": "Bob", "parameters": {"age": 3}}';
  const subjects = Object.entries({
    "another call": [`Both.\n${tagged("get_time", {})}`, [oslo, time]],
    "other arguments": [tagged("get_weather", { city: "Oslo" }), [oslo, { ...oslo, args: { city: "Oslo" } }]],
    "a repeat": [tagged("get_weather", { days: "2", city: "Oslo" }), [oslo]],
    "a repeat and another call": [tagged("get_weather", oslo.args) + tagged("get_time", {}), [oslo, time]],
    "a repeat with a key too many": [tagged("get_weather", { ...oslo.args, dryRun: true }), REFUSED],
    "invalid arguments": [tagged("get_weather", {}), REFUSED],
    "an unknown tool": [tagged("get_tide", {}), REFUSED],
    "no name": ['<tool_call>{"arguments": {"city": "Bern"}}</tool_call>', REFUSED],
    "a cut": ['<tool_call>{"name": "get_weather", "arguments": {"city": "Be', REFUSED],
    "data in prose": [`The record is ${record}`, [oslo]],
    "data alone": [record, [oslo]],
    "a call in reasoning": [`<think>${tagged("get_time", {})}</think>`, [oslo]],
  }).map(([id, [text, expected]]) => ({ id, text, native, finishReason: "tool_calls", expected }));
  const copying = (reply) => {
    const { client } = scriptedClient({ backend: "llamaserver" }, [onTheWire(reply)]);
    return throughRunner({ send: async (...request) => structuredClone(await client.send(...request)) }, tools);
  };
  const paths = {
    ...CALL_PATHS,
    "the runner on a local model": runnerOn({ backend: "llamaserver" }),
    "the runner on copies of the client's responses": copying,
  };
  for (const [path, judge] of Object.entries(paths)) {
    test(path, () => assertAgreement(subjects, (it) => judge(it, tools)));
  }
});

describe("Python's type names are read as meant", () => {
  const properties = { rate: { type: "float" }, ids: { type: "List[int]" }, type: { type: "str, optional" } };
  const tools = [{ name: "save", parameters: { type: "dict", properties, required: ["rate"] } }];
  const saved = { tool: "save", args: { rate: 1.5, ids: [1], type: "a" }, edits: "to-number" };
  const subjects = [
    { id: "fitted", text: tagged("save", { rate: "1.5", ids: ["1"], type: "a" }), expected: [saved] },
    { id: "checked", text: tagged("save", { rate: 1, ids: [1.5] }), expected: REFUSED },
  ].map((subject) => ({ ...subject, finishReason: "stop" }));
  for (const [path, judge] of Object.entries(CALL_PATHS)) {
    test(path, () => assertAgreement(subjects, (it) => judge(it, tools)));
  }
});

describe("JSON is judged as by repair", async () => {
  const subjects = [];
  for (const { id, input: text, schema = {}, finishReason = "stop" } of repairCases) {
    let edits;
    const expected = await repair(schema, text, { finishReason, onRepair: (result) => (edits = result.edits) }).then(
      (data) => ({ data, edits: kindsOf(edits) }),
      (error) => (error instanceof StructuredRepairError ? REFUSED : assert.fail(error)),
    );
    subjects.push({ id, text, finishReason, schema, expected });
  }
  for (const [path, judge] of Object.entries(JSON_PATHS)) {
    // A client hands on the reasoning that opens a text apart from it, so taking that away is no edit.
    const lacksReasoning = ({ text, expected }, { data }) =>
      path === "generateObject" &&
      /^\s*\S*(think|thought|analysis)/i.test(text) &&
      isDeepStrictEqual(data, expected.data);
    const isMeant = (it, actual) => keepsLongNumber(path, it.text) || lacksReasoning(it, actual);
    test(path, () => assertAgreement(subjects, (it) => judge(it, it.schema), isMeant));
  }
});
