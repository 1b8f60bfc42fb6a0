import { member } from "../../member.js";
import type { FollowUp, Loss, Terms } from "../../wasm/protocol.js";
import type { GivenCall } from "../types.js";

/** The assistant's turn as Rust has normalised it. `text` is absent if the response's own can stay. */
export interface HistoryTurn {
  text?: string;
  calls: { tool: string; id: string; args: string }[];
}

/** A reply taken out of its protocol, and the way back in. What llmend does not read never leaves JavaScript. */
export interface GivenReply {
  protocol: "openai" | "anthropic";
  text: string;
  reasoning?: string;
  finishReason?: string;
  /** The message has a `refusal`, which outweighs any finish reason. */
  isRefusal?: boolean;
  calls: GivenCall[];
  loss?: Loss;
  /** Only llmend's own client knows what it asked for, and what a server's error quoted. */
  terms?: Terms;
  quoted?: string | null;
  messages(turn: HistoryTurn, followUps: FollowUp[]): unknown[];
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
