// Reads the stream chunks of each SDK and server. A chunk's protocol is recognised by its shape.
import { isObject } from "../arguments.js";
import { member } from "../member.js";
import { quote, sourceFailed, startMissed } from "./errors.js";

/** A piece of a tool call. Each protocol fills in what it has. */
export interface CallPiece {
  /** Identifies the call: every piece of one call has the same key. */
  key?: unknown;
  id?: unknown;
  name?: unknown;
  /** The next piece of the arguments. */
  piece?: unknown;
  /** The complete arguments. They are used only if none came in pieces. */
  whole?: unknown;
}

/** Receives what a protocol reads from the chunks. It ignores a value that is absent or empty. */
export interface Listener {
  text(piece: unknown): void;
  refusal(piece: unknown): void;
  call(piece: CallPiece): void;
  /** The reply is complete. */
  finish(reason: unknown): void;
  /** Discards what has come so far, unless the followed call ended in an earlier step. */
  restart(): void;
  /** One model call of several has ended, and a later one may follow. */
  endStep(reason: unknown): void;
}

type Chunk = Record<string, unknown>;
export type Protocol = (chunk: Chunk, to: Listener) => void;

const list = (value: unknown): Chunk[] => (Array.isArray(value) ? value : []);

function fail(error: unknown): never {
  if (typeof member(error, "stack") === "string") throw error;
  const said = quote(member(error, "message") ?? error ?? null);
  throw sourceFailed(`The server sent an error in the stream: ${said}`, { error });
}

/** Reads content that is a string or a list of parts. Parts other than text, such as reasoning, are skipped. */
function readContent(content: unknown, to: Listener): void {
  to.text(content);
  for (const part of list(content)) if (part.type === "text" || part.type === "text_delta") to.text(part.text);
}

const chatCompletions: Protocol = (chunk, to) => {
  const choice = list(chunk.choices).find(({ index }) => !index) ?? {};
  // OpenRouter puts the error here when the server behind it fails part way.
  if (choice.error) fail(choice.error);
  const delta = (choice.delta ?? choice.message ?? { content: choice.text }) as Chunk;
  readContent(delta.content, to);
  to.refusal(delta.refusal);
  for (const { index, id, function: call } of list(delta.tool_calls)) {
    to.call({ key: index, id, name: member(call, "name"), piece: member(call, "arguments") });
  }
  if (choice.finish_reason) to.finish(choice.finish_reason);
};

const responses: Protocol = ({ type, delta, item, item_id, output_index, response }, to) => {
  if (type === "response.output_text.delta") to.text(delta);
  else if (type === "response.refusal.delta") to.refusal(delta);
  else if (type === "response.function_call_arguments.delta") to.call({ key: output_index ?? item_id, piece: delta });
  // Not "stop": llama-server and Ollama send this event even when tokens ran out, so the text has to decide.
  else if (type === "response.completed") to.finish("completed");
  else if (type === "response.incomplete") to.finish(member(response, "incomplete_details", "reason") ?? "incomplete");
  else if (type === "response.failed") fail(member(response, "error"));
  else if (isObject(item) && item.type === "function_call") {
    const whole = type === "response.output_item.done" ? item.arguments : undefined;
    // llama-server gives an item no index and no id, and its deltas name the `call_id`.
    to.call({ key: output_index ?? item.id ?? item.call_id, name: item.name, whole });
  }
};

const anthropic: Protocol = ({ type, index: key, content_block: block, delta }, to) => {
  to.text(member(block ?? delta, "text"));
  // The calls of a tool that the provider runs itself have another type, and their pieces belong to no known call.
  if (isObject(block) && block.type === "tool_use") to.call({ key, name: block.name, whole: block.input });
  if (member(delta, "partial_json")) to.call({ key, piece: member(delta, "partial_json") });
  const reason = member(delta, "stop_reason");
  if (reason || type === "message_stop") to.finish(reason);
};

const ollama: Protocol = ({ message, response, done, done_reason }, to) => {
  to.text(member(message, "content") ?? response);
  for (const call of list(member(message, "tool_calls"))) {
    to.call({ key: call, name: member(call, "function", "name"), piece: member(call, "function", "arguments") });
  }
  if (done) to.finish(done_reason);
};

/** Reads the AI SDK's `fullStream`, and its stream of UI messages, which has other names for the same fields. */
const aiSdk: Protocol = (part, to) => {
  const { type, toolName: name, finishReason } = part;
  const key = part.toolCallId ?? part.id;
  if (type === "text-delta") to.text(part.text ?? part.delta);
  else if (type === "start-step") to.restart();
  else if (type === "finish-step") to.endStep(finishReason);
  else if (type === "tool-input-delta") to.call({ key, piece: part.delta ?? part.inputTextDelta });
  else if (/^tool-(call|input-(start|available))$/.test(String(type)) && !part.providerExecuted) {
    to.call({ key, name, whole: part.input });
  } else if (type === "abort") throw new DOMException("The stream was aborted.", "AbortError");
  // The SDK says "other" for a connection that ended with no finish reason.
  else if (type === "finish" && (finishReason !== "other" || part.rawFinishReason)) to.finish(finishReason);
};

export const langChain: Protocol = (chunk, to) => {
  readContent(chunk.content, to);
  for (const { index, id, name, args } of list(chunk.tool_call_chunks)) to.call({ key: index, id, name, piece: args });
  const { refusal, reason } = langChainEnding(chunk);
  to.refusal(refusal);
  if (reason) to.finish(reason);
};

/** Finds a LangChain message's refusal and finish reason, which it keeps under each provider's own names. */
export function langChainEnding(message: Chunk): { refusal: unknown; reason: unknown } {
  const about: Chunk = { ...(message.additional_kwargs as Chunk), ...(message.response_metadata as Chunk) };
  const reason = about.finish_reason ?? about.stop_reason ?? about.done_reason ?? about.finishReason;
  return { refusal: about.refusal, reason: reason ?? (about.status === "incomplete" ? about.status : undefined) };
}

/** llmend's own client. Its deltas are provisional, and the final response is what counts. */
const client: Protocol = ({ type, content, response }, to) => {
  if (type === "text_delta") to.text(content);
  if (type === "retry" || type === "final") to.restart();
  if (type !== "final") return;
  to.text(member(response, "content") ?? member(response, "text"));
  for (const call of list(response)) to.call({ key: call, name: call.tool, piece: call.args });
  to.finish(member(response, "finishReason"));
};

const BY_TYPE: [RegExp, Protocol][] = [
  [/^response\./, responses],
  [/^(message|content_block)_(start|delta|stop)$|^ping$/, anthropic],
  [/^(start|finish|abort|tool-call)$|^(text|reasoning|tool-input)-/, aiSdk],
  [/^(text_delta|tool_call_delta|retry|final)$/, client],
];

/** Recognises a chunk's protocol, and throws if the chunk is an error. `earlier` is the previous chunk's protocol. */
export function protocolOf(chunk: Chunk, earlier: Protocol | undefined): Protocol | undefined {
  const { type, error } = chunk;
  if (type === "error" || chunk.object === "error" || (error && !type)) fail(error ?? chunk.errorText ?? chunk);
  // The Responses API numbers its events from 0 or 1, so a higher first number means that some were missed.
  if (!earlier && Number(chunk.sequence_number) > 1) throw startMissed();
  if ("tool_call_chunks" in chunk) return langChain;
  if ("choices" in chunk || (chunk.usage && !type)) return chatCompletions;
  if (typeof chunk.done === "boolean" && ["model", "message", "response"].some((key) => key in chunk)) return ollama;
  // A protocol may gain new types of event, and a gateway may add its own.
  return typeof type === "string" ? (BY_TYPE.find(([types]) => types.test(type))?.[1] ?? earlier) : undefined;
}
