// Habits of particular servers, from their sources and their users' reports.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scripted as client, completion, nativeCall, status, weather } from "../client/support.js";
import { data } from "./model.js";
import { ASK, asFunction, OSLO, pairs, scripted, WAYS, WEATHER } from "./support.js";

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

test("the calls beside it are checked, and all are asked for again if one is faulty", async () => {
  const find = { type: "tool_use", id: "a", name: "find", toolset_name: "browser", input: { query: "search bar" } };
  const beside = (input) =>
    status(200, { type: "message", content: [find, { type: "tool_use", id: "b", name: WEATHER.name, input }] });
  const proxy = scripted([beside({}), beside({ city: "Oslo", days: "2" })], {
    backend: "anthropic",
    backendApiKey: "key",
  });
  const tools = [{ type: "browser_toolset_20260801" }, { name: WEATHER.name, input_schema: WEATHER.parameters }];
  const { content } = await (await proxy.post("/v1/messages", { model: "m", messages: ASK, tools })).json();
  assert.deepEqual([content[0], content[1].input], [find, { city: "Oslo", days: 2 }]);
  const [, turn, results] = proxy.requests[1].body.messages;
  for (const { content } of [turn, results])
    assert.deepEqual(
      content.map((it) => it.toolset_name),
      ["browser", undefined],
    );
});

for (const way of WAYS) {
  const groq =
    (error) =>
    ({ body }) =>
      body.stream
        ? new Response(`event: error\n${data({ error: { ...error, status_code: 400 } })}`)
        : status(400, { error })();

  test(`what Groq could not parse is rescued, or retried: ${way.name}`, async () => {
    const failed = (failed_generation) =>
      groq({ message: "Failed to call a function.", code: "tool_use_failed", failed_generation });
    for (const [written, requests] of [
      ['{"city": "Oslo",}</function>', 1],
      ['{"city": "Ber', 2],
    ]) {
      const proxy = scripted([failed(`<function=get_weather>${written}`), { calls: [OSLO] }]);
      assert.deepEqual([pairs(await way.ask(proxy)), proxy.requests.length], [[OSLO], requests]);
    }
    const proxy = scripted([
      groq({ message: "Failed.", code: "json_validate_failed", failed_generation: "{city: 'Oslo'}" }),
    ]);
    const { text } = await way.ask(proxy, { tools: undefined, schema: WEATHER.parameters });
    assert.deepEqual(JSON.parse(text), OSLO[1]);
  });
}

test("Groq's words for a reply that was cut off are not the model's", async () => {
  const error = {
    code: "json_validate_failed",
    failed_generation: "max completion tokens reached before generating a valid document",
  };
  const response = await client({ backend: "openai" }, [status(400, { error })]).client.send(ASK);
  assert.deepEqual([response, response.finishReason], [{ content: "" }, "length"]);
});

test("a toolset's call that is cut off is asked for again as that", async () => {
  const content = [{ type: "tool_use", id: "a", name: "find", toolset_name: "browser", input: {} }];
  const cut = status(200, { type: "message", content, stop_reason: "max_tokens" });
  const { post, events } = scripted([cut, "Fine."], { backend: "anthropic", backendApiKey: "key" });
  await post("/v1/messages", {
    model: "m",
    messages: ASK,
    tools: [{ name: WEATHER.name, input_schema: WEATHER.parameters }],
  });
  assert.equal(events[0].notes[0].reason, "cut-off");
});

test("a key reaches no client in an escaped form, or as a choice's error", async () => {
  const backendApiKey = "sk-back/end+0123456789==";
  const spellings = [
    encodeURIComponent(backendApiKey),
    backendApiKey.replace("+", "\\u002B"),
    backendApiKey.replace("/", "&#x2F;"),
    `${backendApiKey.slice(0, 12)}…`,
  ];
  const listing = scripted([status(500, spellings.join(" "))], { backendApiKey }, {});
  assert.equal(await (await listing.get("/v1/models")).text(), "[redacted] [redacted] [redacted] [redacted]…");
  const choice = { message: { content: "" }, finish_reason: "error", error: { code: 400, message: backendApiKey } };
  const { error } = await (await scripted([status(200, { choices: [choice] })], { backendApiKey }).chat()).json();
  assert.match(error.message, /It said: \[redacted\]$/);
});

test("an overflow is known in each server's words", async () => {
  for (const message of [
    "the prompt is longer than the context length currently available to the model",
    "The number of tokens to keep from the initial prompt is greater than the context length.",
    "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
    "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
    "prompt too long; exceeded max context length by 99 tokens",
    "However, the model is loaded with context length of only 4096 tokens, which is not enough.",
    "Your request exceeded model token limit: 262144",
    "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
    "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
  ]) {
    const bodies = [
      { error: { message } },
      [{ error: { message } }],
      { error: { message: "Upstream.", metadata: { raw: message } } },
    ];
    for (const body of bodies) {
      const { error } = await (await scripted([status(400, body)]).chat()).json();
      assert.equal(error.code, "context_length_exceeded", JSON.stringify(body));
    }
  }
});

test("a 429 that comes after a stream's headers is retried twice, and then is its error", async () => {
  for (const [refusals, expected] of [
    [2, /Fine/],
    [3, /rate_limit_exceeded/],
  ]) {
    let sendRefusal;
    const headersSent = new Promise((resolve) => {
      sendRefusal = resolve;
    });
    const late = () => headersSent.then(status(429, { error: { message: "Slow down." } }, { "retry-after": "0" }));
    const proxy = scripted([...Array(refusals).fill(late), "Fine"]);
    const response = await proxy.chat({ stream: true });
    sendRefusal();
    assert.match(await response.text(), expected);
    assert.equal(proxy.requests.length, 3);
  }
});

test("Claude Code's billing line reaches only Anthropic", async () => {
  const line = "x-anthropic-billing-header: cc_version=2.1.101.e51; cch=a5145;";
  const blocks = [line, "Be brief."].map((text) => ({ type: "text", text }));
  const [local, anthropic] = [scripted(["Fine."]), scripted(["Fine."], { backend: "anthropic", backendApiKey: "key" })];
  for (const system of [blocks, `${line}\nBe brief.`]) {
    for (const proxy of [local, anthropic]) await proxy.post("/v1/messages", { model: "m", system, messages: ASK });
    assert.deepEqual(
      [local.requests.at(-1).body.messages[0].content, anthropic.requests.at(-1).body.system],
      ["Be brief.", system],
    );
  }
});

test("a request with no model goes to a generic server with none", async () => {
  const proxy = scripted(["Fine."]);
  assert.deepEqual([(await proxy.chat({ model: undefined })).status, "model" in proxy.requests[0].body], [200, false]);
});

test("a backend's key, long or short, reaches no client", async () => {
  for (const key of ["sk-operator/secret", "s3cr3t"]) {
    const quoting = (code) =>
      status(code, JSON.stringify({ error: { message: `Bad key:\n${key}.` } }).replace("/", "\\/"));
    for (const code of [400, 401, 500]) {
      const proxy = scripted([quoting(code)], { backendApiKey: key }, {});
      const responses = [
        await proxy.chat(),
        ...(await Promise.all(["/v1/models", "/props", "/health"].map((path) => proxy.get(path)))),
      ];
      for (const response of responses) assert.doesNotMatch(await response.text(), /secret|s3cr3t/);
    }
  }
  const listing = { data: [{ id: "local" }] };
  const proxy = scripted([], { backendApiKey: "local" }, { "/v1/models": listing });
  assert.deepEqual(await (await proxy.get("/v1/models")).json(), listing);
});

test("with `verbose`, each retry shows what the model wrote", async () => {
  const replies = [
    { text: "Looking.", calls: [["get_wether", { city: "Oslo" }]] },
    status(500, { error: `error parsing tool call: raw='{"city": '` }),
    { reasoning: "Only a thought." },
    { calls: [OSLO] },
  ];
  const proxy = scripted(replies, { backend: "ollama", verbose: true });
  await proxy.chat({ tools });
  const [unknown, rejected, empty] = proxy.events[0].notes.map(({ detail }) => detail);
  assert.match(unknown, /Looking\. get_wether\(\{"city":"Oslo"\}\)$/);
  assert.match(rejected, /raw='\{"city": '$/);
  assert.match(empty, /Only a thought\.$/);
});
