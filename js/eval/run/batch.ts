import { configurationKey, FORMAT, GENERATION, type Row, runKey } from "../results/row.js";
import { SCENARIOS } from "../scenarios/index.js";
import type { AblationName } from "./ablations.js";
import { checkEvaluateOptions } from "./options.js";
import { runTrial } from "./trial.js";
import type { EvaluateOptions, Trial } from "./types.js";

/** The keys that all rows of one ablation share. */
function rowStartOf(options: EvaluateOptions, ablation: AblationName) {
  const { backend, simulate, temperature, maxTokens, budgetTokens, seed, stream } = options;
  const own = { temperature, max_tokens: maxTokens, budget_tokens: budgetTokens, seed, stream, ...simulate };
  const settings = { ...options.settings, ...own };
  const isSet = ([name, value]: [string, unknown]) => Boolean(value) || (name === "temperature" && value === 0);
  return {
    format: FORMAT,
    gen: GENERATION,
    simulated: !backend,
    model: backend ? (backend.model ?? "default") : "simulated",
    backend: backend?.backend ?? "simulated",
    mode: backend?.capability ?? "native",
    via: options.via ?? "runner",
    ablation,
    tool_choice: options.toolChoice ?? "auto",
    reasoning_replay: options.reasoningReplay ?? "none",
    reasoning_level: String(options.think ?? "default"),
    settings: Object.fromEntries(Object.entries(settings).filter(isSet)),
  };
}

/** Lists the runs still to do. All first runs come before any second, so a stopped batch has even coverage. */
export function pendingTrials(options: EvaluateOptions): Trial[] {
  checkEvaluateOptions(options);
  const { scenarios = SCENARIOS, ablations = ["reforged"], runs = 10, done = [] } = options;
  const finished = new Set<string>();
  for (const row of done) {
    if (row.gen !== GENERATION) {
      throw new TypeError(`A row of generation ${row.gen} cannot be continued in generation ${GENERATION}`);
    }
    finished.add(configurationKey(row) + runKey(row));
  }
  const keys = new Map(ablations.map((name) => [name, configurationKey(rowStartOf(options, name))]));
  const trials: Trial[] = [];
  for (let run = 1; run <= runs; run += 1) {
    for (const scenario of scenarios) {
      for (const [ablation, key] of keys) {
        if (!finished.has(key + runKey({ scenario: scenario.name, run }))) trials.push({ scenario, ablation, run });
      }
    }
  }
  return trials;
}

/**
 * Runs scenarios one at a time, and gives a row for each run. A backend that is down or refuses the set-up throws.
 *
 * @example
 * for await (const row of evaluate({ backend: { backend: "ollama", model: "qwen3:4b" }, runs: 5 })) rows.push(row);
 */
export async function* evaluate(options: EvaluateOptions): AsyncGenerator<Row, void> {
  const trials = pendingTrials(options);
  const planned = (options.scenarios ?? SCENARIOS).length * (options.runs ?? 10);
  for (const trial of trials) {
    const [outcome, transcript] = await runTrial(trial, options);
    const row: Row = { ...rowStartOf(options, trial.ablation), planned_rows: planned, ...outcome };
    await options.onTranscript?.(transcript, row);
    yield row;
  }
}
