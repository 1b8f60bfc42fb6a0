import assert from "node:assert/strict";
import { test } from "node:test";
import { createProxy } from "llmend/proxy";
import { status } from "../client/support.js";
import { ASK, asFunction, encode, scripted, WEATHER } from "./support.js";

const BODY = { model: "m", messages: ASK, input: ASK };
const PATHS = ["/v1/chat/completions", "/v1/messages", "/v1/messages/count_tokens", "/v1/responses"];

async function assertRefused(path, response, expected, pattern) {
  const body = await response.json();
  assert.equal(response.status, expected);
  assert.deepEqual(Object.keys(body), path.startsWith("/v1/messages") ? ["type", "error"] : ["error"]);
  assert.match(body.error.message, pattern);
}

for (const path of PATHS) {
  test(`${path} refuses bad input in its own shape, before the backend hears of it`, async () => {
    const { post, fetch, requests, events } = scripted(["Fine."], { maxBodyBytes: 5000 });
    const endless = new ReadableStream({ pull: (controller) => controller.enqueue(encode(" ".repeat(1000))) });
    const raw = (body) => fetch(`http://proxy.test${path}`, { method: "POST", body, duplex: "half" });
    for (const [response, expected, pattern] of [
      [post(path, '{"model": "m",\n}'), 400, /not valid JSON, at line 1, column 14/],
      [post(path, ""), 400, /not valid JSON/],
      [post(path, "[]"), 400, /JSON object/],
      [raw(new Uint8Array([0xff])), 400, /UTF-8/],
      [post(path, `{"a":${"[".repeat(600)}`), 400, /deeper than the limit of 512/],
      [post(path, { model: "m", messages: "Hi", input: 1 }), 400, /has to be a/],
      [post(path, { ...BODY, tools: {} }), 400, /`tools`/],
      [post(path, { ...BODY, pad: "x".repeat(5000) }), 413, /limit of 5000 bytes/],
      [raw(endless), 413, /limit of 5000 bytes/],
      [post(path, BODY, { "content-encoding": "gzip" }), 415, /compressed/],
      [post(path, BODY, { authorization: "Bearer secret-a", "x-api-key": "secret-b" }), 400, /different credentials/],
      [
        post(path, BODY, [
          ["x-api-key", "secret-a"],
          ["x-api-key", "secret-a"],
        ]),
        400,
        /repeated/,
      ],
      [post(path, BODY, { origin: "https://page.test" }), 403, /--cors-origin/],
      [post(path, BODY, { origin: "http://proxy.test" }), 403, /--cors-origin/],
    ]) {
      await assertRefused(path, await response, expected, pattern);
    }
    assert.equal(requests.length, 0);
    assert.ok(events.every(({ outcome }) => outcome === "refused"));
    assert.doesNotMatch(JSON.stringify(events), /secret/);
  });
}

test("a request that cannot be served gets a status, even if it asks for a stream", async () => {
  const stream = (options, body, routes) => scripted(["Fine."], options, routes).chat({ stream: true, ...body });
  await assertRefused("", await stream({ backend: "ollama" }, { model: undefined }), 400, /no `model`/);
  await assertRefused("", await stream({ backend: "anthropic" }), 401, /needs a key/);
  await assertRefused(
    "",
    await stream({ backend: "vllm" }, {}, { "/v1/models": status(404, "") }),
    502,
    /--backend-url/,
  );
  await assertRefused("", await stream({}, { tools: [{ type: "custom" }] }), 400, /function with a name/);
  const named = { tools: [asFunction(WEATHER)], tool_choice: asFunction({ name: "other" }) };
  await assertRefused("", await stream({}, named), 400, /`tool_choice`/);
  const noTools = { "/props": { chat_template_caps: { supports_tools: false } } };
  const refusal = await stream({ backend: "llamaserver" }, { tools: named.tools }, noTools);
  await assertRefused("", refusal, 400, /--backend-capability prompt/);
});

test("the backend's failures get their statuses, and its raw body goes nowhere", async () => {
  for (const [reply, expected, pattern] of [
    [status(403, { error: { message: "raw" } }), 401, /credential/],
    [status(404, "raw"), 404, /status 404/],
    [status(500, { error: { message: "raw" } }), 502, /status 500/],
    [status(200, "<html>raw"), 502, /HTML/],
    [status(400, { error: { type: "exceed_context_size_error", n_ctx: 99 } }), 400, /prompt is too long.*99 tokens/],
    [() => Promise.reject(Object.assign(new Error("raw"), { code: "ECONNREFUSED" })), 502, /ECONNREFUSED/],
    [() => "raw", 500, /must return a standard Response/],
  ]) {
    const proxy = scripted([reply]);
    const response = await proxy.post("/v1/messages", BODY);
    assert.doesNotMatch((await response.clone().text()) + JSON.stringify(proxy.events), /raw/);
    await assertRefused("/v1/messages", response, expected, pattern);
  }
});

test("one credential reaches the backend, in the header that it reads", async () => {
  const [bearer, key] = [{ authorization: "Bearer t" }, { "x-api-key": "t" }];
  const version = { "anthropic-version": "2023-06-01" };
  const others = { cookie: "c", "anthropic-beta": "b", "anthropic-version": "v" };
  for (const [path, options, headers, expected] of [
    [PATHS[0], {}, { ...bearer, ...others }, bearer],
    [PATHS[0], {}, { authorization: "Basic dA==" }, { authorization: "Basic dA==" }],
    [PATHS[0], {}, { authorization: "Bearer ", "x-api-key": "" }, {}],
    [PATHS[0], { backendApiKey: "t\n" }, { authorization: "Bearer" }, bearer],
    [PATHS[0], { backend: "anthropic" }, { ...bearer, ...others }, { ...key, ...version }],
    [PATHS[1], {}, { ...key, ...others }, bearer],
    [PATHS[1], {}, { ...key, ...bearer }, bearer],
    [PATHS[1], { backend: "anthropic" }, bearer, { ...bearer, ...version }],
    [
      PATHS[1],
      { backend: "anthropic" },
      { ...key, ...bearer, ...others },
      { ...key, "anthropic-beta": "b", "anthropic-version": "v" },
    ],
  ]) {
    const proxy = scripted(["Fine."], options);
    await proxy.post(path, BODY, headers);
    assert.deepEqual(proxy.requests[0].headers, { "content-type": "application/json", ...expected });
  }
  await assertRefused("", await scripted([], { backendApiKey: "t" }).chat({}, bearer), 400, /key of its own/);
});

test("a browser may call only from an origin that is listed", async () => {
  const { fetch, chat, get } = scripted(["Fine."], { corsOrigin: ["https://App.test/"] });
  const allowed = ({ headers }) => headers.get("access-control-allow-origin");
  for (const [origin, expected] of [
    ["https://app.test", "https://app.test"],
    ["https://other.test", null],
    ["null", null],
  ]) {
    const headers = { origin, "access-control-request-headers": "authorization" };
    const preflight = await fetch("http://proxy.test/anything", { method: "OPTIONS", headers });
    assert.deepEqual([preflight.status, allowed(preflight)], [204, expected]);
    for (const response of [await chat({ stream: true }, { origin }), await get("/v1/models", { origin })]) {
      assert.deepEqual([response.status, allowed(response)], [expected ? 200 : 403, expected]);
    }
  }
});

test("side routes are forwarded with their query, under the backend's prefix", async () => {
  const reply = status(503, "loading", { "content-type": "text/plain", "set-cookie": "a" });
  const proxy = scripted([reply], { backendUrl: "http://model.test/api/v1/?k=1", backendPort: 81 }, {});
  for (const path of ["/health", "/v1/health", "/v1/models", "/models", "/props"]) {
    const response = await proxy.get(`${path}?q=2`);
    assert.deepEqual(
      [response.status, await response.text(), [...response.headers]],
      [503, "loading", [["content-type", "text/plain"]]],
    );
    assert.equal(proxy.requests.at(-1).url, `http://model.test:81/api${path}?k=1&q=2`);
  }
  await assertRefused(
    "",
    await scripted([() => Promise.reject(new Error())]).get("/health"),
    502,
    /could not be reached/,
  );
  for (const path of ["/llmend/health", "/forge/health"])
    assert.deepEqual(await (await proxy.get(path)).json(), { status: "ok" });
  for (const path of ["/", PATHS[0], PATHS[1]]) await assertRefused(path, await proxy.get(path), 404, /no such route/);
});

test("the model is the request's, unless the backend has one of its own", async () => {
  for (const [options, model, expected] of [
    [{ model: "flag" }, "asked", "asked"],
    [{ model: "flag" }, undefined, "flag"],
    [{ model: "flag", backend: "vllm" }, "asked", "flag"],
    [{ backend: "vllm" }, "asked", "served"],
  ]) {
    const proxy = scripted(["Fine."], options);
    assert.equal((await (await proxy.chat({ model })).json()).model, expected);
    assert.equal(proxy.requests[0].body.model, expected);
  }
  const lookUps = [status(503, ""), status(200, { data: [{ id: "late" }] })];
  const { chat } = scripted(["Fine."], { backend: "vllm" }, { "/v1/models": () => lookUps.shift()() });
  assert.deepEqual([(await chat({})).status, (await chat({})).status, (await chat({})).status], [502, 200, 200]);
});

test("usage is that of the last main request that was delivered", async () => {
  for (const [options, window, source] of [
    [{ budgetTokens: 110 }, 110, "operator_config"],
    [{ backend: "llamaserver" }, 2048, "backend_metadata"],
  ]) {
    const proxy = scripted(["Fine.", "Fine.", status(500, "")], options);
    assert.equal((await proxy.get("/llmend/usage")).status, 204);
    await proxy.chat({ model: "main" });
    await proxy.chat({ model: "helper" }, { "x-claude-code-agent-id": "a" });
    await proxy.chat({ model: "failed" });
    const { observed_at, ...usage } = await (await proxy.get("/forge/usage")).json();
    const figures = { current_usage_tokens: 11, context_window_tokens: window, usage_percent: 1100 / window };
    assert.deepEqual(usage, { ...figures, model: "main", context_window_source: source });
    assert.ok(Date.now() - Date.parse(observed_at) < 60_000);
  }
  const unknown = scripted(["Fine."]);
  await unknown.chat({});
  assert.equal((await unknown.get("/llmend/usage")).status, 204);
});

test("usage names Claude Code's session, and is each caller's own", async () => {
  const { chat, get } = scripted(["Fine."], { budgetTokens: 110, apiKey: ["a name=ada", "b name=bo"] });
  const usage = (key) => get("/forge/usage", { "x-api-key": key });
  await chat({}, { "x-api-key": "a", "x-claude-code-session-id": "s1" });
  assert.equal((await usage("b")).status, 204);
  await chat({}, { "x-api-key": "b" });
  assert.deepEqual((await (await usage("a")).json()).session, { id: "s1", source: "claude_code" });
  assert.equal("session" in (await (await usage("b")).json()), false);
});

test("tokens are counted by the backend, or else estimated", async () => {
  const count = (reply, content, options) =>
    scripted([reply], options).anthropic.messages.countTokens({ model: "m", messages: [{ role: "user", content }] });
  assert.deepEqual(await count(status(200, { input_tokens: 42 }), "Hi"), { input_tokens: 42 });
  const image = { type: "image", source: { type: "base64", data: "A".repeat(1e6) } };
  const { input_tokens } = await count(status(404, ""), [image, { type: "text", text: "word ".repeat(800) }]);
  assert.ok(input_tokens > 2400 && input_tokens < 2600, `${input_tokens}`);
  await assert.rejects(count(status(401, ""), "Hi", { backend: "anthropic" }), { status: 401 });
});

test("it is a server's handler too, whatever the server passes beside the request", async () => {
  const { fetch } = scripted(["Fine."]);
  const request = new Request("http://proxy.test/v1/responses", { method: "POST", body: JSON.stringify(BODY) });
  assert.equal((await (await fetch(request, { cache: "a binding" })).json()).status, "completed");
});

test("a wrong option is a TypeError that names it", () => {
  const backendUrl = "http://model.test";
  for (const [options, pattern] of [
    [{}, /`backendUrl` is required/],
    [{ backendUrl: "model.test" }, /`backendUrl` must be a URL/],
    [{ backendUrl: "http://user:secret@model.test" }, /no credential; use `backendApiKey`$/],
    [{ backendUrl, gguf: "a" }, /`gguf` is not an option/],
    [{ backendUrl, maxRetries: -1 }, /`maxRetries`/],
    [{ backendUrl, backendTimeout: 0 }, /`backendTimeout`/],
    [{ backendUrl, corsOrigin: "app.test" }, /`corsOrigin`/],
    [{ backendUrl, backend: "vllm", backendCapability: "prompt" }, /`backendCapability`/],
    [{ backendUrl, budgetMode: "forge-fast" }, /`budgetMode`/],
    [{ backendUrl, budgetMode: "manual" }, /`budgetTokens`/],
  ]) {
    assert.throws(() => createProxy(options), { name: "TypeError", message: pattern });
  }
});
