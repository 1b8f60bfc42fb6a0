import assert from "node:assert/strict";
import { test } from "node:test";
import { streamObject } from "llmend/runner";
import { z } from "zod";
import { delta, events, scripted } from "../client/support.js";
import { scriptedClient } from "./support.js";

const schema = z.object({ city: z.string(), days: z.number() });
const ask = (client, options) => streamObject({ client, schema, prompt: "Plan a trip.", ...options });
const texts = (...pieces) => events(...pieces.map((content) => delta({ content })));
const USAGE = { choices: [], usage: { prompt_tokens: 10, completion_tokens: 4 } };
const END = `${events(delta({}, "stop"), USAGE)}data: [DONE]\n\n`;
const serving = (...replies) => scripted({ backend: "llamaserver" }, replies);

async function valuesOf(stream) {
  const values = [];
  for await (const value of stream) values.push(value);
  return values;
}

/** A server that sends the start of a reply and then nothing. */
function stalling() {
  const server = serving((_, { signal }) => {
    server.signal = signal;
    return new Response(new ReadableStream({ start: (it) => it.enqueue(Buffer.from(texts('{"city": "Os'))) }));
  });
  return server;
}

test("the value grows, and starts again on a retry", async () => {
  const { client, requests } = serving(
    texts('{"city": "Os', 'lo"}') + END,
    texts('{"days": 3,', '"city": "Rome"}') + END,
  );
  const stream = ask(client);
  assert.deepEqual(await valuesOf(stream), [{ city: "Os" }, { city: "Oslo" }, { days: 3 }, { days: 3, city: "Rome" }]);
  const { data, attempts, usage, constrained, finishReason } = await stream.result;
  assert.deepEqual(
    [data, attempts, usage, constrained, finishReason],
    [{ city: "Rome", days: 3 }, 2, { promptTokens: 20, completionTokens: 8 }, true, "stop"],
  );
  assert.match(requests[1].body.messages.at(-1).content, /days/);
});

test("reasoning is never the value, beside the text or inside it", async () => {
  const draft = '{"city": "Draft", "days": 1}';
  for (const reasoning of [events(delta({ reasoning_content: draft })), texts("<thi", "nk>", draft, "</think>")]) {
    const { client } = serving(reasoning + texts('{"city": "Oslo", "days": 3}') + END);
    assert.deepEqual(await valuesOf(ask(client)), [{ city: "Oslo", days: 3 }]);
  }
});

test("a client that cannot stream gives the data as the one value", async () => {
  const stream = ask(scriptedClient([{ content: '{"city": "Os' }, { content: "{city: 'Oslo', days: '3'}" }]));
  assert.deepEqual([await valuesOf(stream), (await stream.result).attempts], [[{ city: "Oslo", days: 3 }], 2]);
});

test("a client that starts its own reply again starts the values again", async () => {
  const content = '{"city": "Oslo", "days": 3}';
  async function* sendStream() {
    yield { type: "text_delta", content: '{"city": "Ro' };
    yield { type: "retry", content: "" };
    yield { type: "text_delta", content };
    yield { type: "final", content: "", response: { content } };
  }
  assert.deepEqual(await valuesOf(ask({ send: assert.fail, sendStream })), [{ city: "Ro" }, JSON.parse(content)]);
});

test("a reply that is cut off is a failed result, and no error", async () => {
  const { client } = serving(texts('{"days": 3, "city": "Os') + END.replace("stop", "length"));
  const { success, errors } = await ask(client, { maxRetries: 0 }).result;
  assert.deepEqual([success, errors[0].reason], [false, "truncated"]);
});

test("a backend that fails rejects the loop and the result", async () => {
  const stream = ask(serving(texts('{"city": "Os')).client);
  await assert.rejects(valuesOf(stream), { name: "StreamError" });
  await assert.rejects(stream.result, { name: "StreamError" });
});

test("leaving the loop stops the backend", async () => {
  const server = stalling();
  const stream = ask(server.client);
  for await (const _ of stream) break;
  await assert.rejects(stream.result, { name: "AbortError" });
  assert.equal(server.signal.aborted, true);
});

test("the signal stops the backend, and one that is aborted already costs no call", async () => {
  const [server, controller, reason] = [stalling(), new AbortController(), new Error("Gone")];
  const stream = ask(server.client, { signal: controller.signal });
  await assert.rejects(async () => {
    for await (const _ of stream) controller.abort(reason);
  }, reason);
  await assert.rejects(stream.result, reason);
  await assert.rejects(ask(server.client, { signal: controller.signal }).result, reason);
  assert.deepEqual([server.signal.aborted, server.requests.length], [true, 1]);
});

test("a wrong option throws at once", () => {
  assert.throws(() => ask(serving().client, { maxRetry: 1 }), /`maxRetry` is not an option/);
});
