import type { Row } from "./results/row.js";
import { type Summary, scoresOf } from "./results/scores.js";
import { Totaller } from "./results/totals.js";

export { parseRow, type Row } from "./results/row.js";
export type { Comparison, Summary } from "./results/scores.js";
export type { AblationName } from "./run/ablations.js";
export { evaluate } from "./run/batch.js";
export type { EvaluateOptions, FaultRates, Transcript } from "./run/types.js";
export { COMPACTION_SCENARIOS } from "./scenarios/compaction.js";
export { SCENARIOS } from "./scenarios/index.js";
export type { Scenario, ScenarioInstance, SolutionStep } from "./scenarios/types.js";

/** Returns one summary for each configuration, best first. Throws a `TypeError` if two rows are for the same run. */
export function summarize(rows: Iterable<Row>): Summary[] {
  const totaller = new Totaller();
  for (const row of rows) totaller.add(row);
  return scoresOf(totaller.totals().entries).map(({ id: _id, setup: _setup, isRetired: _is, ...summary }) => {
    const cells = Array.from(summary.scenarios, ([name, { attempted, correct, lastError }]) => [
      name,
      { attempted, correct, lastError },
    ]);
    return { ...summary, scenarios: Object.fromEntries(cells) };
  });
}
