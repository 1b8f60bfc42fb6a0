import { abortable } from "../abort.js";
import { checkOptions, show } from "../arguments.js";
import { BackendError, ContextDiscoveryError } from "../client/errors.js";
import type { Content, GivenClient } from "../client/types.js";
import { ContextManager } from "./context/manager.js";
import { NoCompact, TieredCompact } from "./context/strategies.js";
import { Conversation } from "./conversation.js";
import { copyOf, isContent } from "./messages.js";
import { RUN_RULES, RUNNER_RULES, type RunnerOptions, type RunOptions } from "./options.js";
import { Run } from "./run.js";
import { checkWorkflow, type WorkflowOf } from "./workflow.js";

/**
 * Runs workflows on one client. Runs share nothing but its options, so several may go on at once.
 *
 * @example
 * const result = await new WorkflowRunner({ client }).run(workflow, "Will it rain in Oslo?");
 */
export class WorkflowRunner {
  readonly #options: RunnerOptions;

  constructor(options: RunnerOptions) {
    checkOptions(options, RUNNER_RULES);
    if (!options.client) throw new TypeError("`client` is required");
    if (options.stream && !options.client.sendStream) throw new TypeError("`stream` needs a client with `sendStream`");
    this.#options = { ...options };
  }

  /** Resolves to what the terminal tool returned, or to the model's answer if the workflow has no such tool. */
  async run<Result>(workflow: WorkflowOf<Result>, userMessage?: Content, options: RunOptions = {}): Promise<Result> {
    checkOptions(options, RUN_RULES);
    checkWorkflow(workflow);
    const { client, contextManager } = this.#options;
    const { initialMessages, promptVars, signal = new AbortController().signal } = options;
    // A history collected with `onMessage` has context warnings, each of which was meant for one request only.
    const earlier = initialMessages?.map(copyOf).filter(({ metadata }) => metadata.type !== "context_warning");
    const conversation = new Conversation(this.#options, earlier ?? []);
    if (!initialMessages) {
      if (!isContent(userMessage)) {
        throw new TypeError(`\`userMessage\` must be a string or a list of parts, not ${show(userMessage)}`);
      }
      await conversation.open(workflow.buildSystemPrompt(promptVars), userMessage);
    }
    const context = contextManager ?? (await defaultManager(client, signal));
    return (await new Run(workflow, this.#options, conversation, context, signal).complete()) as Result;
  }
}

/** Asks for the context window on each run, since the server may have been restarted with a different one. */
async function defaultManager(client: GivenClient, signal: AbortSignal): Promise<ContextManager> {
  let budgetTokens: number | null | undefined;
  try {
    if (!signal.aborted) budgetTokens = await abortable(client.getContextLength?.({ signal }), signal);
  } catch (error) {
    if (!signal.aborted && !(error instanceof ContextDiscoveryError)) throw error;
    // Other errors are left for the first model call to report, but a timeout is not worth waiting for twice.
    const cause = (error as Error | undefined)?.cause;
    if (!signal.aborted && cause instanceof BackendError && cause.reason === "timeout") throw cause;
  }
  return new ContextManager(
    budgetTokens ? { strategy: new TieredCompact(), budgetTokens } : { strategy: new NoCompact(), budgetTokens: null },
  );
}
