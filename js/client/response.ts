// Converts the result of a model call into the response or error that the caller gets.
import { replyOf } from "../guardrails/protocols/detect.js";
import type { GivenReply } from "../guardrails/protocols/given.js";
import { jsonOf, parseKeepingSpelling } from "../guardrails/values.js";
import { hidden } from "../member.js";
import type { ClientReply } from "../wasm/protocol.js";
import type { Done } from "./drive.js";
import { BackendError, StreamError, ThinkingNotSupportedError } from "./errors.js";
import type { LLMResponse, ReceivedCall } from "./types.js";

/**
 * What the client knew about each response that it returned. If the calls were rescued from text, `handed` is the
 * response as JSON, to detect later changes.
 */
const origins = new WeakMap<object, Pick<ClientReply, "terms" | "source" | "held"> & { handed?: string }>();

/**
 * Recovers the reply behind any client's response. If llmend's client rescued calls from text, this returns the
 * original text, so that the runner reads it under its own settings and can report the edits. If a wrapper has changed
 * the response since, the changed version is used.
 */
export function replyBehind(response: LLMResponse): GivenReply {
  const { terms, source, handed } = origins.get(response) ?? {};
  if (!source || jsonOf(response) !== handed) return { ...replyOf(response), terms };
  const calls = source.calls.map(({ name: tool, id, arguments: args }) => ({ tool, args, id: id ?? undefined }));
  return { ...replyOf(source), calls, quoted: source.quoted, terms };
}

/** Whether the schema that the server enforced may have kept the model from giving its real answer. */
export function wasHindered(response: LLMResponse): boolean {
  return origins.get(response)?.held === "hindered";
}

export function responseOf({ reply, calls: given, terms, source, held }: ClientReply): LLMResponse {
  const { content, reasoning, finishReason, usage, loss } = reply;
  const calls = given.map(({ tool, id, args, isSound, edits }, index): ReceivedCall => {
    const call = { tool, args: isSound ? parseKeepingSpelling(args) : args, ...(id && { id }) };
    if (edits.length > 0) hidden(call, "edits", edits);
    return Object.assign(call, reasoning && index === 0 && { reasoning });
  });
  const response = calls.length > 0 ? calls : { content, ...(loss && { loss }) };
  const thinkingBlocks = reply.thinkingBlocks.length > 0 && reply.thinkingBlocks.map((block) => JSON.parse(block));
  const constrained = held !== "no";
  const details = { finishReason, usage, reasoning, thinkingBlocks, constrained, text: calls.length > 0 && content };
  // These properties are non-enumerable, so that a list of calls still compares and prints as a plain list.
  for (const [name, value] of Object.entries(details)) if (value) hidden(response, name, value);
  origins.set(response, { terms, source, held, handed: source ? jsonOf(response) : undefined });
  return response;
}

export function errorOf(error: NonNullable<Done["error"]>, cause: unknown, isStreamed: boolean, model = ""): Error {
  const { reason, status: statusCode, message, body } = error;
  if (reason === "cut" && isStreamed) return new StreamError(message, { cause });
  const failure = { statusCode, body, reason, cause };
  if (reason === "no-thinking-support") return new ThinkingNotSupportedError(message, { ...failure, model });
  return new BackendError(message, failure);
}
