// Performs the effects that Rust's state machine asks for, and reports each outcome to it: see `src/runner/run.rs`.
import { abortable } from "../abort.js";
import { show } from "../arguments.js";
import { replyBehind } from "../client/response.js";
import type { LLMResponse } from "../client/types.js";
import { limitsOf, NO_LIMIT } from "../guardrails/options.js";
import type { GivenReply } from "../guardrails/protocols/given.js";
import { givenJson } from "../guardrails/task.js";
import { readRequest } from "../guardrails/validation.js";
import { jsonOf, wellFormedJson } from "../guardrails/values.js";
import { hold } from "../wasm/instance.js";
import type { CallToRun, Effect, NewMessage, ReadCall, RunEvent, RunFailure, Send } from "../wasm/protocol.js";
import { parseRevived } from "../wasm/revive.js";
import { ask } from "./ask.js";
import type { ContextManager } from "./context/manager.js";
import type { Conversation } from "./conversation.js";
import * as errors from "./errors.js";
import { runInOrder } from "./in-order.js";
import type { RunnerOptions } from "./options.js";
import { comparedText, describeError, runTool, type ToolResult } from "./results.js";
import type { ToolDef } from "./tool.js";
import { compile, type WorkflowOf } from "./workflow.js";

const CURES: Record<string, string> = {
  "swallowed-call": ' The reply came empty. Try a higher `maxTokens`, or on Ollama `capability: "prompt"`.',
  "malformed-call": ' The server could not parse what the model wrote. Try `capability: "prompt"`.',
  "ignored-tool-choice": " The server does not enforce `toolChoice`.",
};

export class Run {
  readonly #tools: Readonly<Record<string, ToolDef>>;
  readonly #compiled: ReturnType<typeof compile>;
  readonly #options: RunnerOptions;
  readonly #conversation: Conversation;
  readonly #context: ContextManager;
  readonly #signal: AbortSignal;
  /** The state of the current iteration. */
  #iteration!: { response: LLMResponse; reply: GivenReply; args: unknown[]; results: ToolResult[] };

  constructor(
    workflow: WorkflowOf<unknown>,
    options: RunnerOptions,
    conversation: Conversation,
    context: ContextManager,
    signal: AbortSignal,
  ) {
    this.#tools = workflow.tools;
    this.#compiled = compile(workflow);
    this.#options = options;
    this.#conversation = conversation;
    this.#context = context;
    this.#signal = signal;
  }

  async complete(): Promise<unknown> {
    const { maxIterations = 10, rescueEnabled, repairEnabled, timeZone, constrainRetries = true } = this.#options;
    const skipsSteering = this.#options.steeringEnabled === false;
    const limits = limitsOf({ ...this.#options, maxRetries: this.#options.maxRetriesPerStep });
    const settings = JSON.stringify({
      rules: { ...this.#compiled.rules, limits, skipsSteering },
      policy: { rescueEnabled, repairEnabled, timeZone },
      constrainRetries,
      maxIterations: Math.min(maxIterations, NO_LIMIT),
    });
    const machine = hold((core) => new core.WorkflowRun(settings, this.#compiled.toolset.json));
    try {
      let event: RunEvent = { type: "started", ids: this.#conversation.callIds };
      for (;;) {
        const effects: Effect[] = JSON.parse(machine.use((it) => it.on(wellFormedJson(event))));
        for (const effect of effects) {
          if (effect.type === "finish") return this.#iteration.results[effect.index]?.value;
          if (effect.type === "answer") return effect.content;
          if (effect.type === "append") await this.#append(effect.message);
          // After an abort, report it instead of performing the effect. The effects that answer the report end the run.
          else if (!this.#signal.aborted || event.type === "cancelled") event = await this.#perform(effect);
          else event = { type: "cancelled", isSent: effect.type !== "send" };
        }
      }
    } finally {
      machine.free();
    }
  }

  async #perform(effect: Exclude<Effect, { type: "append" | "finish" | "answer" }>): Promise<RunEvent> {
    switch (effect.type) {
      case "send":
        return this.#send(effect).catch(this.#unlessCancelled);
      case "validate":
        return abortable(this.#validate(effect.calls), this.#signal).catch(this.#unlessCancelled);
      case "run":
        return this.#runBatch(effect.calls);
      case "fail":
        throw this.#errorOf(effect.failure);
    }
  }

  readonly #unlessCancelled = (error: unknown): RunEvent => {
    if (!this.#signal.aborted) throw error;
    return { type: "cancelled", isSent: true };
  };

  async #send(effect: Send): Promise<RunEvent> {
    const messages = await this.#conversation.next(this.#context, effect);
    const tools = Object.values(this.#tools).map((tool) => tool.spec);
    const constraint = effect.constrainTo && { constraint: { tools: effect.constrainTo } };
    const response = await ask(this.#options, messages, { tools, signal: this.#signal, ...constraint });
    this.#conversation.count(this.#context, response);
    const reply = replyBehind(response);
    this.#iteration = { response, reply, args: [], results: [] };
    return { type: "replied", ...readRequest(reply) };
  }

  async #validate(calls: (ReadCall | null)[]): Promise<RunEvent> {
    const verdicts = [];
    for (const call of calls) {
      const checked = call ? await this.#compiled.toolset.checkAsync(call) : { args: undefined };
      this.#iteration.args.push("args" in checked ? checked.args : undefined);
      verdicts.push("args" in checked ? null : checked.fieldErrors);
    }
    const given = this.#iteration.args.map((args) => givenJson(args, this.#compiled.rules));
    return { type: "validated", verdicts, given };
  }

  async #runBatch(calls: CallToRun[]): Promise<RunEvent> {
    const { args, results } = this.#iteration;
    await runInOrder(calls, {
      concurrency: this.#options.toolConcurrency ?? 1,
      signal: this.#signal,
      run: ({ tool }, index, signal) => runTool(this.#tools[tool] as ToolDef, args[index], signal),
      take: (result, { tool: toolName, id: toolCallId, advice }) => {
        results.push(result);
        // Give no advice about the arguments of a call that failed because it was cancelled.
        const isAdvised = advice && result.outcome === "hardError" && !this.#signal.aborted;
        const content = isAdvised ? `${result.content}\n${advice}` : result.content;
        return this.#conversation.add("tool_result", { role: "tool", content, toolName, toolCallId });
      },
    });
    return { type: "ran", results: results.map((result) => ({ outcome: result.outcome, text: comparedText(result) })) };
  }

  #append({ role, kind, content, calls, answers, isForBareText }: NewMessage): Promise<void> {
    // The history keeps the arguments from before the validator's transforms. Only bigints are converted from JSON.
    const toolCalls = calls.map(({ tool, args, revived, id }) => {
      const bigints = revived.filter(({ into }) => into === "bigint");
      return { name: tool, args: parseRevived(args, bigints) as Record<string, unknown>, callId: id };
    });
    const thinkingBlocks = this.#iteration.response?.thinkingBlocks;
    const repairs = calls
      .filter(({ dialect, edits, fault }) => !fault && (dialect !== "native" || edits.length > 0))
      .map(({ id, dialect, edits }) => ({ callId: id, dialect, edits }));
    const message = {
      role,
      content: (isForBareText ? this.#ownNudge() : undefined) ?? content,
      ...(calls.length > 0 && { toolCalls, ...(thinkingBlocks && { thinkingBlocks }) }),
      ...(answers && { toolName: answers[0], toolCallId: answers[1] }),
    };
    return this.#conversation.add(kind, message, repairs);
  }

  #ownNudge(): string | undefined {
    const { retryNudge } = this.#options;
    if (typeof retryNudge !== "function") return retryNudge;
    const nudge: unknown = retryNudge(this.#iteration.reply.text);
    if (typeof nudge !== "string") throw new TypeError(`\`retryNudge\` must return a string, not ${show(nudge)}`);
    return nudge;
  }

  #errorOf(failure: RunFailure): Error {
    switch (failure.error) {
      case "toolCall": {
        const { calls, text } = this.#iteration.reply;
        const rawResponse = calls.length > 0 ? (jsonOf(calls.map(({ tool, args }) => ({ tool, args }))) ?? "") : text;
        const message = `${failure.reason} The last fault: ${failure.lastFault}${CURES[failure.loss ?? ""] ?? ""}`;
        return new errors.ToolCallError(message, { rawResponse, attempts: failure.attempts });
      }
      case "toolExecution": {
        const cause = this.#iteration.results[failure.index]?.value;
        const message = `${failure.reason} ${failure.tool} threw ${describeError(cause)}`;
        return new errors.ToolExecutionError(message, { toolName: failure.tool, cause });
      }
      case "stepEnforcement":
        return new errors.StepEnforcementError(failure);
      case "prerequisite":
        return new errors.PrerequisiteError({ ...failure, toolName: failure.tool, missingPrereqs: failure.missing });
      case "repeatedCall":
        return new errors.RepeatedCallError({ toolName: failure.tool, repeats: failure.repeats });
      case "maxIterations":
        return new errors.MaxIterationsError(failure);
      case "cancelled":
        return new errors.WorkflowCancelledError({
          ...failure,
          messages: this.#conversation.messages,
          cause: this.#signal.reason,
        });
    }
  }
}
