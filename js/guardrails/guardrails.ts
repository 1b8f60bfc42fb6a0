import { checkOptions, ofType, rules } from "../arguments.js";
import { ERROR_RULES, rulesOf, STEP_RULES, TERMINAL, TOOL_RULES, terminalsOf, toolsetOf } from "./options.js";
import type { AnthropicMessage, AnthropicResponse, ModelResponse, PlainOrOpenAIResponse } from "./protocols/types.js";
import { invocations, Task } from "./task.js";
import type {
  CheckOptions,
  CheckResult,
  Executed,
  FailureResult,
  GuardrailsOptions,
  GuardrailsState,
} from "./types.js";
import { compileSchemas, reworded, type Settings, validate } from "./validation.js";

const RULES = rules<GuardrailsOptions>({
  ...TOOL_RULES,
  terminalTool: TERMINAL,
  ...STEP_RULES,
  ...ERROR_RULES,
  retryNudge: ofType("function"),
});
const FAILURE_RULES = rules<{ soft: boolean }>({ soft: ofType("boolean") });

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

  constructor(options: GuardrailsOptions) {
    checkOptions(options, RULES);
    const toolset = toolsetOf(options);
    const { rescueEnabled, timeZone, retryNudge } = options;
    this.#settings = { toolset, rescueEnabled, timeZone, retryNudge };
    this.#task = new Task(rulesOf(options, terminalsOf("terminalTool", options.terminalTool), toolset));
    this.#task.run("verify", { tools: [...toolset.byName.keys()] });
    compileSchemas(toolset);
  }

  /** Continues a task from what `toJSON` gave. The options are not part of that. */
  static restore(options: GuardrailsOptions, state: unknown): Guardrails {
    const guard = new Guardrails(options);
    guard.#task.load(state);
    return guard;
  }

  /** No output of a model makes it throw. */
  check(response: PlainOrOpenAIResponse, options?: CheckOptions): CheckResult;
  check<Block extends { type: string }>(
    response: AnthropicResponse<Block>,
    options?: CheckOptions,
  ): CheckResult<AnthropicMessage<Block>>;
  check(response: ModelResponse, options?: CheckOptions): CheckResult<unknown>;
  check(response: ModelResponse, options: CheckOptions = {}): CheckResult<unknown> {
    const validation = validate(response, options, this.#settings);
    const { reply, reading, toolCalls } = validation;
    // Prerequisites compare what a tool is given, since that is also what `record` is given.
    const calls = reading.calls.map(({ tool, id, fault, isRescued }, at) => {
      return { tool, id, fault, isRescued, args: toolCalls[at]?.args };
    });
    const [check, ids] = this.#task.run("check", {}, { calls, fault: reading.fault });
    const withId = <Call>(call: Call, index: number) => ({ ...call, id: ids[index] as string });

    const nudge = check.nudge && reworded(check.nudge, validation, this.#settings);
    const followUps = check.followUps.map((it) =>
      nudge && it.role === "user" ? { ...it, content: nudge.content } : it,
    );
    const messages = reply.messages({ text: reading.text, calls: reading.calls.map(withId) }, followUps);
    if (check.exhausted) return { action: "fatal", ...check.exhausted, lastResponse: response, messages };
    if (nudge) return { action: check.action as "retry" | "tool_error" | "step_blocked", nudge, messages };
    return { action: "execute", toolCalls: toolCalls.map(withId), messages };
  }

  /** Takes the tools that succeeded. Returns whether one of them was terminal, with no required step pending. */
  record(executed: readonly Executed[]): boolean {
    return this.#task.run("record", {}, { calls: invocations("executed", executed) });
  }

  /** Takes one call that failed. A `soft` failure is a good call that found nothing, and costs nothing. */
  recordFailure(options: { soft?: boolean } = {}): FailureResult {
    checkOptions(options, FAILURE_RULES);
    const exhausted = this.#task.run("recordFailure", { isSoft: options.soft ?? false });
    return exhausted ? { action: "fatal", ...exhausted } : { action: "continue" };
  }

  toJSON(): GuardrailsState {
    return this.#task.save();
  }
}
