import { checkOptions, ofType, rules, show } from "../arguments.js";
import { ERROR_RULES, LIMIT, rulesOf, STEP_RULES, TERMINAL, TOOL_RULES, terminalsOf, toolsetOf } from "./options.js";
import type {
  AnthropicMessage,
  AnthropicResponse,
  LangChainMessage,
  LangChainResponse,
  ModelResponse,
  PlainOrOpenAIResponse,
} from "./protocols/types.js";
import { invocations, Task } from "./task.js";
import type {
  CheckOptions,
  CheckResult,
  Executed,
  FailureOptions,
  FailureResult,
  GuardrailsOptions,
  GuardrailsState,
} from "./types.js";
import { reworded, type Settings, validate } from "./validation.js";
import { errorText, resultText } from "./values.js";

const RULES = rules<GuardrailsOptions>({
  ...TOOL_RULES,
  terminalTool: TERMINAL,
  ...STEP_RULES,
  ...ERROR_RULES,
  maxRepeats: LIMIT,
  retryNudge: ofType("function"),
});
const FAILURE_RULES = rules<FailureOptions>({
  soft: ofType("boolean"),
  call: ["a call, a name or a pair", (value) => ["object", "string"].includes(typeof value)],
  error: ["what the tool threw", () => true],
});

/**
 * Decides what an agent loop does with each response. Make one for each task.
 *
 * @example
 * const guard = new Guardrails({ tools, requiredSteps: ["search"], terminalTool: "answer" });
 * const result = guard.check(choice.message, { finishReason: choice.finish_reason });
 * history.push(...result.messages);
 * if (result.action === "execute") for (const call of result.toolCalls) run(call);
 */
export class Guardrails {
  readonly #settings: Settings;
  readonly #task: Task;
  readonly #isChat: boolean;

  constructor(options: GuardrailsOptions) {
    checkOptions(options, RULES);
    const toolset = toolsetOf(options);
    const { rescueEnabled, timeZone, retryNudge } = options;
    this.#settings = { toolset, rescueEnabled, timeZone, retryNudge };
    this.#task = new Task(rulesOf(options, terminalsOf(options.terminalTool), toolset));
    this.#isChat = options.terminalTool === undefined;
  }

  /** Continues a task from the state that `toJSON` returned. The state has no options, so pass them again. */
  static restore(options: GuardrailsOptions, state: unknown): Guardrails {
    const guard = new Guardrails(options);
    guard.#task.load(state);
    return guard;
  }

  /** Checks a model's response, and says what the loop should do next. No model output makes it throw. */
  check(response: LangChainResponse, options?: CheckOptions): CheckResult<LangChainMessage>;
  check(response: PlainOrOpenAIResponse, options?: CheckOptions): CheckResult;
  check<Block extends { type: string }>(
    response: AnthropicResponse<Block>,
    options?: CheckOptions,
  ): CheckResult<AnthropicMessage<Block>>;
  check(response: ModelResponse, options?: CheckOptions): CheckResult<unknown>;
  check(response: ModelResponse, options: CheckOptions = {}): CheckResult<unknown> {
    const takesAnswer = this.#isChat && this.#task.status().takesAnswer;
    const validation = validate(response, options, { ...this.#settings, takesAnswer });
    const { reply, reading, toolCalls } = validation;
    // Check prerequisites against the validated arguments, since those are also what `record` is given.
    const calls = reading.calls.map(({ tool, id, fault, isRescued }, at) => {
      return { tool, id, fault, isRescued, args: toolCalls[at]?.args };
    });
    const [check, ids] = this.#task.run("check", {}, { calls, fault: reading.fault, answer: reading.answer });
    const withId = <Call>(call: Call, index: number) => ({ ...call, id: ids[index] as string });

    const nudge = check.nudge && reworded(check.nudge, validation, this.#settings);
    const followUps = check.followUps.map((it) =>
      nudge && it.role === "user" ? { ...it, content: nudge.content } : it,
    );
    const messages = reply.messages({ text: reading.text, calls: reading.calls.map(withId) }, followUps);
    if (check.exhausted) return { action: "fatal", ...check.exhausted, lastResponse: response, messages };
    if (check.action === "answer") return { action: "answer", content: reading.answer as string, messages };
    const action = check.action as "retry" | "tool_error" | "step_blocked";
    if (nudge) return { action, nudge, forcedTools: check.forcedTools, messages };
    return { action: "execute", toolCalls: toolCalls.map(withId), messages };
  }

  /**
   * Records the tools that succeeded. Returns `true` if the task is done: one of them was terminal, and no required
   * step is pending. Pass their `results` in the same order, so that `check` can detect a loop of repeated calls.
   */
  record(executed: readonly Executed[], results?: readonly unknown[]): boolean {
    const calls = invocations("executed", executed);
    if (results !== undefined && (!Array.isArray(results) || results.length !== calls.length)) {
      throw new TypeError(`\`results\` must be a list with one result for each call, not ${show(results)}`);
    }
    const texts = Array.from(results ?? [], (result) => resultText(result, true) ?? null);
    return this.#task.run("record", { results: texts }, { calls, areRemembered: results !== undefined });
  }

  /** Records one call that failed. The result is `"fatal"` if that exhausts a budget. */
  recordFailure(options: FailureOptions = {}): FailureResult {
    checkOptions(options, FAILURE_RULES);
    const { soft: isSoft = false, call, error } = options;
    // Test for the key and not its value, because a tool may throw `undefined`.
    const isHalfGiven = call === undefined ? error !== undefined : !("error" in options);
    if (isHalfGiven) throw new TypeError("`call` and `error` go together");
    const subject = { calls: invocations("call", call === undefined ? [] : [call]), areRemembered: true };
    const exhausted = this.#task.run("recordFailure", { isSoft, error: errorText(error) }, subject);
    return exhausted ? { action: "fatal", ...exhausted } : { action: "continue" };
  }

  toJSON(): GuardrailsState {
    return this.#task.save();
  }
}
