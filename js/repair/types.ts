import type { FieldError, JsonSchema, Schema } from "../schema/types.js";

/** A union of strings that later releases may extend, so handle unknown values too. */
export type Open<Known extends string> = Known | (string & Record<never, never>);

export type RepairStrategyName =
  "strip-fences" | "extract-json" | "fix-json-syntax" | "coerce-types" | "fuzzy-match-keys" | "remove-extra-fields";

/**
 * An edit is `safe` if only one meaning was possible, a `guess` if it chose among several, and `lossy` if it dropped
 * data or closed output that was cut off.
 */
export type Risk = "safe" | "guess" | "lossy";

/** How to read a date-time that names no zone. `"local"` is the zone of the machine that runs the code. */
export type TimeZone = "local" | "utc";

/** A kind of looser reading that the option `lenient` allows. */
export type LenientKind = "booleans" | "numbers" | "nulls" | "dates";

export interface Options {
  /** Logs the edits and the outcome to standard error. */
  debug?: boolean;
  /** The strategies that may make edits. Default: all six. */
  strategies?: readonly RepairStrategyName[];
  /**
   * Refuses a repair that needs an edit riskier than this. `"lossy"` accepts every loss. By default, functions that
   * return only the data (such as `repair`) refuse a loss, and those that return a result (`repairOutput`) accept it.
   */
  maxRisk?: Risk;
  /** What to do with output that is cut off inside its value. By default, `maxRisk` decides, as for any loss. */
  truncation?: "recover" | "refuse";
  /**
   * Reads `"yes"` as a boolean, `"$1,200.50"` as a number, `"N/A"` as no value and `"March 3, 2025"` as a date, or
   * only the listed kinds. Each is a `guess`, made only if the repair fails without it. Default `false`.
   */
  lenient?: boolean | readonly LenientKind[];
  /**
   * The backend's finish reason. With `"stop"`, missing closing brackets do not mean that the output was cut off. With
   * `"length"`, the output counts as cut off.
   */
  finishReason?: string | null;
  /** The zone for a `Date` whose text has none. By default, such a date-time is refused. */
  timeZone?: TimeZone;
  /** The largest input to accept, in UTF-8 bytes. The default is 16 MiB, and the maximum is 256 MiB. */
  maxInputBytes?: number;
  /** A JSON Schema to guide the repair, instead of the one derived from `schema`. `schema` still validates. */
  jsonSchema?: JsonSchema;
  /** Runs once, before a failure is returned or thrown. */
  onFailure?(context: RepairFailureContext): void;
  /** Runs after a success that needed edits. */
  onRepair?(result: RepairSuccess<unknown>): void;
}

export interface RepairOptions<S extends Schema | undefined = Schema | undefined> extends Options {
  schema?: S;
  input: string;
}

export interface Edit {
  strategy: RepairStrategyName;
  /** The kind of edit, in kebab-case, such as `trailing-comma` or `rename-key`. */
  kind: string;
  risk: Risk;
  /** The edit replaces the input from index `start` up to `end`. */
  start: number;
  end: number;
  replacement: string;
  /** For an edit to a value, the path to that value, using the keys as the model wrote them. */
  path?: string;
  message: string;
}

export interface RepairStep {
  strategy: RepairStrategyName;
  success: boolean;
  inputBefore: string;
  outputAfter: string;
  error?: string;
}

export type FailureReason = Open<
  | "empty"
  | "no-json"
  | "only-reasoning"
  | "syntax"
  | "too-deep"
  | "too-large"
  | "schema-echo"
  | "no-answer"
  | "ambiguous"
  | "schema-mismatch"
  | "strategy-not-listed"
  | "truncated"
  | "too-risky"
>;

export interface RepairError {
  code: "STRATEGY_FAILED" | "JSON_PARSE_FAILED";
  reason: FailureReason;
  message: string;
  strategy?: RepairStrategyName;
  /** An index into the input. */
  position?: number;
  /** The line of `position`, counted from 1. */
  line?: number;
  /** The column of `position`, in characters, counted from 1. */
  column?: number;
}

interface ResultBase {
  originalInput: string;
  /** The repaired text. It is compact JSON if keys or values had to change to fit the schema. */
  repairedInput?: string;
  steps: RepairStep[];
  errors: RepairError[];
  /** Whether the input was cut off inside the value. */
  truncated: boolean;
  /** The highest risk of any edit. */
  risk: Risk | "none";
  /** The first 10,000 edits, in the order of the input, plus a later one if it is riskier than them all. */
  edits: Edit[];
  editCount: number;
}

export interface RepairSuccess<T> extends ResultBase {
  success: true;
  data: T;
  repairedInput: string;
  partialData?: undefined;
  fieldErrors?: undefined;
}

export interface RepairFailure extends ResultBase {
  success: false;
  data: null;
  /** The value as far as it could be repaired, if one was read. */
  partialData?: unknown;
  /** How `partialData` violates the schema. */
  fieldErrors?: FieldError[];
}

export type RepairResult<T = unknown> = RepairSuccess<T> | RepairFailure;

export interface RepairFailureContext {
  originalInput: string;
  /** The text as far as it was repaired. */
  lastAttempt: string;
  errors: RepairError[];
  steps: RepairStep[];
}

export interface InputIssue {
  type: Open<
    | "fence-wrapper"
    | "trailing-comma"
    | "single-quote"
    | "unquoted-key"
    | "missing-comma"
    | "missing-brace"
    | "missing-bracket"
    | "invalid-value"
  >;
  description: string;
  /** The position of the issue's first occurrence in the input, from `start` up to `end`. */
  start: number;
  end: number;
}

export interface InputAnalysis {
  /** Whether the input is valid JSON once its code fences are removed. */
  isValidJson: boolean;
  hasFences: boolean;
  issues: InputIssue[];
}
