import type { Message, MessageType } from "./messages.js";

const REFUSALS: readonly MessageType[] = ["retry_nudge", "step_nudge", "prerequisite_nudge"];

/**
 * Removes refused replies and their nudges from the history, up to the last call that ran. A refused reply often holds
 * a guess, such as an answer given before the look-up, and a small model would copy that instead of the real result.
 */
export function withoutRefusedTurns(messages: Message[]): Message[] {
  // A provider refuses signed reasoning if the turns before it have changed, so from there on nothing more is dropped.
  const firstSigned = messages.findIndex(({ thinkingBlocks }) => thinkingBlocks);
  const unsigned = firstSigned < 0 ? messages : messages.slice(0, firstSigned);
  const lastResult = unsigned.findLastIndex(({ metadata }) => metadata.type === "tool_result");
  const kept: Message[] = [];
  for (const [index, message] of messages.entries()) {
    const { type, stepIndex } = message.metadata;
    const isSettled = index < lastResult && stepIndex !== undefined;
    const isRefused = (earlier?: Message) => earlier?.role === "assistant" && earlier.metadata.stepIndex === stepIndex;
    if (isSettled && REFUSALS.includes(type)) while (isRefused(kept.at(-1))) kept.pop();
    else if (!isSettled || type !== "repeat_nudge") kept.push(message);
  }
  return kept;
}
