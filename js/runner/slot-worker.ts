import { onAbort, sleep } from "../abort.js";
import { checkOptions, NUMBER, show } from "../arguments.js";
import type { Content } from "../client/types.js";
import { WorkflowCancelledError } from "./errors.js";
import { RUN_RULES, type RunOptions } from "./options.js";
import type { WorkflowRunner } from "./runner.js";
import { checkWorkflow, type WorkflowOf } from "./workflow.js";

export interface SubmitOptions extends RunOptions {
  /** A lower number runs first, and cancels a running task with a higher one. Default 0. */
  priority?: number;
}

interface Task {
  priority: number;
  controller: AbortController;
  /** Settles the submission, and never rejects. */
  run(): Promise<void>;
  /** Rejects the submission, if nothing has settled it. */
  abandon(): void;
}

const RULES = new Map([...RUN_RULES, ["priority", NUMBER]]);

/** Shares a server that has one slot, by running one workflow at a time: by priority, then in order of arrival. */
export class SlotWorker {
  readonly #runner: Pick<WorkflowRunner, "run">;
  #state: "new" | "started" | "stopped" = "new";
  readonly #waiting: Task[] = [];
  #running?: Task;

  constructor(runner: Pick<WorkflowRunner, "run">) {
    if (typeof runner?.run !== "function")
      throw new TypeError(`\`runner\` must be a WorkflowRunner, not ${show(runner)}`);
    this.#runner = runner;
  }

  /** The priority of the running task, or `null` when idle. */
  get runningPriority(): number | null {
    return this.#running?.priority ?? null;
  }

  /** How many tasks are waiting. */
  get pending(): number {
    return this.#waiting.length;
  }

  /** Starts running tasks, including those that were submitted earlier. */
  start(): void {
    this.#state = "started";
    this.#schedule();
  }

  /**
   * Rejects every unfinished submission, and later ones until the next `start`. It does not wait for a running tool.
   */
  async stop(): Promise<void> {
    this.#state = "stopped";
    const tasks = [this.#running ?? [], this.#waiting.splice(0)].flat();
    for (const task of tasks) task.controller.abort();
    // Wait a tick, so that a run that can stop at once rejects with its own error, which has its history.
    await sleep(0);
    for (const task of tasks) task.abandon();
  }

  /** Cancels the running task, which rejects with `WorkflowCancelledError` unless it finishes first. */
  cancelCurrent(): void {
    this.#running?.controller.abort();
  }

  /** Queues a workflow. If a more urgent one preempts it, it rejects and is not queued again. `signal` cancels it. */
  submit<Result>(workflow: WorkflowOf<Result>, userMessage?: Content, options: SubmitOptions = {}): Promise<Result> {
    return new Promise((resolve, reject) => {
      // Check first, so that an invalid submission does not preempt the running task.
      checkWorkflow(workflow);
      checkOptions(options, RULES);
      const { priority = 0, signal, ...rest } = options;
      if (this.#state === "stopped" || signal?.aborted) throw new WorkflowCancelledError({ cause: signal?.reason });

      const controller = new AbortController();
      const run = async () => this.#runner.run(workflow, userMessage, { ...rest, signal: controller.signal });
      const task: Task = {
        priority,
        controller,
        run: () =>
          run()
            .finally(() => this.#release(stopListening))
            .then(resolve, reject),
        abandon() {
          stopListening();
          reject(new WorkflowCancelledError({ cause: controller.signal.reason }));
        },
      };
      const stopListening = onAbort(signal, () => this.#withdraw(task, signal?.reason));
      this.#waiting.splice(this.#placeFor(priority), 0, task);
      if (this.#running && priority < this.#running.priority) this.cancelCurrent();
      this.#schedule();
    });
  }

  /** A binary search for the place after every task that is at least as urgent. */
  #placeFor(priority: number): number {
    let [low, high] = [0, this.#waiting.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#waiting[middle] as Task).priority <= priority) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #withdraw(task: Task, reason: unknown): void {
    task.controller.abort(reason);
    const place = this.#waiting.indexOf(task);
    if (place >= 0) this.#waiting.splice(place, 1)[0]?.abandon();
  }

  /** Starts the next task in a microtask, so that tasks submitted together are ranked first and none is preempted. */
  #schedule(): void {
    queueMicrotask(() => {
      if (this.#running || this.#state !== "started") return;
      this.#running = this.#waiting.shift();
      this.#running?.run();
    });
  }

  /** Frees the slot. This runs before the submission settles, so that its caller finds the slot free. */
  #release(stopListening: () => void): void {
    stopListening();
    this.#running = undefined;
    this.#schedule();
  }
}
