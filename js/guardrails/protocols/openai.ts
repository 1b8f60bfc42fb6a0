import { isObject } from "../../arguments.js";
import { member } from "../../member.js";
import type { FollowUp } from "../../wasm/protocol.js";
import type { GivenCall } from "../types.js";
import { type GivenReply, stringAt, textOf } from "./given.js";

/** Fields not copied to the history: the calls, which are rebuilt, and the metadata that llmend's client adds. */
const NOT_KEPT = ["tool_calls", "function_call", "loss", "finishReason", "usage", "text", "thinkingBlocks"];

export function openAIReply(message: Record<string, unknown>): GivenReply {
  // Some backends need their own fields back, such as `reasoning_content`, or a signature on a call.
  const { tool_calls, function_call } = message;
  const kept = Object.fromEntries(Object.entries(message).filter(([key]) => !NOT_KEPT.includes(key)));
  const listed: unknown[] = Array.isArray(tool_calls) ? Array.from(tool_calls) : [];
  const natives = listed.length === 0 && isObject(function_call) ? [{ function: function_call }] : listed;
  const text = textOf(message.content) || textOf(message.refusal);
  return {
    protocol: "openai",
    text,
    isRefusal: [message, message.content].flat().some((part) => stringAt(part, "refusal")),
    reasoning: ["reasoning_content", "reasoning", "reasoning_text"].map((key) => stringAt(message, key)).find(Boolean),
    calls: natives.map(received),
    messages(turn, followUps) {
      const calls = turn.calls.map(({ tool, id, args }, index) => ({
        ...foreignFields(natives[index]),
        id,
        type: "function",
        function: { name: tool, arguments: args },
      }));
      const assistant = { ...kept, role: "assistant", content: (turn.text ?? text) || null };
      return [calls.length > 0 ? { ...assistant, tool_calls: calls } : assistant, ...followUps.map(followUpMessage)];
    },
  };
}

function received(call: unknown): GivenCall {
  const isCustom = stringAt(call, "type") === "custom";
  return {
    tool: stringAt(call, isCustom ? "custom" : "function", "name") ?? "",
    args: (isCustom ? member(call, "custom", "input") : member(call, "function", "arguments")) ?? "",
    id: stringAt(call, "id"),
  };
}

function foreignFields(call: unknown): object {
  const { index: _index, custom: _custom, ...others } = isObject(call) ? call : ({} as Record<string, unknown>);
  return others;
}

function followUpMessage(followUp: FollowUp): object {
  return followUp.role === "tool" ? { role: "tool", tool_call_id: followUp.id, content: followUp.content } : followUp;
}
