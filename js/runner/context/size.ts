import { textOf } from "../../guardrails/protocols/given.js";
import { type Message, type ReasoningReplay, sentUnder } from "../messages.js";
import { argumentsText } from "../transcript.js";

/** How many characters each message adds to a request. */
export function sizesOf(messages: readonly Message[], policy: ReasoningReplay): number[] {
  const isSent = sentUnder(policy, messages);
  return messages.map((message) => {
    const calls = message.toolCalls?.reduce((sum, call) => sum + argumentsText(call).length, 0) ?? 0;
    return isSent(message) ? textOf(message.content).length + calls : 0;
  });
}

export function tokensIn(sizes: readonly number[]): number {
  return Math.floor(sizes.reduce((sum, size) => sum + size, 0) / 4);
}
