import { checkOptions, rules } from "../arguments.js";
import { ERROR_RULES, limitsOf } from "./options.js";
import { Task } from "./task.js";
import type { ErrorTrackerOptions } from "./types.js";

const RULES = rules<ErrorTrackerOptions>(ERROR_RULES);

/** The budgets for retries and tool errors. Nothing is reset unless the caller says so. */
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

  /** Only a hard failure counts. */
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
