import type { WorkflowOf } from "../../runner/workflow.js";

/** One call of a known way through a scenario. */
export interface SolutionStep {
  tool: string;
  args: Record<string, unknown>;
  /** Plausible arguments that are wrong. */
  mistake?: Record<string, unknown>;
  /** The tool throws, and the solution goes on from its message. */
  throws?: boolean;
}

/** A workflow with state of its own, for one run. */
export interface ScenarioInstance {
  workflow: WorkflowOf<unknown>;
  /** Whether the tools were left as a right run leaves them. */
  validateState?(): boolean | Promise<boolean>;
}

export interface Scenario {
  name: string;
  description?: string;
  tags?: readonly string[];
  userMessage: string;
  /** A function is called afresh for each run. */
  workflow: WorkflowOf<unknown> | (() => WorkflowOf<unknown> | ScenarioInstance);
  /** Whether the arguments of the terminal call are the right answer. */
  validate(terminalArgs: Record<string, unknown>): boolean | Promise<boolean>;
  /** Default: the required steps and one more. */
  idealIterations?: number;
  /** Default 15. */
  maxIterations?: number;
  /** Default 5. */
  maxRetriesPerStep?: number;
  /** Default 2. */
  maxToolErrors?: number;
  /** Default 8192. */
  budgetTokens?: number;
  /** What the simulated model calls, one step in each reply. */
  solution?: readonly SolutionStep[];
}
