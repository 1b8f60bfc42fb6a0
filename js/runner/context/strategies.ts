// The built-in ways to shorten a history. Rust plans it from an outline of each message: see
// `src/runner/compaction.rs`.

import { checkOptions, FRACTION, limit, rules } from "../../arguments.js";
import { textOf } from "../../guardrails/protocols/given.js";
import { once } from "../../lazy.js";
import { withCore } from "../../wasm/instance.js";
import type { Compaction, Plan } from "../../wasm/protocol.js";
import type { Message, ReasoningReplay } from "../messages.js";
import { sizesOf, tokensIn } from "./size.js";

export interface CompactContext {
  /** A line that lists the completed steps. */
  stepHint?: string;
  /** The manager's token count for the messages, which may come from the backend. */
  tokens?: number;
  reasoningReplay?: ReasoningReplay;
}

/**
 * Shortens a history. It is called before every model call, and decides for itself whether to act. It must keep the
 * first two messages, and must not modify its arguments.
 */
export interface CompactStrategy {
  /** Returns the new history and the phase of compaction that was reached. Phase 0 means no change. */
  compact(messages: readonly Message[], budgetTokens: number, context: CompactContext): [Message[], phase: number];
}

export class NoCompact implements CompactStrategy {
  compact(messages: readonly Message[], _budgetTokens?: number, _context?: CompactContext): [Message[], number] {
    return [[...messages], 0];
  }
}

export interface SlidingWindowOptions {
  /** How many of the last iterations are never touched. */
  keepRecent: number;
  /** The fraction of the budget at which compaction starts. Default 0.75. */
  compactThreshold?: number;
}

export interface TieredOptions extends Partial<SlidingWindowOptions> {
  /** A fraction for each phase, in place of `compactThreshold`. */
  phaseThresholds?: readonly [number, number, number];
}

const SLIDING_RULES = { keepRecent: limit(0), compactThreshold: FRACTION };
const TIERED_RULES = rules<TieredOptions>({
  ...SLIDING_RULES,
  phaseThresholds: [
    "three fractions",
    (value) => Array.isArray(value) && value.length === 3 && value.every(FRACTION[1]),
  ],
});

class PlannedCompact implements CompactStrategy {
  readonly #keepRecent: number;
  readonly #thresholds: readonly number[];

  constructor(keepRecent: number, thresholds: readonly number[]) {
    this.#keepRecent = Math.min(keepRecent, 2 ** 31);
    this.#thresholds = [...thresholds];
  }

  compact(messages: readonly Message[], budgetTokens: number, context: CompactContext = {}): [Message[], number] {
    const sizes = once(() => sizesOf(messages, context.reasoningReplay ?? "full"));
    const tokens = context.tokens ?? tokensIn(sizes());
    const triggers = this.#thresholds.map((fraction) => Math.floor(budgetTokens * fraction));
    // Most iterations end here, and need no outline.
    if (triggers.every((trigger) => tokens < trigger)) return [[...messages], 0];

    const outlines = messages.map(({ role, content, metadata }, index) => ({
      kind: metadata.type,
      isResult: role === "tool",
      step: metadata.stepIndex,
      size: sizes()[index],
      length: textOf(content).length,
      isCut: metadata.originalType !== undefined,
    }));
    const request = JSON.stringify([outlines, { keepRecent: this.#keepRecent, triggers }, tokens]);
    const plan: Plan = JSON.parse(withCore((core) => core.planCompaction(request)));
    return [messages.flatMap((message, index) => changed(message, plan.changes[index])), plan.phase];
  }
}

function changed(message: Message, change: Compaction | undefined): Message[] {
  if (typeof change !== "object") return change === "drop" ? [] : [message];
  const start = textOf(message.content).slice(0, change.cut.kept).toWellFormed();
  const metadata = { originalType: message.metadata.type, ...message.metadata };
  return [{ ...message, content: start + change.cut.note, metadata }];
}

/** Drops everything between the opening messages and the recent iterations. */
export class SlidingWindowCompact extends PlannedCompact {
  constructor(options: SlidingWindowOptions) {
    checkOptions(options, rules<SlidingWindowOptions>(SLIDING_RULES));
    if (options.keepRecent === undefined) throw new TypeError("`keepRecent` is required");
    super(options.keepRecent, [options.compactThreshold ?? 0.75]);
  }
}

/** Gives up the least useful parts first: nudges and the ends of results, then results, then reasoning and text. */
export class TieredCompact extends PlannedCompact {
  constructor(options: TieredOptions = {}) {
    checkOptions(options, TIERED_RULES);
    super(options.keepRecent ?? 2, options.phaseThresholds ?? Array(3).fill(options.compactThreshold ?? 0.75));
  }
}
