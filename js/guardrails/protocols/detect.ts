import { isObject, show } from "../../arguments.js";
import { member } from "../../member.js";
import type { GivenCall } from "../types.js";
import { anthropicReply, isAnthropic } from "./anthropic.js";
import { type GivenReply, stringAt } from "./given.js";
import { isLangChainMessage, langChainReply } from "./langchain.js";
import { openAIReply } from "./openai.js";

const LOSSES = ["swallowed-call", "malformed-call", "ignored-tool-choice"] as const;

export function replyOf(response: unknown): GivenReply {
  return { ...inProtocol(response), loss: LOSSES.find((it) => it === member(response, "loss")) };
}

function inProtocol(response: unknown): GivenReply {
  if (typeof response === "string" || response === null) return openAIReply({ content: response });
  // A response from llmend's client has `finishReason`, `text` and `thinkingBlocks` as extra properties.
  const finishReason = stringAt(response, "finishReason");
  if (Array.isArray(response)) {
    const calls = Array.from(response, givenCall);
    const signed = member(response, "thinkingBlocks");
    const beside = openAIReply({
      content: stringAt(response, "text"),
      ...(signed ? { thinking_blocks: signed } : {}),
    });
    return { ...beside, calls, reasoning: calls[0]?.reasoning, finishReason };
  }
  if (isLangChainMessage(response)) return langChainReply(response);
  if (isObject(response) && ["role", "content", "tool_calls"].some((key) => key in response)) {
    return isAnthropic(response) ? anthropicReply(response) : { ...openAIReply(response), finishReason };
  }
  throw new TypeError(
    `\`response\` must be text, a list of calls or an assistant message such as \`choices[0].message\`, not ${show(response)}`,
  );
}

function givenCall(call: unknown): GivenCall {
  if (member(call, "tool") === undefined && (member(call, "function") ?? member(call, "type")) !== undefined) {
    throw new TypeError("`response` is a list from inside an SDK's message; pass the whole message");
  }
  return {
    tool: stringAt(call, "tool") ?? "",
    args: member(call, "args"),
    id: stringAt(call, "id"),
    reasoning: stringAt(call, "reasoning"),
  };
}
