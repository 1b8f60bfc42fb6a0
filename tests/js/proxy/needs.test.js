// What servers ask for in their errors: the request is adapted, sent once more, and the need is remembered.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { scripted as client, completion, nativeCall, status } from "../client/support.js";
import { runOn, strict, twoTurns } from "./strict-server.js";
import { ASK, asFunction, OSLO, pairs, scripted, WAYS, WEATHER } from "./support.js";

const tools = [asFunction(WEATHER)];
const refusal = (message, code = 400) => status(code, { error: { message } });
const user = (content) => ({ role: "user", content });
const needsOf = ({ notes }) => notes.filter(({ kind }) => kind === "adapted").map(({ reason }) => reason);

const NO_MAX_TOKENS =
  "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
const refusesMaxTokens = ({ model, max_tokens }) => model === "o3" && max_tokens && refusal(NO_MAX_TOKENS);

for (const way of WAYS) {
  test(`the limit gets its other name, once and for that model alone: ${way.name}`, async () => {
    const proxy = scripted([strict(refusesMaxTokens, ["Fine."])]);
    for (const model of ["o3", "o3", "old"])
      assert.equal((await way.ask(proxy, { model, max_tokens: 9 })).text, "Fine.");
    assert.deepEqual(
      proxy.requests.map(({ body }) => [body.max_tokens, body.max_completion_tokens]),
      [
        [9, undefined],
        [undefined, 9],
        [undefined, 9],
        [9, undefined],
      ],
    );
    assert.deepEqual(proxy.events.map(needsOf), [["max-completion-tokens"], [], []]);
  });
}

test("what is learnt outlasts a slower request, and another's mistake", async () => {
  let endSlowRequest;
  const slow = new Promise((resolve) => {
    endSlowRequest = resolve;
  });
  const others = {
    slow: () => slow.then(status(200, completion({ content: "Late." }))),
    typo: refusal("No such model.", 404),
  };
  const proxy = scripted([strict((body) => others[body.model] ?? refusesMaxTokens(body), ["Fine."])]);
  const slower = proxy.chat({ model: "slow" });
  await proxy.chat({ model: "o3", max_tokens: 9 });
  endSlowRequest();
  await Promise.all([slower, proxy.chat({ model: "typo" })]);
  await proxy.chat({ model: "o3", max_tokens: 9 });
  assert.equal(proxy.events.at(-1).backendCalls, 1);
});

test("a server that refuses `stream_options` still streams", async () => {
  const detail = [{ loc: ["body", "stream_options"], msg: "Extra inputs are not permitted" }];
  const proxy = scripted([strict((body) => body.stream_options && status(422, { message: { detail } }), ["Fine."])]);
  assert.equal((await WAYS[1].ask(proxy)).text, "Fine.");
});

test("a client learns it too", async () => {
  const replies = [refusal(NO_MAX_TOKENS), completion({ content: "a" }), completion({ content: "b" })];
  const made = client({ backend: "openai", maxTokens: 9 }, replies);
  for (const content of ["a", "b"]) assert.deepEqual(await made.client.send(ASK), { content });
  assert.deepEqual(
    made.requests.map(({ body }) => body.max_completion_tokens),
    [undefined, 9, 9],
  );
});

test("a need that does not help is not remembered, and one that changes nothing is not sent", async () => {
  const proxy = scripted([refusal(NO_MAX_TOKENS)]);
  for (const max_tokens of [9, 9, undefined]) assert.equal((await proxy.chat({ max_tokens })).status, 400);
  assert.deepEqual(
    proxy.requests.map(({ body }) => body.max_tokens),
    [9, undefined, 9, undefined, undefined],
  );
});

test("two needs that rule each other out end in the server's error", async () => {
  const detail = [
    { type: "extra_forbidden", loc: ["body", "max_completion_tokens"], msg: "Extra inputs are not permitted" },
  ];
  const refusesBoth = ({ max_tokens }) =>
    max_tokens ? refusal(NO_MAX_TOKENS) : status(422, { object: "error", message: { detail } });
  const proxy = scripted([strict(refusesBoth, [])]);
  assert.deepEqual([(await proxy.chat({ max_tokens: 9 })).status, proxy.requests.length], [400, 3]);
});

test("an observed request is not adapted", async () => {
  const proxy = scripted([refusal(NO_MAX_TOKENS)], { observe: true });
  assert.deepEqual([(await proxy.chat({ max_tokens: 9 })).status, proxy.requests.length], [400, 1]);
});

function refusesLongIds({ messages }) {
  const ids = messages.flatMap((it) => it.tool_calls ?? []).map(({ id }) => id);
  assert.deepEqual(
    messages.flatMap((it) => it.tool_call_id ?? []),
    ids,
  );
  const long = ids.find((id) => !/^[a-z\d]{9}$/i.test(id));
  const message = `Tool call id was ${long} but must be a-z, A-Z, 0-9, with a length of 9.`;
  return long && status(400, { object: "error", message });
}

for (const way of WAYS) {
  test(`Mistral gets ids of nine characters, in a retry and in the next turn: ${way.name}`, async () => {
    const proxy = scripted([strict(refusesLongIds, [{ calls: [["get_weather", {}]] }, { calls: [OSLO] }, "Rain."])]);
    assert.equal((await twoTurns(way, proxy)).text, "Rain.");
  });
}

test("so does it from the runner", async () => {
  const replies = ['[TOOL_CALLS]get_weather[ARGS]{"city":"Oslo"}', { calls: [["report", {}]] }];
  assert.equal((await runOn(strict(refusesLongIds, replies))).result, "done");
});

/** As Ministral's template counts them. */
function refusesTurns({ messages }) {
  const counted = messages.filter(
    (it, place) => !it.tool_calls && it.role !== "tool" && (place || it.role !== "system"),
  );
  const message = "Jinja Exception: conversation roles must alternate user and assistant roles. {{ '<tool_call>' }}";
  return counted.some(({ role }, place) => role !== (place % 2 ? "assistant" : "user")) && refusal(message, 500);
}
const CALLED = { role: "assistant", content: null, tool_calls: [nativeCall("get_weather", '{"city":"Oslo"}')] };
const RESULT = { role: "tool", tool_call_id: "id", content: "rain" };
const REMINDER = "<system-reminder>Be brief.</system-reminder>";

for (const [name, messages, expected] of [
  ["two user turns", [user("a"), user("b")], ["a\n\nb"]],
  ["a user after a result", [user("a"), CALLED, RESULT, user("b")], ["a", null, "rain", "(no message)", "b"]],
  ["a reminder after a result", [user("a"), CALLED, RESULT, user(REMINDER)], ["a", null, `rain\n\n${REMINDER}`]],
  [
    "the user's words between two reminders",
    [user("a"), CALLED, RESULT, user(`${REMINDER} b ${REMINDER}`)],
    ["a", null, "rain", "(no message)", `${REMINDER} b ${REMINDER}`],
  ],
  ["a late system message", [user("a"), { role: "system", content: "b" }], ["a\n\nb"]],
  ["a greeting", [{ role: "assistant", content: "a" }, user("b")], ["(no message)", "a", "b"]],
]) {
  test(`turns are made to alternate, in their order: ${name}`, async () => {
    for (const backend of ["llamaserver", "openai"]) {
      const proxy = scripted([strict(refusesTurns, ["Fine."])], { backend });
      assert.equal((await proxy.chat({ tools, messages })).status, 200);
      assert.deepEqual(
        proxy.requests.at(-1).body.messages.map(({ content }) => content),
        expected,
      );
    }
  });
}

test("a server that refuses reasoning in the history is sent none", async () => {
  const refuses = ({ messages }) =>
    messages[1].reasoning_content && refusal("'messages.1' : property 'reasoning_content' is unsupported");
  const proxy = scripted([strict(refuses, ["Fine."])], { reasoningReplay: "full" });
  const messages = [user("a"), { ...CALLED, name: "bot", reasoning_content: "Hm." }, RESULT];
  assert.equal((await proxy.chat({ tools, messages })).status, 200);
  assert.deepEqual(proxy.requests[1].body.messages[1], { ...CALLED, name: "bot" });
});

/** An Anthropic that signs each thinking block with the messages before it. */
function binding(inputs) {
  const sign = (messages) => createHash("sha256").update(JSON.stringify(messages)).digest("hex");
  return ({ body: { messages, thinking }, headers }) => {
    const isStale = ({ content }, place) =>
      [content].flat().some((it) => it.type === "thinking" && it.signature !== sign(messages.slice(0, place)));
    const drops =
      thinking?.block_binding?.prefix_mismatch_behavior === "drop_block" &&
      /thinking-binding-controls/.test(headers["anthropic-beta"]);
    if (messages.some(isStale) && !drops) return refusal("The block is bound to a different conversation.")();
    const [name, input] = inputs.shift();
    const content = [
      { type: "thinking", thinking: "Hm.", signature: sign(messages) },
      { type: "tool_use", id: `toolu_${inputs.length}`, name, input },
    ];
    return Response.json({ type: "message", content, stop_reason: "tool_use" });
  };
}

for (const way of WAYS.filter(({ isStreamed }) => !isStreamed)) {
  test(`a block that was signed in a retry does not end the conversation: ${way.name}`, async () => {
    const proxy = scripted([binding([["get_weather", {}], OSLO, OSLO])], { backend: "anthropic" });
    assert.deepEqual(pairs(await twoTurns(way, proxy)), [OSLO]);
    assert.deepEqual(needsOf(proxy.events[1]), ["stale-thinking-dropped"]);
  });
}

test("the caller's own betas stay, and so does its own choice for stale blocks", async () => {
  const stale = { role: "assistant", content: [{ type: "thinking", thinking: "Hm.", signature: "stale" }] };
  const proxy = scripted([binding([OSLO])], { backend: "anthropic", backendApiKey: "key" });
  const ask = (thinking) =>
    proxy.post(
      "/v1/messages",
      { model: "m", thinking, messages: [...ASK, stale, ...ASK] },
      { "anthropic-beta": "own" },
    );
  assert.equal((await ask({ type: "enabled", budget_tokens: 2000 })).status, 200);
  const { headers, body } = proxy.requests[1];
  assert.deepEqual([headers["anthropic-beta"].split(",")[0], body.thinking.budget_tokens], ["own", 2000]);
  assert.equal((await ask({ type: "adaptive", block_binding: { prefix_mismatch_behavior: "error" } })).status, 400);
});

test("nor does the runner's compaction", async () => {
  const options = { backend: "anthropic", apiKey: "key", contextLength: 4000 };
  const { result, requests } = await runOn(binding([...Array(6).fill(OSLO), ["report", {}]]), options, {
    maxRepeats: 5,
  });
  assert.deepEqual([result, requests.at(-1).thinking.type], ["done", "adaptive"]);
});
