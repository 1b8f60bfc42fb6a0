// A model server in each protocol, and every way to hold a stream from one.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import Anthropic from "@anthropic-ai/sdk";
import { jsonSchema, streamText } from "ai";
import { streamText as streamText7 } from "ai7";
import { createClient } from "llmend/runner";
import OpenAI from "openai";
import { data, named } from "../proxy/model.js";
import { listen } from "../proxy/support.js";

// A script is a list of steps: { text }, { reasoning }, { call, name }, { call, piece }, { finish } and { error }.

function chatEvents(script) {
  const chunk = (delta, finish_reason = null) =>
    data({ id: "c", object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] });
  const step = ({ text, reasoning, call: index, name, piece = "", finish, error }) => {
    if (error) return data({ error: { message: error } });
    if (finish)
      return `${chunk({}, finish)}${data({ id: "c", choices: [], usage: { total_tokens: 9 } })}data: [DONE]\n\n`;
    if (index === undefined) return chunk({ content: text ?? null, reasoning_content: reasoning });
    const start = name && { id: `call_${index}`, type: "function" };
    return chunk({ tool_calls: [{ index, ...start, function: { name, arguments: piece } }] });
  };
  return chunk({ role: "assistant", content: "" }) + script.map(step).join("");
}

function messagesEvents(script) {
  const REASONS = { stop: "end_turn", length: "max_tokens", tool_calls: "tool_use", content_filter: "refusal" };
  const start = (index, content_block) => ({ type: "content_block_start", index, content_block });
  const more = (index, delta) => ({ type: "content_block_delta", index, delta });
  const step = ({ text, reasoning, call, name, piece, finish, error }) => {
    if (error) return { type: "error", error: { type: "overloaded_error", message: error } };
    if (reasoning) return more(0, { type: "thinking_delta", thinking: reasoning });
    if (text) return more(1, { type: "text_delta", text });
    if (name) return start(2 + call, { type: "tool_use", id: `toolu_${call}`, name, input: {} });
    if (!finish) return more(2 + call, { type: "input_json_delta", partial_json: piece });
    const delta = { stop_reason: REASONS[finish] };
    return [{ type: "message_delta", delta, usage: { output_tokens: 9 } }, { type: "message_stop" }];
  };
  const opening = [
    { type: "message_start", message: { role: "assistant", content: [], usage: { input_tokens: 1 } } },
    start(0, { type: "thinking", thinking: "" }),
    { type: "ping" },
    start(1, { type: "text", text: "" }),
  ];
  return [...opening, ...script.flatMap(step)].map(named).join("");
}

function responsesEvents(script) {
  const response = (type, rest) => ({ type: `response.${type}`, response: { id: "r", output: [], ...rest } });
  const item = (output_index, item) => ({ type: "response.output_item.added", output_index, item });
  const inItem = (type, output_index, rest) => ({ type: `response.${type}`, output_index, content_index: 0, ...rest });
  const doneCall = ({ call, name }) => {
    const args = script.map((step) => (step.call === call && step.piece) || "").join("") || "{}";
    return inItem("output_item.done", 2 + call, { item: { type: "function_call", name, arguments: args } });
  };
  const step = ({ text, reasoning, call, name, piece, finish, error }) => {
    if (error) return response("failed", { error: { message: error } });
    if (reasoning) return inItem("reasoning_text.delta", 0, { delta: reasoning });
    if (text) return inItem("output_text.delta", 1, { delta: text });
    if (name) return item(2 + call, { type: "function_call", name, arguments: "" });
    if (!finish) return inItem("function_call_arguments.delta", 2 + call, { delta: piece });
    const reason = { length: "max_output_tokens", content_filter: "content_filter" }[finish];
    if (reason) return response("incomplete", { incomplete_details: { reason } });
    return [...script.filter(({ name }) => name).map(doneCall), response("completed")];
  };
  const opening = [
    response("created"),
    item(0, { type: "reasoning", summary: [], content: [{ type: "reasoning_text", text: "" }] }),
    item(1, { type: "message", content: [] }),
    inItem("content_part.added", 1, { part: { type: "output_text", text: "" } }),
  ];
  return [...opening, ...script.flatMap(step)]
    .map((event, sequence_number) => named({ ...event, sequence_number }))
    .join("");
}

const EVENTS = { "/v1/chat/completions": chatEvents, "/v1/messages": messagesEvents, "/v1/responses": responsesEvents };

/** With `staysOpen`, it falls silent after the script. `closed` settles when the connection does. */
export async function serve(t, script, { staysOpen = false } = {}) {
  let onClose;
  const closed = new Promise((resolve) => {
    onClose = resolve;
  });
  const { url } = await listen(t, (request, response) => {
    response.on("close", onClose);
    response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" });
    response[staysOpen ? "write" : "end"](EVENTS[request.url.split("?")[0]](script));
  });
  return { url, closed };
}

const messages = [{ role: "user", content: "Hi" }];
const CHAT = { model: "m", messages };
const MESSAGES = { ...CHAT, max_tokens: 9 };
const RESPONSES = { model: "m", input: "Hi" };
const openai = (url) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "unused" });
const anthropic = (url) => new Anthropic({ baseURL: url, apiKey: "unused" });
const post = (path) => (url, signal) => fetch(`${url}/v1/${path}`, { method: "POST", signal });

/** Each takes the server's URL and a signal of its own. Stopping one closes its connection at once. */
export const STOPPABLE = {
  "OpenAI create": (url, signal) => openai(url).chat.completions.create({ ...CHAT, stream: true }, { signal }),
  "OpenAI stream": (url, signal) => openai(url).chat.completions.stream(CHAT, { signal }),
  "Responses create": (url, signal) => openai(url).responses.create({ ...RESPONSES, stream: true }, { signal }),
  "Responses stream": (url, signal) => openai(url).responses.stream(RESPONSES, { signal }),
  "Anthropic create": (url, signal) => anthropic(url).messages.create({ ...MESSAGES, stream: true }, { signal }),
  "Anthropic stream": (url, signal) => anthropic(url).messages.stream(MESSAGES, { signal }),
  "fetch of Chat Completions": post("chat/completions"),
  "fetch of Responses": post("responses"),
  "fetch of Messages": post("messages"),
};

export const TOOLS = ["search", "save"].map((name) => ({ name, parameters: { type: "object" } }));

const fullStream = (stream) => (url, abortSignal) => {
  const model = createOpenAICompatible({ name: "local", baseURL: `${url}/v1` })("m");
  const tools = Object.fromEntries(
    TOOLS.map(({ name, parameters }) => [name, { inputSchema: jsonSchema(parameters) }]),
  );
  return stream({ model, messages, tools, abortSignal, onError() {} }).fullStream;
};

export const SOURCES = {
  ...STOPPABLE,
  "AI SDK 6": fullStream(streamText),
  "AI SDK 7": fullStream(streamText7),
  sendStream: (baseUrl, signal) =>
    createClient({ backend: "openai", baseUrl, model: "m" }).sendStream(messages, { tools: TOOLS, signal }),
};
