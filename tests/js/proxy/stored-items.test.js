// `item_reference`, as `@ai-sdk/openai` sends it by default.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, jsonSchema, stepCountIs, streamText } from "ai";
import { OSLO, scripted, WEATHER } from "./support.js";

for (const [name, generate] of Object.entries({ generateText, streamText })) {
  test(`the AI SDK's ${name} goes on after a turn with text and reasoning`, async () => {
    const replies = [{ reasoning: "Hm.", text: "Let me look.", calls: [OSLO] }, "Rain."];
    const { fetch, requests } = scripted(replies, { reasoningReplay: "keep-last" });
    const bodies = [];
    const spy = (url, init) => bodies.push(init.body) && fetch(url, init);
    const model = createOpenAI({ baseURL: "http://proxy.test/v1", apiKey: "unused", fetch: spy })("local");
    const tools = { get_weather: { inputSchema: jsonSchema(WEATHER.parameters), execute: () => "rain" } };
    const result = await generate({ model, tools, prompt: "Oslo?", stopWhen: stepCountIs(2), maxRetries: 0 });
    assert.equal(await result.text, "Rain.");
    assert.match(bodies[1], /item_reference/);
    const { content, reasoning_content, tool_calls } = requests[1].body.messages[1];
    assert.deepEqual([content, reasoning_content, tool_calls.length], ["Let me look.", "Hm.", 1]);
  });
}

/** Gives the status of a request that refers to the reply to another. */
async function referTo(proxy, first, [writer, reader] = [], between = async () => {}) {
  const ask = (body, key) =>
    proxy.post("/v1/responses", { model: "m", input: "Hi", ...body }, key && { "x-api-key": key });
  const { output } = await (await ask(first, writer)).json();
  await between(ask);
  return (await ask({ input: [{ type: "item_reference", id: output[0].id }] }, reader)).status;
}

test("an item is kept for its own caller, and not at all under `store: false`", async () => {
  const proxy = scripted(["Fine."], { apiKey: ["key-of-one name=one", "key-of-two name=two"] });
  assert.equal(await referTo(proxy, {}, ["key-of-one", "key-of-one"]), 200);
  assert.equal(await referTo(proxy, {}, ["key-of-one", "key-of-two"]), 400);
  assert.equal(await referTo(proxy, { store: false }, ["key-of-one", "key-of-one"]), 400);
});

test("the oldest items make room for new ones", async () => {
  const proxy = scripted(["Fine.", "long ".repeat(2_000_000)]);
  assert.equal(await referTo(proxy, {}, [], async (ask) => Promise.all([ask(), ask()])), 400);
});
