import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { promisify } from "node:util";
import { FakeListChatModel } from "@langchain/core/utils/testing";
import { repair, UnrepairableError } from "llmend";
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
