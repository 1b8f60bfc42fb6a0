import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { promisify } from "node:util";
import { AIMessage, coerceMessageLikeToMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { FakeListChatModel } from "@langchain/core/utils/testing";
import { Guardrails, repair, UnrepairableError } from "llmend";
import { Workflow, WorkflowRunner } from "llmend/runner";
import { z } from "zod";
import { completion } from "./client/support.js";

test("the AI SDK example gets a call written as text to its tool", async (context) => {
  const server = createServer(async (request, response) => {
    const last = JSON.parse(Buffer.concat(await request.toArray())).messages.at(-1);
    const content = last.role === "tool" ? last.content : "[forecast(city='Oslo', days='3')]";
    response.end(JSON.stringify(completion({ content })));
  }).listen(0, "127.0.0.1");
  context.after(() => server.close());
  await once(server, "listening");

  const env = { ...process.env, BASE_URL: `http://127.0.0.1:${server.address().port}/v1` };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["examples/ai-sdk/weather.js"], { env });
  assert.equal(stdout, "Rain in Oslo for 3 days\n");
  assert.match(stderr, /^rescued: pythonic\nrepaired: /);
});

test("the documented line for LangChain works", async () => {
  const [line] = readFileSync("docs/integrations.md", "utf8").match(/^const chain = .+$/m);
  const model = new FakeListChatModel({ responses: ["Here: {qty: '4',}", "No idea."] });
  const chain = new Function("model", "repair", "Order", `${line} return chain;`)(
    model,
    repair,
    z.object({ qty: z.int() }),
  );
  assert.deepEqual(await chain.invoke("How many?"), { qty: 4 });
  await assert.rejects(chain.invoke("How many?"), UnrepairableError);
});

test("the documented loop and client for LangChain work", async () => {
  const page = readFileSync("docs/agent-tools.md", "utf8");
  const snippet = (start) =>
    page
      .split("```js\n")
      .find((it) => it.startsWith(start))
      .split("\n```")[0];
  const tools = [
    tool(({ days }) => `Rain for ${days} days.`, { name: "forecast", schema: z.object({ days: z.int() }) }),
  ];
  const invoke = async (history) => {
    const last = history.map(coerceMessageLikeToMessage).at(-1);
    return new AIMessage(last.type === "tool" ? last.content : "[forecast(days='3')]");
  };
  const model = { bindTools: () => ({ invoke }) };

  const loop = new Function("Guardrails", "model", "tools", `return (async () => {${snippet("const guard")}})()`);
  assert.equal(await loop(Guardrails, model, tools), "Rain for 3 days.");
  const client = new Function("model", `${snippet("const client")} return client;`)(model);
  assert.equal(
    await new WorkflowRunner({ client }).run(new Workflow({ name: "a", tools }), "Rain?"),
    "Rain for 3 days.",
  );
});
