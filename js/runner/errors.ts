import { RunnerError } from "../client/errors.js";
import { brand } from "../errors.js";
import type { Message } from "./messages.js";

/** The model wrote no usable call, too many times. */
export class ToolCallError extends RunnerError {
  /** The model's last reply: its text, or its calls as JSON. */
  readonly rawResponse: string;
  /** How many faults were counted, including the last one. */
  readonly attempts: number;

  constructor(message: string, evidence: { rawResponse: string; attempts: number; cause?: unknown }) {
    super(message, "TOOL_CALL", evidence);
    this.rawResponse = evidence.rawResponse;
    this.attempts = evidence.attempts;
  }
}
brand(ToolCallError, "ToolCallError");

/** Tools threw, too many times. `cause` is the last thing that one threw. */
export class ToolExecutionError extends RunnerError {
  readonly toolName: string;

  constructor(message: string, evidence: { toolName: string; cause: unknown }) {
    super(message, "TOOL_EXECUTION", evidence);
    this.toolName = evidence.toolName;
  }
}
brand(ToolExecutionError, "ToolExecutionError");

/** The model kept trying to finish while steps were pending. */
export class StepEnforcementError extends RunnerError {
  readonly terminalTool: string;
  readonly attempts: number;
  readonly pendingSteps: string[];

  constructor(evidence: Pick<StepEnforcementError, "terminalTool" | "attempts" | "pendingSteps">) {
    const { terminalTool, attempts, pendingSteps } = evidence;
    super(`The model called ${terminalTool} ${attempts} times before ${pendingSteps.join(", ")}.`, "STEP_ENFORCEMENT");
    this.terminalTool = terminalTool;
    this.attempts = attempts;
    this.pendingSteps = pendingSteps;
  }
}
brand(StepEnforcementError, "StepEnforcementError");

/** The model kept calling a tool before its prerequisites. */
export class PrerequisiteError extends RunnerError {
  readonly toolName: string;
  readonly violations: number;
  readonly missingPrereqs: string[];

  constructor(evidence: Pick<PrerequisiteError, "toolName" | "violations" | "missingPrereqs">) {
    const { toolName, violations, missingPrereqs } = evidence;
    const needed = missingPrereqs.join(", ");
    super(`The model broke prerequisites ${violations} times. ${toolName} needs ${needed} first.`, "PREREQUISITE");
    this.toolName = toolName;
    this.violations = violations;
    this.missingPrereqs = missingPrereqs;
  }
}
brand(PrerequisiteError, "PrerequisiteError");

/** The model kept making a call that kept giving the same result. */
export class RepeatedCallError extends RunnerError {
  readonly toolName: string;
  readonly repeats: number;

  constructor({ toolName, repeats }: Pick<RepeatedCallError, "toolName" | "repeats">) {
    super(
      `The model called ${toolName} ${repeats + 1} times with the same arguments, and got the same result. ` +
        "If it has to wait for a change, raise `maxRepeats`.",
      "REPEATED_CALL",
    );
    this.toolName = toolName;
    this.repeats = repeats;
  }
}
brand(RepeatedCallError, "RepeatedCallError");

export class MaxIterationsError extends RunnerError {
  readonly iterations: number;
  readonly completedSteps: string[];
  readonly pendingSteps: string[];

  constructor(evidence: Pick<MaxIterationsError, "iterations" | "completedSteps" | "pendingSteps">) {
    const { iterations, completedSteps, pendingSteps } = evidence;
    const pending = pendingSteps.length > 0 ? ` Still pending: ${pendingSteps.join(", ")}.` : "";
    super(`The workflow did not finish within \`maxIterations\`, which is ${iterations}.${pending}`, "MAX_ITERATIONS");
    this.iterations = iterations;
    this.completedSteps = completedSteps;
    this.pendingSteps = pendingSteps;
  }
}
brand(MaxIterationsError, "MaxIterationsError");

/** The run was cancelled or preempted. `cause` is the signal's reason. */
export class WorkflowCancelledError extends RunnerError {
  /** The history so far, in which each call has a result. */
  readonly messages: Message[];
  readonly completedSteps: string[];
  /** How many model calls had been started. */
  readonly iteration: number;

  constructor(evidence: Partial<Pick<WorkflowCancelledError, "messages" | "completedSteps" | "iteration" | "cause">>) {
    super("The workflow was cancelled.", "CANCELLED", evidence);
    this.messages = evidence.messages ?? [];
    this.completedSteps = evidence.completedSteps ?? [];
    this.iteration = evidence.iteration ?? 0;
  }
}
brand(WorkflowCancelledError, "WorkflowCancelledError");

/** The history is still over its budget after compaction. */
export class ContextBudgetExceeded extends RunnerError {
  readonly estimatedTokens: number;
  readonly budgetTokens: number;

  constructor({ estimatedTokens, budgetTokens }: Pick<ContextBudgetExceeded, "estimatedTokens" | "budgetTokens">) {
    super(
      `After compaction the history has about ${estimatedTokens} tokens, and the budget is ${budgetTokens}. ` +
        "Use a larger window, a smaller `keepRecent`, or tools that return less.",
      "CONTEXT_BUDGET",
    );
    this.estimatedTokens = estimatedTokens;
    this.budgetTokens = budgetTokens;
  }
}
brand(ContextBudgetExceeded, "ContextBudgetExceeded");

/** Throw this from a tool when a valid call found nothing. The model is told, and it does not count as a tool error. */
export class ToolResolutionError extends Error {
  readonly toolName?: string;

  constructor(message: string, toolName?: string) {
    super(message);
    this.toolName = toolName;
  }
}
brand(ToolResolutionError, "ToolResolutionError");
