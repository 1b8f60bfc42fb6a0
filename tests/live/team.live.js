// A team's proxy on real servers: it finds out what each is, and lets in only those with a key.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startCommand } from "../js/node/support.js";
import { eventually, sdks, WAYS } from "../js/proxy/support.js";

const { LLMEND_LLAMA_URL, LLMEND_LLAMA_ROUTER_URL, LLMEND_OLLAMA_URL, LLMEND_OLLAMA_MODEL } = process.env;

for (const [name, backendUrl, backend, model] of [
  ["llama-server", LLMEND_LLAMA_URL, "llamaserver", "local"],
  ["llama-server as a router", LLMEND_LLAMA_ROUTER_URL, "llamaserver", "plain"],
  ["Ollama", LLMEND_OLLAMA_URL, "ollama", LLMEND_OLLAMA_MODEL],
]) {
  test(`${name} is detected, and answers a caller with a key`, { skip: !backendUrl }, async (t) => {
    const flags = ["--backend-url", backendUrl, "--api-key", "client-key name=ci", "--log-format", "json"];
    const { url, lines } = await startCommand(t, flags);
    assert.match(JSON.parse(lines[0]).message, new RegExp(`^Detected the backend: ${backend}\\.`));
    assert.equal((await fetch(`${url}/v1/models`)).status, 401);
    for (const { ask } of WAYS) assert.ok((await ask(sdks(url), { model, tools: undefined, max_tokens: 8 })).text);
    await eventually(() => lines.filter((line) => JSON.parse(line).caller === "ci").length === WAYS.length);
  });
}
