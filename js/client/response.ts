// The end of a call, as the caller gets it.
import type { Answer, Done } from "./drive.js";
import { BackendError, hidden, StreamError, ThinkingNotSupportedError } from "./errors.js";
import type { LLMResponse, ReceivedCall } from "./types.js";

export function responseOf(answer: Answer): LLMResponse {
  const { content, reasoning, finishReason, usage, loss } = answer;
  const calls = answer.calls.map(
    ({ tool, id, args, isSound }, index): ReceivedCall => ({
      tool,
      args: isSound ? JSON.parse(args) : args,
      ...(id && { id }),
      ...(reasoning && index === 0 && { reasoning }),
    }),
  );
  const response = calls.length > 0 ? calls : { content, ...(loss && { loss }) };
  const thinkingBlocks = answer.thinkingBlocks.length > 0 && answer.thinkingBlocks.map((block) => JSON.parse(block));
  const details = { finishReason, usage, reasoning, thinkingBlocks, text: calls.length > 0 && content };
  // So that a list of calls still compares and prints as a list.
  for (const [name, value] of Object.entries(details)) if (value) hidden(response, name, value);
  return response;
}

export function errorOf(fault: NonNullable<Done["fault"]>, cause: unknown, isStreamed: boolean, model = ""): Error {
  const { reason, status: statusCode, message, body } = fault;
  if (reason === "cut" && isStreamed) return new StreamError(message, { cause });
  const failure = { statusCode, body, reason, cause };
  if (reason === "no-thinking-support") return new ThinkingNotSupportedError(message, { ...failure, model });
  return new BackendError(message, failure);
}
