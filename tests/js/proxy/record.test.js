// What a record holds, and that `llmend replay` comes to the same.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bodyOf, data } from "./model.js";
import { recorded, replayed } from "./record-support.js";
import { asFunction, eventually, heldStream, reading, tagged, WAYS, WEATHER } from "./support.js";

const tools = [asFunction(WEATHER)];
const SLOPPY =
  "Let me see.\n<tool_call>{name: 'get_weather', arguments: {city: 'Oslo', days: 9007199254740993,}}</tool_call>";
const WRONG = tagged("get_weather", { town: 1 });
const refusing = (status, message, headers) => () => Response.json({ error: { message } }, { status, headers });
const verdicts = (records) => replayed(records).map(({ verdict }) => verdict);

for (const backend of ["llamaserver", "ollama", "vllm", "anthropic", "openai"]) {
  test(`a retry and a rescue on ${backend} are recorded and replay, in each protocol`, async () => {
    const proxy = recorded(
      WAYS.flatMap(() => [WRONG, SLOPPY]),
      { backend },
    );
    for (const { ask } of WAYS) await ask(proxy);
    const records = await proxy.records(WAYS.length);
    assert.deepEqual(
      records.map(({ id, time }) => [id, time]),
      proxy.events.map(({ id, time }) => [id, time]),
    );
    for (const [index, { verdict, result }] of replayed(records).entries()) {
      for (const { outcome, text, calls, notes } of [result, records[index].result]) {
        assert.deepEqual([verdict, outcome, text.trim(), calls.length], ["same", "mended", "Let me see.", 1]);
        assert.match(calls[0].arguments, /"Oslo".*9007199254740993/);
        assert.deepEqual(
          notes.map(({ kind }) => kind),
          ["retried", "rescued", "repaired"],
        );
      }
    }
  });
}

test("each option that bears on a reply is replayed", async () => {
  const choices = [
    { maxToolErrors: 0 },
    { rescue: false },
    { noRescue: true },
    { observe: true },
    { backendCapability: "prompt" },
    { repair: false, maxRetries: 1 },
    { bareText: "retry" },
    { injectRespondTool: true },
  ];
  const records = [];
  for (const options of choices) {
    for (const replies of [
      [WRONG, SLOPPY],
      ["Hello.", tagged("respond", { message: "Hi." })],
    ]) {
      const proxy = recorded(replies, options);
      await proxy.chat({ tools });
      records.push(...(await proxy.records(1)));
    }
  }
  assert.deepEqual(new Set(verdicts(records)), new Set(["same"]));
  assert.deepEqual(new Set(records.map(({ result }) => result.outcome)), new Set(["passed", "mended", "exhausted"]));
});

test("each way in which a backend fails is recorded, and replays", async () => {
  const firstWords = bodyOf("Hello there", "", true).slice(0, 2);
  const cut = () => {
    const pieces = firstWords.map((piece) => Buffer.from(piece));
    const pull = (it) => (pieces.length > 0 ? it.enqueue(pieces.shift()) : it.error(new Error("reset")));
    return new Response(new ReadableStream({ pull }));
  };
  const cases = [
    [() => Promise.reject(new Error("refused")), "unreachable", "backend_unreachable", ""],
    [() => new Promise(() => {}), "timed-out", "backend_timeout", ""],
    [heldStream().reply, "timed-out", "backend_timeout", ""],
    [cut, "cut", "backend_stopped", "Hello th"],
    [refusing(429, "Slow down", { "retry-after": "7" }), "complete", "rate_limit_exceeded", ""],
    [() => new Response(null, { status: 503 }), "complete", "backend_error", ""],
  ];
  const records = [];
  for (const [reply, ...expected] of cases) {
    const proxy = recorded([reply], { backendTimeout: 0.05 });
    await (await proxy.chat({ stream: true })).text();
    const [record] = await proxy.records(1);
    assert.deepEqual([record.replies[0].ending, record.result.error.code, record.result.text], expected);
    records.push(record);
  }
  assert.equal(records[4].replies[0].retryAfter, 7);
  assert.deepEqual(new Set(verdicts(records)), new Set(["same"]));
});

test("a 429 after a stream's headers is retried in the replay too, with no wait", async () => {
  let release;
  const late = () => new Promise((resolve) => (release = resolve)).then(refusing(429, "Wait", { "retry-after": "0" }));
  const proxy = recorded([late, "Hello."]);
  const response = await proxy.chat({ stream: true });
  release();
  await response.text();
  const [record] = await proxy.records(1);
  assert.deepEqual([record.replies[0].afterHeaders, record.result.text], [true, "Hello."]);
  record.replies[0].retryAfter = 59;
  assert.deepEqual(verdicts([record]), ["same"]);
});

test("a stream is recorded whole though nobody reads it, and the client can read it later", async () => {
  const proxy = recorded(["Hello there."]);
  const response = await proxy.chat({ stream: true });
  assert.equal((await proxy.records(1))[0].result.text, "Hello there.");
  assert.match(await response.text(), /"Hell".*\[DONE\]/s);
});

test("a client that leaves still stops the backend, and its request is not judged", async () => {
  const backend = heldStream();
  const proxy = recorded([backend.reply]);
  const stream = reading(await proxy.chat({ stream: true }));
  backend.send(data({ choices: [{ delta: { content: "Once" } }] }));
  await stream.until(/Once/);
  await stream.cancel();
  await eventually(() => backend.isCancelled);
  const [record] = await proxy.records(1);
  assert.deepEqual([record.replies[0].ending, record.result.outcome], ["interrupted", "abandoned"]);
  const [{ verdict, result }] = replayed([record]);
  assert.deepEqual([verdict, result.text], ["skipped", "Once"]);
});

test("a request that is refused replays, and one that cannot be kept says why", async () => {
  const proxy = recorded([{ text: "x".repeat(65 * 2 ** 20) }]);
  await proxy.post("/v1/messages", "{not json");
  await proxy.fetch("http://proxy.test/v1/messages", { method: "POST", body: Uint8Array.of(0xff) });
  assert.equal((await proxy.chat()).status, 200);
  const records = await proxy.records(3);
  assert.ok(JSON.stringify(records).length < 5000);
  assert.deepEqual(
    replayed(records).map(({ verdict, reason }) => [verdict, reason]),
    [
      ["same", undefined],
      ["skipped", "the request was not UTF-8"],
      ["skipped", "its bodies were larger than 64 MiB"],
    ],
  );
});

test("`recordOnlyFaults` leaves out what needed nothing", async () => {
  for (const [observe, outcomes] of [
    [false, ["mended", "failed"]],
    [true, ["passed", "failed"]],
  ]) {
    const proxy = recorded(["Hello.", SLOPPY, refusing(500, "Oops")], { recordOnlyFaults: true, observe });
    for (let count = 0; count < 3; count += 1) await proxy.chat({ tools });
    assert.deepEqual(
      (await proxy.records(2)).map(({ result }) => result.outcome),
      outcomes,
    );
  }
});

test("no credential is recorded, wherever it stands", async () => {
  const [backendKey, callerKey, otherKey, queryKey] = ["sk-back/1234", "caller-5678", "k9z-k9z", "query-key-90"];
  const all = [backendKey, callerKey, otherKey, queryKey].join(" ");
  const echo = { text: `I see ${all}.`, calls: [["get_weather", { city: all }]] };
  const replies = [
    ...WAYS.map(() => echo),
    refusing(400, `Bad: ${all}`),
    refusing(401, "Incorrect key: sk-back***34"),
    () => new Response('{"error": "sk\\u002dback\\/1234"}', { status: 500 }),
  ];
  const proxy = recorded(replies, {
    backendUrl: `http://model.test/v1?key=${queryKey}`,
    backendApiKey: backendKey,
    apiKey: ["client-key", callerKey, otherKey],
    verbose: true,
  });
  for (const { ask } of WAYS)
    assert.ok((await ask(proxy, { messages: [{ role: "user", content: all }] })).text.includes(all));
  for (let count = 0; count < 3; count += 1) await proxy.chat({}, { "x-api-key": callerKey, cookie: "crumb" });
  const records = await proxy.records(replies.length);
  const pieces = records.flatMap(({ replies }) => replies.map(({ body }) => body));
  const joined = (name) => Array.from(pieces.join().matchAll(`"${name}":"(.*?)"`), ([, piece]) => piece).join("");
  const text = JSON.stringify(records.map(({ id, time, ...rest }) => rest)) + joined("content") + joined("arguments");
  assert.doesNotMatch(text, /back\W{1,4}(1234|34)|caller-|k9z|query-key|client-key|crumb/);
  assert.equal(records[1].result.text, "I see [redacted] [redacted] [redacted] [redacted].");
  assert.deepEqual(new Set(verdicts(records)), new Set(["same"]));
});

test("a key that is passed on is not recorded, but a short placeholder stays a word outside errors", async () => {
  const proxy = recorded(["Run the test.", refusing(400, "Unknown key test"), "It is sk-forwarded."]);
  for (const key of ["test", "test", "sk-forwarded"]) await proxy.chat({}, { authorization: `Bearer ${key}` });
  const [word, error, echo] = await proxy.records(3);
  assert.deepEqual([word.result.text, word.redacted], ["Run the test.", undefined]);
  assert.match(error.replies[0].body, /Unknown key \[redacted\]/);
  assert.doesNotMatch(JSON.stringify(echo), /sk-forwarded/);
});

test("a short key of the proxy's own leaves a request as it was, and is taken out of errors", async () => {
  const proxy = recorded(["It is 1234.", refusing(400, "Not none, not 1234")], {
    backendApiKey: "none",
    apiKey: "1234",
  });
  for (const _ of [1, 2]) await proxy.chat({ tools, tool_choice: "none", seed: 1234 }, { "x-api-key": "1234" });
  const [word, error] = await proxy.records(2);
  const { tool_choice, seed } = JSON.parse(word.request);
  assert.deepEqual([tool_choice, seed, word.result.text], ["none", 1234, "It is 1234."]);
  assert.match(error.replies[0].body, /Not \[redacted\], not \[redacted\]/);
});

test("a listener that fails is reported, and fails no request", async () => {
  const errors = [];
  const onRecord = () => Promise.reject(new Error("The store is down."));
  const proxy = recorded(["Hello."], { onRecord, onRecordError: ({ message }) => errors.push(message) });
  assert.equal((await proxy.chat()).status, 200);
  await eventually(() => errors.length > 0);
  assert.deepEqual(errors, [`Request ${proxy.events[0].id} was not recorded. The store is down.`]);
});
