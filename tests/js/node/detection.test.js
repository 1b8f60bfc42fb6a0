import assert from "node:assert/strict";
import { test } from "node:test";
import { bodyOf } from "../proxy/model.js";
import { listen, sdks, WAYS } from "../proxy/support.js";
import { freePort, startCommand, started } from "./support.js";

const models = (...owners) => ({ "/v1/models": { data: owners.map((owned_by) => ({ id: "served", owned_by })) } });
const PROPS = { "/props": { default_generation_settings: { n_ctx: 2048 } } };
const VERSION = { "/api/version": { version: "0.12.3" } };

/** A backend with these routes, where a number is a status. `*` is any other route. */
async function serving(t, routes) {
  const requests = [];
  const { url } = await listen(t, (request, response) => {
    requests.push(request);
    const answer = routes[request.url] ?? routes["*"] ?? 404;
    if (typeof answer === "number") response.writeHead(answer, { location: "/elsewhere" }).end();
    else response.end(typeof answer === "string" ? answer : JSON.stringify(answer));
  });
  return { url, requests };
}

async function detecting(t, options) {
  const found = [];
  const { url } = await started(t, { ...options, onDetect: (backend) => found.push(backend) });
  return { url, found };
}

for (const [name, expected, routes, options] of [
  ["llama-server", "llamaserver", { ...models("llamacpp"), ...PROPS, ...VERSION }],
  ["llama-server that wants a key", "llamaserver", { ...models("llamacpp"), "*": 401 }],
  ["a gateway that passes on only llama-server's /v1", "openai", models("llamacpp")],
  ["Ollama", "ollama", { "/v1/models": { data: null }, ...VERSION }],
  ["vLLM", "vllm", models("vllm")],
  ["vLLM with an adapter", "openai", models("vllm", "vllm")],
  ["vLLM in prompt mode", "openai", models("vllm"), { backendCapability: "prompt" }],
  ["KoboldCpp", "openai", { ...models("koboldcpp"), ...PROPS, ...VERSION }],
  ["LM Studio", "openai", { ...models("organization_owner"), "*": { error: "Unexpected endpoint or method." } }],
  ["a gateway that forbids all but /v1", "openai", { ...models("system"), "*": 403 }],
  ["a redirect", "openai", { ...models("system"), "*": 307, "/elsewhere": PROPS["/props"] }],
]) {
  test(`${name} is taken for "${expected}"`, async (t) => {
    const { url, requests } = await serving(t, routes);
    const { found } = await detecting(t, { backendUrl: `${url}/v1`, backendApiKey: "backend-key", ...options });
    assert.deepEqual(found, [expected]);
    assert.deepEqual(
      requests.map(({ headers }) => headers.authorization),
      Array(3).fill("Bearer backend-key"),
    );
  });
}

test("Anthropic is known by its host, and a backend that is named is not asked", async (t) => {
  const fetch = t.mock.fn();
  assert.deepEqual((await detecting(t, { backendUrl: "https://api.anthropic.com/v1", fetch })).found, ["anthropic"]);
  assert.deepEqual((await detecting(t, { backendUrl: "http://model.test", backend: "openai", fetch })).found, []);
  assert.equal(fetch.mock.callCount(), 0);
});

const CHAT = { "/v1/chat/completions": bodyOf("Fine.", "/v1/chat/completions", false)[0] };

test("a backend that is still loading is detected before the first request that reaches it", async (t) => {
  const routes = { "*": 503 };
  const backend = await serving(t, routes);
  const { url, found } = await detecting(t, { backendUrl: backend.url });
  const ask = () => WAYS[0].ask(sdks(url));
  await assert.rejects(ask(), { status: 502 });
  assert.deepEqual(found, []);
  Object.assign(routes, models("vllm"), CHAT, { "*": 404 });
  // Only for vLLM does the proxy put the served model in the place of the request's.
  for (const { raw } of await Promise.all([ask(), ask()])) assert.equal(raw.model, "served");
  assert.deepEqual(found, ["vllm"]);
});

const OLLAMA = { ...models("library"), ...VERSION, "/api/chat": bodyOf("Fine.", "/api/chat", false)[0] };

test("an answer that may change decides nothing, and the next request asks again", async (t) => {
  const everywhere = [404, 401, 429, 500, 530, "<!doctype html>"].map((answer) => ({ "*": answer }));
  for (const routes of [...everywhere, { ...OLLAMA, "/api/version": 503 }]) {
    const backend = await serving(t, routes);
    const { url, found } = await detecting(t, { backendUrl: backend.url });
    Object.assign(routes, OLLAMA, { "*": 404 });
    await WAYS[0].ask(sdks(url));
    assert.deepEqual([found, backend.requests.at(-1).url], [["ollama"], "/api/chat"]);
  }
});

test("a backend that wants the caller's key is asked with it", async (t) => {
  const backend = await listen(t, ({ url, headers }, response) => {
    response.writeHead(headers.authorization ? (OLLAMA[url] ? 200 : 404) : 401);
    response.end(headers.authorization && (url === "/api/chat" ? OLLAMA[url] : JSON.stringify(OLLAMA[url])));
  });
  const { url, found } = await detecting(t, { backendUrl: backend.url });
  assert.deepEqual(found, []);
  await WAYS[0].ask(sdks(url));
  assert.deepEqual(found, ["ollama"]);
});

test("a backend that serves requests and does not say what it is, is asked ever more rarely", async (t) => {
  const routes = { ...CHAT };
  const backend = await serving(t, routes);
  const { url, found } = await detecting(t, { backendUrl: backend.url });
  for (let turn = 0; turn < 32; turn += 1) await WAYS[0].ask(sdks(url));
  // At the start, and after 0, 1, 2, 4, 8 and 16 replies.
  assert.deepEqual([found, backend.requests.filter(({ url }) => url === "/v1/models").length], [[], 7]);
  Object.assign(routes, OLLAMA);
  await WAYS[0].ask(sdks(url));
  assert.deepEqual(found, ["ollama"]);
});

test("the command says what it found, and starts even if the backend is down or silent", async (t) => {
  for (const [url, pattern] of [
    [(await serving(t, VERSION)).url, /^Detected the backend: ollama\./],
    [`http://127.0.0.1:${await freePort()}`, /not answering yet/],
    [(await listen(t, () => {})).url, /not answering yet/],
  ]) {
    assert.match((await startCommand(t, ["--backend-url", url])).lines[0], pattern);
  }
});
