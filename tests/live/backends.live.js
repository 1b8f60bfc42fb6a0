// What llmend guarantees on real servers, through the packed package. `npm run test:live` starts them.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { z } from "zod";
import { emptyProject, installTarball } from "../package/support.js";
import { afterAnExample, GET_WEATHER, REPORT, SERVERS } from "./support.js";

const project = emptyProject();
installTarball(project);
const { createClient, generateObject, streamObject, Workflow, WorkflowRunner } = createRequire(
  join(project, "index.js"),
)("llmend/runner");

assert.ok(SERVERS.length > 0, "There is no server to test. Use `npm run test:live`.");
const ASK = [{ role: "user", content: "What is the weather in Paris?" }];

function weatherRun(client, options) {
  const [ran, messages] = [[], []];
  const running = (spec, result) => ({ ...spec, callable: (args) => ran.push([spec.name, args]) && result(args) });
  const tools = [running(GET_WEATHER, () => "Rain"), running(REPORT, (args) => args)];
  const workflow = new Workflow({ name: "weather", tools, requiredSteps: ["get_weather"], terminalTool: "report" });
  const runner = new WorkflowRunner({ client, onMessage: (message) => messages.push(message), ...options });
  return {
    ran,
    messages,
    result: runner.run(workflow, undefined, { initialMessages: afterAnExample(ASK[0].content) }),
  };
}

for (const { name, options, plain } of SERVERS) {
  const clientWith = (more) => createClient({ ...options, temperature: 0, seed: 1, maxTokens: 96, ...more });

  for (const capability of ["native", "prompt"]) {
    for (const stream of [false, true]) {
      test(`${name}: a two-step workflow completes, ${capability}, ${stream ? "streamed" : "whole"}`, async () => {
        const chunks = [];
        // Prompt mode is for a template that has no tools, so that is where it has to work.
        const client = clientWith({ capability, ...(capability === "prompt" && plain) });
        const { result, ran } = weatherRun(client, { stream, onChunk: ({ type }) => chunks.push(type) });
        const value = await result;
        assert.deepEqual([ran[0][0], typeof ran[0][1].city, typeof value.text], ["get_weather", "string", "string"]);
        assert.deepEqual(ran.at(-1), ["report", value]);
        assert.equal(chunks.includes("final") && chunks.some((type) => type.endsWith("_delta")), stream);
      });
    }
  }

  test(`${name}: a call that meets the token limit never runs`, async () => {
    for (const maxTokens of [8, 22]) {
      const { result, ran } = weatherRun(clientWith({ maxTokens }), { maxRetriesPerStep: 0, maxToolErrors: 0 });
      await assert.rejects(result, { name: "ToolCallError" });
      // Without its tags, a whole call would just fit.
      for (const call of ran) assert.deepEqual(call, ["get_weather", { city: "Paris" }]);
    }
  });

  test(`${name}: a constrained reply is a valid call to an allowed tool`, async () => {
    const choice = {
      name: "choose",
      parameters: { type: "object", properties: { n: { enum: [1, 2] } }, required: ["n"] },
    };
    const [call] = await clientWith().send(ASK, { tools: [GET_WEATHER, choice], constraint: { tools: ["choose"] } });
    assert.ok(call.tool === "choose" && [1, 2].includes(call.args.n));
  });

  test(`${name}: its Chat and Messages routes serve the generic clients`, async () => {
    for (const backend of ["openai", "anthropic"]) {
      const client = clientWith({ backend, model: options.model ?? "any" });
      const { result, ran } = weatherRun(client, { stream: backend === "anthropic", maxIterations: 1 });
      await assert.rejects(result, { name: "MaxIterationsError", completedSteps: ["get_weather"] });
      assert.equal(typeof ran[0][1].city, "string");
    }
  });

  test(`${name}: the window is found, and a prompt past it is an error`, async () => {
    const client = clientWith();
    const window = await client.getContextLength();
    assert.ok(window >= 256);
    const half = { role: "user", content: "1 ".repeat(window * 0.3) };
    for (const messages of [
      [{ role: "user", content: "1 ".repeat(window) }],
      [half, { role: "assistant", content: "Ok" }, half],
    ]) {
      await assert.rejects(client.send(messages), { name: "BackendError", reason: "overflow" });
      await assert.rejects(client.sendStream(messages).next(), { name: "BackendError", reason: "overflow" });
    }
  });

  test(`${name}: a template without tools is an error that names the cure`, { skip: !plain }, async () => {
    await assert.rejects(weatherRun(clientWith(plain)).result, {
      reason: "no-tool-support",
      message: /capability: "prompt"/,
    });
  });

  test(`${name}: generateObject gives data that satisfies its schema`, async () => {
    const schema = {
      type: "object",
      properties: { sky: { enum: ["clear", "cloudy"] } },
      required: ["sky"],
      additionalProperties: false,
    };
    const { data } = await generateObject({ client: clientWith(), schema, prompt: "Describe a sunny day." });
    assert.ok(["clear", "cloudy"].includes(data.sky));
  });

  // As Zod writes them, llama-server makes no grammar of either, and the first crashes Ollama.
  test(`${name}: an email address and recursion are held to their schema`, async () => {
    const Contact = z.object({
      email: z.email(),
      get manager() {
        return Contact.nullable();
      },
    });
    const prompt = "The address is alice@example.com. She has no manager.";
    const result = await generateObject({ client: clientWith(), schema: Contact, prompt, maxRetries: 0 });
    assert.deepEqual([result.data?.email, result.constrained, result.edits], ["alice@example.com", true, []]);
  });

  test(`${name}: a schema whose grammar is far larger than itself is held`, async () => {
    const keys = Array.from({ length: 60 }, (_, index) => [`option${index}`, { type: "boolean" }]);
    const section = { type: "object", properties: Object.fromEntries(keys) };
    const schema = JSON.stringify({ type: "object", properties: { ["section".repeat(20)]: section } });
    const { constrained, content } = await clientWith({ maxTokens: 2 }).send(ASK, { constraint: { schema } });
    assert.deepEqual([constrained, content[0]], [true, "{"]);
  });

  test(`${name}: streamObject gives the value as it grows`, async () => {
    const schema = z.object({ city: z.string(), country: z.string() });
    const stream = streamObject({ client: clientWith(), schema, prompt: "Where is the Eiffel Tower?" });
    const values = [];
    for await (const value of stream) values.push(value);
    const { data, constrained, usage } = await stream.result;
    assert.deepEqual([values.at(-1), constrained], [data, true]);
    assert.ok(values.length > 2 && usage.completionTokens > 0);
  });
}

const baseUrl = process.env.LLMEND_LLAMA_ROUTER_URL;

test("llama-server as a router tells the window and the template of the model", { skip: !baseUrl }, async () => {
  const client = createClient({ backend: "llamaserver", baseUrl, model: "plain" });
  assert.equal(await client.getContextLength(), 2048);
  await assert.rejects(client.send(ASK, { tools: [GET_WEATHER] }), { reason: "no-tool-support" });
});
