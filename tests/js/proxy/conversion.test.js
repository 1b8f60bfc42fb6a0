import assert from "node:assert/strict";
import { test } from "node:test";
import { completion, status } from "../client/support.js";
import { data, named } from "./model.js";
import { ASK, asFunction, CLOCK, eventsIn, OSLO, scripted, tagged, WEATHER } from "./support.js";

const KEY = { "x-api-key": "key" };
const MARK = { type: "ephemeral" };
const PNG = "data:image/png;base64,AAAA";
const IMAGE_BLOCK = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
const IMAGE_PART = { type: "image_url", image_url: { url: PNG } };
const EXACT = {
  type: "object",
  properties: { to: { anyOf: [{ $ref: "#/$defs/name" }, { type: ["integer", "null"] }] } },
  $defs: { name: { type: "string", minLength: 1 } },
};
const pastCall = (id, name, args) => ({ id, type: "function", function: { name, arguments: JSON.stringify(args) } });

test("a chat goes to a generic backend as it was written, in a retry too", async () => {
  const messages = `[{"role":"system","content":"A"},{"role":"developer","content":"B","name":"x"},{"role":"user","content":"\\ud83d"},{"role":"user","content":[${JSON.stringify({ ...IMAGE_PART, cache_control: MARK })}]}]`;
  const rest = {
    tools: [asFunction({ name: "send", parameters: EXACT, strict: true })],
    tool_choice: "auto",
    top_k: 5,
    thinking: { a: 1 },
    extra_body: { stream: true },
    stop: "x",
  };
  const proxy = scripted([{ calls: [["send", { to: "" }]] }, "Done."]);
  await proxy.post(
    "/chat/completions?x=1",
    `\ufeff{"model":"m","seed":12345678901234567890,"messages":${messages},${JSON.stringify(rest).slice(1)}`,
  );
  assert.equal(proxy.requests.length, 2);
  for (const { text, body } of proxy.requests) {
    assert.ok(text.includes(messages.slice(0, -1)) && text.includes("12345678901234567890"));
    const { messages: _, seed, ...sent } = body;
    assert.deepEqual(sent, { ...rest, model: "m", stream: false });
  }
});

test("only llama.cpp gets merged turns and its own fields, and nothing moves past a result", async () => {
  const call = { role: "assistant", content: null, tool_calls: [pastCall("a", ...OSLO)] };
  const messages = [
    ...ASK,
    { role: "user", content: "Please." },
    call,
    { role: "tool", tool_call_id: "a", content: "Snow" },
    { role: "user", content: "Thanks." },
  ];
  const proxy = scripted(["Fine."], { backend: "llamaserver" });
  await proxy.chat({ messages, cache_prompt: false });
  assert.deepEqual(proxy.requests[0].body.messages, [
    { role: "user", content: "Weather in Oslo?\n\nPlease." },
    ...messages.slice(2),
  ]);
  assert.deepEqual(proxy.requests[0].text.match(/"cache_prompt":\w+/g), ['"cache_prompt":false']);
});

test("a reply keeps the members that llmend does not know", async () => {
  const call = { ...pastCall("own", "get_weather", { City: "Oslo" }), extra_content: { signature: "s" } };
  const choice = {
    index: 0,
    message: { role: "assistant", content: null, tool_calls: [call], annotations: [] },
    logprobs: { content: [] },
    finish_reason: "tool_calls",
  };
  const usage = { prompt_tokens: 3, completion_tokens: 4, total_tokens: 7, cost: 0.5 };
  const reply = {
    id: "theirs",
    object: "chat.completion",
    created: 5,
    model: "m",
    choices: [choice],
    usage,
    timings: { ms: 1 },
  };
  const request = { tools: [asFunction(WEATHER)] };
  const whole = await (await scripted([status(200, reply)]).chat(request)).json();
  call.function.arguments = '{"city":"Oslo"}';
  assert.deepEqual(whole, reply);

  const { message: delta, ...others } = choice;
  const stream = `${data({ choices: [{ ...others, delta }] })}${data({ ...reply, choices: [] })}data: [DONE]\n\n`;
  const chunks = eventsIn(await (await scripted([status(200, stream)]).chat({ ...request, stream: true })).text());
  assert.deepEqual(chunks[1].choices[0].logprobs, choice.logprobs);
  assert.deepEqual(chunks[2].choices[0].delta.tool_calls, [{ index: 0, ...call }]);
  assert.deepEqual([chunks[3].usage, chunks[3].timings, chunks.length], [usage, reply.timings, 4]);
});

test("without tools every choice is passed on, and nothing is rescued", async () => {
  const reply = completion({ content: tagged(...OSLO), reasoning: "Hm." });
  reply.choices.push({ ...reply.choices[0], index: 1 });
  const proxy = scripted([status(200, reply)]);
  assert.deepEqual((await (await proxy.chat({ n: 2 })).json()).choices, reply.choices);
  assert.equal((await proxy.chat({ n: 2, tools: [asFunction(WEATHER)] })).status, 400);
});

test("a provider's refusal is not retried", async () => {
  const proxy = scripted([status(200, completion({ content: null, refusal: "No." }))]);
  const { choices } = await (await proxy.chat({ response_format: { type: "json_object" } })).json();
  assert.deepEqual(
    [choices[0].message, proxy.requests.length],
    [{ role: "assistant", content: null, refusal: "No." }, 1],
  );
});

test("Messages becomes a chat", async () => {
  const proxy = scripted(["Fine."]);
  await proxy.post("/v1/messages?beta=true", {
    model: "m",
    max_tokens: 9,
    top_k: 3,
    min_p: 0.1,
    stop_sequences: ["END"],
    thinking: { type: "adaptive" },
    metadata: { user_id: "u" },
    system: [
      { type: "text", text: "A", cache_control: MARK },
      { type: "text", text: "B" },
    ],
    tools: [
      { name: "send", input_schema: EXACT },
      { type: "web_search_20250305", name: "web_search" },
    ],
    tool_choice: { type: "auto", disable_parallel_tool_use: true },
    messages: [
      { role: "user", content: [IMAGE_BLOCK, { type: "text", text: "Send it." }] },
      { role: "system", content: "Be brief." },
      {
        role: "assistant",
        content: [
          { type: "thinking", thinking: "Hm.", signature: "s" },
          ...["a", "b"].map((id) => ({ type: "tool_use", id, name: "send", input: { to: 1 } })),
        ],
      },
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "a", content: [{ type: "text", text: "Sent" }, IMAGE_BLOCK] },
          { type: "tool_result", tool_use_id: "b", content: "No route", is_error: true },
          { type: "text", text: "Well?" },
        ],
      },
    ],
  });
  assert.deepEqual(proxy.requests[0].body, {
    ...{
      model: "m",
      stream: false,
      max_tokens: 9,
      top_k: 3,
      min_p: 0.1,
      stop: ["END"],
      tool_choice: "auto",
      parallel_tool_calls: false,
    },
    tools: [asFunction({ name: "send", parameters: EXACT })],
    messages: [
      { role: "system", content: "A\nB" },
      { role: "user", content: [IMAGE_PART, { type: "text", text: "Send it." }] },
      { role: "user", content: "Be brief." },
      { role: "assistant", content: null, tool_calls: ["a", "b"].map((id) => pastCall(id, "send", { to: 1 })) },
      { role: "tool", tool_call_id: "a", content: "Sent" },
      { role: "tool", tool_call_id: "b", content: "Error:\nNo route" },
      { role: "user", content: [IMAGE_PART, { type: "text", text: "Well?" }] },
    ],
  });
  assert.deepEqual(proxy.events[0].notes, [{ kind: "dropped", reason: "hosted-tool", tool: "web_search_20250305" }]);
});

test("a chat becomes Messages", async () => {
  const proxy = scripted([{ calls: [["send", {}]] }], { backend: "anthropic", model: "pinned" });
  const messages = [
    { role: "system", content: [{ type: "text", text: "A", cache_control: MARK }] },
    { role: "user", content: [IMAGE_PART, { type: "text", text: "Send it.", cache_control: MARK }] },
    { role: "system", content: "B" },
  ];
  const tools = [{ ...asFunction({ name: "send", parameters: EXACT }), cache_control: MARK }];
  const settings = {
    max_completion_tokens: 9,
    stop: "END",
    seed: 1,
    temperature: null,
    novel: 1,
    parallel_tool_calls: false,
  };
  assert.equal(
    (await (await proxy.chat({ messages, tools, tool_choice: "required", ...settings }, KEY)).json()).model,
    "pinned",
  );
  assert.deepEqual(proxy.requests[0].body, {
    ...{ model: "pinned", stream: false, max_tokens: 9, stop_sequences: ["END"], novel: 1 },
    system: [
      { type: "text", text: "A", cache_control: MARK },
      { type: "text", text: "B" },
    ],
    messages: [{ role: "user", content: [IMAGE_BLOCK, { type: "text", text: "Send it.", cache_control: MARK }] }],
    tools: [{ name: "send", input_schema: EXACT, cache_control: MARK }],
    tool_choice: { type: "any", disable_parallel_tool_use: true },
  });
});

test("Anthropic is told of a JSON format", async () => {
  const proxy = scripted(["{}"], { backend: "anthropic" });
  for (const strict of [true, false]) {
    await proxy.chat({ response_format: { type: "json_schema", json_schema: { schema: EXACT, strict } } }, KEY);
  }
  assert.deepEqual(proxy.requests[0].body.output_config, { format: { type: "json_schema", schema: EXACT } });
  assert.ok(proxy.requests[1].body.system.endsWith(JSON.stringify(EXACT)));
});

test("between two ends that speak Messages nothing is converted, and a retry keeps the signed thinking", async () => {
  const request = {
    ...{ model: "m", max_tokens: 9, thinking: { type: "adaptive" }, metadata: { user_id: "u" }, service_tier: "auto" },
    system: [{ type: "text", text: "A", cache_control: MARK }],
    tools: [
      { name: "get_weather", input_schema: WEATHER.parameters },
      { type: "web_search_20250305", name: "web_search" },
    ],
    messages: [{ role: "user", content: [{ type: "document", source: { type: "file", file_id: "f" } }] }],
  };
  const proxy = scripted(
    [
      { reasoning: "Hm.", calls: [["get_weather", {}]] },
      { reasoning: "Ah.", calls: [OSLO] },
    ],
    { backend: "anthropic" },
  );
  const { content } = await proxy.anthropic.messages
    .stream(request, { headers: { "anthropic-beta": "b" } })
    .finalMessage();
  assert.deepEqual(content.slice(-2), [
    { type: "thinking", thinking: "Ah.", signature: "signed" },
    { type: "tool_use", id: "toolu_own0", name: "get_weather", input: OSLO[1] },
  ]);
  const [first, { body: retry }] = proxy.requests;
  assert.deepEqual([first.body, first.headers["anthropic-beta"]], [{ ...request, stream: true }, "b"]);
  assert.deepEqual({ ...retry, messages: retry.messages.slice(0, 1) }, first.body);
  assert.deepEqual(retry.messages[1].content[0], { type: "thinking", thinking: "Hm.", signature: "signed" });
});

test("Anthropic's own blocks, citations and figures come back, whole and streamed", async () => {
  const citation = { type: "web_search_result_location", url: "u" };
  const content = [
    { type: "web_search_tool_result", tool_use_id: "s", content: [] },
    { type: "text", text: "Snow", citations: [citation] },
    { type: "text", text: ", it says." },
  ];
  const usage = { input_tokens: 1, output_tokens: 2, cache_read_input_tokens: 30 };
  const ending = { stop_reason: "stop_sequence", stop_sequence: "END" };
  const message = { id: "msg_own", type: "message", role: "assistant", model: "m", content, ...ending, usage };
  const events = content.flatMap(({ text, citations = [], ...block }, index) => [
    { type: "content_block_start", index, content_block: text ? { ...block, text: "" } : block },
    ...citations.map((citation) => ({
      type: "content_block_delta",
      index,
      delta: { type: "citations_delta", citation },
    })),
    ...(text ? [{ type: "content_block_delta", index, delta: { type: "text_delta", text } }] : []),
    { type: "content_block_stop", index },
  ]);
  events.unshift({ type: "message_start", message: { ...message, content: [] } });
  events.push({ type: "message_delta", delta: ending, usage: { output_tokens: 2 } }, { type: "message_stop" });
  const { anthropic } = scripted([status(200, message), status(200, events.map(named).join(""))], {
    backend: "anthropic",
  });
  const request = {
    model: "m",
    max_tokens: 9,
    messages: ASK,
    tools: [{ name: "get_time", input_schema: CLOCK.parameters }],
  };
  assert.deepEqual(await anthropic.messages.create(request), message);
  const streamed = await anthropic.messages.stream(request).finalMessage();
  for (const key of ["content", "usage", "stop_reason", "stop_sequence"]) assert.deepEqual(streamed[key], message[key]);
});

test("Responses becomes a chat, with namespaces and custom tools as functions", async () => {
  const proxy = scripted([
    {
      calls: [
        ["patch", { input: "*** a\nb" }],
        ["files__find", {}],
      ],
    },
  ]);
  const find = { type: "function", name: "find", parameters: EXACT };
  const params = {
    ...{
      model: "m",
      instructions: "A",
      max_output_tokens: 9,
      reasoning: { effort: "low" },
      store: false,
      include: [],
      novel: 1,
    },
    tools: [
      find,
      { type: "namespace", name: "files", tools: [find] },
      { type: "custom", name: "patch" },
      { type: "web_search" },
    ],
    input: [
      { role: "developer", content: "B" },
      { type: "message", role: "user", content: [{ type: "input_image", image_url: PNG }] },
      { type: "reasoning", summary: [{ type: "summary_text", text: "Hm." }] },
      { type: "message", role: "assistant", content: [{ type: "output_text", text: "Looking." }] },
      { type: "function_call", call_id: "a", namespace: "files", name: "find", arguments: "{}" },
      { type: "custom_tool_call", call_id: "b", name: "patch", input: "x" },
      { type: "function_call_output", call_id: "a", output: "None" },
      { type: "custom_tool_call_output", call_id: "b", output: [{ type: "input_text", text: "Done" }] },
      { role: "developer", content: "C" },
    ],
  };
  const { output } = await proxy.openai.responses.stream(params).finalResponse();
  assert.deepEqual(
    output.map(({ type, namespace, name, input, arguments: args }) => [type, namespace, name, input ?? args]),
    [
      ["custom_tool_call", undefined, "patch", "*** a\nb"],
      ["function_call", "files", "find", "{}"],
    ],
  );
  const { tools, messages, stream_options, ...settings } = proxy.requests[0].body;
  assert.deepEqual(settings, { model: "m", stream: true, max_tokens: 9, reasoning_effort: "low", novel: 1 });
  assert.deepEqual(
    tools.slice(0, 2),
    ["find", "files__find"].map((name) => asFunction({ name, parameters: EXACT })),
  );
  assert.deepEqual(messages, [
    { role: "system", content: "A\nB" },
    { role: "user", content: [IMAGE_PART] },
    {
      role: "assistant",
      content: "Looking.",
      tool_calls: [pastCall("a", "files__find", {}), pastCall("b", "patch", { input: "x" })],
    },
    { role: "tool", tool_call_id: "a", content: "None" },
    { role: "tool", tool_call_id: "b", content: "Done" },
    { role: "user", content: "C" },
  ]);
});

test("Responses is stateless, and says so", async () => {
  const { openai, requests } = scripted(["Fine."]);
  for (const more of [{ previous_response_id: "resp_1" }, { input: [{ type: "item_reference", id: "a" }] }]) {
    await assert.rejects(openai.responses.create({ model: "m", input: "Hi", ...more }), {
      status: 400,
      message: /stateless/,
    });
  }
  assert.equal(requests.length, 0);
});

test("reasoning is replayed and returned by the policy", async () => {
  const past = ["reasoning_content", "reasoning", "reasoning_text"].map((field) => ({
    role: "assistant",
    content: "A",
    [field]: field,
  }));
  for (const [reasoningReplay, kept, content, reasoning] of [
    ["none", [], null, undefined],
    ["keep-last", [2], null, "Hm."],
    ["full", [0, 1, 2], "Hm.", undefined],
  ]) {
    for (const reply of [{ reasoning: "Hm.", calls: [OSLO] }, `<think>Hm.</think>\n${tagged(...OSLO)}`]) {
      const proxy = scripted([reply], { reasoningReplay });
      const request = { messages: [...past, ...ASK], tools: [asFunction(WEATHER)] };
      const [{ message }] = (await (await proxy.chat(request)).json()).choices;
      assert.deepEqual([message.content, message.reasoning_content], [content, reasoning]);
      const deltas = eventsIn(await (await proxy.chat({ ...request, stream: true })).text()).map(
        ({ choices }) => choices[0].delta,
      );
      const all = (field) => deltas.map((delta) => delta[field]).join("");
      assert.deepEqual([all("content"), all("reasoning_content")], [content ?? "", reasoning ?? ""]);
      const expected = past.map((message, index) =>
        kept.includes(index) ? message : { role: "assistant", content: "A" },
      );
      assert.deepEqual(proxy.requests[0].body.messages, [...expected, ...ASK]);
    }
  }
});

test("reasoning beside an answer is kept, and no thinking block is made up", async () => {
  const proxy = scripted([{ reasoning: "Hm.", text: "Snow." }], { reasoningReplay: "keep-last" });
  const [{ message }] = (await (await proxy.chat({ tools: [asFunction(WEATHER)] })).json()).choices;
  assert.equal(message.reasoning_content, "Hm.");
  const { output } = await proxy.openai.responses.stream({ model: "m", input: "Hi" }).finalResponse();
  assert.deepEqual(
    output.map(({ type, content }) => [type, content[0].text]),
    [
      ["reasoning", "Hm."],
      ["message", "Snow."],
    ],
  );
  const { content } = await proxy.anthropic.messages
    .stream({ model: "m", max_tokens: 9, messages: ASK })
    .finalMessage();
  assert.deepEqual(content, [{ type: "text", text: "Snow." }]);
});

test("a tool that Anthropic runs itself can satisfy the choice", async () => {
  const tools = [
    { type: "web_search_20250305", name: "web_search" },
    { name: "get_time", input_schema: CLOCK.parameters },
  ];
  for (const tool_choice of [{ type: "tool", name: "web_search" }, { type: "any" }]) {
    const { anthropic, requests } = scripted(["Found it."], { backend: "anthropic" });
    const { content } = await anthropic.messages.create({
      model: "m",
      max_tokens: 9,
      messages: ASK,
      tools,
      tool_choice,
    });
    assert.deepEqual([content[0].text, requests.map(({ body }) => body.tool_choice)], ["Found it.", [tool_choice]]);
  }
});

test("a chat client can go on with Anthropic's signed thinking, and with another server's ids", async () => {
  const proxy = scripted([{ reasoning: "Hm.", calls: [["get_time", {}]] }], { backend: "anthropic" });
  const request = { model: "m", tools: [asFunction({ name: "get_time", parameters: {} })] };
  const message = await proxy.openai.chat.completions.stream({ ...request, messages: ASK }).finalMessage();
  message.tool_calls[0].id = "functions.get_time:0";
  await proxy.chat(
    { ...request, messages: [...ASK, message, { role: "tool", tool_call_id: "functions.get_time:0", content: "9" }] },
    KEY,
  );
  const { messages, tools } = proxy.requests[1].body;
  assert.deepEqual(messages[1].content[0], { type: "thinking", thinking: "Hm.", signature: "signed" });
  assert.deepEqual(
    [messages[1].content[1].id, messages[2].content[0].tool_use_id],
    Array(2).fill("functions_get_time_0"),
  );
  assert.deepEqual(tools[0].input_schema, { type: "object" });
});

test("no member is sent twice, or replaced by a stray one", async () => {
  const proxy = scripted(["Fine."], { backend: "llamaserver" });
  await proxy.chat({ max_tokens: 5, cache_prompt: null });
  await proxy.post("/v1/responses", { model: "m", input: "Hi", messages: [], max_output_tokens: 5, max_tokens: 9 });
  for (const { text, body } of proxy.requests) {
    const members = text.match(/"(max_tokens|cache_prompt)":\w+/g);
    assert.deepEqual([members, body.messages.length], [['"max_tokens":5', '"cache_prompt":true'], 1]);
  }
});

test("MCP servers that the backend cannot reach are logged as dropped", async () => {
  const proxy = scripted(["Hello."]);
  const mcp_servers = [{ type: "url", url: "https://example.com/mcp", name: "files" }];
  await proxy.anthropic.messages.create({ model: "m", max_tokens: 9, messages: ASK, mcp_servers });
  assert.deepEqual(proxy.events[0].notes, [{ kind: "dropped", reason: "hosted-tool", tool: "mcp_servers" }]);
});
