// Reasoning and signatures that a server wants back with the calls that they came with.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { completion, delta, events, nativeCall, status } from "../client/support.js";
import { runOn, strict, twoTurns } from "./strict-server.js";
import { ASK, asFunction, eventsIn, OSLO, scripted, tagged, WAYS, WEATHER } from "./support.js";

const turnsOf = ({ messages }) => messages.filter(({ role }) => role === "assistant");
const lastTurns = (proxy) => turnsOf(proxy.requests.at(-1).body);
const CALL = nativeCall("get_weather", '{"city":"Oslo"}');
const REPORT = { calls: [["report", {}]] };

/** A reply as its deltas. Whole, it is `message`. */
const either = (message, deltas) => (request) =>
  status(
    200,
    request.body.stream
      ? events(...deltas.map((it) => delta(it)), delta({}, "tool_calls"))
      : completion(message, "tool_calls"),
  )();

const needsReasoning = (body) =>
  turnsOf(body).some((turn) => !turn.reasoning_content) &&
  status(400, { error: { message: "The `reasoning_content` in the thinking mode must be passed back to the API." } });
const thought = (reasoning, call = OSLO) => ({ reasoning, calls: [call] });

// The OpenAI SDK's stream helper keeps only the last piece of a member that it does not know.
const inOnePiece = (reply) => ({ ...reply, cut: (text) => (text ? [text] : []) });

for (const way of WAYS) {
  for (const reasoningReplay of ["none", "keep-last", "full"]) {
    test(`DeepSeek gets its reasoning back under "${reasoningReplay}": ${way.name}`, async () => {
      const replies = [thought("First.", ["get_weather", {}]), inOnePiece(thought("Second.")), "Rain."];
      const proxy = scripted([strict(needsReasoning, replies)], {
        backendUrl: "https://api.deepseek.com",
        reasoningReplay,
      });
      assert.equal((await twoTurns(way, proxy)).text, "Rain.");
      const sent = proxy.requests.map(({ body }) => turnsOf(body).map((turn) => turn.reasoning_content));
      assert.deepEqual(sent, [[], ["First."], ["Second."]]);
    });
  }

  test(`at another address, its error teaches that: ${way.name}`, async () => {
    const proxy = scripted([
      strict(needsReasoning, [thought("First."), "Rain.", inOnePiece(thought("Again.")), "Rain."]),
    ]);
    await twoTurns(way, proxy);
    await twoTurns(way, proxy);
    assert.deepEqual([lastTurns(proxy)[0].reasoning_content, proxy.requests.length], ["Again.", 5]);
  });
}

test("the runner sends reasoning back to a server that asks, and to no other", async () => {
  for (const [objection, expected] of [
    [needsReasoning, "First."],
    [() => false, undefined],
  ]) {
    const { requests } = await runOn(strict(objection, [thought("First."), REPORT]));
    const { reasoning_content, thinking_blocks } = turnsOf(requests.at(-1))[0];
    assert.deepEqual([reasoning_content, thinking_blocks], [expected, undefined]);
  }
});

const extra_content = { google: { thought_signature: "c2lnbmVk" } };
const needsSignature = (body) =>
  turnsOf(body).some(({ tool_calls: [first] }) => !first.extra_content) &&
  status(400, [
    { error: { code: 400, message: "Function call is missing a thought_signature in functionCall parts." } },
  ]);
const SIGNED_CALLS = [
  { ...CALL, extra_content },
  { ...CALL, id: "second" },
];
const SIGNED = either(
  { tool_calls: SIGNED_CALLS },
  SIGNED_CALLS.map((call, index) => ({ role: "assistant", tool_calls: [{ index, ...call }] })),
);

const TEXT = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
const ENCRYPTED = { type: "reasoning.encrypted", id: "id", data: "AAAA", index: 0 };
const DETAILS = [{ ...TEXT, text: 'Say "hm".', signature: "c2ln" }, ENCRYPTED];
const PIECES = [
  { ...TEXT, text: 'Say "', signature: "" },
  { ...TEXT, text: 'hm".' },
  { ...TEXT, signature: "c2ln" },
  ENCRYPTED,
];
const detailed = (call) =>
  either({ reasoning_details: DETAILS, tool_calls: [call] }, [
    ...PIECES.map((piece) => ({ reasoning_details: [piece] })),
    { tool_calls: [{ index: 0, ...call }] },
  ]);

for (const way of WAYS) {
  test(`Gemini gets its own signature back: ${way.name}`, async () => {
    const proxy = scripted([strict(needsSignature, [SIGNED, "Rain."])]);
    await twoTurns(way, proxy);
    const sent = lastTurns(proxy)[0].tool_calls.map((call) => call.extra_content);
    assert.deepEqual([sent, proxy.requests.length], [[extra_content, undefined], 2]);
  });

  test(`a rescued call gets the signature that Google documents for none: ${way.name}`, async () => {
    const proxy = scripted([strict(needsSignature, [tagged(...OSLO), "Rain."])]);
    assert.equal((await twoTurns(way, proxy)).text, "Rain.");
    assert.match(lastTurns(proxy)[0].tool_calls[0].extra_content.google.thought_signature, /^skip_/);
  });

  test(`OpenRouter gets its details back whole, in a retry and in the next turn: ${way.name}`, async () => {
    const proxy = scripted([detailed(nativeCall("get_weather", "{}")), detailed(CALL), "Rain."]);
    await twoTurns(way, proxy);
    for (const { body } of proxy.requests.slice(1)) assert.deepEqual(turnsOf(body)[0].reasoning_details, DETAILS);
    assert.equal(lastTurns(proxy)[0].tool_calls[0].id, ENCRYPTED.id);
  });
}

test("a stream has the details of the delivered reply alone, and with no tools has them live", async () => {
  const proxy = scripted([detailed(nativeCall("get_weather", "{}")), detailed(CALL)]);
  for (const [tools, expected] of [
    [[asFunction(WEATHER)], DETAILS],
    [undefined, PIECES],
  ]) {
    const chunks = eventsIn(await (await proxy.chat({ tools, stream: true })).text());
    assert.deepEqual(
      chunks.flatMap(({ choices }) => choices[0].delta.reasoning_details ?? []),
      expected,
    );
  }
});

test("the runner sends both back, whole or streamed", async () => {
  for (const stream of [false, true]) {
    const { requests } = await runOn(
      strict(() => false, [SIGNED, detailed(CALL), REPORT]),
      {},
      { stream },
    );
    const [gemini, openRouter] = turnsOf(requests.at(-1));
    assert.deepEqual([gemini.tool_calls[0].extra_content, openRouter.reasoning_details], [extra_content, DETAILS]);
  }
});

test("a carrier of version 1 still opens, and never reaches Anthropic", async () => {
  const block = JSON.parse(readFileSync(new URL("../../stored/carrier-1.json", import.meta.url), "utf8"));
  const messages = [...ASK, { role: "assistant", tool_calls: [CALL], thinking_blocks: [block] }];
  const proxy = scripted(["Rain."], { backendUrl: "https://api.deepseek.com" });
  await proxy.chat({ messages });
  assert.deepEqual(lastTurns(proxy), [
    { role: "assistant", tool_calls: [SIGNED_CALLS[0]], reasoning_details: [ENCRYPTED], reasoning_content: "First." },
  ]);
  const anthropic = scripted(["Rain."], { backend: "anthropic", backendApiKey: "key" });
  await anthropic.chat({ messages });
  assert.deepEqual(
    lastTurns(anthropic)[0].content.map(({ type }) => type),
    ["tool_use"],
  );
});

test("Mistral's thinking parts are reasoning, and no text", async () => {
  const content = [
    { type: "thinking", thinking: [{ type: "text", text: "Hm." }] },
    { type: "text", text: "Rain." },
  ];
  const { choices } = await (await scripted([status(200, completion({ content }))]).chat()).json();
  assert.deepEqual(choices[0].message, { role: "assistant", content: "Rain.", reasoning_content: "Hm." });
});
