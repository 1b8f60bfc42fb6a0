import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { AIMessageChunk } from "@langchain/core/messages";
import { FakeListChatModel } from "@langchain/core/utils/testing";
import { createRepairStream, repairStream } from "llmend";
import { completion, delta, events, nativeCall } from "../client/support.js";
import { all } from "./support.js";

const resultOf = (chunks, options) => repairStream(ReadableStream.from(chunks), options).result;
const byteByByte = (text) => Array.from(Buffer.from(text), (byte) => Uint8Array.of(byte));
const response = (text, type, status = 200) =>
  new Response(ReadableStream.from(byteByByte(text)), { status, headers: type && { "content-type": type } });
const SSE = "text/event-stream";
const CITY = '{"city": "Tromsø 🌨"}';
const ollama = (message, rest) => ({ model: "m", created_at: "2026-01-01T00:00:00Z", message, done: false, ...rest });

test("bytes are decoded, wherever they are split, and a byte order mark is no edit", async () => {
  const bytes = byteByByte(`\ufeff${CITY}`);
  for (const source of [ReadableStream.from(bytes), Readable.from(bytes), response(`\ufeff${CITY}`, "text/plain")]) {
    const { data, editCount } = await repairStream(source).result;
    assert.deepEqual([data, editCount], [JSON.parse(CITY), 0]);
  }
  await assert.rejects(resultOf([Buffer.from('"Tromsø"', "latin1")]), /not valid for encoding utf-8/);
});

test("a delta that is undefined or null is skipped", async () => {
  assert.deepEqual((await resultOf([undefined, "[1", null, "]"])).data, [1]);
  const stream = createRepairStream();
  assert.deepEqual([stream.push(undefined), stream.push("[1,"), stream.push(null)], [undefined, [1], [1]]);
});

test("a Response with an error status rejects with the start of its body, and no more is read", async () => {
  const rejection = { code: "SOURCE_FAILED", message: /429.*Slow down/, context: { status: 429, body: "Slow down" } };
  await assert.rejects(repairStream(response("Slow down", SSE, 429)).result, rejection);
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(Buffer.from("no ")) });
  await assert.rejects(repairStream(new Response(endless, { status: 500 })).result, /500: "(no ){100}/);
  await assert.rejects(repairStream(new Response(null, { status: 502 })).result, /502/);
});

test("events and lines are read as servers really write them", async () => {
  const framed = {
    [SSE]: `: busy\n\n${events(delta({ content: CITY }))}data: [DONE]`,
    "application/x-ndjson": [ollama({ thinking: "[1]", content: "" }), ollama({ content: CITY }, { done: true })]
      .map((line) => JSON.stringify(line))
      .join("\n"),
  };
  for (const [type, text] of Object.entries(framed)) {
    for (const variant of [text, `${text}\n\n\n`, `\ufeff${text}\n`, `${text}\n`.replaceAll("\n", "\r\n")]) {
      assert.equal((await repairStream(response(variant, type)).result).originalInput, CITY);
    }
    for (const cut of ["", text.slice(0, -20)]) {
      await assert.rejects(repairStream(response(cut, type)).result, { code: "SOURCE_FAILED" });
    }
  }
});

test("a server's protocol is never repaired as if it were the answer", async () => {
  const whole = JSON.stringify({ ...completion({ content: CITY }), object: "chat.completion" }, null, 2);
  const sources = [
    response(whole, "application/json"),
    response(events({ object: "chat.completion.chunk", ...delta({ content: CITY }) }), SSE).body,
    response(events({ choices: [{ index: 0, delta: { content: CITY } }] }), SSE).body,
    response(events({ type: "text-delta", id: "a", delta: CITY }), SSE).body,
    response(JSON.stringify(ollama({ content: CITY }))).body,
  ];
  for (const source of sources) await assert.rejects(repairStream(source).result, /server's protocol/);
  const quiz = { choices: ["a", "b"], type: "message" };
  assert.deepEqual((await repairStream(Response.json(quiz)).result).data, quiz);
});

test("with no finish reason, only strict JSON or the protocol's own end is a whole reply", async () => {
  assert.deepEqual((await resultOf([delta({ content: CITY })])).data, JSON.parse(CITY));
  for (const content of ["", "12", "[1", "Say [1]", "No."]) {
    await assert.rejects(resultOf([delta({ content })]), { code: "SOURCE_FAILED" }, content);
  }
  const call = delta({ tool_calls: [nativeCall("save", "{}", "a")] });
  await assert.rejects(resultOf([call], { toolCall: true }), { code: "SOURCE_FAILED" });
  for (const chunks of [
    [{ type: "content_block_delta", delta: { text: "[1" } }, { type: "message_stop" }],
    [{ message: { content: "[1" }, done: true }],
  ]) {
    const { data, truncated } = await resultOf(chunks);
    assert.deepEqual([data, truncated], [[1], true]);
  }
});

test("only the first choice counts, and a refusal is no success", async () => {
  const second = { choices: [{ index: 1, delta: { content: "[2]" }, finish_reason: "length" }] };
  const first = await resultOf([second, delta({ content: "[1" }, "stop"), second, { usage: { total_tokens: 3 } }]);
  assert.deepEqual([first.data, first.truncated, first.finishReason], [[1], false, "stop"]);

  const failures = [];
  const chunks = [delta({ refusal: "I cannot " }), delta({ refusal: "fill in {}." }, "stop")];
  const refused = await resultOf(chunks, { onFailure: ({ errors }) => failures.push(errors[0].message) });
  assert.deepEqual([refused.success, refused.finishReason], [false, "refusal"]);
  assert.deepEqual(failures, ['the model or its provider declined: "I cannot fill in {}."']);
  await assert.rejects(resultOf([delta({ content: "[1]" }, "error")]), { code: "SOURCE_FAILED" });
});

test("calls that all have index 0, or none, are told apart", async () => {
  for (const index of [0, undefined]) {
    const calls = [nativeCall("save", '{"n": 1}', "a"), nativeCall("save", '{"n": 2}', "b")];
    const chunks = [...calls.map((call) => delta({ tool_calls: [{ ...call, index }] })), delta({}, "tool_calls")];
    assert.deepEqual((await resultOf(chunks, { toolCall: "save" })).data, { n: 1 });
  }
});

test("a cut call is refused, whether the server hides the cut in its finish reason or in the arguments", async () => {
  const reply = (finish, ...args) => [
    ...args.map((text, index) => delta({ tool_calls: [{ index, function: { name: "pay", arguments: text } }] })),
    delta({}, finish),
  ];
  for (const chunks of [reply("tool_calls", '{"sum": 12'), reply("length", '{"sum": 12}'), reply("length", "")]) {
    const { success, truncated, errors } = await resultOf(chunks, { toolCall: "pay" });
    assert.deepEqual([success, truncated, errors[0].reason], [false, true, "truncated"]);
  }
  const recovered = await resultOf(reply("tool_calls", '{"sum": 12'), { toolCall: "pay", truncation: "recover" });
  assert.deepEqual([recovered.data, recovered.truncated], [{ sum: 12 }, true]);
  assert.deepEqual((await resultOf(reply("length", '{"sum": 12}', '{"s'), { toolCall: "pay" })).data, { sum: 12 });
});

test("a name in pieces is matched whole", async () => {
  const pieces = [{ name: "get" }, { name: "_all" }, { arguments: "{}" }];
  const chunks = [...pieces.map((it) => delta({ tool_calls: [{ index: 0, function: it }] })), delta({}, "tool_calls")];
  assert.equal((await resultOf(chunks, { toolCall: "get_all" })).success, true);
  assert.equal((await resultOf(chunks, { toolCall: "get" })).success, false);
});

test("llama-server's Responses events, which have no index, are matched by the call's id", async () => {
  const call = (call_id, name, ...pieces) => [
    { type: "response.output_item.added", item: { type: "function_call", call_id, name, arguments: "" } },
    ...pieces.map((delta) => ({ type: "response.function_call_arguments.delta", item_id: call_id, delta })),
  ];
  const chunks = [...call("a", "save", '{"n": "1', '2"}'), ...call("b", "save", "{}"), { type: "response.completed" }];
  assert.deepEqual(await all(repairStream(ReadableStream.from(chunks), { toolCall: "save" })), [
    { n: "1" },
    { n: "12" },
  ]);
});

test("Ollama's calls come whole", async () => {
  const tool_calls = ["search", "save"].map((name) => ({ function: { name, arguments: { name } } }));
  const chunks = [ollama({ content: "", tool_calls }), ollama({ content: "" }, { done: true, done_reason: "stop" })];
  assert.deepEqual((await resultOf(chunks, { toolCall: "save" })).data, { name: "save" });
});

test("of the AI SDK's steps, the last has the answer, and a call is judged by its own", async () => {
  const step = (finishReason, text, delta) => [
    { type: "start-step" },
    { type: "text-delta", text },
    { type: "tool-input-start", id: "a", toolName: "save" },
    { type: "tool-input-delta", id: "a", delta },
    { type: "finish-step", finishReason },
  ];
  const steps = [...step("length", "[1]", '{"note": "Cold"'), ...step("tool-calls", "[2", "}")];
  const parts = [{ type: "start" }, ...steps, { type: "finish", finishReason: "tool-calls" }];
  assert.equal((await resultOf(parts)).originalInput, "[2");
  const { success, finishReason } = await resultOf(parts, { toolCall: true });
  assert.deepEqual([success, finishReason], [false, "length"]);
});

test("LangChain's chunks give text, calls and the finish reason", async () => {
  const values = await all(repairStream(await new FakeListChatModel({ responses: ["['ab']"] }).stream("Hi")));
  assert.deepEqual(values.slice(-2), [["a"], ["ab"]]);

  const chunks = [
    {
      content: [
        { type: "reasoning", reasoning: "[0]" },
        { type: "text", text: "[1" },
      ],
    },
    { content: "", tool_call_chunks: [{ index: 0, id: "a", name: "save", args: '{"n": ' }] },
    { content: "", tool_call_chunks: [{ index: 0, args: "1}" }], response_metadata: { finish_reason: "tool_calls" } },
  ].map((fields) => new AIMessageChunk(fields));
  const { data, truncated } = await resultOf(chunks);
  assert.deepEqual([data, truncated], [[1], false]);
  assert.deepEqual((await resultOf(chunks, { toolCall: true })).data, { n: 1 });
});

test("a chunk of no known shape is a TypeError, and a new type of event in a known stream is passed over", async () => {
  for (const chunk of [{ token: "[1]" }, { type: "token", text: "[1]" }, 1, ["[1]"]]) {
    await assert.rejects(resultOf([chunk]), { name: "TypeError", message: /A chunk must be/ });
  }
  assert.deepEqual((await resultOf([delta({ content: "[1]" }, "stop"), { type: "cost", text: "2" }])).data, [1]);
  assert.throws(() => repairStream(Promise.resolve()), /Await it first/);
  assert.throws(() => repairStream(ReadableStream.from([]), { toolCall: 0 }), /`toolCall` must be/);
  assert.throws(() => repairStream(ReadableStream.from([]), { tool: "save" }), /are schema, toolCall, signal, debug/);
  await assert.rejects(resultOf([{ type: "response.output_text.delta", delta: "2]", sequence_number: 7 }]), /gone by/);
});

test("the signal stops a source that is silent, even before anything was read", async () => {
  const reason = new Error("Enough");
  for (const isRead of [true, false]) {
    const [source, controller] = [new Readable({ read() {} }), new AbortController()];
    const partials = repairStream(source, { signal: controller.signal });
    if (isRead) partials.result.catch(() => {});
    controller.abort(reason);
    await new Promise(setImmediate);
    assert.ok(source.destroyed);
    await assert.rejects(all(partials), reason);
  }
  await assert.rejects(resultOf(["[1]"], { signal: AbortSignal.abort(reason) }), reason);
});
