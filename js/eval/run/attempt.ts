// One run of one scenario, and its verdict.
import { abortable } from "../../abort.js";
import { BackendError, StreamError } from "../../client/errors.js";
import { member } from "../../member.js";
import { ContextManager } from "../../runner/context/manager.js";
import { NoCompact, TieredCompact } from "../../runner/context/strategies.js";
import { ToolResolutionError } from "../../runner/errors.js";
import { describeError } from "../../runner/results.js";
import { WorkflowRunner } from "../../runner/runner.js";
import { ToolDef } from "../../runner/tool.js";
import { Workflow, type WorkflowOf } from "../../runner/workflow.js";
import { idealOf, instanceOf } from "../scenarios/check.js";
import type { ScenarioInstance } from "../scenarios/types.js";
import { ABLATIONS } from "./ablations.js";
import { clientFor, limitsOf, recorded, seedOf } from "./model.js";
import { plainLoop } from "./plain-loop.js";
import { Tally } from "./tally.js";
import type { EvaluateOptions, Transcript, Trial } from "./types.js";

const MAX_STREAM_RETRIES = 2;
/** A model that goes on too long causes these. The codes are the proxy's. */
const MODELS_REASONS = ["overflow", "timeout", "cut"];
const MODELS_CODES = /"(retries_exhausted|backend_timeout|backend_stopped)"/;

/** Such an error says nothing of the model. Once the model has written something, a server may choke on that. */
function isOfTheSetUp(error: unknown, hasReplied: boolean): boolean {
  if (!(error instanceof BackendError)) return false;
  const mayBeProvoked = hasReplied && [400, 500].includes(error.statusCode);
  return !mayBeProvoked && !MODELS_REASONS.includes(error.reason) && !MODELS_CODES.test(error.body);
}

class Attempt {
  readonly #trial: Trial;
  readonly #options: EvaluateOptions;
  readonly #instance: ScenarioInstance;
  readonly #tally = new Tally();
  #terminalArgs: Record<string, unknown> = {};
  #failure?: { error: unknown };
  #milliseconds = 0;
  readonly transcript: Transcript = { messages: [], replies: [] };

  constructor(trial: Trial, options: EvaluateOptions) {
    this.#trial = trial;
    this.#options = options;
    this.#instance = instanceOf(trial.scenario);
  }

  get hasLostItsStream(): boolean {
    return this.#failure?.error instanceof StreamError;
  }

  async make(): Promise<void> {
    const { runTimeout = 300, signal: outer } = this.#options;
    const clock = new AbortController();
    const timeout = new DOMException(`The run took more than ${runTimeout} seconds.`, "TimeoutError");
    const timer = setTimeout(() => clock.abort(timeout), Math.min(runTimeout * 1000, 2 ** 31 - 1));
    const signal = AbortSignal.any(outer ? [outer, clock.signal] : [clock.signal]);
    const [loop, start] = [this.#loop(signal), performance.now()];
    try {
      await abortable(loop(), signal);
    } catch (error) {
      outer?.throwIfAborted();
      if (isOfTheSetUp(error, this.transcript.replies.length > 0)) throw error;
      this.#failure = { error };
    } finally {
      clearTimeout(timer);
      this.#milliseconds = performance.now() - start;
    }
  }

  /** A wrong option throws here, and so is never scored. */
  #loop(signal: AbortSignal): () => Promise<unknown> {
    const { scenario, ablation } = this.#trial;
    const { via, stream, reasoningReplay } = this.#options;
    const { rescue, repair, recovery, compaction } = ABLATIONS[ablation];
    const { budgetTokens, ...limits } = limitsOf(this.#trial, this.#options);
    const { counts, onMessage, onCompact } = this.#tally;
    const client = recorded(clientFor(this.#trial, this.#options, this.#tally), this.transcript, this.#tally);
    const workflow = this.#watched(this.#instance.workflow);
    if (via === "proxy" || ablation === "plain_loop") {
      const options = { client, stream, recovery, signal, iterations: () => counts.iterations, ...limits };
      return () => plainLoop(workflow, scenario.userMessage, options);
    }
    const strategy = compaction ? new TieredCompact() : new NoCompact();
    const contextManager = new ContextManager({ strategy, budgetTokens, onCompact });
    const guards = { rescueEnabled: rescue, repairEnabled: repair, ...limits };
    const runner = new WorkflowRunner({ client, contextManager, stream, reasoningReplay, onMessage, ...guards });
    return () => runner.run(workflow, scenario.userMessage, { signal });
  }

  /** The same prompt and tools under every ablation, with the answer and the errors noted. */
  #watched(workflow: WorkflowOf<unknown>): WorkflowOf<unknown> {
    const { steps } = ABLATIONS[this.#trial.ablation];
    const watched = ({ spec, callable, prerequisites }: ToolDef) =>
      new ToolDef({
        spec,
        prerequisites: steps ? prerequisites : [],
        callable: async (args, context) => {
          if ([workflow.terminalTool].flat().includes(spec.name)) this.#terminalArgs = args;
          try {
            return await callable(args, context);
          } catch (error) {
            if (!(error instanceof ToolResolutionError)) this.#tally.counts.tool_errors += 1;
            throw error;
          }
        },
      });
    return new Workflow({
      name: workflow.name,
      tools: Object.values(workflow.tools).map(watched),
      requiredSteps: steps ? workflow.requiredSteps : [],
      terminalTool: workflow.terminalTool,
      systemPromptTemplate: workflow.buildSystemPrompt().replace(/[{}]/g, "$&$&"),
    });
  }

  async #verdict(): Promise<{ correct: boolean | null; validation_error?: string }> {
    if (this.#failure) return { correct: null };
    try {
      const verdicts = [await this.#trial.scenario.validate(this.#terminalArgs)];
      if (this.#instance.validateState) verdicts.push(await this.#instance.validateState());
      if (verdicts.some((it) => typeof it !== "boolean")) throw new TypeError("A validator must return true or false.");
      return { correct: verdicts.every(Boolean) };
    } catch (error) {
      return { correct: null, validation_error: describeError(error) };
    }
  }

  /** The part of a row that is not its configuration. */
  async outcome() {
    const { scenario, run } = this.#trial;
    const [failure, ideal, { counts }] = [this.#failure, idealOf(scenario, this.#instance), this.#tally];
    return {
      scenario: scenario.name,
      tags: scenario.tags ?? [],
      run,
      seed: seedOf(this.#trial, this.#options),
      budget_tokens: limitsOf(this.#trial, this.#options).budgetTokens,
      completed: !failure,
      ...(await this.#verdict()),
      error_type: failure ? String(member(failure.error, "name") ?? "Error") : null,
      error_message: failure ? String(member(failure.error, "message") ?? failure.error) : null,
      ideal_iterations: ideal,
      wasted_calls: failure ? null : Math.max(0, counts.iterations - ideal),
      elapsed_s: Math.round(this.#milliseconds) / 1000,
      ...counts,
      ...this.#tally.reasoning(this.#options.reasoningReplay ?? "none"),
      ...this.#tokens(),
    };
  }

  /** Only if every model call reported its own. */
  #tokens() {
    const usages = this.transcript.replies.flatMap(({ usage }) => usage ?? []);
    if (usages.length < this.#tally.counts.iterations) return {};
    return {
      input_tokens: usages.reduce((sum, { promptTokens }) => sum + promptTokens, 0),
      output_tokens: usages.reduce((sum, { completionTokens }) => sum + completionTokens, 0),
    };
  }
}

export async function attempt(trial: Trial, options: EvaluateOptions) {
  for (let streamRetries = 0; ; streamRetries += 1) {
    const made = new Attempt(trial, options);
    await made.make();
    if (made.hasLostItsStream && streamRetries < MAX_STREAM_RETRIES) continue;
    const retried = streamRetries > 0 && { stream_retries: streamRetries };
    return { outcome: { ...(await made.outcome()), ...retried }, transcript: made.transcript };
  }
}
