import { SIGNAL } from "../abort.js";
import { limit, OBJECT, ofType, oneOf, rules, withMethod } from "../arguments.js";
import { REPLAY_POLICIES } from "../client/options.js";
import type { GivenClient, StreamChunk } from "../client/types.js";
import { ERROR_RULES, LIMIT, STEP_RULES } from "../guardrails/options.js";
import { TIME_ZONE } from "../repair/options.js";
import type { TimeZone } from "../repair/types.js";
import type { ContextManager } from "./context/manager.js";
import type { GivenMessage, Message, ReasoningReplay } from "./messages.js";

export interface RunnerOptions {
  client: GivenClient;
  /** Default: `TieredCompact` within the backend's window, if that is known. */
  contextManager?: ContextManager;
  /** How many model calls a run may make, retries included. Default 10. */
  maxIterations?: number;
  /** How many replies in a row may be bare text or name an unknown tool. Default 3. */
  maxRetriesPerStep?: number;
  /** How many batches may have bad arguments or a tool that throws before one runs without error. Default 2. */
  maxToolErrors?: number;
  /** How many times the model may call a terminal tool while required steps are pending. Default 3. */
  maxPrematureAttempts?: number;
  /** How many times the model may call a tool before its prerequisites are met. Default 2. */
  maxPrereqViolations?: number;
  /** How often a call may be repeated with the same result, and nothing new in between. Default 2. */
  maxRepeats?: number;
  /** How many calls of one batch may run at the same time. Default 1. */
  toolConcurrency?: number;
  /**
   * Tell the model which tools the task needs next, force only those, and drop refused replies from the history once a
   * later call has run. Default `true`.
   */
  steeringEnabled?: boolean;
  /** Look for calls written as text. Default `true`. */
  rescueEnabled?: boolean;
  /** Repair arguments and fit them to their schema. Default `true`. */
  repairEnabled?: boolean;
  /** The zone for a `Date` argument whose text has none. By default, such an argument is invalid. */
  timeZone?: TimeZone;
  /** After a bad reply, force the next one to call a tool that the task needs, if the backend can. Default `true`. */
  constrainRetries?: boolean;
  /** Replaces the message that the model gets when it replies with plain text instead of a call. */
  retryNudge?: string | ((rawText: string) => string);
  /** How much of the model's earlier reasoning is sent back to it. Default `"none"`. */
  reasoningReplay?: ReasoningReplay;
  /** Stream each reply, and pass its chunks to `onChunk`. Default `false`. */
  stream?: boolean;
  /** Awaited for each chunk of a stream. */
  onChunk?(chunk: StreamChunk): unknown;
  /** Awaited for each new message, as it happens. */
  onMessage?(message: Message): unknown;
}

export interface RunOptions {
  promptVars?: Readonly<Record<string, unknown>>;
  /** A history to continue. It must include the system prompt and the new user message, as neither is added. */
  initialMessages?: readonly GivenMessage[];
  signal?: AbortSignal;
}

export const CLIENT = withMethod("a client, such as createClient gives", "send");

export const RUNNER_RULES = rules<RunnerOptions>({
  client: CLIENT,
  contextManager: withMethod("a ContextManager", "maybeCompact"),
  maxIterations: limit(0),
  maxRetriesPerStep: ERROR_RULES.maxRetries,
  maxToolErrors: ERROR_RULES.maxToolErrors,
  maxPrematureAttempts: STEP_RULES.maxPrematureAttempts,
  maxPrereqViolations: STEP_RULES.maxPrereqViolations,
  maxRepeats: LIMIT,
  toolConcurrency: limit(1),
  steeringEnabled: ofType("boolean"),
  rescueEnabled: ofType("boolean"),
  repairEnabled: ofType("boolean"),
  timeZone: TIME_ZONE,
  constrainRetries: ofType("boolean"),
  retryNudge: ["a string or a function", (value) => ["string", "function"].includes(typeof value)],
  reasoningReplay: oneOf(REPLAY_POLICIES),
  stream: ofType("boolean"),
  onChunk: ofType("function"),
  onMessage: ofType("function"),
});

export const RUN_RULES = rules<RunOptions>({
  promptVars: OBJECT,
  initialMessages: ["a list of at least one message", (value) => Array.isArray(value) && value.length > 0],
  signal: SIGNAL,
});
