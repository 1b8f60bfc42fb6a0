import { isObject } from "../../arguments.js";
import type { FollowUp } from "../../wasm/protocol.js";
import { type GivenReply, type HistoryTurn, stringAt, textOf } from "./given.js";

type Block = Record<string, unknown>;

const OWN_BLOCKS: unknown[] = ["tool_use", "thinking", "redacted_thinking"];

export function isAnthropic(message: Record<string, unknown>): boolean {
  if ("tool_calls" in message) return false;
  if (message.type === "message" || "stop_reason" in message) return true;
  return Array.isArray(message.content) && message.content.some((part) => OWN_BLOCKS.includes(stringAt(part, "type")));
}

export function anthropicReply(message: Record<string, unknown>): GivenReply {
  const { content } = message;
  const blocks = Array.isArray(content) ? content.filter(isObject) : [{ type: "text", text: textOf(content) }];
  const ofType = (type: string) => blocks.filter((block) => block.type === type);
  const thoughts = ofType("thinking").flatMap((block) => stringAt(block, "thinking") || []);
  return {
    protocol: "anthropic",
    text: textOf(ofType("text")),
    reasoning: thoughts.join("\n\n") || undefined,
    finishReason: stringAt(message, "stop_reason"),
    calls: ofType("tool_use").map((block) => ({
      tool: stringAt(block, "name") ?? "",
      args: block.input,
      id: stringAt(block, "id"),
    })),
    messages: (turn, followUps) => [
      { role: "assistant", content: settled(blocks, turn) },
      ...followUpMessages(followUps),
    ],
  };
}

/** Writes the repaired text and calls into the blocks. Others keep their order, as the API checks signed thinking. */
function settled(blocks: Block[], { text, calls }: HistoryTurn): Block[] {
  const uses = calls
    .map(({ tool, id, args }) => ({ type: "tool_use", id, name: tool, input: JSON.parse(args) }))
    .values();
  const edited = text === undefined ? blocks : withText(blocks, text);
  const kept = edited.filter((block) => block.type !== "text" || stringAt(block, "text")?.trim());
  return [...kept.map((block) => (block.type === "tool_use" ? { ...block, ...uses.next().value } : block)), ...uses];
}

/** Replaces all text blocks with one that holds `text`, placed before the first call. */
export function withText(blocks: Block[], text: string): Block[] {
  const others = blocks.filter(({ type }) => type !== "text");
  const firstCall = others.findIndex(({ type }) => type === "tool_use");
  others.splice(firstCall < 0 ? others.length : firstCall, 0, { type: "text", text });
  return others;
}

/** Anthropic wants all the tool results of a batch in one user message. */
function followUpMessages(followUps: FollowUp[]): object[] {
  const results = followUps.flatMap((followUp) =>
    followUp.role === "tool"
      ? { type: "tool_result", tool_use_id: followUp.id, content: followUp.content, is_error: true }
      : [],
  );
  return results.length > 0 ? [{ role: "user", content: results }] : followUps;
}
