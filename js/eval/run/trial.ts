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
import type { Row } from "../results/row.js";
import { idealOf, instanceOf } from "../scenarios/check.js";
import type { Scenario, ScenarioInstance } from "../scenarios/types.js";
import { ABLATIONS } from "./ablations.js";
import { clientFor, limitsOf, seedOf } from "./model.js";
import { plainLoop } from "./plain-loop.js";
import { Tally } from "./tally.js";
import type { EvaluateOptions, Transcript, Trial } from "./types.js";

type Loop = (signal: AbortSignal) => Promise<unknown>;
type Outcome = Pick<Row, "scenario" | "run" | "completed" | "correct" | "iterations">;

const MAX_STREAM_RETRIES = 2;
/** Backend errors that a model causes by writing for too long, and so count against it. The codes are the proxy's. */
const MODELS_REASONS = ["overflow", "timeout", "cut"];
const MODELS_CODES = /"(retries_exhausted|backend_timeout|backend_stopped)"/;

/**
 * Whether the set-up caused an error, so that it is not scored. A 400 or 500 after a reply may be the model's fault.
 */
function isSetUpError(error: unknown, hasReplied: boolean): boolean {
  if (!(error instanceof BackendError)) return false;
  const mayBeProvoked = hasReplied && [400, 500].includes(error.statusCode);
  return !mayBeProvoked && !MODELS_REASONS.includes(error.reason) && !MODELS_CODES.test(error.body);
}

/** Runs one trial, and returns its row without the configuration. A run whose stream breaks is started again. */
export async function runTrial(
  trial: Trial,
  options: EvaluateOptions,
  streamRetries = 0,
): Promise<[Outcome, Transcript]> {
  const { scenario, run } = trial;
  const instance = instanceOf(scenario);
  const tally = new Tally();
  const { counts, transcript } = tally;
  const loop = loopOf(trial, options, watched(instance.workflow, trial, tally), tally);

  const start = performance.now();
  const failure = await failureOf(loop, options);
  const milliseconds = performance.now() - start;
  if (failure && isSetUpError(failure.error, transcript.replies.length > 0)) throw failure.error;
  if (failure?.error instanceof StreamError && streamRetries < MAX_STREAM_RETRIES) {
    return runTrial(trial, options, streamRetries + 1);
  }

  const ideal = idealOf(scenario, instance);
  const outcome = {
    scenario: scenario.name,
    tags: scenario.tags ?? [],
    run,
    seed: seedOf(trial, options),
    budget_tokens: limitsOf(trial, options).budgetTokens,
    completed: !failure,
    ...(failure ? { correct: null } : await verdictOf(scenario, instance, tally.terminalArgs)),
    error_type: failure ? String(member(failure.error, "name") ?? "Error") : null,
    error_message: failure ? String(member(failure.error, "message") ?? failure.error) : null,
    ideal_iterations: ideal,
    wasted_calls: failure ? null : Math.max(0, counts.iterations - ideal),
    elapsed_s: Math.round(milliseconds) / 1000,
    ...counts,
    ...tally.reasoning(options.reasoningReplay ?? "none"),
    ...tally.tokens(),
    ...(streamRetries > 0 && { stream_retries: streamRetries }),
  };
  return [outcome, transcript];
}

/** Runs the loop within its time limit, and returns what it throws. Only the caller's abort is rethrown. */
async function failureOf(loop: Loop, options: EvaluateOptions): Promise<{ error: unknown } | undefined> {
  const { runTimeout = 300, signal: outer } = options;
  const clock = new AbortController();
  const timeout = new DOMException(`The run took more than ${runTimeout} seconds.`, "TimeoutError");
  const timer = setTimeout(() => clock.abort(timeout), Math.min(runTimeout * 1000, 2 ** 31 - 1));
  const signal = AbortSignal.any(outer ? [outer, clock.signal] : [clock.signal]);
  try {
    await abortable(loop(signal), signal);
  } catch (error) {
    outer?.throwIfAborted();
    return { error };
  } finally {
    clearTimeout(timer);
  }
}

/** Builds the loop. A wrong option throws here, before the loop runs, and so is never scored. */
function loopOf(trial: Trial, options: EvaluateOptions, workflow: WorkflowOf<unknown>, tally: Tally): Loop {
  const { scenario, ablation } = trial;
  const { via, stream, reasoningReplay } = options;
  const { rescue, repair, recovery, compaction, steering, loopGuard } = ABLATIONS[ablation];
  const { budgetTokens, ...limits } = limitsOf(trial, options);
  const { counts, onMessage, onCompact } = tally;
  const client = clientFor(trial, options, tally);
  if (via === "proxy" || ablation === "plain_loop") {
    const loopOptions = { client, stream, recovery, iterations: () => counts.iterations, ...limits };
    return (signal) => plainLoop(workflow, scenario.userMessage, { ...loopOptions, signal });
  }
  const strategy = compaction ? new TieredCompact() : new NoCompact();
  const contextManager = new ContextManager({ strategy, budgetTokens, onCompact });
  const maxRepeats = loopGuard ? undefined : Number.POSITIVE_INFINITY;
  const guards = { rescueEnabled: rescue, repairEnabled: repair, steeringEnabled: steering, maxRepeats, ...limits };
  const runner = new WorkflowRunner({ client, contextManager, stream, reasoningReplay, onMessage, ...guards });
  return (signal) => runner.run(workflow, scenario.userMessage, { signal });
}

/**
 * Copies a workflow for an ablation, keeping its prompt and tools. The answer and tool errors are noted in the tally.
 */
function watched(workflow: WorkflowOf<unknown>, { ablation }: Trial, tally: Tally): WorkflowOf<unknown> {
  const { steps } = ABLATIONS[ablation];
  const watchedTool = ({ spec, callable, prerequisites }: ToolDef) =>
    new ToolDef({
      spec,
      prerequisites: steps ? prerequisites : [],
      callable: async (args, context) => {
        if ([workflow.terminalTool].flat().includes(spec.name)) tally.terminalArgs = args;
        try {
          return await callable(args, context);
        } catch (error) {
          if (!(error instanceof ToolResolutionError)) tally.counts.tool_errors += 1;
          throw error;
        }
      },
    });
  return new Workflow({
    name: workflow.name,
    tools: Object.values(workflow.tools).map(watchedTool),
    requiredSteps: steps ? workflow.requiredSteps : [],
    terminalTool: workflow.terminalTool,
    systemPromptTemplate: workflow.buildSystemPrompt().replace(/[{}]/g, "$&$&"),
  });
}

async function verdictOf(scenario: Scenario, instance: ScenarioInstance, terminalArgs: Record<string, unknown>) {
  try {
    const verdicts = [await scenario.validate(terminalArgs)];
    if (instance.validateState) verdicts.push(await instance.validateState());
    if (verdicts.some((it) => typeof it !== "boolean")) throw new TypeError("A validator must return true or false.");
    return { correct: verdicts.every(Boolean) };
  } catch (error) {
    return { correct: null, validation_error: describeError(error) };
  }
}
