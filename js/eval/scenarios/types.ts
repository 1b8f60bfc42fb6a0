import type { WorkflowOf } from "../../runner/workflow.js";

/** One call in a known solution to a scenario. */
export interface SolutionStep {
  tool: string;
  args: Record<string, unknown>;
  /** Plausible arguments that are wrong. */
  mistake?: Record<string, unknown>;
  /** Whether the tool throws on this call, so that the solution continues from its error message. */
  throws?: boolean;
}

/** A workflow with state of its own, for one run. */
export interface ScenarioInstance {
  workflow: WorkflowOf<unknown>;
  /** Returns whether the tools' state is what a correct run would leave. */
  validateState?(): boolean | Promise<boolean>;
}

export interface Scenario {
  name: string;
  description?: string;
  tags?: readonly string[];
  userMessage: string;
  /** The workflow, or a function that makes a new one for each run. */
  workflow: WorkflowOf<unknown> | (() => WorkflowOf<unknown> | ScenarioInstance);
  /** Whether the arguments of the terminal call are the right answer. */
  validate(terminalArgs: Record<string, unknown>): boolean | Promise<boolean>;
  /** The fewest model calls that solve it. The default is the number of required steps plus one. */
  idealIterations?: number;
  /** The runner's `maxIterations` for this scenario. Default 15. */
  maxIterations?: number;
  /** The runner's `maxRetriesPerStep` for this scenario. Default 5. */
  maxRetriesPerStep?: number;
  /** The runner's `maxToolErrors` for this scenario. Default 2. */
  maxToolErrors?: number;
  /** The context budget in tokens. The default is the evaluation's `budgetTokens`, or else 8192. */
  budgetTokens?: number;
  /** What the simulated model calls, one step in each reply. */
  solution?: readonly SolutionStep[];
}
