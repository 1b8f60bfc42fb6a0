import type { Edit, Open, TimeZone } from "../repair/types.js";
import type { Prerequisite, Tool } from "../rescue/types.js";
import type { ModelResponse, OpenAIMessage } from "./protocols/types.js";

export interface ToolCall {
  tool: string;
  /** After repair, and as the tool's own validator gave them. */
  args: Record<string, unknown>;
  id?: string;
  /** The response's reasoning rides on its first call. */
  reasoning?: string;
  /** Only if the arguments were repaired. */
  edits?: Edit[];
}

/** A call as a caller gives it. */
export interface GivenCall {
  tool: string;
  /** An object, or JSON text. */
  args?: unknown;
  id?: string;
  reasoning?: string;
}

/** A tool that succeeded: its name, a `[name, args]` pair, or its call. */
export type Executed = string | readonly [tool: string, args?: unknown] | GivenCall;

export interface Nudge {
  role: "user" | "tool";
  content: string;
  kind: Open<"retry" | "unknown_tool" | "tool_arg_validation" | "step" | "prerequisite" | "repeat">;
  /** 1 to 3 for a step nudge, and otherwise 0. */
  tier: number;
}

export type Budget = "retries" | "toolErrors" | "prematureAttempts" | "prereqViolations" | "repeats";

/** One or the other. A definition in place of a name turns on argument checking. */
export type ToolChoice =
  { toolNames: readonly Tool[]; tools?: undefined } | { tools: readonly Tool[]; toolNames?: undefined };

interface ReadingCalls {
  /** Look for calls written as text. Default `true`. */
  rescueEnabled?: boolean;
  /** For an argument that is a `Date`. By default, a date-time with no zone is a fault. */
  timeZone?: TimeZone;
}

export interface ErrorTrackerOptions {
  /** How many responses in a row may be bare text or name an unknown tool. Default 3. */
  maxRetries?: number;
  /** How many batches may have bad arguments or a failing tool, until one runs clean. Default 2. */
  maxToolErrors?: number;
}

interface Steps {
  /** Tools that must each succeed once, in any order, before a terminal call. */
  requiredSteps?: readonly string[];
  /** By the tool that has them. */
  toolPrerequisites?: Readonly<Record<string, readonly Prerequisite[]>>;
  /** Default 3. */
  maxPrematureAttempts?: number;
  /** Default 2. */
  maxPrereqViolations?: number;
}

export interface StepEnforcerOptions extends Steps {
  terminalTools: string | readonly string[] | ReadonlySet<string>;
}

/** Replaces the nudge for bare text. */
export type RetryNudge = (rawText: string) => string;

export type ResponseValidatorOptions = ToolChoice & ReadingCalls & { retryNudgeFn?: RetryNudge };

export type GuardrailsOptions = ToolChoice &
  ReadingCalls &
  ErrorTrackerOptions &
  Steps & {
    /** The name or names that end the task. Without any, prose ends the turn, once no step is pending. */
    terminalTool?: string | readonly string[] | ReadonlySet<string>;
    /** How often a call may be repeated with the same result, and nothing new in between. Default 2. */
    maxRepeats?: number;
    retryNudge?: RetryNudge;
  };

export interface CheckOptions {
  /** As the backend gave it, such as `"stop"` or `"length"`. An Anthropic message brings its own. */
  finishReason?: string | null;
}

export interface FailureOptions {
  /** A good call that found nothing. It costs no tool error. */
  soft?: boolean;
  /** The call that failed. With this and `error`, a nudge can repeat the error, and a loop of failures is broken. */
  call?: Executed;
  /** What the tool threw, or its message. */
  error?: unknown;
}

export interface Exhausted {
  budget: Budget;
  /** A sentence that names the budget. */
  reason: string;
  /** The faults counted, the last one included. */
  attempts: number;
}

/** Lets a member be read before the union is narrowed. */
type Without<Names extends PropertyKey> = { [Name in Names]?: undefined };
type Only<Members> = Members &
  Without<Exclude<"toolCalls" | "content" | "nudge" | "forcedTools" | "lastResponse" | keyof Exhausted, keyof Members>>;

export type CheckResult<Message = OpenAIMessage> = {
  /** What to append to the history. After `execute`, a result for each call has to follow. */
  messages: Message[];
} & (
  | Only<{ action: "execute"; toolCalls: (ToolCall & { id: string })[] }>
  | Only<{ action: "answer"; content: string }>
  | Only<{
      action: "retry" | "tool_error" | "step_blocked";
      nudge: Nudge;
      /** The next reply may be forced to call one of these. If there are none, leave it free. */
      forcedTools: string[];
    }>
  | Only<{ action: "fatal"; lastResponse: ModelResponse } & Exhausted>
);

export type FailureResult = ({ action: "continue" } & Without<keyof Exhausted>) | ({ action: "fatal" } & Exhausted);

export type ValidationResult =
  | { needsRetry: false; toolCalls: ToolCall[]; nudge?: undefined }
  | { needsRetry: true; nudge: Nudge; toolCalls?: undefined };

export type StepCheck = { needsNudge: false; nudge?: undefined } | { needsNudge: true; nudge: Nudge };

/** Plain JSON, for `Guardrails.restore`. */
export interface GuardrailsState {
  version: number;
  [part: string]: unknown;
}
