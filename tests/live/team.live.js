// A team's proxy on real servers: it finds out what each is, lets in only those with a key, and keeps Ollama's window.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { freePort, startCommand, started } from "../js/node/support.js";
import { eventually, sdks, WAYS } from "../js/proxy/support.js";
import { home, program } from "./install.js";

const { LLMEND_GGUF, LLMEND_LLAMA_URL, LLMEND_LLAMA_ROUTER_URL, LLMEND_OLLAMA_URL, LLMEND_OLLAMA_MODEL } = process.env;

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

test("a managed Ollama keeps the window of OLLAMA_CONTEXT_LENGTH", { skip: !LLMEND_GGUF }, async (t) => {
  const backendPort = await freePort();
  const url = `http://127.0.0.1:${backendPort}`;
  const settings = { OLLAMA_HOST: url, OLLAMA_MODELS: join(home, "models"), OLLAMA_CONTEXT_LENGTH: "8192" };
  const env = { ...process.env, ...settings, HOME: home, OLLAMA_NO_CLOUD: "1" };
  const daemon = spawn(program("ollama"), ["serve"], { env, stdio: "ignore" });
  t.after(() => daemon.kill() && once(daemon, "exit"));
  await eventually(() => fetch(url).catch(() => false));

  const options = { backend: "ollama", model: LLMEND_OLLAMA_MODEL, backendPort };
  const loadedWindow = async () => (await (await fetch(`${url}/api/ps`)).json()).models[0].context_length;
  // Each finds the model loaded with the window of the one before.
  for (const [budget, window] of [
    [{ budgetMode: "manual", budgetTokens: 1024 }, 1024],
    [{ budgetMode: "forge-fast" }, 4096],
    [{}, 8192],
  ]) {
    const proxy = await started(t, { ...options, ...budget });
    await WAYS[0].ask(sdks(proxy.url), { tools: undefined, max_tokens: 2 });
    const usage = await (await fetch(`${proxy.url}/llmend/usage`)).json();
    assert.deepEqual([usage.context_window_tokens, await loadedWindow()], [window, window]);
  }
});
