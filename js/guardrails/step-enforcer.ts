import { checkOptions, checkString, rules } from "../arguments.js";
import { rulesOf, STEP_RULES, TERMINAL, terminalsOf } from "./options.js";
import { invocations, Task } from "./task.js";
import type { GivenCall, StepCheck, StepEnforcerOptions } from "./types.js";

const RULES = rules<StepEnforcerOptions>({ terminalTools: TERMINAL, ...STEP_RULES });

/** Enforces required steps and prerequisites. Its two counts of violations are reset only by the caller. */
export class StepEnforcer {
  readonly #task: Task;

  constructor(options: StepEnforcerOptions) {
    checkOptions(options, RULES);
    if (options.terminalTools === undefined) throw new TypeError("`terminalTools` is required");
    this.#task = new Task(rulesOf(options, terminalsOf(options.terminalTools)));
  }

  /** Returns a nudge, and counts a premature attempt, if a call is terminal while required steps are pending. */
  check(calls: readonly GivenCall[]): StepCheck {
    return this.#check("checkSteps", calls);
  }

  /** Returns a nudge, and counts a violation, if a call has an unmet prerequisite. */
  checkPrerequisites(calls: readonly GivenCall[]): StepCheck {
    return this.#check("checkPrerequisites", calls);
  }

  #check(operation: "checkSteps" | "checkPrerequisites", calls: unknown): StepCheck {
    const nudge = this.#task.run(operation, {}, { calls: invocations("calls", calls) });
    return nudge ? { nudge, needsNudge: true } : { needsNudge: false };
  }

  /** Records that a tool succeeded. */
  record(name: string, args?: unknown): void {
    checkString("name", name);
    this.#task.change({ complete: {} }, { calls: [{ tool: name, args }] });
  }

  isSatisfied(): boolean {
    return this.pending().length === 0;
  }

  pending(): string[] {
    return this.#task.status().pending;
  }

  /** Whether one of the calls is terminal, with no step pending. */
  terminalReached(calls: readonly GivenCall[]): boolean {
    return this.#task.run("terminalReached", {}, { calls: invocations("calls", calls) });
  }

  resetPremature(): void {
    this.#task.change({ reset: { budget: "prematureAttempts" } });
  }

  resetPrereqViolations(): void {
    this.#task.change({ reset: { budget: "prereqViolations" } });
  }

  /** A line that lists the completed steps. */
  summaryHint(): string {
    return this.#task.status().summaryHint;
  }

  get prematureAttempts(): number {
    return this.#task.status().faults.prematureAttempts;
  }

  get prematureExhausted(): boolean {
    return this.#task.status().exhausted.includes("prematureAttempts");
  }

  get prereqViolations(): number {
    return this.#task.status().faults.prereqViolations;
  }

  get prereqExhausted(): boolean {
    return this.#task.status().exhausted.includes("prereqViolations");
  }

  get completedSteps(): string[] {
    return this.#task.status().completed;
  }
}
