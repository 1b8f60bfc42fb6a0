import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep, setImmediate as turn } from "node:timers/promises";
import { ProxyServer } from "llmend/node";
import { bodyOf, data } from "./model.js";
import {
  ASK,
  asFunction,
  encode,
  eventsIn,
  eventually,
  heldStream,
  listen,
  OSLO,
  reading,
  scripted,
  tagged,
  WEATHER,
} from "./support.js";

const say = (content) => data({ choices: [{ index: 0, delta: { content } }] });
const END = `${data({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }] })}data: [DONE]\n\n`;
const REQUESTS = {
  "/v1/chat/completions": { messages: ASK, tools: [asFunction(WEATHER)] },
  "/v1/messages": { messages: ASK, tools: [{ name: WEATHER.name, input_schema: WEATHER.parameters }] },
  "/v1/responses": { input: ASK, tools: [{ type: "function", ...WEATHER }] },
};
const start = (proxy, path, signal) =>
  proxy.post(path, { model: "m", stream: true, ...REQUESTS[path] }, undefined, signal);
const never = (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));

for (const path of Object.keys(REQUESTS)) {
  test(`${path}: prose goes out at once, markup never, and keep-alives while it is held`, async () => {
    const backend = heldStream();
    const stream = reading(await start(scripted([backend.reply]), path));
    backend.send(say("Hel"));
    assert.match(await stream.until(/"Hel"/), /"Hel"/);
    backend.send(say(`lo.\n${tagged(...OSLO)}`));
    const held = await stream.until(/^: keep-alive|^event: (ping|keepalive)/m);
    assert.match(held, /"lo\."/);
    assert.doesNotMatch(held, /Oslo/);
    backend.send(END);
    const all = await stream.until();
    assert.match(all, /Oslo/);
    assert.doesNotMatch(all, /tool_call>/);
    assert.equal(all.endsWith("data: [DONE]\n\n"), path.includes("chat"));
  });

  test(`${path}: a backend that breaks gives the protocol's error event, and no held call`, async () => {
    const backend = heldStream();
    const stream = reading(await start(scripted([backend.reply]), path));
    backend.send(say(`Looking.\n${tagged(...OSLO)}`));
    await stream.until(/Looking/);
    backend.controller.error(new Error("reset"));
    const all = await stream.until();
    assert.doesNotMatch(all, /Oslo|DONE|message_stop/);
    assert.equal(/^event: error$/m.test(all), !path.includes("chat"));
    const last = eventsIn(all).at(-1);
    assert.match((last.response ?? last).error.message, /stopped before its reply was complete/);
  });
}

test("each protocol's events come in its order", async () => {
  const kinds = async (path) => {
    const events = eventsIn(await (await start(scripted([{ text: "Hi", calls: [OSLO] }]), path)).text());
    return events
      .map(({ type, choices }) => type?.replace("response.", "") ?? Object.keys(choices[0].delta).join())
      .join(" ");
  };
  assert.equal(await kinds("/v1/chat/completions"), "role content tool_calls ");
  const block = "content_block_start content_block_delta content_block_stop";
  assert.equal(await kinds("/v1/messages"), `message_start ${block} ${block} message_delta message_stop`);
  const text = "content_part.added output_text.delta output_text.done content_part.done";
  const items = [text, "function_call_arguments.delta function_call_arguments.done"].map(
    (it) => `output_item.added ${it} output_item.done`,
  );
  assert.equal(await kinds("/v1/responses"), `created in_progress ${items.join(" ")} completed`);
});

test("a client that leaves stops the backend", async () => {
  for (const leave of [(stream) => stream.cancel(), (_, controller) => controller.abort()]) {
    const [backend, controller] = [heldStream(), new AbortController()];
    const proxy = scripted([backend.reply]);
    const stream = reading(await start(proxy, "/v1/messages", controller.signal));
    await stream.until(/message_start/);
    await leave(stream, controller);
    await eventually(() => backend.isCancelled && proxy.events.length === 1);
    assert.equal(proxy.events[0].outcome, "abandoned");
  }
  const [proxy, controller] = [scripted([never]), new AbortController()];
  const asking = proxy.chat({}, undefined, controller.signal);
  await eventually(() => proxy.requests.length === 1);
  controller.abort();
  await assert.rejects(asking, { name: "AbortError" });
  assert.deepEqual([proxy.events[0].status, proxy.events[0].outcome], [499, "abandoned"]);
});

test("headers do not wait for a slow backend, and its silence ends at the timeout", async () => {
  const proxy = scripted([never], { backendTimeout: 0.6 });
  const response = await start(proxy, "/v1/messages");
  assert.deepEqual([response.status, proxy.events.length], [200, 0]);
  assert.match(await response.text(), /event: error\n.*sent nothing for 0.6 seconds. Raise `--backend-timeout`/);
  assert.equal((await proxy.chat({})).status, 502);
});

test("serialised requests go in order with their retries, and one that left is dropped", async () => {
  const first = heldStream();
  const proxy = scripted([first.reply, "Fine."], { serialize: true });
  const ask = (content, signal) =>
    proxy.chat(
      { stream: true, messages: [{ role: "user", content }], tools: [asFunction(WEATHER)] },
      undefined,
      signal,
    );
  const leaving = new AbortController();
  const responses = [await ask("a"), await ask("left", leaving.signal), await ask("b"), await ask("c")];
  assert.equal((await proxy.get("/v1/models")).status, 200);
  leaving.abort();
  assert.equal(proxy.requests.length, 1);
  first.send(bodyOf({ calls: [["nope", {}]] }, "", true).join(""));
  await responses.at(-1).text();
  assert.deepEqual(
    proxy.requests.map(({ body }) => body.messages[0].content),
    ["a", "a", "b", "c"],
  );
});

test("a backend that answers whole is still streamed", async () => {
  const proxy = scripted([() => new Response(bodyOf(`Hi.\n${tagged(...OSLO)}`, "", false)[0])]);
  const deltas = eventsIn(await (await start(proxy, "/v1/chat/completions")).text()).map(
    ({ choices }) => choices[0].delta,
  );
  assert.deepEqual([deltas[1].content, deltas[2].tool_calls[0].function.name], ["Hi.", "get_weather"]);
});

const WORDS = "It is snowing. ".repeat(64);

/** A backend that writes `WORDS` each time that it is read, `count` times. */
function talker(count) {
  const backend = { reads: 0, isCancelled: false };
  const pull = (controller) => controller.enqueue(encode(backend.reads++ < count ? say(WORDS) : END));
  const cancel = () => Object.assign(backend, { isCancelled: true });
  return Object.assign(backend, { reply: () => new Response(new ReadableStream({ pull, cancel })) });
}

test("a client that pauses holds the backend up, which is no silence, and then gets all with no keep-alive", async () => {
  const backend = talker(1000);
  const response = await start(scripted([backend.reply], { backendTimeout: 0.5 }), "/v1/chat/completions");
  await sleep(2500);
  assert.ok(backend.reads < 50, `${backend.reads} chunks were read`);
  const text = await response.text();
  assert.doesNotMatch(text, /keep-alive/);
  const said = eventsIn(text).map(({ choices }) => choices[0].delta.content ?? "");
  assert.equal(said.join(""), WORDS.repeat(1000));
});

test("a client that reads nothing for a minute loses the model and its place in the queue, and is told why", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const backend = talker(Infinity);
  const proxy = scripted([backend.reply, "Fine."], { serialize: true });
  const stalled = await start(proxy, "/v1/messages");
  const next = proxy.chat({});
  await turn();
  t.mock.timers.tick(59_000);
  await turn();
  assert.deepEqual([backend.isCancelled, proxy.requests.length], [false, 1]);
  t.mock.timers.tick(1000);
  assert.equal((await (await next).json()).choices[0].message.content, "Fine.");
  assert.deepEqual([backend.isCancelled, proxy.events[0].error.code], [true, "client_stalled"]);
  assert.match(eventsIn(await stalled.text()).at(-1).error.message, /read nothing of the stream for 60 seconds/);
});

test("over HTTP too, the backend waits for a client that does not read, and stops when that leaves", async (t) => {
  const backend = { waitsSince: Infinity, isClosed: false };
  const { url } = await listen(t, (_, response) => {
    const talk = () => {
      while (response.write(say(WORDS)));
      backend.waitsSince = Date.now();
    };
    response.on("drain", talk).on("close", () => Object.assign(backend, { isClosed: true }));
    talk();
  });
  const events = [];
  const server = new ProxyServer({ backendUrl: url, backend: "openai", port: 0, onEvent: (it) => events.push(it) });
  await server.start();
  t.after(() => server.stop());
  const body = JSON.stringify({ model: "m", stream: true, messages: ASK });
  const response = await fetch(`${server.url}/v1/chat/completions`, { method: "POST", body });
  await eventually(() => Date.now() - backend.waitsSince > 1000);
  assert.equal(backend.isClosed, false);
  await response.body.cancel();
  await eventually(() => backend.isClosed && events.length === 1);
  assert.equal(events[0].outcome, "abandoned");
});

test("in Responses, reasoning in the middle of a text follows the whole message", async () => {
  const think = data({ choices: [{ index: 0, delta: { reasoning_content: "Hm." } }] });
  const proxy = scripted([() => new Response(say("It is") + think + say(" snowing.") + END)]);
  const response = await proxy.post("/v1/responses", { model: "m", stream: true, input: ASK });
  const { output } = eventsIn(await response.text()).at(-1).response;
  assert.deepEqual(
    output.map(({ type, content }) => `${type}: ${content[0].text}`),
    ["message: It is snowing.", "reasoning: Hm."],
  );
});
