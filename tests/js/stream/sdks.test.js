// The real SDKs and `fetch`, against a local server.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { repairStream, retryPrompt } from "llmend";
import { SOURCES, STOPPABLE, serve } from "./servers.js";
import { all } from "./support.js";

globalThis.AI_SDK_LOG_WARNINGS = false;

const START = [{ reasoning: '{"draft": 1}' }, { text: "{name: 'A" }];
const WHOLE = [...START, { text: "da', age: 36}" }];
const CALLS = [
  { text: "Looking." },
  { call: 0, name: "search" },
  { call: 0, piece: '{"query": "O' },
  { call: 1, name: "save" },
  { call: 1, piece: '{"note": "Co' },
  { call: 0, piece: 'slo"}' },
];
const BOTH = [...CALLS, { call: 1, piece: 'ld"}' }, { finish: "tool_calls" }];

for (const [name, open] of Object.entries(SOURCES)) {
  const start = async (t, script, options) => repairStream(await open((await serve(t, script)).url), options);
  const resultOf = async (...args) => (await start(...args)).result;

  describe(name, { timeout: 60_000 }, () => {
    test("the text is the answer, and the reasoning is not", async (t) => {
      const partials = await start(t, [...WHOLE, { finish: "stop" }]);
      assert.deepEqual(await all(partials), [{ name: "A" }, { name: "Ada", age: 36 }]);
      assert.equal((await partials.result).originalInput, "{name: 'Ada', age: 36}");
    });

    test("the finish reason tells a cut from a missing brace, and a filtered reply is no success", async (t) => {
      const ending = (finish) => resultOf(t, [{ text: '{"name": "Ada"' }, { finish }]);
      // Some servers' Responses API calls a reply completed when it ran out of tokens.
      assert.equal((await ending("stop")).truncated, name.includes("Responses"));
      const cut = await ending("length");
      assert.deepEqual([cut.success, cut.truncated], [true, true]);
      assert.match(cut.finishReason, /^(length|max_tokens|max_output_tokens)$/);
      const filtered = await resultOf(t, [...WHOLE, { finish: "content_filter" }]);
      assert.deepEqual([filtered.success, filtered.errors[0].reason], [false, "no-answer"]);
      assert.match(filtered.finishReason, /filter|refusal/);
    });

    test("an error in the stream rejects, and so does an end with no finish reason", async (t) => {
      await assert.rejects(resultOf(t, [...WHOLE, { error: "Overloaded" }]), ({ message, body }) =>
        /Overloaded/.test(message + body),
      );
      await assert.rejects(resultOf(t, WHOLE), /ended|finish.reason|stopped before/);
    });

    test("aborting the source by its own signal rejects, and closes the connection", async (t) => {
      const { url, closed } = await serve(t, WHOLE, { staysOpen: true });
      const controller = new AbortController();
      const partials = repairStream(await open(url, controller.signal));
      const loop = async () => {
        for await (const { age } of partials) if (age) controller.abort();
      };
      await assert.rejects(loop, /abort/i);
      await assert.rejects(partials.result, /abort/i);
      await closed;
    });

    test("one of two interleaved calls is followed", async (t) => {
      const valuesOf = async (toolCall) => all(await start(t, BOTH, { toolCall }));
      // The client's deltas do not say which call they belong to.
      const from = name === "sendStream" ? 1 : 0;
      assert.deepEqual(await valuesOf("save"), [{ note: "Co" }, { note: "Cold" }].slice(from));
      assert.deepEqual(await valuesOf(true), [{ query: "O" }, { query: "Oslo" }].slice(from));
    });

    test("a call that is cut off is no success, and one with no arguments is", async (t) => {
      const cut = await resultOf(t, [...CALLS, { finish: "length" }], { toolCall: "save" });
      assert.deepEqual([cut.success, cut.errors[0].reason], [false, "truncated"]);
      const bare = (finish) => resultOf(t, [{ call: 0, name: "save" }, { finish }], { toolCall: "save" });
      assert.deepEqual((await bare("tool_calls")).data, {});
      assert.equal((await bare("length")).success, false);
    });

    test("a missing call is named, and so is the option for a call that was not expected", async (t) => {
      const missing = await resultOf(t, BOTH, { toolCall: "delete" });
      assert.equal(missing.errors[0].message, 'the reply has no call to "delete". It calls ["search","save"]');
      assert.match(retryPrompt(missing), /Reply again/);
      assert.match((await resultOf(t, BOTH)).errors[0].message, /pass the option `toolCall`/);
    });
  });
}

for (const [name, open] of Object.entries(STOPPABLE)) {
  test(`${name}: the connection closes while the server is silent`, { timeout: 60_000 }, async (t) => {
    const waysToLeave = {
      async "a break"(partials) {
        for await (const _ of partials) break;
      },
      async "a return while a read is waiting"(partials) {
        const values = partials[Symbol.asyncIterator]();
        await values.next();
        const waiting = assert.rejects(values.next(), { name: "AbortError" });
        await new Promise(setImmediate);
        await Promise.all([values.return(), waiting]);
      },
      async "the signal"(partials, controller) {
        partials.result.catch(() => {});
        await partials[Symbol.asyncIterator]().next();
        controller.abort();
      },
    };
    for (const [way, leave] of Object.entries(waysToLeave)) {
      const { url, closed } = await serve(t, START, { staysOpen: true });
      const controller = new AbortController();
      const partials = repairStream(await open(url), { signal: controller.signal });
      await leave(partials, controller);
      await assert.rejects(partials.result, { name: "AbortError" }, way);
      await closed;
    }
  });
}

for (const name of ["OpenAI stream", "Responses stream", "Anthropic stream"]) {
  test(`${name}: no event is lost before the loop starts, and a stream that has begun is refused`, async (t) => {
    const stream = SOURCES[name]((await serve(t, [...WHOLE, { finish: "stop" }])).url);
    const partials = repairStream(stream);
    await stream.done();
    assert.deepEqual((await partials.result).data, { name: "Ada", age: 36 });
    assert.throws(() => repairStream(stream), /start of this stream has gone by/);
  });
}
