import assert from "node:assert/strict";
import { test } from "node:test";
import { asFunction, OSLO, pairs, scripted, tagged, WAYS, WEATHER } from "./support.js";

const bearer = (key) => ({ authorization: `Bearer ${key}` });

test("a caller's key stays at the proxy, with a backend key or without", async () => {
  for (const [options, expected] of [
    [{}, {}],
    [{ backendApiKey: "backend" }, bearer("backend")],
    [{ backendApiKey: "backend", backend: "anthropic" }, { "x-api-key": "backend" }],
  ]) {
    const proxy = scripted([tagged(...OSLO)], { apiKey: ["other", "client-key name=ada"], ...options });
    for (const { ask } of WAYS) assert.deepEqual(pairs(await ask(proxy)), [OSLO]);
    for (const { headers } of proxy.requests) {
      const credentials = Object.entries(headers).filter(([name]) => /authorization|key/.test(name));
      assert.deepEqual(Object.fromEntries(credentials), expected);
    }
    assert.deepEqual(new Set(proxy.events.map(({ caller }) => caller)), new Set(["ada"]));
    assert.doesNotMatch(JSON.stringify(proxy.events), /client-key/);
  }
});

test("only a whole key opens the proxy, in either header", async () => {
  const { chat, events, requests } = scripted(["Fine."], { apiKey: ["secret:a=b==", "c2VjcmV0= name=bo"] });
  for (const [headers, status, caller] of [
    [bearer("secret:a=b=="), 200],
    [{ authorization: "bearer  c2VjcmV0=" }, 200, "bo"],
    [{ ...bearer("c2VjcmV0="), "x-api-key": "meant-for-anthropic" }, 200, "bo"],
    [{ ...bearer("stale"), "x-api-key": "c2VjcmV0=" }, 200, "bo"],
    ...["", "secret", "a=b==", "b==", "secret:a=b===", "SECRET:a=b==", "bo", "c2VjcmV0= name=bo"].map((key) => [
      bearer(key),
      401,
    ]),
  ]) {
    const response = await chat({}, headers);
    assert.deepEqual([response.status, events.at(-1).caller], [status, caller], JSON.stringify(headers));
    assert.doesNotMatch((await response.text()) + JSON.stringify([events, requests]), /secret|c2Vj|meant|stale/i);
  }
});

test("a missing or wrong key is a 401 in the caller's shape, before the body is read", async () => {
  const { fetch, requests } = scripted(["Fine."], { apiKey: "right" });
  for (const path of ["/v1/chat/completions", "/v1/messages", "/v1/messages/count_tokens", "/v1/responses"]) {
    for (const headers of [{}, bearer("wrong")]) {
      const request = new Request(`http://proxy.test${path}`, { method: "POST", headers, body: "{}" });
      const response = await fetch(request);
      const { type, error } = await response.json();
      assert.deepEqual(
        [response.status, type, error.type, request.bodyUsed],
        [401, path.includes("messages") ? "error" : undefined, "authentication_error", false],
      );
    }
  }
  assert.equal(requests.length, 0);
});

test("only liveness and a preflight need no key", async () => {
  const { fetch, get } = scripted(["Fine."], { apiKey: "right", corsOrigin: "https://app.test" });
  for (const path of ["/llmend/health", "/forge/health"]) assert.equal((await get(path)).status, 200);
  assert.equal((await fetch("http://proxy.test/llmend/health", { method: "HEAD" })).status, 200);
  const headers = { origin: "https://app.test" };
  assert.equal((await fetch("http://proxy.test/v1/messages", { method: "OPTIONS", headers })).status, 204);
  for (const path of ["/llmend/usage", "/forge/usage", "/llmend/metrics", "/health", "/v1/models", "/props", "/"]) {
    const response = await get(path, headers);
    assert.deepEqual([response.status, response.headers.get("access-control-allow-origin")], [401, headers.origin]);
  }
  assert.equal((await get("/llmend/metrics", bearer("right"))).status, 200);
});

test("a key that is empty or unclear is an error that does not repeat it", () => {
  const unclear = ["ada secret", "secret ada", "name=ada secret", "secret,secret", '"secret"', "sécret"];
  for (const apiKey of ["", " ", " name=ada", [], [undefined], ["secret", ""], null, 7, ...unclear]) {
    assert.throws(
      () => scripted([], { apiKey }),
      ({ name, message }) => name === "TypeError" && /^`apiKey` must/.test(message) && !/cret/.test(message),
    );
  }
});

test("no key is in an event, whether the model repeats it or a client puts it in the wrong place", async () => {
  for (const [options, said] of [
    [{ apiKey: ["caller-secret", "other-secret"], backendApiKey: "backend-secret" }, "other-secret backend-secret"],
    [{}, "caller-secret"],
  ]) {
    const { chat, get, events } = scripted([tagged("get_weather", { city: said })], { verbose: true, ...options });
    await chat({ model: "caller-secret", tools: [asFunction(WEATHER)] }, bearer("caller-secret"));
    await get("/caller-secret/v1/models", bearer("caller-secret"));
    assert.match(events[0].notes[0].detail, /\[redacted\]/);
    assert.equal(events[1].route, "/[redacted]/v1/models");
    assert.doesNotMatch(JSON.stringify(events), /secret/);
  }
});

test("usage and stored items belong to a key, or to the keys of one name", async () => {
  const apiKey = ["first", "second", "old name=ada", "new name=ada"];
  for (const [owner, other, isShared] of [
    ["first", "first", true],
    ["first", "second", false],
    ["old", "new", true],
  ]) {
    const { post, get } = scripted(["Fine."], { apiKey, budgetTokens: 100 });
    const respond = (key, input) => post("/v1/responses", { model: "m", input }, bearer(key));
    const [{ id }] = (await (await respond(owner, "Hi")).json()).output;
    const usage = await get("/llmend/usage", bearer(other));
    const reference = await respond(other, [
      { type: "item_reference", id },
      { role: "user", content: "And?" },
    ]);
    assert.deepEqual([usage.status === 200, reference.ok], [isShared, isShared]);
  }
});

test("a caller's key in the query of a forwarded route stays at the proxy", async () => {
  const urls = [];
  const fetch = (url) => urls.push(url) && Response.json({});
  const { get } = scripted([], { apiKey: "a+b=", fetch });
  for (const key of ["a+b=", "a%2Bb%3D"]) await get(`/v1/models?key=${key}&limit=5`, bearer("a+b="));
  assert.deepEqual(
    urls.map((url) => new URL(url).search),
    ["?limit=5", "?limit=5"],
  );
});
