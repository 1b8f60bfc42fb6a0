// The end of a call, as the caller gets it.
import { replyOf } from "../guardrails/protocols/detect.js";
import type { GivenReply } from "../guardrails/protocols/given.js";
import { jsonOf, parseKeepingSpelling } from "../guardrails/values.js";
import { hidden } from "../member.js";
import type { ClientReply } from "../wasm/protocol.js";
import type { Done } from "./drive.js";
import { BackendError, StreamError, ThinkingNotSupportedError } from "./errors.js";
import type { LLMResponse, ReceivedCall } from "./types.js";

/** What the client knew of each response that it gave, and that response as JSON if its calls were taken from text. */
const origins = new WeakMap<object, Pick<ClientReply, "terms" | "source" | "held"> & { handed?: string }>();

/**
 * The reply behind a response from any client. Calls that llmend's own took from text are put back into it, so that the
 * runner reads them under its settings and can report the edits. If a wrapper has changed them, its version counts.
 */
export function replyBehind(response: LLMResponse): GivenReply {
  const { terms, source, handed } = origins.get(response) ?? {};
  if (!source || jsonOf(response) !== handed) return { ...replyOf(response), terms };
  const calls = source.calls.map(({ name: tool, id, arguments: args }) => ({ tool, args, id: id ?? undefined }));
  return { ...replyOf(source), calls, quoted: source.quoted, terms };
}

/** Whether the schema that it was held to may have kept the model from giving its answer. */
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
  // So that a list of calls still compares and prints as a list.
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
