// Habits of real servers that would break a loop. Each test first shows the habit with no proxy in between.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, test } from "node:test";
import { createProxy } from "llmend/proxy";
import { z } from "zod";
import { freePort, startCommand } from "../js/node/support.js";
import { asFunction, eventually, pairs, sdks, WAYS } from "../js/proxy/support.js";
import { home, program } from "./install.js";
import { template } from "./servers.js";
import { GET_WEATHER } from "./support.js";

const { LLMEND_GGUF, LLMEND_OLLAMA_URL: backendUrl, LLMEND_OLLAMA_MODEL: model } = process.env;
const user = (content) => ({ role: "user", content });
const post = (url, body, method = "POST") => fetch(url, { method, body: JSON.stringify(body) });
const direct = (body) => post(`${backendUrl}/v1/chat/completions`, { model, max_tokens: 48, temperature: 0, ...body });

describe("Ollama", { skip: !LLMEND_GGUF }, () => {
  /** The test model with other settings, until the test ends. */
  async function variant(t, name, settings) {
    assert.ok((await post(`${backendUrl}/api/create`, { model: name, from: model, stream: false, ...settings })).ok);
    t.after(async () => {
      // Ollama lists loaded weights under the name that loaded them, and other tests look for their own.
      await post(`${backendUrl}/api/generate`, { model: name, keep_alive: 0 });
      await post(`${backendUrl}/api/delete`, { model: name }, "DELETE");
    });
    return name;
  }

  function proxied() {
    const [events, sent] = [[], []];
    const send = (url, init) => sent.push(JSON.parse(init.body)) && fetch(url, init);
    const proxy = createProxy({ backend: "ollama", backendUrl, fetch: send, onEvent: (event) => events.push(event) });
    return { events, sent, ...sdks("http://proxy.test", proxy.fetch) };
  }

  // This one is not shown with no proxy, since that would take the server down.
  test("a JSON format with an email address is answered", async () => {
    const schema = z.toJSONSchema(z.object({ email: z.email() }));
    const { choices } = await proxied().openai.chat.completions.create({
      model,
      max_tokens: 48,
      temperature: 0,
      messages: [user("Give the address alice@example.com as JSON.")],
      response_format: { type: "json_schema", json_schema: { name: "contact", schema } },
    });
    assert.deepEqual(JSON.parse(choices[0].message.content), { email: "alice@example.com" });
  });

  test("a prompt that is too long is an error, with no flag but the URL", async (t) => {
    const small = await variant(t, "small-window", { parameters: { num_ctx: 256 } });
    const { url } = await startCommand(t, ["--backend-url", backendUrl]);
    const turn = [user("1 2 3 ".repeat(10)), { role: "assistant", content: "Yes." }];
    for (const messages of [[user("1 2 3 ".repeat(200))], [...Array(20).fill(turn).flat(), user("Hi")]]) {
      const { usage } = await (await direct({ model: small, messages, max_tokens: 1 })).json();
      assert.ok(usage.prompt_tokens <= 256);
      for (const { ask } of WAYS) {
        await assert.rejects(ask(sdks(url), { model: small, messages, tools: undefined }), /prompt is too long/);
      }
    }
  });

  test("a call that its parser refuses is asked for again, in a stream too", async (t) => {
    // This parser wants XML, and the model writes JSON.
    const xml = await variant(t, "xml-parser", { parser: "qwen3-coder" });
    const example = (city) => [
      user(`What is the weather in ${city}?`),
      {
        role: "assistant",
        content: `Let me see.\n<tool_call>\n{"name": "get_weather", "arguments": {"city": "${city}"}}\n</tool_call>`,
      },
    ];
    const request = {
      model: xml,
      messages: [...example("Oslo"), ...example("Rome"), user("What is the weather in Paris?")],
    };
    const tools = [asFunction(GET_WEATHER)];
    assert.equal((await direct({ ...request, tools })).status, 500);
    assert.doesNotMatch(await (await direct({ ...request, tools, stream: true })).text(), /error|tool_calls|DONE/);
    for (const { ask } of WAYS) {
      const proxy = proxied();
      const reply = await ask(proxy, {
        ...request,
        tools: [GET_WEATHER],
        choice: "required",
        temperature: 0,
        max_tokens: 48,
      });
      assert.deepEqual(pairs(reply), [["get_weather", { city: "Paris" }]]);
      await eventually(() => proxy.events[0]?.notes[0].reason === "unreadable-call");
    }
  });

  test("the model is shown what is behind `$ref` and `oneOf`", async () => {
    const address = z.object({ street: z.string() }).meta({ id: "Address" });
    const by = z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("courier") }),
      z.object({ kind: z.literal("post") }),
    ]);
    const ship = { name: "ship", parameters: z.toJSONSchema(z.object({ to: address, by })) };
    const shown = async (body) => {
      const { _debug_info } = await (
        await post(`${backendUrl}/api/chat`, { ...body, _debug_render_only: true })
      ).json();
      const { properties } = JSON.parse(_debug_info.rendered_template.match(/^\{"name":"ship".*/m)[0]).parameters;
      return JSON.stringify(properties);
    };
    const proxy = proxied();
    await WAYS[0].ask(proxy, { model, tools: [ship], max_tokens: 1 });
    assert.doesNotMatch(await shown({ ...proxy.sent[0], tools: [asFunction(ship)] }), /street|courier/);
    assert.match(await shown(proxy.sent[0]), /^(?=.*street).*courier/);
  });

  test("an effort does not stop a model that cannot think", async () => {
    assert.equal((await direct({ messages: [user("Hi")], reasoning_effort: "medium" })).status, 400);
    const { openai, sent } = proxied();
    for (const input of ["Hi", "Hello"]) {
      assert.ok(
        (await openai.responses.create({ model, input, max_output_tokens: 4, reasoning: { effort: "medium" } }))
          .output_text,
      );
    }
    assert.deepEqual(
      sent.map(({ think }) => think),
      ["medium", undefined, undefined],
    );
  });

  test("logprobs come as they do from its OpenAI route", async () => {
    const request = { model, messages: [user("Hi")], max_tokens: 3, temperature: 0, logprobs: true, top_logprobs: 2 };
    const tokens = ({ choices }) => choices[0].logprobs.content.map((it) => [it.token, it.top_logprobs.length]);
    assert.deepEqual(
      tokens(await proxied().openai.chat.completions.create(request)),
      tokens(await (await direct(request)).json()),
    );
  });
});

test("llama-server with a template as strict as Mistral's takes an interrupted agent", {
  skip: !LLMEND_GGUF,
}, async (t) => {
  const [strict, port] = [join(home, "strict.jinja"), await freePort()];
  writeFileSync(strict, ["strict-checks.jinja", "tools.jinja"].map((name) => readFileSync(template(name))).join(""));
  const flags = ["--backend", "llamaserver", "--gguf", LLMEND_GGUF, "--backend-port", port, "--extra-flags", "-t", 1];
  const env = { ...process.env, PATH: dirname(program("llama.cpp", "llama-server")) + delimiter + process.env.PATH };
  const { url, lines } = await startCommand(t, [...flags, "--chat-template-file", strict], { env });
  const messages = [
    user("What is the weather in Oslo?"),
    { role: "assistant", content: [{ type: "tool_use", id: "toolu_1", name: "get_weather", input: { city: "Oslo" } }] },
    user([
      { type: "tool_result", tool_use_id: "toolu_1", content: "Snow" },
      { type: "text", text: "No, in Paris." },
    ]),
  ];
  const ask = (at) => WAYS[2].ask(sdks(at), { messages, tools: [GET_WEATHER], temperature: 0, max_tokens: 48 });
  await assert.rejects(ask(`http://127.0.0.1:${port}`), /Jinja Exception/);
  assert.ok((await ask(url)).usage[1] > 0);
  await eventually(() => lines.some((line) => line.includes("adapted=short-call-ids adapted=alternating-turns")));
});
