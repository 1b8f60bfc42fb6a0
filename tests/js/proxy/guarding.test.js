import assert from "node:assert/strict";
import { test } from "node:test";
import { status } from "../client/support.js";
import { data } from "./model.js";
import { ASK, asFunction, CLOCK, OSLO, pairs, scripted, tagged, WAYS, WEATHER } from "./support.js";

const [whole, streamed] = WAYS;
const notesOf = ({ events }) => events.at(-1).notes.map(({ kind, reason }) => `${kind} ${reason}`);

test("prose costs one backend call, and comes back as it was", async () => {
  for (const text of [
    " Use `<tool_call>` tags.\n",
    'It is {"name": "Ada"}.',
    "```js\nget_weather({city})\n```",
    "get_weather",
    'The entry {"name":"fs","args":["-y"]} lacks a command.',
    "<think> tags mark reasoning.",
    "Well.\n<think>\nHm.\n</think>\nSnow.",
  ]) {
    for (const { ask } of [whole, streamed]) {
      const proxy = scripted([text]);
      assert.deepEqual([(await ask(proxy)).text, proxy.requests.length, proxy.events[0].outcome], [text, 1, "passed"]);
    }
  }
});

test("each kind of fault has its own budget", async () => {
  for (const [reply, options, calls] of [
    [{ calls: [["nope", {}]] }, {}, 4],
    [{ calls: [["nope", {}]] }, { maxRetries: 0 }, 1],
    [{ calls: [["get_weather", {}]] }, {}, 3],
    [{ calls: [["get_weather", {}]] }, { maxToolErrors: 5 }, 6],
    ["", { backend: "ollama" }, 4],
  ]) {
    const proxy = scripted([reply], options);
    await assert.rejects(whole.ask(proxy), { status: 422, code: "retries_exhausted" });
    assert.equal(proxy.requests.length, calls);
  }
});

test("the SDK does not spend a spent budget again", async () => {
  const proxy = scripted([{ calls: [["nope", {}]] }], { maxRetries: 0 });
  await assert.rejects(whole.ask({ openai: proxy.openai.withOptions({ maxRetries: 2 }) }), { status: 422 });
  assert.equal(proxy.requests.length, 1);
});

test("a model may think better of a faulty call", async () => {
  for (const { ask } of [whole, streamed]) {
    const proxy = scripted([{ calls: [["nope", {}]] }, "I cannot."], { backend: "llamaserver" });
    assert.equal((await ask(proxy)).text, "I cannot.");
    assert.equal(proxy.requests[1].body.response_format, undefined);
  }
  const replies = [`Looking.\n${tagged("nope", {})}`, "I cannot."];
  assert.equal((await whole.ask(scripted(replies))).text, "I cannot.");
  const late = scripted([...replies, { calls: [OSLO] }]);
  const { text, calls } = await streamed.ask(late);
  assert.deepEqual([text, calls, notesOf(late)], ["Looking.\n\nI cannot.", [], ["retried unknown-tool"]]);
  assert.equal((await streamed.ask(scripted([replies[0], "Looking. No luck."]))).text, "Looking. No luck.");
});

test("a call that tool_choice forbids is logged as dropped", async () => {
  const proxy = scripted([{ calls: [OSLO] }]);
  assert.deepEqual(
    [(await whole.ask(proxy, { choice: "none" })).calls, notesOf(proxy)],
    [[], ["dropped forbidden-call"]],
  );
});

test("a retry that has to be a call is held to one", async () => {
  const proxy = scripted(["No.", '{"name": "get_weather", "arguments": {"city": "Oslo"}}'], { backend: "ollama" });
  assert.deepEqual(pairs(await whole.ask(proxy, { choice: { name: "get_weather" }, max_completion_tokens: 9 })), [
    OSLO,
  ]);
  const { path, body } = proxy.requests[1];
  assert.deepEqual([path, body.options.num_predict, body.tools.length], ["/api/chat", 9, 1]);
  assert.equal(body.format.anyOf[0].properties.name.const, "get_weather");
});

test("a retry never replays arguments that cannot be parsed", async () => {
  const proxy = scripted([{ calls: [["get_weather", '{"city": "Os']] }, { calls: [OSLO] }]);
  await whole.ask(proxy);
  const [, turn, result] = proxy.requests[1].body.messages;
  assert.doesNotThrow(() => JSON.parse(turn.tool_calls[0].function.arguments));
  assert.equal(result.tool_call_id, turn.tool_calls[0].id);
});

test("llama.cpp's 500 for a call is rescued, or retried without its words", async () => {
  const error = (text) => ({ error: { code: 500, message: `Failed to parse input at pos 0: ${text}` } });
  const options = { backend: "llamaserver" };
  assert.deepEqual(pairs(await whole.ask(scripted([status(500, error(tagged(...OSLO)))], options))), [OSLO]);
  const events = data({ choices: [{ delta: { content: "I will get" } }] }) + data(error(tagged(...OSLO)));
  const late = await streamed.ask(scripted([status(200, events)], options));
  assert.deepEqual([late.text, pairs(late)], ["I will get", [OSLO]]);

  const proxy = scripted([status(500, error("<tool_call>secret")), { calls: [OSLO] }], options);
  assert.deepEqual(pairs(await whole.ask(proxy)), [OSLO]);
  assert.doesNotMatch(proxy.requests[1].text, /secret|Failed to parse/);
});

test("Ollama's 500 is never the model's text", async () => {
  // Its parser's failure is retried, and any other is not.
  for (const [words, expected] of Object.entries({ "error parsing tool call": 422, "the runner has ended": 502 })) {
    const proxy = scripted([status(500, { error: `${words}: ${tagged(...OSLO)}` })], { backend: "ollama" });
    const error = await whole.ask(proxy).catch((error) => error);
    assert.equal(error.status, expected);
    assert.doesNotMatch(error.message, /Oslo/);
  }
});

test("without rescue, a call in the text stays text, and native arguments are still repaired", async () => {
  const proxy = scripted([tagged(...OSLO), { calls: [["get_weather", "{city: 'Oslo'}"]] }], { noRescue: true });
  assert.equal((await streamed.ask(proxy)).text, tagged(...OSLO));
  assert.deepEqual(pairs(await whole.ask(proxy)), [OSLO]);
});

test("a long integer keeps its digits, in arguments and in JSON", async () => {
  const proxy = scripted([
    { calls: [["get_weather", "{city: 'Oslo', days: 12345678901234567890}"]] },
    "{n: 12345678901234567890}",
  ]);
  assert.match(await (await proxy.chat({ tools: [asFunction(WEATHER)] })).text(), /12345678901234567890/);
  assert.match(
    await (await proxy.chat({ response_format: { type: "json_object" } })).text(),
    /\\"n\\": 12345678901234567890/,
  );
});

test("JSON that would lose data is retried, and whole JSON before blanks is not", async () => {
  const request = { tools: undefined, response_format: { type: "json_object" } };
  for (const faulty of [
    '{"a": 1, "a": 2}',
    '{"a": [1, ...]}',
    { text: '{"a": "x', finish: "length" },
    { text: '{"a": 1} But', finish: "length" },
  ]) {
    assert.equal((await whole.ask(scripted([faulty, '{"a": 3}']), request)).text, '{"a": 3}');
  }
  const reply = await whole.ask(scripted([{ text: '{"a": 1}\n\n', finish: "length" }]), request);
  assert.deepEqual([reply.text, reply.finish], ['{"a": 1}\n\n', "stop"]);
});

test("closers that are missing after a stop are added, unless a stop string may have cut the JSON", async () => {
  const request = { tools: undefined, response_format: { type: "json_object" } };
  const textFor = async (more) => (await whole.ask(scripted(['{"a": [1', '{"a": 3}']), { ...request, ...more })).text;
  assert.deepEqual([await textFor({}), await textFor({ stop: ["\n"] })], ['{"a": [1]}', '{"a": 3}']);
});

test("with tools and a format, a reply may be either", async () => {
  const schema = { type: "object", properties: { name: { type: "string" }, arguments: { type: "object" } } };
  const plan = '{"name": "get_weather", "arguments": {"city": "Oslo"}}';
  const proxy = scripted([tagged(...OSLO), plan, "{name: 'x'}"], { bareText: "retry" });
  assert.deepEqual(pairs(await streamed.ask(proxy, { schema })), [OSLO]);
  assert.equal((await streamed.ask(proxy, { schema })).text, plan);
  assert.equal((await streamed.ask(proxy, { schema })).text, '{"name": "x"}');
});

test("allowed tools and serial calls are enforced", async () => {
  const proxy = scripted([
    { calls: [["get_time", {}]] },
    `${tagged(...OSLO)}\n${tagged("get_weather", { city: "Bern" })}`,
  ]);
  const tool_choice = {
    type: "allowed_tools",
    allowed_tools: { mode: "required", tools: [asFunction({ name: "get_weather" })] },
  };
  assert.deepEqual(pairs(await whole.ask(proxy, { tool_choice, parallel_tool_calls: false })), [OSLO]);
  assert.deepEqual(
    [proxy.requests[0].body.tools, proxy.requests[0].body.tool_choice],
    [[asFunction(WEATHER)], "required"],
  );
  assert.equal(notesOf(proxy).at(-1), "dropped parallel-call");
});

test("an id is kept unless the conversation has used it", async () => {
  const proxy = scripted([
    {
      calls: [
        [...OSLO, "same"],
        ["get_time", {}, "same"],
      ],
    },
  ]);
  const first = await whole.ask(proxy);
  const ids = [...first.calls, ...(await whole.ask(proxy, { messages: first.history("ok") })).calls].map(
    ({ id }) => id,
  );
  assert.deepEqual([ids[0], new Set(ids).size], ["same", 4]);
});

test("a schema that cannot be compiled is reported, and does not stop the request", async () => {
  const proxy = scripted([{ calls: [["fetch", { a: 1 }]] }]);
  const tools = [
    { name: "fetch", parameters: { type: "object", properties: { a: { $ref: "https://schemas.test/a" } } } },
  ];
  assert.deepEqual(pairs(await whole.ask(proxy, { tools })), [["fetch", { a: 1 }]]);
  assert.deepEqual(notesOf(proxy), ["unchecked schema"]);
});

test("observing changes nothing, and says what would have been done", async () => {
  const messages = [{ role: "assistant", content: "A", reasoning: "Hm." }, ...ASK, ...ASK];
  for (const { ask } of [whole, streamed]) {
    const replies = [tagged(...OSLO), { calls: [["get_weather", { days: "2" }]] }];
    const proxy = scripted(replies, { observe: true, injectRespondTool: true, backend: "llamaserver" });
    assert.equal((await ask(proxy, { messages })).text, tagged(...OSLO));
    assert.deepEqual(notesOf(proxy), ["rescued hermes"]);
    assert.deepEqual(
      [proxy.requests[0].body.messages, proxy.requests[0].body.tools],
      [messages, [WEATHER, CLOCK].map(asFunction)],
    );
    assert.deepEqual(pairs(await ask(proxy)), [["get_weather", { days: "2" }]]);
    assert.deepEqual(
      [notesOf(proxy), proxy.requests.length, proxy.events[1].observed],
      [["retried invalid-arguments"], 2, true],
    );
  }
});

test("an event has content only if asked, and the counters add up", async () => {
  const replies = [tagged("secret_tool", {}), tagged("get_weather", { city: "Secret", days: "2" })];
  const proxy = scripted(replies);
  await whole.ask(proxy);
  const { id, time, durationMs, ...event } = proxy.events[0];
  assert.deepEqual(event, {
    ...{
      type: "request",
      route: "/v1/chat/completions",
      protocol: "chat",
      status: 200,
      outcome: "mended",
      observed: false,
    },
    ...{ stream: false, model: "m", backendCalls: 2, toolCalls: ["get_weather"], finishReason: "tool_calls" },
    usage: { promptTokens: 11, completionTokens: 7 },
    notes: [
      { kind: "retried", reason: "unknown-tool" },
      { kind: "rescued", reason: "hermes", tool: "get_weather" },
      { kind: "repaired", reason: "to-number", tool: "get_weather", risk: "safe" },
    ],
  });
  const metrics = await (await proxy.get("/llmend/metrics")).text();
  for (const line of [
    'llmend_requests_total{protocol="chat",outcome="mended"} 1',
    "llmend_backend_calls_total 2",
    'llmend_rescued_calls_total{dialect="hermes"} 1',
    'llmend_repairs_total{target="arguments"} 1',
    'llmend_retries_total{reason="unknown-tool"} 1',
    "llmend_requests_in_flight 0",
  ]) {
    assert.ok(metrics.split("\n").includes(line), line);
  }
  const verbose = scripted(replies, { verbose: true });
  await whole.ask(verbose);
  assert.match(verbose.events[0].notes[1].detail, /Secret/);
  const faulty = scripted(["Fine."], { onEvent: () => assert.fail("a listener's own fault") });
  assert.equal((await whole.ask(faulty)).text, "Fine.");
});

/** What a script comes to, which has to be the same whole and streamed. */
async function outcome(replies, options, request) {
  const outcomes = [];
  for (const { ask } of [whole, streamed]) {
    const reply = await ask(scripted(replies, options), request);
    outcomes.push([reply.text, pairs(reply), reply.finish]);
  }
  assert.deepEqual(outcomes[1], outcomes[0]);
  return outcomes[0];
}

test("in the end, all of the first prose is returned, with its own finish reason", async () => {
  const data = 'Your pipeline:\n```json\n{"name":"build","parameters":{"branch":"main"}}\n```';
  assert.deepEqual(await outcome([data]), [data, [], "stop"]);
  assert.deepEqual(await outcome([`${tagged("nope", {})}\nIt is 4.`]), ["It is 4.", [], "stop"]);
  const cut = { text: "It is", finish: "length" };
  assert.deepEqual(await outcome([cut, "Whole."], { bareText: "retry" }), ["It is", [], "length"]);
});

test("an answer that explains a dialect keeps its example", async () => {
  const trace = 'Thought: Weather\nAction: lookup\nAction Input: {"city": "Oslo"}\nObservation: 4 C';
  for (const answer of [
    `A ReAct trace looks like this:\n\n${trace}\n\nThe loop repeats.`,
    `Hermes calls look like this:\n${tagged(...OSLO)}\nParse the JSON between the tags.`,
    // Nothing tells these from attempts, so the model is asked again first.
    `Näin se menee.\n\n${trace}\n\nSilmukka toistuu.`,
    `Näin se menee.\n${tagged("lookup", {})}\nJSON on tagien välissä.`,
    `Näin se menee:\n${tagged("lookup", {})}`,
  ]) {
    assert.deepEqual(await outcome([answer]), [answer, [], "stop"]);
  }
});

test("a long call that names its tool last does not leak", async () => {
  const args = { city: "Oslo ".repeat(2000) };
  const text = JSON.stringify({ arguments: args, name: "get_weather" });
  assert.deepEqual(await outcome([text]), ["", [["get_weather", args]], "tool_calls"]);
});

test("a stop string may have cut a call in the text, but not one that takes nothing", async () => {
  const open = "<tool_call>\n<function=get_weather>\n<parameter=city>\nBern\n</parameter>";
  assert.deepEqual((await outcome([open, tagged(...OSLO)], {}, { stop: ["\n<p"] }))[1], [OSLO]);
  assert.deepEqual((await outcome([{ calls: [["get_time", ""]] }], {}, { stop: ["END"] }))[1], [["get_time", {}]]);
});

test("reasoning after prose is left out beside calls, and a call that ends it is asked for again", async () => {
  assert.deepEqual(await outcome([`Ok.\n<think>\nHm.\n</think>\n${tagged(...OSLO)}`]), ["Ok.", [OSLO], "tool_calls"]);
  const inside = `Ok.\n<think>\nHm.\n${tagged("get_time", {})}\n</think>`;
  assert.deepEqual(await outcome([inside, { calls: [OSLO] }]), ["Ok.", [OSLO], "tool_calls"]);
});

test("an empty turn is an answer, unless the server may have swallowed a call", async () => {
  assert.deepEqual(await outcome([""], { backend: "llamaserver" }), ["", [], "stop"]);
});

test("text beside the injected respond tool is kept", async () => {
  const reply = { text: "Analysis.", calls: [["respond", { message: "Done." }]] };
  assert.equal((await outcome([reply], { injectRespondTool: true }))[0], "Analysis.\n\nDone.");
});

test("a cut-off call is not passed on even if no tool was declared, and an aborted reply is not complete", async () => {
  const cut = { calls: [["get_weather", '{"city": "Os']], finish: "length" };
  assert.deepEqual(await outcome([cut], {}, { tools: undefined }), ["", [], "length"]);
  for (const { ask } of WAYS.slice(2))
    await assert.rejects(ask(scripted([{ text: "It", finish: "abort" }])), /stopped before/);
});

test("a streamed 500 does not pass for the whole of a reply that had other calls", async () => {
  const first = data({ choices: [{ delta: { tool_calls: [{ function: { name: "get_time", arguments: "{}" } }] } }] });
  const error = data({ error: { code: 500, message: `Failed to parse input at pos 9: ${tagged(...OSLO)}` } });
  const proxy = scripted([status(200, first + error), { calls: [["get_time", {}], OSLO] }], { backend: "llamaserver" });
  assert.deepEqual(pairs(await streamed.ask(proxy)), [["get_time", {}], OSLO]);
});
