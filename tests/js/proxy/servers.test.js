// Habits of particular servers, from their sources and their users' reports.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scripted as client, completion, nativeCall, status, weather } from "../client/support.js";
import { ASK, asFunction, OSLO, scripted, WEATHER } from "./support.js";

const tools = [asFunction(WEATHER)];
const calledCity = async (response) =>
  JSON.parse((await response.json()).choices[0].message.tool_calls[0].function.arguments).city;

test("a call that used up the tokens is cut off, whatever vLLM says", async () => {
  const call = (city, completion_tokens) =>
    completion({ tool_calls: [nativeCall("get_weather", JSON.stringify({ city }))] }, "tool_calls", {
      prompt_tokens: 5,
      completion_tokens,
    });
  const { chat } = scripted([status(200, call("Os", 10)), status(200, call("Oslo", 9))], {
    backend: "vllm",
    model: "m",
  });
  assert.equal(await calledCity(await chat({ tools, max_tokens: 10 })), "Oslo");
});

test("a call that Anthropic says to discard is not delivered", async () => {
  const block = { type: "tool_use", id: "a", name: "get_weather", input: { city: "Bergen" } };
  const discarded = status(200, { type: "message", content: [block], stop_reason: "schema_enforcement_failed" });
  const { chat } = scripted([discarded, { calls: [OSLO] }], { backend: "anthropic", backendApiKey: "key" });
  assert.equal(await calledCity(await chat({ tools })), "Oslo");
});

for (const [backend, error] of [
  ["llamaserver", { message: "The model produced output that does not match the expected peg-native format" }],
  ["ollama", `error parsing tool call: raw='{"city": ', err=unexpected end of JSON input`],
  ["openai", { message: "XML syntax error on line 3: element <function> closed by </parameter>" }],
]) {
  test(`a call that ${backend} could not parse is retried`, async () => {
    const { chat } = scripted([status(500, { error }), { calls: [OSLO] }], { backend });
    assert.equal(await calledCity(await chat({ tools })), "Oslo");
  });
}

test("tools that come as an item of a Responses input reach the model", async () => {
  const { post, requests } = scripted([{ calls: [OSLO] }]);
  const item = (description) => ({
    type: "additional_tools",
    role: "developer",
    tools: [{ type: "function", ...WEATHER, description }],
  });
  const { output } = await (
    await post("/v1/responses", { model: "m", input: [item("Old"), ...ASK, item("New")] })
  ).json();
  assert.deepEqual([output[0].name, requests[0].body.tools.map((it) => it.function.description)], [OSLO[0], ["New"]]);
});

test("vLLM gets its own name for the penalty, and its overflows are known", async () => {
  const messages = [
    "You passed 9000 input tokens. However, the model's context length is only 8192 tokens",
    "The decoder prompt (length 9000) is longer than the maximum model length of 8192",
  ];
  for (const message of messages) {
    const made = client({ backend: "vllm", repeatPenalty: 1.2 }, [status(400, { error: { message } })]);
    await assert.rejects(made.client.send(ASK, { tools: [weather] }), { reason: "overflow" });
    assert.equal(made.requests[0].body.repetition_penalty, 1.2);
  }
});

test("behind llama-server's router, each model's template is checked", async () => {
  const props = ({ url }) => {
    const model = new URL(url).searchParams.get("model");
    return Response.json(model ? { chat_template_caps: { supports_tools: model === "a b" } } : { role: "router" });
  };
  const { chat } = scripted([{ calls: [OSLO] }], { backend: "llamaserver" }, { "/props": props });
  assert.equal(await calledCity(await chat({ tools, model: "a b" })), "Oslo");
  assert.equal((await chat({ tools, model: "plain" })).status, 400);
});

test("a call to one of Anthropic's toolsets is passed on, and noted as unchecked", async () => {
  const block = { type: "tool_use", id: "a", name: "find", toolset_name: "browser", input: { query: "search bar" } };
  const reply = status(200, { type: "message", content: [block], stop_reason: "tool_use" });
  const { post, events } = scripted([reply], { backend: "anthropic", backendApiKey: "key" });
  const tools = [{ type: "browser_toolset_20260801" }, { name: WEATHER.name, input_schema: WEATHER.parameters }];
  const { content } = await (await post("/v1/messages", { model: "m", messages: ASK, tools })).json();
  assert.deepEqual([content, events[0].notes.map(({ kind }) => kind)], [[block], ["unchecked"]]);
});
