// The stored form of a run. Forge's rows have the same keys, fewer of them, and no `format`.
import { isObject, OBJECT, ofType, type Rule, show, wholeNumber } from "../../arguments.js";

export const FORMAT = 1;
/** Increase this when a change to the scenarios or the guardrails makes new scores incomparable with old ones. */
export const GENERATION = 2;

/** Runs that share all of this are scored together. */
export interface Configuration {
  model: string;
  backend: string;
  mode: string;
  via: string;
  ablation: string;
  tool_choice: string;
  reasoning_replay: string;
  reasoning_level: string;
  /** The settings that were given, such as the temperature. */
  settings: Record<string, unknown>;
  simulated: boolean;
}

export interface Row extends Configuration {
  /** The version of the row's format. It is 0 for a row that Forge wrote. */
  format: number;
  gen: number;
  scenario: string;
  run: number;
  /** Whether the terminal tool was called and returned. */
  completed: boolean;
  /** Whether the result was right, or `null` if it was never judged. */
  correct: boolean | null;
  /** How many model calls the run made. */
  iterations: number;
  ideal_iterations?: number | null;
  wasted_calls?: number | null;
  elapsed_s?: number | null;
  tags?: readonly string[];
  /** How many rows the batch planned for this configuration. */
  planned_rows?: number;
  error_type?: string | null;
  error_message?: string | null;
  validation_error?: string | null;
  retry_nudges?: number | null;
  step_nudges?: number | null;
  prerequisite_nudges?: number | null;
  repeat_nudges?: number | null;
  tool_errors?: number | null;
  argument_repairs?: number | null;
  /** How many calls were rescued, keyed by dialect. */
  rescued_calls?: Record<string, number> | null;
  /** A row has more fields, which docs/evaluation-rows.md lists. */
  [other: string]: unknown;
}

const DEFAULTS = {
  format: 0,
  gen: 0,
  mode: "native",
  via: "runner",
  ablation: "reforged",
  tool_choice: "auto",
  reasoning_replay: "full",
  reasoning_level: "default",
  settings: {},
  simulated: false,
  iterations: 0,
  correct: null,
};
const OLD_NAMES = { accuracy: "correct", completeness: "completed", validate_error: "validation_error" };
const REQUIRED = ["model", "backend", "scenario", "run", "completed"];

const AMOUNT: Rule = ["a number, 0 or more", (value) => Number.isFinite(value) && (value as number) >= 0];
const each = (names: string, rule: Rule) => names.split(" ").map((name): [string, Rule] => [name, rule]);
const RULES = [
  ...each("model backend scenario mode via ablation tool_choice reasoning_replay reasoning_level", ofType("string")),
  ...each("error_type error_message validation_error", ofType("string")),
  ...each("format gen run iterations ideal_iterations wasted_calls planned_rows", wholeNumber(0)),
  ...each("elapsed_s retry_nudges step_nudges prerequisite_nudges repeat_nudges tool_errors argument_repairs", AMOUNT),
  ...each("completed correct simulated", ofType("boolean")),
  ...each("settings", OBJECT),
  ...each("rescued_calls", ["an object of counts", (it) => isObject(it) && Object.values(it).every(AMOUNT[1])]),
  ...each("tags", ["a list of strings", (it) => Array.isArray(it) && it.every((tag) => typeof tag === "string")]),
];

/** Reads one line of a file of rows, llmend's or Forge's. It throws a `TypeError` that says what is wrong with it. */
export function parseRow(line: string): Row {
  let row: unknown;
  try {
    row = JSON.parse(line);
  } catch (cause) {
    throw new TypeError("it is not JSON", { cause });
  }
  if (!isObject(row)) throw new TypeError("it is not a JSON object");
  if (Number(row.format) > FORMAT) throw new TypeError(`its format is ${show(row.format)}, which needs a newer llmend`);
  for (const [old, name] of Object.entries(OLD_NAMES)) if (old in row && !(name in row)) row[name] = row[old];
  for (const [name, value] of Object.entries(DEFAULTS)) row[name] ??= value;

  const missing = REQUIRED.find((name) => row[name] == null);
  if (missing) throw new TypeError(`it has no "${missing}"`);
  for (const [name, [expected, holds]] of RULES) {
    if (row[name] != null && !holds(row[name])) {
      throw new TypeError(`"${name}" must be ${expected}, not ${show(row[name]).slice(0, 80)}`);
    }
  }
  return row as Row;
}

export function configurationOf(row: Configuration): Configuration {
  const { model, backend, mode, via, ablation, tool_choice, reasoning_replay, reasoning_level, simulated } = row;
  const settings = Object.fromEntries(Object.entries(row.settings).sort(([a], [b]) => (a < b ? -1 : 1)));
  return { model, backend, mode, via, ablation, tool_choice, reasoning_replay, reasoning_level, settings, simulated };
}

export const configurationKey = (row: Configuration) => JSON.stringify(configurationOf(row));
export const runKey = ({ scenario, run }: Pick<Row, "scenario" | "run">) => `${run} ${scenario}`;
