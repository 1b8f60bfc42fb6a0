// Adds up rows by configuration and scenario. Reports use only these sums, so they do not grow with more runs.
import { SCENARIOS } from "../scenarios/index.js";
import { type Configuration, configurationKey, configurationOf, type Row, runKey } from "./row.js";
import { type Cell, type Entry, emptyCell, GUARDED, type Totals } from "./types.js";

const BUILT_IN = new Map(SCENARIOS.map(({ name, tags = [] }) => [name, tags]));
const QUANTISATION =
  /(?<![a-z\d])(I?Q\d(?:_[a-z\d]{1,3}\b|_[a-z\d](?=_))*|B?FP?(?:8|16|32)|MXFP4|AWQ|GPTQ)(?![a-z\d])/i;

interface Gathered extends Configuration {
  gen: number;
  planned: number;
  cells: Map<string, Cell>;
  /** Each run's scenario and whether it was correct, keyed by `runKey`. */
  verdicts: Map<string, [string, boolean]>;
}

export class Totaller {
  /** The sums, keyed by generation and configuration. */
  readonly #gathered = new Map<string, Gathered>();
  readonly #tags = new Map<string, readonly string[]>();

  /** Throws a `TypeError` for a run that was already added. */
  add(row: Row): void {
    const key = `${row.gen} ${configurationKey(row)}`;
    const own: Gathered = this.#gathered.get(key) ?? {
      ...configurationOf(row),
      gen: row.gen,
      planned: 0,
      cells: new Map(),
      verdicts: new Map(),
    };
    if (own.verdicts.has(runKey(row))) {
      throw new TypeError(`run ${row.run} of ${JSON.stringify(row.scenario)} stands twice in one configuration`);
    }
    const cell = own.cells.get(row.scenario) ?? emptyCell();
    count(row, cell);
    own.planned = Math.max(own.planned, row.planned_rows ?? 0);
    own.cells.set(row.scenario, cell);
    own.verdicts.set(runKey(row), [row.scenario, isCorrect(row)]);
    this.#gathered.set(key, own);
    if (row.tags || !this.#tags.has(row.scenario)) {
      this.#tags.set(row.scenario, row.tags ?? BUILT_IN.get(row.scenario) ?? []);
    }
  }

  /** Returns the sums for the newest generation of each configuration. */
  totals(retired: readonly string[] = []): Totals {
    const all = [...this.#gathered.values()].sort((a, b) => a.gen - b.gen);
    const newest = new Map(all.map((it) => [configurationKey(it), it]));
    const entries = Array.from(newest.values(), (own): Entry => {
      const setup = configurationKey({ ...own, ablation: GUARDED });
      const guarded = this.#gathered.get(`${own.gen} ${setup}`);
      const cells = structuredClone(own.cells);
      if (guarded && guarded !== own) pair(own, guarded, cells);
      const counts = new Set(Array.from(cells.values(), ({ attempted }) => attempted));
      return {
        ...configurationOf(own),
        ...kindOf(own.model),
        setup,
        gen: own.gen,
        isOutdated: own.gen < (all.at(-1)?.gen ?? 0),
        isUnfinished: own.planned > 0 ? own.verdicts.size < own.planned : counts.size > 1,
        isRetired: retired.includes(own.model),
        cells: [...cells],
      };
    });
    return { scenarios: [...this.#tags], entries };
  }
}

const isCorrect = (row: Row) => row.correct === true && !row.validation_error;

function count(row: Row, cell: Cell): void {
  cell.attempted += 1;
  if (row.correct !== null && !row.validation_error) cell.judged += 1;
  if (isCorrect(row)) cell.correct += 1;
  if (isCorrect(row) && row.ideal_iterations) {
    cell.idealCalls += row.ideal_iterations;
    cell.actualCalls += row.iterations;
  }
  if (row.completed) {
    cell.completed += 1;
    cell.wastedCalls += row.wasted_calls ?? 0;
    cell.seconds += row.elapsed_s ?? 0;
  }
  cell.rescues += Object.values(row.rescued_calls ?? {}).reduce((sum, calls) => sum + calls, 0);
  cell.repairs += row.argument_repairs ?? 0;
  for (const nudges of [row.retry_nudges, row.step_nudges, row.prerequisite_nudges, row.repeat_nudges]) {
    cell.nudges += nudges ?? 0;
  }
  const error = row.validation_error ?? (row.error_type && `${row.error_type}: ${row.error_message ?? ""}`);
  if (error) cell.lastError = error.slice(0, 200).toWellFormed();
}

function pair(own: Gathered, guarded: Gathered, cells: Map<string, Cell>): void {
  for (const [run, [scenario, isRight]] of own.verdicts) {
    const [other, cell] = [guarded.verdicts.get(run), cells.get(scenario)];
    if (!other || !cell) continue;
    cell.pairs += 1;
    if (other[1] !== isRight) cell[isRight ? "onlyThis" : "onlyGuarded"] += 1;
  }
}

/** Guesses both from the model's name. The family is the part before the size, the tag or the quantisation. */
function kindOf(model: string): Pick<Entry, "family" | "quantisation"> {
  const name = (model.split(/[\\/]/).at(-1) ?? "").slice(0, 200).replace(/\.(gguf|llamafile)$/i, "");
  const quantisation = name.match(QUANTISATION);
  const [family] = name.slice(0, quantisation?.index).split(/[-_ ](?:\d+x)?[ae]?\d[\d.]*[bm](?![a-z])|:|[-_.]$/i);
  return { family: (family || name).toLowerCase(), quantisation: quantisation?.[1]?.toUpperCase() ?? "unknown" };
}
