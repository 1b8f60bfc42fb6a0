import type { Edit, Open, TimeZone } from "../repair/types.js";
import type { Prerequisite, Tool } from "../rescue/types.js";
import type { ModelResponse, OpenAIMessage } from "./protocols/types.js";

export interface ToolCall {
  tool: string;
  /** The arguments after repair, as the tool's own validator returned them. */
  args: Record<string, unknown>;
  id?: string;
  /** The response's reasoning. Only its first call has it. */
  reasoning?: string;
  /** The repairs made to the arguments. It is absent if there were none. */
  edits?: Edit[];
}

/** A tool call that you pass in, before any checking. */
export interface GivenCall {
  tool: string;
  /** The arguments, as an object or as JSON text. */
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
  /** How insistent a step nudge is, from 1 to 3. It is 0 for other kinds. */
  tier: number;
}

export type Budget = "retries" | "toolErrors" | "prematureAttempts" | "prereqViolations" | "repeats";

/** Pass either `tools` or `toolNames`. Arguments are checked for each tool that is a definition and not just a name. */
export type ToolChoice =
  { toolNames: readonly Tool[]; tools?: undefined } | { tools: readonly Tool[]; toolNames?: undefined };

interface ReadingCalls {
  /** Look for calls written as text. Default `true`. */
  rescueEnabled?: boolean;
  /** The zone for a `Date` argument whose text has none. By default, such an argument is invalid. */
  timeZone?: TimeZone;
}

export interface ErrorTrackerOptions {
  /** How many responses in a row may be bare text or name an unknown tool. Default 3. */
  maxRetries?: number;
  /** How many batches may have bad arguments or a failing tool before one runs without error. Default 2. */
  maxToolErrors?: number;
}

interface Steps {
  /** Tools that must each succeed once, in any order, before a terminal call. */
  requiredSteps?: readonly string[];
  /** The prerequisites of each tool, keyed by its name. */
  toolPrerequisites?: Readonly<Record<string, readonly Prerequisite[]>>;
  /** How many times the model may call a terminal tool while required steps are pending. Default 3. */
  maxPrematureAttempts?: number;
  /** How many times the model may call a tool before its prerequisites are met. Default 2. */
  maxPrereqViolations?: number;
}

export interface StepEnforcerOptions extends Steps {
  terminalTools: string | readonly string[] | ReadonlySet<string>;
}

/** Makes the message for a model that replied with plain text instead of a call, in place of the default one. */
export type RetryNudge = (rawText: string) => string;

export type ResponseValidatorOptions = ToolChoice & ReadingCalls & { retryNudgeFn?: RetryNudge };

export type GuardrailsOptions = ToolChoice &
  ReadingCalls &
  ErrorTrackerOptions &
  Steps & {
    /** The tool or tools that end the task. With none, a plain text reply ends the turn once no step is pending. */
    terminalTool?: string | readonly string[] | ReadonlySet<string>;
    /** How often a call may be repeated with the same result, and nothing new in between. Default 2. */
    maxRepeats?: number;
    retryNudge?: RetryNudge;
  };

export interface CheckOptions {
  /** The backend's finish reason, such as `"stop"` or `"length"`. An Anthropic message already has its own. */
  finishReason?: string | null;
}

export interface FailureOptions {
  /** Set this if the call was valid but found nothing. It then does not count as a tool error. */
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
  /** How many faults were counted against the budget, including this one. */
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
      /** You may force the next reply to call one of these tools, with `tool_choice`. If it is empty, force nothing. */
      forcedTools: string[];
    }>
  | Only<{ action: "fatal"; lastResponse: ModelResponse } & Exhausted>
);

export type FailureResult = ({ action: "continue" } & Without<keyof Exhausted>) | ({ action: "fatal" } & Exhausted);

export type ValidationResult =
  | { needsRetry: false; toolCalls: ToolCall[]; nudge?: undefined }
  | { needsRetry: true; nudge: Nudge; toolCalls?: undefined };

export type StepCheck = { needsNudge: false; nudge?: undefined } | { needsNudge: true; nudge: Nudge };

/** A task's saved state, as plain JSON. Pass it to `Guardrails.restore`. */
export interface GuardrailsState {
  version: number;
  [part: string]: unknown;
}
