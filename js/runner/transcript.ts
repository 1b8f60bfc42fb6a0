// Converts a run's history into the messages that a client sends.

import type { ChatMessage, LLMClient } from "../client/types.js";
import { textOf } from "../guardrails/protocols/given.js";
import { wellFormedJson } from "../guardrails/values.js";
import { type Message, type PastCall, type ReasoningReplay, sentUnder } from "./messages.js";

const NO_RESULT = "[No result]";

/** Caches each call's arguments as JSON, since they are counted and sent again in every iteration. */
const printed = new WeakMap<PastCall, string>();

export function argumentsText(call: PastCall): string {
  const text = printed.get(call) ?? wellFormedJson(call.args ?? {});
  printed.set(call, text);
  return text;
}

/**
 * Builds the messages to send. A history from `initialMessages` or a custom strategy may be incomplete, so a call with
 * no result gets a placeholder, and a result with no call becomes a user message.
 */
export function transcriptOf(
  history: readonly Message[],
  policy: ReasoningReplay,
  format: LLMClient["apiFormat"],
): ChatMessage[] {
  const messages = history.filter(sentUnder(policy, history));
  const transcript: ChatMessage[] = [];
  const unanswered = new Map<string | undefined, PastCall>();
  const answer = ({ callId, name }: PastCall, content: Message["content"]) => {
    unanswered.delete(callId);
    transcript.push({ role: "tool", content, tool_call_id: callId, ...(format === "ollama" && { tool_name: name }) });
  };
  const answerTheRest = () => {
    for (const call of unanswered.values()) answer(call, NO_RESULT);
  };

  for (const [index, { role, content, toolCalls, toolCallId, thinkingBlocks }] of messages.entries()) {
    const call = role === "tool" && unanswered.get(toolCallId);
    if (call) {
      answer(call, content);
      continue;
    }
    answerTheRest();
    // Reasoning joins the reply that follows it, since some chat templates refuse two assistant messages in a row.
    const isReply = role === "assistant" || toolCalls?.length;
    const reasoning = isReply && messages[index - 1]?.metadata.type === "reasoning" ? transcript.pop()?.content : "";
    const withReasoning = () => [textOf(reasoning), textOf(content)].filter(Boolean).join("\n\n");
    if (!toolCalls?.length) {
      transcript.push({ role: role === "tool" ? "user" : role, content: reasoning ? withReasoning() : content });
      continue;
    }
    transcript.push({
      role: "assistant",
      content: withReasoning(),
      tool_calls: toolCalls.map((it) => ({
        id: it.callId,
        type: "function",
        function: { name: it.name, arguments: format === "ollama" ? it.args : argumentsText(it) },
      })),
      ...(thinkingBlocks && { thinking_blocks: thinkingBlocks }),
    });
    for (const it of toolCalls) unanswered.set(it.callId, it);
  }
  answerTheRest();
  return transcript;
}
