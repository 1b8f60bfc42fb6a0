// The end of a call, as the caller gets it.
import { HINTS } from "../guardrails/protocols/given.js";
import { parseKeepingSpelling } from "../guardrails/values.js";
import type { ClientReply } from "../wasm/protocol.js";
import type { Done } from "./drive.js";
import { BackendError, hidden, StreamError, ThinkingNotSupportedError } from "./errors.js";
import type { LLMResponse, ReceivedCall } from "./types.js";

/**
 * With this among the options, calls in the text stay there, for the runner to read under its own settings. It is a
 * symbol so that it passes through a wrapper round the client, and a client of the caller's own never meets it.
 */
export const WILL_READ = Symbol("llmend.willRead");
export type WillRead = { [WILL_READ]?: boolean };

export function responseOf(reply: ClientReply): LLMResponse {
  const { content, reasoning, finishReason, usage, loss, quoted, terms } = reply;
  const calls = reply.calls.map(({ tool, id, args, isSound, edits }, index): ReceivedCall => {
    const call = { tool, args: isSound ? parseKeepingSpelling(args) : args, ...(id && { id }) };
    if (edits.length > 0) hidden(call, "edits", edits);
    return Object.assign(call, reasoning && index === 0 && { reasoning });
  });
  const response = calls.length > 0 ? calls : { content, ...(loss && { loss }) };
  const thinkingBlocks = reply.thinkingBlocks.length > 0 && reply.thinkingBlocks.map((block) => JSON.parse(block));
  const details = { finishReason, usage, reasoning, thinkingBlocks, text: calls.length > 0 && content };
  // So that a list of calls still compares and prints as a list.
  for (const [name, value] of Object.entries(details)) if (value) hidden(response, name, value);
  hidden(response, HINTS, { terms, quoted });
  return response;
}

export function errorOf(error: NonNullable<Done["error"]>, cause: unknown, isStreamed: boolean, model = ""): Error {
  const { reason, status: statusCode, message, body } = error;
  if (reason === "cut" && isStreamed) return new StreamError(message, { cause });
  const failure = { statusCode, body, reason, cause };
  if (reason === "no-thinking-support") return new ThinkingNotSupportedError(message, { ...failure, model });
  return new BackendError(message, failure);
}
