import { once } from "node:events";
import { createServer } from "node:http";
import Anthropic from "@anthropic-ai/sdk";
import { createProxy } from "llmend/proxy";
import OpenAI from "openai";
import { inPieces } from "../client/support.js";
import { bodyOf, SIDE_ROUTES } from "./model.js";

export const WEATHER = {
  name: "get_weather",
  description: "The weather in a city",
  parameters: {
    type: "object",
    properties: { city: { type: "string" }, days: { type: "integer" } },
    required: ["city"],
    additionalProperties: false,
  },
};
export const CLOCK = { name: "get_time", parameters: { type: "object", properties: {} } };
export const OSLO = ["get_weather", { city: "Oslo" }];
export const ASK = [{ role: "user", content: "Weather in Oslo?" }];
export const asFunction = (tool) => ({ type: "function", function: tool });
export const tagged = (name, args) => `<tool_call>\n${JSON.stringify({ name, arguments: args })}\n</tool_call>`;
export const encode = (text) => new TextEncoder().encode(text);

/** A proxy whose backend gives the replies in turn, and then the last again. A function makes its own Response. */
export function scripted(replies, options = {}, routes = SIDE_ROUTES) {
  const [requests, events] = [[], []];
  const backend = async (url, init) => {
    const { pathname: path } = new URL(url);
    const request = { url, path, headers: init.headers, text: init.body, body: init.body && JSON.parse(init.body) };
    const reply = routes[path] ?? replies[Math.min(requests.push(request), replies.length) - 1];
    if (typeof reply === "function") return reply(request, init);
    return path in routes ? Response.json(reply) : inPieces(bodyOf(reply, path, request.body.stream).map(encode))();
  };
  const onEvent = (event) => events.push(event);
  const { fetch } = createProxy({ backendUrl: "http://model.test", fetch: backend, onEvent, ...options });
  const post = (path, body, headers, signal) =>
    fetch(`http://proxy.test${path}`, {
      method: "POST",
      body: typeof body === "string" ? body : JSON.stringify(body),
      headers,
      signal,
    });
  const chat = (body, ...rest) => post("/v1/chat/completions", { model: "m", messages: ASK, ...body }, ...rest);
  const get = (path, headers) => fetch(`http://proxy.test${path}`, { headers });
  return { fetch, post, chat, get, requests, events, ...sdks("http://proxy.test", fetch) };
}

export function sdks(url, fetch) {
  const options = { apiKey: "client-key", authToken: null, maxRetries: 0, fetch };
  return {
    openai: new OpenAI({ ...options, baseURL: `${url}/v1` }),
    anthropic: new Anthropic({ ...options, baseURL: url }),
  };
}

const FINISH = { end_turn: "stop", tool_use: "tool_calls", max_tokens: "length", max_output_tokens: "length" };

/** Each SDK's way to ask, whole or through its stream helper. `history` continues from the reply with a result. */
const PROTOCOLS = {
  async chat({ openai }, { tools, choice, schema, messages, ...rest }, isStreamed) {
    const params = {
      messages,
      tools: tools?.map(asFunction),
      tool_choice: choice?.name ? asFunction(choice) : choice,
      response_format: schema && { type: "json_schema", json_schema: { name: "reply", schema } },
      ...rest,
    };
    const { completions } = openai.chat;
    // With a schema, the helper would parse the text and throw at `length`.
    const raw = await (isStreamed ? completions.stream(params).finalChatCompletion() : completions.create(params));
    const [{ message, finish_reason }] = raw.choices;
    const calls = (message.tool_calls ?? []).map(({ id, function: call }) => ({
      id,
      name: call.name,
      args: JSON.parse(call.arguments),
    }));
    const results = (content) => calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content }));
    const history = (content) => [...messages, message, ...results(content)];
    const usage = [raw.usage?.prompt_tokens, raw.usage?.completion_tokens];
    return { raw, text: message.content ?? "", calls, finish: finish_reason, usage, history };
  },

  async messages({ anthropic }, { tools, choice, schema, messages, ...rest }, isStreamed) {
    const params = {
      messages,
      max_tokens: 100,
      tools: tools?.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
      tool_choice: choice && (choice.name ? { type: "tool", ...choice } : { type: choice.replace("required", "any") }),
      output_config: schema && { format: { type: "json_schema", schema } },
      ...rest,
    };
    const raw = await (isStreamed
      ? anthropic.messages.stream(params).finalMessage()
      : anthropic.messages.create(params));
    const of = (kind) => raw.content.filter(({ type }) => type === kind);
    const calls = of("tool_use").map(({ id, name, input }) => ({ id, name, args: input }));
    const results = (content) => calls.map(({ id }) => ({ type: "tool_result", tool_use_id: id, content }));
    const history = (text) => [
      ...messages,
      { role: "assistant", content: raw.content },
      { role: "user", content: results(text) },
    ];
    const text = of("text").reduce((all, block) => all + block.text, "");
    return {
      raw,
      text,
      calls,
      finish: FINISH[raw.stop_reason],
      usage: [raw.usage.input_tokens, raw.usage.output_tokens],
      history,
    };
  },

  async responses({ openai }, { tools, choice, schema, messages, max_tokens, ...rest }, isStreamed) {
    const params = {
      input: messages,
      max_output_tokens: max_tokens,
      tools: tools?.map((tool) => ({ type: "function", ...tool })),
      tool_choice: choice?.name ? { type: "function", ...choice } : choice,
      text: schema && { format: { type: "json_schema", name: "reply", schema } },
      ...rest,
    };
    const raw = await (isStreamed ? openai.responses.stream(params).finalResponse() : openai.responses.create(params));
    const of = (kind) => raw.output.filter(({ type }) => type === kind);
    const calls = of("function_call").map((call) => ({
      id: call.call_id,
      name: call.name,
      args: JSON.parse(call.arguments),
    }));
    const results = (output) => calls.map(({ id }) => ({ type: "function_call_output", call_id: id, output }));
    const history = (output) => [...messages, ...raw.output, ...results(output)];
    const text = of("message").reduce((all, item) => all + item.content[0].text, "");
    const finish = FINISH[raw.incomplete_details?.reason] ?? (calls.length > 0 ? "tool_calls" : "stop");
    return { raw, text, calls, finish, usage: [raw.usage?.input_tokens, raw.usage?.output_tokens], history };
  },
};

/** The three protocols, each whole and streamed. */
export const WAYS = Object.entries(PROTOCOLS).flatMap(([protocol, ask]) =>
  [false, true].map((isStreamed) => ({
    protocol,
    isStreamed,
    name: `${protocol}, ${isStreamed ? "streamed" : "whole"}`,
    ask: (clients, request) =>
      ask(clients, { model: "m", messages: ASK, tools: [WEATHER, CLOCK], ...request }, isStreamed),
  })),
);

export const pairs = ({ calls }) => calls.map(({ name, args }) => [name, args]);

/** The JSON of each event in the text of a stream. */
export const eventsIn = (text) => Array.from(text.matchAll(/^data: (\{.*)$/gm), ([, json]) => JSON.parse(json));

/** A backend's streamed reply that the test writes by hand. */
export function heldStream() {
  const held = { isCancelled: false };
  const body = new ReadableStream({
    start: (controller) => Object.assign(held, { controller, send: (text) => controller.enqueue(encode(text)) }),
    cancel: () => Object.assign(held, { isCancelled: true }),
  });
  return Object.assign(held, { reply: () => new Response(body) });
}

/** Reads a stream until its text so far matches. */
export function reading(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  const until = async (pattern) => {
    while (!pattern?.test(text)) {
      const { done, value } = await reader.read();
      if (done) break;
      text += value;
    }
    return text;
  };
  return { until, cancel: () => reader.cancel() };
}

export async function eventually(holds) {
  for (
    const deadline = Date.now() + 20_000;
    !(await holds());
    await new Promise((resolve) => setTimeout(resolve, 10))
  ) {
    if (Date.now() > deadline) throw new Error(`It never came true: ${holds}`);
  }
}

/** Serves on a free port of the loopback interface until the test ends. */
export async function listen(t, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return { port: server.address().port, url: `http://127.0.0.1:${server.address().port}` };
}
