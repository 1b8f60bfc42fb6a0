import { member } from "../../member.js";
import type { Answer } from "../core.js";

export interface ReceivedCall {
  tool: string;
  args: unknown;
  id?: string;
  reasoning?: string;
}

/** The assistant's turn as Rust has normalised it. `text` is absent if the response's own can stay. */
export interface SettledTurn {
  text?: string;
  calls: { tool: string; id: string; args: string }[];
}

/** A response taken out of its protocol, and the way back in. What llmend does not read never leaves JavaScript. */
export interface Exchange {
  protocol: "openai" | "anthropic";
  text: string;
  reasoning?: string;
  finishReason?: string;
  /** The message has a `refusal`, which outweighs any finish reason. */
  isRefusal?: boolean;
  calls: ReceivedCall[];
  messages(turn: SettledTurn, answers: Answer[]): unknown[];
}

export function stringAt(value: unknown, ...path: string[]): string | undefined {
  const found = member(value, ...path);
  return typeof found === "string" ? found : undefined;
}

/** The text of content that is a string or a list of parts. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return stringAt(content) ?? "";
  return content.map((part) => stringAt(part, "text") ?? stringAt(part, "refusal") ?? "").join("");
}
