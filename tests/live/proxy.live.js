// The packed command, between the real SDKs and real servers.
import assert from "node:assert/strict";
import { once } from "node:events";
import { basename, delimiter, dirname, join } from "node:path";
import { describe, test } from "node:test";
import { startCommand } from "../js/node/support.js";
import { eventually, pairs, sdks, WAYS } from "../js/proxy/support.js";
import { emptyProject, installTarball } from "../package/support.js";
import { program } from "./install.js";
import { freePort, template } from "./servers.js";
import { GET_WEATHER } from "./support.js";

const { LLMEND_GGUF, LLMEND_LLAMA_URL, LLMEND_OLLAMA_URL, LLMEND_OLLAMA_MODEL } = process.env;
const project = emptyProject();
installTarball(project);
const command = join(project, "node_modules/llmend/pkg/cli.js");

const QUESTION = { role: "user", content: "What is the weather in Paris?" };
const SETTINGS = { tools: [GET_WEATHER], temperature: 0, max_tokens: 48 };
const PARIS = ["get_weather", { city: "Paris" }];

/** A small model calls tools far more readily once it has seen itself do so. */
const EXAMPLE = {
  chat: [
    {
      role: "assistant",
      content: "",
      tool_calls: [{ id: "a", type: "function", function: { name: "get_weather", arguments: '{"city":"Oslo"}' } }],
    },
    { role: "tool", tool_call_id: "a", content: "Snow" },
  ],
  messages: [
    { role: "assistant", content: [{ type: "tool_use", id: "a", name: "get_weather", input: { city: "Oslo" } }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: "Snow" }] },
  ],
  responses: [
    { type: "function_call", call_id: "a", name: "get_weather", arguments: '{"city":"Oslo"}' },
    { type: "function_call_output", call_id: "a", output: "Snow" },
  ],
};
const conversation = (protocol) => [
  { role: "user", content: "What is the weather in Oslo?" },
  ...EXAMPLE[protocol],
  { role: "assistant", content: "The weather in Oslo is snow." },
  QUESTION,
];

async function toolLoops(t, url, model = "any") {
  for (const { name, ask, protocol } of WAYS) {
    await t.test(name, async () => {
      const first = await ask(sdks(url), { ...SETTINGS, model, messages: conversation(protocol) });
      assert.deepEqual(pairs(first), [PARIS]);
      const second = await ask(sdks(url), { ...SETTINGS, model, messages: first.history("Hail") });
      assert.match(second.text, /hail/i);
      assert.ok(second.usage[0] > first.usage[0] && first.usage[1] > 0);
    });
  }
}

const withPath = (...folders) => ({
  ...process.env,
  PATH: [...folders.map(dirname), process.env.PATH].join(delimiter),
});

test("a tool loop on a llama-server that the proxy starts and stops", { skip: !LLMEND_GGUF }, async (t) => {
  const port = await freePort();
  const flags = [
    "--backend",
    "llamaserver",
    "--gguf",
    LLMEND_GGUF,
    "--backend-port",
    port,
    "--budget-mode",
    "manual",
    "--budget-tokens",
    1024,
  ];
  const extra = ["--extra-flags", "-t", 1, "--chat-template-file", template("tools.jinja")];
  const env = withPath(program("llama.cpp", "llama-server"));
  const { url, child } = await startCommand(t, [...flags, ...extra], { command, env });
  await toolLoops(t, url);

  const usage = await (await fetch(`${url}/llmend/usage`)).json();
  assert.deepEqual([usage.context_window_tokens, usage.model], [1024, basename(LLMEND_GGUF)]);
  const { anthropic } = sdks(url);
  const long = { model: "any", messages: [{ role: "user", content: "1 2 3 ".repeat(300) }] };
  // An estimate would be 450.
  assert.ok((await anthropic.messages.countTokens(long)).input_tokens > 1500);
  await assert.rejects(anthropic.messages.create({ ...long, max_tokens: 1 }), {
    status: 400,
    message: /prompt is too long/,
  });
  child.kill();
  assert.deepEqual(await once(child, "exit"), [0, null]);
  await assert.rejects(fetch(`http://127.0.0.1:${port}/health`));
});

describe("Ollama", { skip: !LLMEND_OLLAMA_URL }, () => {
  test("a tool loop on one that is running", async (t) => {
    const { url } = await startCommand(t, ["--backend", "ollama", "--backend-url", LLMEND_OLLAMA_URL], { command });
    await toolLoops(t, url, LLMEND_OLLAMA_MODEL);
    assert.equal((await (await fetch(`${url}/llmend/usage`)).json()).context_window_source, "backend_metadata");
  });

  test("a tool loop when it is managed, after which the model is unloaded", { skip: !LLMEND_GGUF }, async (t) => {
    const flags = [
      "--backend",
      "ollama",
      "--model",
      LLMEND_OLLAMA_MODEL,
      "--backend-port",
      new URL(LLMEND_OLLAMA_URL).port,
    ];
    const { url, child } = await startCommand(t, flags, { command, env: withPath(program("ollama")) });
    await toolLoops(t, url);
    const isLoaded = async () =>
      (await (await fetch(`${LLMEND_OLLAMA_URL}/api/ps`)).text()).includes(`"${LLMEND_OLLAMA_MODEL}:`);
    assert.equal(await isLoaded(), true);
    child.kill();
    await once(child, "exit");
    await eventually(async () => !(await isLoaded()));
  });
});

describe("a running llama-server", { skip: !LLMEND_LLAMA_URL }, () => {
  const start = (t, backend) => startCommand(t, ["--backend", backend, "--backend-url", LLMEND_LLAMA_URL], { command });

  test("a tool loop on its Messages route", async (t) => toolLoops(t, (await start(t, "anthropic")).url));

  test("a call that the model writes as text is rescued, and a required call is enforced", async (t) => {
    const { url, lines } = await start(t, "llamaserver");
    const example = (city) => [
      { role: "user", content: `What is the weather in ${city}?` },
      { role: "assistant", content: `\`\`\`json\n{"name": "get_weather", "arguments": {"city": "${city}"}}\n\`\`\`` },
    ];
    const messages = [...example("Oslo"), ...example("Rome"), QUESTION];
    const rescued = await WAYS[3].ask(sdks(url), { ...SETTINGS, messages });
    assert.deepEqual([rescued.text, pairs(rescued)], ["", [PARIS]]);
    await eventually(() => lines.some((line) => line.includes("rescued=get_weather:json-fenced")));
    const chatty = [{ role: "user", content: "Say hello to Paris." }];
    const forced = await WAYS[0].ask(sdks(url), { ...SETTINGS, messages: chatty, choice: { name: "get_weather" } });
    assert.equal(forced.calls[0].name, "get_weather");
  });

  test("JSON comes back valid", async (t) => {
    const schema = {
      type: "object",
      properties: { country: { enum: ["France", "Peru"] } },
      required: ["country"],
      additionalProperties: false,
    };
    const { url } = await start(t, "llamaserver");
    for (const { ask } of WAYS) {
      const messages = [{ role: "user", content: "Which country is Paris in? Answer in JSON." }];
      assert.deepEqual(JSON.parse((await ask(sdks(url), { ...SETTINGS, tools: undefined, messages, schema })).text), {
        country: "France",
      });
    }
  });
});
