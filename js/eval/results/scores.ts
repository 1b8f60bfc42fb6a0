// Computes the metrics, for the command's reports and for the dashboard, which recomputes them for each filter.
import { group, sum } from "d3-array";
import { holm, type Interval, mcnemar, resampled, wilson } from "./statistics.js";
import type { Cell, Described, Entry, emptyCell } from "./types.js";

/** An ablation compared with the fully guarded runs of the same set-up, paired by scenario and run number. */
export interface Comparison {
  pairs: number;
  /** The number of pairs in which only the guarded run was correct. */
  b: number;
  /** The number of pairs in which only this ablation's run was correct. */
  c: number;
  /** This ablation's score minus the guarded one. */
  difference: number;
  differenceInterval: Interval | null;
  /** The two-sided p-value of McNemar's test. */
  p: number;
  /** `p` after Holm's correction for testing all the set-up's ablations. */
  adjustedP: number;
}

/** One configuration's results. Rates are fractions, intervals are 95%, and `null` means that no run counts. */
export interface Summary extends Described {
  attempted: number;
  correct: number;
  score: number;
  wilson: Interval;
  /** The score's interval from resampling whole scenarios, since the runs of one scenario are not independent. */
  scenarioInterval: Interval | null;
  validatedAccuracy: number | null;
  completionRate: number;
  efficiency: number | null;
  meanWastedCalls: number | null;
  meanSeconds: number | null;
  rescues: number;
  repairs: number;
  nudges: number;
  scenarios: Record<string, { attempted: number; correct: number; lastError?: string }>;
  againstGuarded?: Comparison;
}

export type Scored = Omit<Summary, "scenarios"> &
  Pick<Entry, "setup" | "isRetired"> & { id: number; scenarios: Map<string, Cell> };

const ratio = (part: number, whole: number) => (whole > 0 ? part / whole : null);
const totalOf = (cells: Cell[]) => (name: keyof ReturnType<typeof emptyCell>) => sum(cells, (cell) => cell[name]);

/** Scores each entry, best first and simulated ones last. Resampling is slow, so intervals are computed when read. */
export function scoresOf(entries: readonly Entry[], isInScope: (scenario: string) => boolean = () => true): Scored[] {
  const scored = entries.flatMap(({ cells, ...entry }, id) => {
    const kept = cells.filter(([name]) => isInScope(name)).sort(([a], [b]) => (a < b ? -1 : 1));
    return kept.length > 0 ? [scoreOf({ ...entry, id }, kept)] : [];
  });
  for (const family of group(scored, ({ setup }) => setup).values()) {
    const tests = family.flatMap(({ againstGuarded }) => againstGuarded ?? []);
    const adjusted = holm(tests.map(({ p }) => p));
    for (const [index, test] of tests.entries()) test.adjustedP = adjusted[index] as number;
  }
  return scored.sort((a, b) => Number(a.simulated) - Number(b.simulated) || b.score - a.score);
}

function scoreOf(entry: Omit<Entry, "cells"> & { id: number }, named: Entry["cells"]): Scored {
  const cells = named.map(([, cell]) => cell);
  const total = totalOf(cells);
  const [attempted, correct, completed] = [total("attempted"), total("correct"), total("completed")];
  const efficiency = ratio(total("idealCalls"), total("actualCalls"));
  return {
    ...entry,
    attempted,
    correct,
    score: correct / attempted,
    wilson: wilson(correct, attempted),
    get scenarioInterval() {
      return resampled(cells.map((cell) => [cell.correct, cell.attempted]));
    },
    validatedAccuracy: ratio(correct, total("judged")),
    completionRate: completed / attempted,
    efficiency: efficiency && Math.min(1, efficiency),
    meanWastedCalls: ratio(total("wastedCalls"), completed),
    meanSeconds: ratio(total("seconds"), completed),
    rescues: total("rescues"),
    repairs: total("repairs"),
    nudges: total("nudges"),
    scenarios: new Map(named),
    againstGuarded: comparisonOf(cells.filter(({ pairs }) => pairs > 0)),
  };
}

function comparisonOf(cells: Cell[]): Comparison | undefined {
  if (cells.length === 0) return undefined;
  const total = totalOf(cells);
  const [pairs, b, c] = [total("pairs"), total("onlyGuarded"), total("onlyThis")];
  return {
    pairs,
    b,
    c,
    difference: (c - b) / pairs,
    get differenceInterval() {
      return resampled(cells.map((cell) => [cell.onlyThis - cell.onlyGuarded, cell.pairs]));
    },
    p: mcnemar(b, c),
    adjustedP: 1,
  };
}
