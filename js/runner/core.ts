// What a run sends across the boundary. The other side is `src/runner/effect.rs`.
import type { Loss } from "../client/types.js";
import type { ReadCall } from "../guardrails/core.js";
import type { FieldError } from "../schema/types.js";
import type { Message, MessageType } from "./messages.js";

export type Outcome = "returned" | "softError" | "hardError";

export type RunEvent =
  | { type: "started"; ids: string[] }
  | { type: "replied"; reply: object; terms: unknown }
  | { type: "validated"; verdicts: (FieldError[] | null)[]; given: string[] }
  | { type: "ran"; outcome: Outcome }
  | { type: "cancelled"; isSent: boolean };

export interface NewMessage {
  role: Message["role"];
  kind: MessageType;
  content: string;
  calls: Required<ReadCall>[];
  answers: [tool: string, id: string] | null;
  isForBareText: boolean;
}

export type Failure =
  | { error: "toolCall"; attempts: number; reason: string; lastFault: string; loss: Loss | null }
  | { error: "toolExecution"; index: number; tool: string; reason: string }
  | { error: "stepEnforcement"; terminalTool: string; attempts: number; pendingSteps: string[] }
  | { error: "prerequisite"; tool: string; violations: number; missing: string[] }
  | { error: "maxIterations"; iterations: number; completedSteps: string[]; pendingSteps: string[] }
  | { error: "cancelled"; iteration: number; completedSteps: string[] };

export type Send = { type: "send"; stepHint: string; isRetry: boolean; constrainTo: string[] | null };

export type Effect =
  | { type: "append"; message: NewMessage }
  | Send
  | { type: "validate"; calls: (ReadCall | null)[] }
  | { type: "run"; index: number; tool: string; callId: string }
  | { type: "finish"; index: number }
  | { type: "fail"; failure: Failure };
