import { checkOptions, rules } from "../arguments.js";
import { ERROR_RULES, limitsOf } from "./options.js";
import { Task } from "./task.js";
import type { ErrorTrackerOptions } from "./types.js";

const RULES = rules<ErrorTrackerOptions>(ERROR_RULES);

/** Counts retries and tool errors against their limits. The counts are reset only when the caller resets them. */
export class ErrorTracker {
  readonly #task: Task;

  constructor(options: ErrorTrackerOptions = {}) {
    checkOptions(options, RULES);
    this.#task = new Task({ limits: limitsOf(options) });
  }

  recordRetry(): void {
    this.#task.change({ addRetry: {} });
  }

  resetRetries(): void {
    this.#task.change({ reset: { budget: "retries" } });
  }

  /** Records a tool's result. Only a failure that is not soft counts as an error. */
  recordResult(success: boolean, isSoftError = false): void {
    if (typeof success !== "boolean" || typeof isSoftError !== "boolean") {
      throw new TypeError("`success` and `isSoftError` must be booleans");
    }
    this.#task.change({ addResult: { isSuccess: success, isSoft: isSoftError } });
  }

  resetErrors(): void {
    this.#task.change({ reset: { budget: "toolErrors" } });
  }

  get retriesExhausted(): boolean {
    return this.#task.status().exhausted.includes("retries");
  }

  get toolErrorsExhausted(): boolean {
    return this.#task.status().exhausted.includes("toolErrors");
  }

  get consecutiveRetries(): number {
    return this.#task.status().faults.retries;
  }

  get consecutiveToolErrors(): number {
    return this.#task.status().faults.toolErrors;
  }
}
