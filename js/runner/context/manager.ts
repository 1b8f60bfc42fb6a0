import { checkOptions, FRACTION, limit, ofType, rules, show, withMethod } from "../../arguments.js";
import { ContextBudgetExceeded } from "../errors.js";
import type { Message, ReasoningReplay } from "../messages.js";
import { sizesOf, tokensIn } from "./size.js";
import { type CompactStrategy, NoCompact } from "./strategies.js";

export interface CompactEvent {
  stepIndex: number;
  tokensBefore: number;
  tokensAfter: number;
  budgetTokens: number;
  messagesBefore: number;
  messagesAfter: number;
  phaseReached: number;
}

export interface ContextManagerOptions {
  strategy: CompactStrategy;
  /** The most tokens that the history may have. It may be `null` only with `NoCompact` and no thresholds. */
  budgetTokens: number | null;
  onCompact?(event: CompactEvent): void;
  /** Fractions of the budget that trigger `onContextThreshold`. Each fires again only after usage drops below it. */
  contextThresholds?: readonly number[];
  /** Called when a threshold is crossed. A string that it returns is added to that one request as a warning. */
  onContextThreshold?(tokens: number, budget: number, fraction: number): unknown;
}

const [wholeTokens, isWholeTokens] = limit(1);
const RULES = rules<ContextManagerOptions>({
  strategy: withMethod("an object with a `compact` method", "compact"),
  budgetTokens: [`${wholeTokens}, or null`, (value) => value === null || isWholeTokens(value)],
  onCompact: ofType("function"),
  contextThresholds: ["a list of fractions", (value) => Array.isArray(value) && value.every(FRACTION[1])],
  onContextThreshold: ofType("function"),
});

/** The backend's token count for a history of `length` messages that ended in `last`. */
interface Reported {
  tokens: number;
  length?: number;
  last?: Message;
}

/** Counts a history's tokens, and keeps it within a budget. Reasoning counts unless `reasoningReplay` leaves it out. */
export class ContextManager {
  readonly strategy: CompactStrategy;
  readonly budgetTokens: number | null;
  readonly #options: ContextManagerOptions;
  #reported?: Reported;
  #lastLength?: number;
  readonly #reached = new Set<number>();

  constructor(options: ContextManagerOptions) {
    checkOptions(options, RULES);
    const { strategy, budgetTokens = null, contextThresholds } = options;
    if (!strategy) throw new TypeError("`strategy` is required");
    if (budgetTokens === null && (!(strategy instanceof NoCompact) || contextThresholds?.length)) {
      throw new TypeError("`budgetTokens` is required, unless the strategy is NoCompact and there are no thresholds");
    }
    this.strategy = strategy;
    this.budgetTokens = budgetTokens;
    this.#options = options;
  }

  /**
   * Estimates tokens as the backend's last count, if any, plus one for every four characters that it does not cover.
   */
  estimateTokens(messages: readonly Message[], reasoningReplay: ReasoningReplay = "full"): number {
    this.#lastLength = messages.length;
    const sizes = sizesOf(messages, reasoningReplay);
    if (!this.#reported) return tokensIn(sizes);
    this.#reported.length ??= messages.length;
    const { tokens, length, last } = this.#reported;
    // Runs may share a manager, so the reported count may belong to another run's history.
    if (last && messages[length - 1] !== last) return tokensIn(sizes);
    return tokens + tokensIn(sizes.slice(length));
  }

  /** Records the backend's token count for `messages`, or by default for the messages that were estimated last. */
  updateTokenCount(tokens: number, messages?: readonly Message[]): void {
    if (!Number.isSafeInteger(tokens) || tokens < 0) {
      throw new TypeError(`\`tokens\` must be a whole number, not ${show(tokens)}`);
    }
    this.#reported = { tokens, length: messages?.length ?? this.#lastLength, last: messages?.at(-1) };
  }

  invalidateUsage(): void {
    this.#reported = undefined;
  }

  /** Returns the history, compacted if needed. Throws `ContextBudgetExceeded` if it is still over the budget. */
  maybeCompact(messages: Message[], stepIndex = 0, stepHint = "", reasoningReplay?: ReasoningReplay): Message[] {
    const { strategy, budgetTokens } = this;
    if (budgetTokens === null) return messages;
    const tokensBefore = this.estimateTokens(messages, reasoningReplay);
    const outcome = strategy.compact(messages, budgetTokens, { stepHint, tokens: tokensBefore, reasoningReplay });
    if (!Array.isArray(outcome) || !Array.isArray(outcome[0]) || !(outcome[1] >= 0)) {
      throw new TypeError("`strategy.compact` must return [messages, phase], and not a promise");
    }

    const [compacted, phaseReached] = outcome;
    let tokensAfter = tokensBefore;
    if (phaseReached > 0) {
      this.invalidateUsage();
      tokensAfter = this.estimateTokens(compacted, reasoningReplay);
      const counts = { messagesBefore: messages.length, messagesAfter: compacted.length };
      this.#options.onCompact?.({ stepIndex, tokensBefore, tokensAfter, budgetTokens, ...counts, phaseReached });
    }
    if (tokensAfter > budgetTokens && !(strategy instanceof NoCompact)) {
      throw new ContextBudgetExceeded({ estimatedTokens: tokensAfter, budgetTokens });
    }
    return phaseReached > 0 ? [...compacted] : messages;
  }

  /**
   * Returns the warning to add to this request, if there is one. Crossing several thresholds at once warns once.
   * `reached` holds the thresholds that have fired, and each run passes its own set.
   */
  checkThresholds(
    messages: readonly Message[],
    reasoningReplay?: ReasoningReplay,
    reached = this.#reached,
  ): string | null {
    const { contextThresholds, onContextThreshold } = this.#options;
    if (!contextThresholds || !onContextThreshold || this.budgetTokens === null) return null;
    const tokens = this.estimateTokens(messages, reasoningReplay);
    const fraction = tokens / this.budgetTokens;
    const met = contextThresholds.filter((threshold) => fraction >= threshold);
    const isNew = met.some((threshold) => !reached.has(threshold));
    reached.clear();
    for (const threshold of met) reached.add(threshold);
    const warning = isNew && onContextThreshold(tokens, this.budgetTokens, fraction);
    return typeof warning === "string" && warning !== "" ? warning : null;
  }
}

/** A ready-made `onContextThreshold`, which tells the model how full its context is. */
export function defaultContextWarning(tokens: number, budget: number, fraction = tokens / budget): string {
  const usage = `The context is ${Math.round(fraction * 100)}% full (${tokens} of ${budget} tokens).`;
  if (fraction >= 0.8) return `[${usage} Summarise what you have found, and finish the task now.]`;
  return fraction >= 0.65 ? `[${usage} Be brief from here on.]` : `[${usage} Keep that in mind.]`;
}
