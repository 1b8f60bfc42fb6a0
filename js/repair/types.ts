import type { FieldError, JsonSchema, Schema } from "../schema/types.js";

/** A union that later releases may add members to. */
export type Open<Known extends string> = Known | (string & Record<never, never>);

export type RepairStrategyName =
  "strip-fences" | "extract-json" | "fix-json-syntax" | "coerce-types" | "fuzzy-match-keys" | "remove-extra-fields";

/** `safe` has one reading, `guess` chose among readings, and `lossy` dropped data or closed a cut. */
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
   * Refuses a repair that needs a riskier edit. `"lossy"` accepts every loss. By default, a function that returns bare
   * data refuses a loss, and one that returns a result accepts it.
   */
  maxRisk?: Risk;
  /** What to do with output that is cut off inside its value. By default, a cut is treated as any other loss. */
  truncation?: "recover" | "refuse";
  /**
   * Reads `"yes"` as a boolean, `"$1,200.50"` as a number, `"N/A"` as no value and `"March 3, 2025"` as a date, or
   * only the listed kinds. Each is a `guess`, made only if the repair fails without it. Default `false`.
   */
  lenient?: boolean | readonly LenientKind[];
  /** As the backend gave it. After `"stop"`, missing closers are no cut. After `"length"`, the output counts as cut. */
  finishReason?: string | null;
  /** Where the schema asks for a `Date`. By default, a date-time with no zone is refused. */
  timeZone?: TimeZone;
  /** In UTF-8. Default: 16 MiB. At most 256 MiB. */
  maxInputBytes?: number;
  /** Guides the repair in place of what llmend can learn from a validator. The validator still has the last word. */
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
  /** In kebab-case, such as `trailing-comma` or `rename-key`. */
  kind: string;
  risk: Risk;
  /** Indices into the input. */
  start: number;
  end: number;
  replacement: string;
  /** For an edit to a value: where it stands, under the keys that the model wrote. */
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
  /** Counted from 1. */
  line?: number;
  /** Counted from 1, in characters. */
  column?: number;
}

interface ResultBase {
  originalInput: string;
  /** The text after the text strategies, or compact JSON if a value strategy brought success. */
  repairedInput?: string;
  steps: RepairStep[];
  errors: RepairError[];
  /** The input ends inside the value. */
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
  /** The most repaired value, if one was read. */
  partialData?: unknown;
  /** How `partialData` violates the schema. */
  fieldErrors?: FieldError[];
}

export type RepairResult<T = unknown> = RepairSuccess<T> | RepairFailure;

export interface RepairFailureContext {
  originalInput: string;
  /** The text after the text strategies. */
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
  /** Indices of its first occurrence in the input. */
  start: number;
  end: number;
}

export interface InputAnalysis {
  /** Judged after removing fences. */
  isValidJson: boolean;
  hasFences: boolean;
  issues: InputIssue[];
}
