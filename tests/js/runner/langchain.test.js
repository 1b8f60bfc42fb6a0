import assert from "node:assert/strict";
import { test } from "node:test";
import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import { DynamicTool, StructuredTool, tool } from "@langchain/core/tools";
import { Guardrails, rescueToolCalls } from "llmend";
import { createClient, generateObject, ToolDef, Workflow, WorkflowCancelledError, WorkflowRunner } from "llmend/runner";
import { z } from "zod";
import { completion } from "../client/support.js";
import { call, FINISH, scriptedClient, start } from "./support.js";

const finish = { name: "finish", callable: () => "done" };
const cents = z.object({ price: z.number().transform((price) => price * 100) });
const charge = tool(({ price }) => ({ price }), { name: "charge", description: "Charges", schema: cents });
const echo = new DynamicTool({ name: "echo", description: "Echoes", func: async (input) => `${input}!` });

async function run(tools, replies, { signal, ...options } = {}) {
  const client = scriptedClient(replies);
  const workflow = new Workflow({ name: "test", tools: [...tools, finish], terminalTool: "finish", ...options });
  const value = await new WorkflowRunner({ client }).run(workflow, "Go.", { signal });
  return { value, told: client.requests.slice(1).map(({ messages }) => messages.at(-1).content) };
}

test("each kind of LangChain tool runs on repaired arguments, and a transform applies once", async () => {
  class Charge extends StructuredTool {
    name = "charge";
    description = "Charges";
    schema = cents;
    #fee = 1;
    _call = async ({ price }) => price + this.#fee;
  }
  const schema = { type: "object", properties: { price: { type: "number" } } };
  for (const [given, args, expected] of [
    [charge, { price: "2" }, { price: 200 }],
    [{ ...new ToolDef(charge), prerequisites: [] }, { price: "2" }, { price: 200 }],
    [new Charge(), { price: "2" }, 201],
    [RunnableLambda.from(({ price }) => price).asTool({ name: "charge", schema: cents }), { price: "2" }, 200],
    [tool(({ price }) => price, { name: "charge", schema }), { price: "2" }, 2],
    [tool((input) => input, { name: "charge", schema: z.string() }), { input: 2 }, "2"],
  ]) {
    assert.deepEqual((await run([given], [[call("charge", args)]], { terminalTool: "charge" })).value, expected);
  }
});

test("Guardrails and rescue give the arguments that `invoke` takes", async () => {
  const text = "[charge(price='2'), echo(input='hi')]";
  const guard = new Guardrails({ tools: [charge, echo], terminalTool: "echo" });
  for (const [first, second] of [rescueToolCalls(text, [charge, echo]).calls, guard.check(text).toolCalls]) {
    assert.deepEqual([await charge.invoke(first.args), await echo.invoke(second.args)], [{ price: 200 }, "hi!"]);
  }
  assert.equal(guard.check("[charge(price='a lot')]").nudge.kind, "tool_arg_validation");
});

test("a client sends a LangChain tool's schema", async () => {
  let sent;
  const fetch = (_, { body }) => {
    sent = JSON.parse(body).tools.map((it) => it.function);
    return Response.json(completion({ content: "Hi." }));
  };
  const client = createClient({ backend: "openai", baseUrl: "http://model.test", model: "any", fetch });
  await client.send([{ role: "user", content: "Hi." }], { tools: [charge, echo] });
  assert.deepEqual(
    sent.map(({ name, description, parameters }) => [name, description, parameters.properties]),
    [
      ["charge", "Charges", { price: { type: "number" } }],
      ["echo", "Echoes", { input: { type: "string" } }],
    ],
  );
});

test("the model sees a tool's content, and the caller its artifact too", async () => {
  const giving = (value, more) => tool(() => value, { name: "get", schema: z.object({}), ...more });
  const withArtifact = giving(["Two rows.", [1, 2]], { responseFormat: "content_and_artifact" });
  const image = { type: "image_url", image_url: { url: "data:image/png;base64,QUJD" } };
  const files = [{ type: "file", name: "a.txt", url: "https://files.test/a.txt" }];
  for (const [given, expected] of [
    [withArtifact, "Two rows."],
    [giving([{ type: "text", text: "A chart" }, image]), "A chart\n[Not shown: image_url]"],
    [giving(files), JSON.stringify(files)],
  ]) {
    assert.deepEqual((await run([given], [[call("get")], FINISH])).told, [expected]);
  }
  const { value } = await run([withArtifact], [[call("get")]], { terminalTool: "get" });
  assert.deepEqual([value.content, value.artifact], ["Two rows.", [1, 2]]);
});

test('a ToolMessage with the status "error" completes no step', async () => {
  const answer = ({ status }) => new ToolMessage({ content: "Busy.", status, tool_call_id: "any" });
  const get = tool(answer, { name: "get", schema: z.object({ status: z.string() }) });
  const replies = [[call("get", { status: "error" })], FINISH, [call("get", { status: "success" })], FINISH];
  const { told } = await run([get], replies, { requiredSteps: ["get"] });
  assert.match(told[0], /^\[ToolError\] Error: Busy\./);
  assert.match(told[1], /StepEnforcementError/);
  assert.equal(told[2], "Busy.");
});

test("the run's signal reaches the tool", async () => {
  const controller = new AbortController();
  let signal;
  const wait = (_, config) => {
    signal = config.signal;
    controller.abort();
    return new Promise(() => {});
  };
  const tools = [tool(wait, { name: "wait", schema: z.object({}) })];
  await assert.rejects(run(tools, [[call("wait")]], { signal: controller.signal }), WorkflowCancelledError);
  assert.equal(signal.aborted, true);
});

test("a copy that has lost `invoke` is refused with the way to make one", async () => {
  await assert.rejects(run([{ ...charge }], []), { name: "TypeError", message: /"charge".*new ToolDef\(tool\)/ });
});

test("a client may answer with an AIMessage", async () => {
  const thinking = { type: "thinking", thinking: "Look first.", signature: "abc" };
  const { result, ran, requests } = start([
    new AIMessage({ content: [thinking], invalid_tool_calls: [{ id: "a", name: "search", args: "{query: 'x'}" }] }),
    new AIMessage({
      content: "",
      tool_calls: [{ id: "b", name: "finish", args: { text: "do" } }],
      response_metadata: { done_reason: "length" },
    }),
    new AIMessage("[finish(text='done')]"),
  ]);
  assert.equal(await result, "done");
  assert.deepEqual(ran, [
    ["search", { query: "x" }],
    ["finish", { text: "done" }],
  ]);
  assert.deepEqual(requests[1].messages.at(-2).thinking_blocks, [thinking]);

  const message = new AIMessage({
    content: [{ type: "text", text: "{n: 1}" }],
    usage_metadata: { input_tokens: 7, output_tokens: 3, total_tokens: 10 },
    response_metadata: { finish_reason: "stop" },
  });
  const client = { send: async () => message };
  const { data, usage, finishReason } = await generateObject({
    client,
    schema: z.object({ n: z.int() }),
    prompt: "N?",
  });
  assert.deepEqual([data, usage, finishReason], [{ n: 1 }, { promptTokens: 7, completionTokens: 3 }, "stop"]);
});
