import { checkOptions, checkString, rules } from "../arguments.js";
import type { Prerequisite } from "../rescue/types.js";
import { entriesOf, NAMES, rulesOf } from "./options.js";
import { Task } from "./task.js";

const RULES = rules<{ requiredSteps: unknown }>({ requiredSteps: NAMES });

/** Remembers which tools have succeeded, and with which arguments. It has no limits and makes no nudges. */
export class StepTracker {
  readonly #task: Task;
  readonly #executed = new Map<string, unknown[]>();

  constructor(options: { requiredSteps?: readonly string[] } = {}) {
    checkOptions(options, RULES);
    this.#task = new Task(rulesOf(options, []));
  }

  /** Records that a tool succeeded. */
  record(name: string, args: unknown = {}): void {
    checkString("name", name);
    this.#task.change({ completeWithAllArguments: {} }, { calls: [{ tool: name, args }], withAllArguments: true });
    const earlier = this.#executed.get(name) ?? [];
    earlier.push(args);
    this.#executed.set(name, earlier);
  }

  isSatisfied(): boolean {
    return this.pending().length === 0;
  }

  pending(): string[] {
    return this.#task.status().pending;
  }

  /** Checks a call against the prerequisites in `entries`. `missing` names the tool of each unmet one. */
  checkPrerequisites(
    name: string,
    args: unknown,
    entries: readonly Prerequisite[],
  ): { satisfied: boolean; missing: string[] } {
    checkString("name", name);
    const prerequisites = { [name]: entriesOf("`entries`", entries) };
    const missing = this.#task.run("missing", {}, { calls: [{ tool: name, args }], rules: { prerequisites } });
    return { satisfied: missing.length === 0, missing };
  }

  /** A line that lists the completed steps. */
  summaryHint(): string {
    return this.#task.status().summaryHint;
  }

  get completedSteps(): string[] {
    return this.#task.status().completed;
  }

  /** The arguments of each successful call, keyed by tool name. */
  get executedTools(): Record<string, unknown[]> {
    return Object.fromEntries(Array.from(this.#executed, ([tool, all]) => [tool, [...all]]));
  }
}
