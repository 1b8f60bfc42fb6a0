import type { Configuration } from "./row.js";

/** The ablation that has every guardrail, and that each other is compared with. */
export const GUARDED = "reforged";

export const emptyCell = () => ({
  attempted: 0,
  judged: 0,
  correct: 0,
  completed: 0,
  /** These two are of correct runs. */
  idealCalls: 0,
  actualCalls: 0,
  /** These two are of completed runs. */
  wastedCalls: 0,
  seconds: 0,
  rescues: 0,
  repairs: 0,
  nudges: 0,
  /** Runs that the guarded configuration has too, and those of them that just one side got right. */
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
  /** Another configuration has rows of a newer generation. */
  isOutdated: boolean;
  isUnfinished: boolean;
}

export interface Entry extends Described {
  /** The same for configurations that differ only in their ablation. */
  setup: string;
  isRetired: boolean;
  cells: [scenario: string, Cell][];
}

export interface Totals {
  scenarios: [name: string, tags: readonly string[]][];
  entries: Entry[];
}
