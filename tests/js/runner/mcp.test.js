import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { Server } from "@modelcontextprotocol/server";
import { mcpTools, ToolExecutionError, Workflow, WorkflowCancelledError, WorkflowRunner } from "llmend/runner";
import { call, FINISH, SEARCH, scriptedClient, start } from "./support.js";

const text = (text) => ({ type: "text", text });
const IMAGE = { type: "image", data: "QUJD", mimeType: "image/png" };
const finish = { name: "finish", callable: () => "done" };
const listed = (name, inputSchema = { type: "object" }) => ({ name, inputSchema });

/** The SDK's client, connected to the SDK's server. */
async function connected(context, tools, handle) {
  const server = new Server({ name: "test", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", ({ params }) => (Array.isArray(tools) ? { tools } : tools(params?.cursor)));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => handle(params, mcpReq.signal));
  const [client, [near, far]] = [new Client({ name: "test", version: "1" }), InMemoryTransport.createLinkedPair()];
  await Promise.all([server.connect(far), client.connect(near)]);
  context.after(() => client.close());
  return client;
}

function run(tools, replies, { signal, ...options } = {}) {
  const client = scriptedClient(replies);
  const workflow = new Workflow({ name: "test", tools: [...tools, finish], terminalTool: "finish", ...options });
  const result = new WorkflowRunner({ client }).run(workflow, "Go.", { signal });
  return { result, told: () => client.requests.slice(1).map(({ messages }) => messages.at(-1).content) };
}

const SHOWN = [
  [{ content: [text("one"), text("two")] }, "one\ntwo"],
  [{ content: [text('{\n "b": 2, "a": 1}')], structuredContent: { a: 1, b: 2 } }, '{\n "b": 2, "a": 1}'],
  [{ content: [text("Found one.")], structuredContent: { id: 7 } }, 'Found one.\n{"id":7}'],
  [{ content: [text('{"a":1}')], structuredContent: { a: 1, b: 2 } }, '{"a":1}\n{"a":1,"b":2}'],
  [{ content: [], structuredContent: { id: 7 } }, '{"id":7}'],
  [{ content: [text("5")], structuredContent: { result: 5 } }, "5"],
  [{ content: [text("a"), text("b")], structuredContent: { result: ["a", "b"] } }, "a\nb"],
  [{ content: [], structuredContent: { result: [] } }, '{"result":[]}'],
  [{ content: [text("A chart"), IMAGE] }, "A chart\n[Not shown: image/png]"],
  [{ content: [IMAGE], structuredContent: { content: [IMAGE] } }, "[Not shown: image/png]"],
  [
    { content: [IMAGE], structuredContent: { png: "QUJD", n: 1 } },
    '[Not shown: image/png]\n{"png":"[Not shown]","n":1}',
  ],
  [{ content: [{ ...IMAGE, type: "audio", mimeType: "audio/wav" }] }, "[Not shown: audio/wav]"],
  [{ content: [{ type: "resource", resource: { uri: "file:///a", text: "hi" } }] }, "[Resource: file:///a]\nhi"],
  [{ content: [{ type: "resource", resource: { uri: "file:///a", blob: "QUJD" } }] }, "[Not shown: file:///a]"],
  [{ content: [{ type: "resource_link", uri: "file:///a", name: "a" }] }, "[Link: file:///a, a]"],
];

test("the model sees a result's content once, and no base64", async (context) => {
  const cases = [...SHOWN, [{ content: [] }, "[No content]"], [{ content: [text("hi")], trace: 1 }, "hi"]];
  const client = await connected(context, [listed("get")], ({ arguments: { at } }) => cases[at][0]);
  for (const [at, [, expected]] of cases.entries()) {
    const { result, told } = run(await mcpTools(client), [[call("get", { at })], FINISH]);
    await result;
    assert.deepEqual(told(), [expected]);
  }
});

test("isError completes no step, and costs a tool error", async (context) => {
  const failure = { content: [text("No such file.")], isError: true };
  const client = await connected(context, [listed("get")], () => failure);
  const replies = [[call("get", { at: 1 })], FINISH, [call("get", { at: 2 })], [call("get", { at: 3 })]];
  const { result, told } = run(await mcpTools(client), replies, { requiredSteps: ["get"] });
  const error = await result.catch((error) => error);
  assert.ok(error instanceof ToolExecutionError);
  assert.equal(error.cause.message, "No such file.");
  assert.deepEqual(error.cause.cause, failure);
  assert.match(told()[0], /^\[ToolError\] Error: No such file\./);
  assert.match(told()[1], /StepEnforcementError/);
});

test("a callable of the user's that returns MCP's result is read the same way", async () => {
  const toldOf = async (value) => {
    const { result, requests } = start([SEARCH, FINISH], {
      callables: { search: () => value },
      workflow: { requiredSteps: [] },
    });
    await result;
    return requests[1].messages.at(-1).content;
  };
  for (const [value, expected] of SHOWN) assert.equal(await toldOf(value), expected);
  assert.match(await toldOf({ content: [text("Denied.")], isError: true, code: 7 }), /^\[ToolError\] Error: Denied\./);
  assert.match(await toldOf({ content: [], isError: true }), /^\[ToolError\] Error: The server gave no reason\./);
  for (const data of [
    { isError: true },
    { content: "A log line", isError: true },
    { content: [] },
    { content: [1, 2] },
    { title: "A page", content: [text("hi")] },
    { content: [{ ...text("hi"), marks: ["bold"] }] },
    [text("hi")],
  ]) {
    assert.equal(await toldOf(data), JSON.stringify(data));
  }
});

test("a tool can be renamed and given prerequisites, and as the terminal tool it gives the whole result", async (context) => {
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    type: "object",
    properties: { n: { type: "integer" } },
  };
  const calls = [];
  const client = await connected(context, [listed("files/read.v2"), listed("files.draw", schema)], (params) => {
    calls.push([params.name, params.arguments]);
    return { content: [IMAGE] };
  });
  const [read, draw] = await mcpTools(client);
  assert.deepEqual([read.description, read.parameters], ["", { type: "object", properties: {} }]);
  const replies = [[call("draw")], [call("files/read.v2", { any: 1 })], { content: "[draw(n='3')]" }];
  const tools = [read, { ...draw, name: "draw", prerequisites: [read.name] }];
  assert.deepEqual(await run(tools, replies, { terminalTool: "draw" }).result, { content: [IMAGE] });
  assert.deepEqual(calls, [
    ["files/read.v2", { any: 1 }],
    ["files.draw", { n: 3 }],
  ]);
});

test("a schema that cannot be used is an error that names its tool, and the other tools still work", async (context) => {
  const broken = listed("broken", { type: "object", properties: { a: { $ref: "#/nowhere" } } });
  const tools = await mcpTools(await connected(context, [listed("get"), broken], () => ({ content: [] })));
  assert.throws(() => run(tools, []), { name: "TypeError", message: /"broken"/ });
  assert.equal(await run(tools.slice(0, 1), [[call("get")], FINISH]).result, "done");
});

test("cancelling a run cancels the call on the server", async (context) => {
  const controller = new AbortController();
  let cancelled;
  const client = await connected(context, [listed("wait")], (_, signal) => {
    cancelled = new Promise((resolve) => signal.addEventListener("abort", () => resolve({ content: [] })));
    controller.abort();
    return cancelled;
  });
  const { result } = run(await mcpTools(client), [[call("wait")]], { signal: controller.signal });
  await assert.rejects(result, WorkflowCancelledError);
  await cancelled;
});

test("`timeout` ends a call that takes longer", async (context) => {
  const client = await connected(context, [listed("wait")], () => new Promise(() => {}));
  const [wait] = await mcpTools(client, { timeout: 0.2 });
  await assert.rejects(wait.callable({}), /timed out/);
});

test("version 1 of the SDK gets its options third, and cannot leave a listener on the run's signal", async () => {
  const { signal } = new AbortController();
  const client = {
    listTools: async () => ({ tools: [listed("get")] }),
    async callTool(_params, resultSchema = "default", options) {
      options.signal.addEventListener("abort", () => {});
      return { content: [text(resultSchema)] };
    },
  };
  const [get] = await mcpTools(client);
  assert.deepEqual(await get.callable({}, { signal }), { content: [text("default")] });
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("every page is read, and a list that does not end cannot hang the caller", async (context) => {
  const names = async (client) => (await mcpTools(client)).map(({ name }) => name);
  const paging = (pageAt) => ({ listTools: async (params) => pageAt(params?.cursor), callTool() {} });
  const page = (name, nextCursor) => ({ tools: [listed(name)], nextCursor });
  const pages = (cursor = "start") => ({ start: page("a", ""), "": page("b", "2"), 2: page("c") })[cursor];
  assert.deepEqual(await names(paging(pages)), ["a", "b", "c"]);
  assert.deepEqual(await names(await connected(context, pages)), ["a", "b", "c"]);
  assert.deepEqual(await names(paging(() => page("a", "same"))), ["a"]);
  assert.deepEqual(await names(paging((cursor) => (cursor === "x" ? page("b", "y") : page("a", "x")))), ["a", "b"]);
  await assert.rejects(names(paging((cursor) => page("a", `${cursor}+`))), /did not end within 1000 pages/);
});

test("what is no client is refused", async () => {
  await assert.rejects(mcpTools({ send() {} }), { name: "TypeError", message: /must be an MCP client/ });
});
