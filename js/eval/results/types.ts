import type { Configuration } from "./row.js";

/** The ablation that has every guardrail. All others are compared with it. */
export const GUARDED = "reforged";

export const emptyCell = () => ({
  attempted: 0,
  judged: 0,
  correct: 0,
  completed: 0,
  /** This and `actualCalls` are summed over correct runs only. */
  idealCalls: 0,
  actualCalls: 0,
  /** This and `seconds` are summed over completed runs only. */
  wastedCalls: 0,
  seconds: 0,
  rescues: 0,
  repairs: 0,
  nudges: 0,
  /** The runs that have a guarded counterpart. The next two count the pairs in which only one side was correct. */
  pairs: 0,
  onlyGuarded: 0,
  onlyThis: 0,
});

/** Sums over the runs of one scenario in one configuration. */
export type Cell = ReturnType<typeof emptyCell> & { lastError?: string };

export interface Described extends Configuration {
  family: string;
  quantisation: string;
  gen: number;
  /** Whether another configuration has rows of a newer generation. */
  isOutdated: boolean;
  isUnfinished: boolean;
}

export interface Entry extends Described {
  /** A key that is the same for configurations that differ only in their ablation. */
  setup: string;
  isRetired: boolean;
  cells: [scenario: string, Cell][];
}

export interface Totals {
  scenarios: [name: string, tags: readonly string[]][];
  entries: Entry[];
}
