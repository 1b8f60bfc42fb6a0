import { member } from "../../member.js";
import type { FollowUp, Loss, Terms } from "../../wasm/protocol.js";
import type { GivenCall } from "../types.js";

/** The assistant's turn as Rust has normalised it. `text` is absent if the response's text needs no change. */
export interface HistoryTurn {
  text?: string;
  calls: { tool: string; id: string; args: string }[];
}

/** A reply in a form common to all protocols. `messages` converts back, and keeps the fields that Rust never sees. */
export interface GivenReply {
  protocol: "openai" | "anthropic";
  text: string;
  reasoning?: string;
  finishReason?: string;
  /** Whether the message has a `refusal`, which takes priority over any finish reason. */
  isRefusal?: boolean;
  calls: GivenCall[];
  loss?: Loss;
  /** What the request asked for, and the output that a server's error quoted. Only llmend's own client sets these. */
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
