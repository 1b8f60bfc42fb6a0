import type { ProxyEvent } from "../../proxy/types.js";
import type { CompactEvent } from "../../runner/context/manager.js";
import { type Message, type ReasoningReplay, sentUnder } from "../../runner/messages.js";
import type { Transcript } from "./types.js";

const NUDGES = {
  retry_nudge: "retry_nudges",
  step_nudge: "step_nudges",
  prerequisite_nudge: "prerequisite_nudges",
  repeat_nudge: "repeat_nudges",
} as const;

/** What happened in one run. The counts have the names of a row's keys. */
export class Tally {
  readonly transcript: Transcript = { messages: [], replies: [], forcedTools: [], history: [] };
  terminalArgs: Record<string, unknown> = {};
  readonly counts = {
    iterations: 0,
    compaction_events: 0,
    compaction_phase: 0,
    retry_nudges: 0,
    step_nudges: 0,
    prerequisite_nudges: 0,
    repeat_nudges: 0,
    tool_errors: 0,
    argument_repairs: 0,
    rescued_calls: {} as Record<string, number>,
  };
  readonly #history = this.transcript.history;

  readonly onMessage = (message: Message): void => {
    const { type, stepIndex, repairs = [] } = message.metadata;
    const last = this.#history.at(-1)?.metadata;
    // Each call of a refused batch gets a message of its own, but together they count as one nudge.
    if (type in NUDGES && (last?.type !== type || last.stepIndex !== stepIndex)) {
      this.counts[NUDGES[type as keyof typeof NUDGES]] += 1;
    }
    for (const { dialect, edits } of repairs) {
      if (dialect !== "native") this.#rescued(dialect);
      if (edits.length > 0) this.counts.argument_repairs += 1;
    }
    this.#history.push(message);
  };

  readonly onCompact = ({ phaseReached }: CompactEvent): void => {
    this.counts.compaction_events += 1;
    this.counts.compaction_phase = Math.max(this.counts.compaction_phase, phaseReached);
  };

  /** The client has counted the first backend call, so only the proxy's retries are added. */
  readonly onProxyEvent = ({ backendCalls, notes }: ProxyEvent): void => {
    this.counts.iterations += Math.max(0, backendCalls - 1);
    for (const { kind, reason } of notes) {
      if (kind === "rescued") this.#rescued(reason);
      if (kind === "repaired") this.counts.argument_repairs += 1;
      if (kind === "retried") this.counts.retry_nudges += 1;
    }
  };

  /**
   * Counts reasoning messages. They come from the runner's history, so they are `null` for a run without the runner.
   */
  reasoning(policy: ReasoningReplay) {
    const blocks = this.#history.filter(({ metadata }) => metadata.type === "reasoning");
    const known = (count: number) => (this.#history.length > 0 ? count : null);
    return {
      reasoning_msgs: known(blocks.length),
      reasoning_wire: known(blocks.filter(sentUnder(policy, this.#history)).length),
      reasoning_wire_total: known(blocks.length),
    };
  }

  /** Sums the tokens. The result is empty unless every model call reported its usage. */
  tokens() {
    const usages = this.transcript.replies.flatMap(({ usage }) => usage ?? []);
    if (usages.length < this.counts.iterations) return {};
    return {
      input_tokens: usages.reduce((sum, { promptTokens }) => sum + promptTokens, 0),
      output_tokens: usages.reduce((sum, { completionTokens }) => sum + completionTokens, 0),
    };
  }

  #rescued(dialect: string): void {
    this.counts.rescued_calls[dialect] = (this.counts.rescued_calls[dialect] ?? 0) + 1;
  }
}
