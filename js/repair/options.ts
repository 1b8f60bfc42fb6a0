import { between, checkOptions, ofType, oneOf, type Rule, rules, STRING_OR_NULL } from "../arguments.js";
import type { CoreOptions } from "../wasm/protocol.js";
import type { LenientKind, Options, RepairStrategyName } from "./types.js";

export const STRATEGIES: readonly RepairStrategyName[] = [
  "strip-fences",
  "extract-json",
  "fix-json-syntax",
  "coerce-types",
  "fuzzy-match-keys",
  "remove-extra-fields",
];
export const RISKS = ["safe", "guess", "lossy"] as const;
export const TIME_ZONE = oneOf(["local", "utc"]);
export const LENIENT_KINDS: readonly LenientKind[] = ["booleans", "numbers", "nulls", "dates"];

const [kindNames, isKind] = oneOf(LENIENT_KINDS);
export const LENIENT: Rule = [
  `a boolean, or a list of names, each ${kindNames}`,
  (value) => typeof value === "boolean" || (Array.isArray(value) && [...value].every(isKind)),
];

/** Returns the `lenient` option as a list of kinds for Rust, or `undefined` if it is off. */
export function lenientKinds(lenient: Options["lenient"]): LenientKind[] | undefined {
  const kinds = lenient === true ? LENIENT_KINDS : lenient || [];
  return kinds.length > 0 ? [...kinds] : undefined;
}

export const DEFAULT_MAX_INPUT_BYTES = 16 * 1024 * 1024;
/** The cap on `maxInputBytes`. Rust's offsets are 32 bits wide, and escaping can make text six times as long. */
export const HIGHEST_MAX_INPUT_BYTES = 256 * 1024 * 1024;

const [strategyNames, isStrategy] = oneOf(STRATEGIES);

export const RULES = rules<Options>({
  debug: ofType("boolean"),
  strategies: [
    `a list of names, each ${strategyNames}`,
    (value) => Array.isArray(value) && [...value].every(isStrategy),
  ],
  maxRisk: oneOf(RISKS),
  truncation: oneOf(["recover", "refuse"]),
  lenient: LENIENT,
  finishReason: STRING_OR_NULL,
  timeZone: TIME_ZONE,
  maxInputBytes: between(1, HIGHEST_MAX_INPUT_BYTES),
  jsonSchema: ["a JSON Schema", (value) => (typeof value === "object" && value !== null) || typeof value === "boolean"],
  onFailure: ofType("function"),
  onRepair: ofType("function"),
});

/** Settings that llmend's own functions pass to a repair, besides the user's options. */
export interface Circumstances extends Pick<CoreOptions, "output"> {
  /** Whether the user gets only the data. With no `risk` to show a loss, a lossy repair is then refused by default. */
  isBare?: boolean;
}

/** Checks every option, and returns those that Rust needs, or `undefined` if they all have their defaults. */
export function coreOptions(options: Options, { output }: Circumstances): CoreOptions | undefined {
  checkOptions(options, RULES);
  const { strategies, maxRisk, truncation, finishReason, timeZone, maxInputBytes } = options;
  const lenient = lenientKinds(options.lenient);
  if (!(strategies || maxRisk || truncation || lenient || finishReason || timeZone || maxInputBytes || output)) {
    return undefined;
  }
  return {
    // Copy the list, since lazy reports use these options later, when the caller may have changed it.
    strategies: strategies && [...strategies],
    maxRisk,
    truncation,
    lenient,
    finishReason: finishReason ?? undefined,
    timeZone,
    maxInputBytes,
    output,
  };
}

/** Cuts `input` just past the size limit, which leaves enough for Rust to see that it is too large. */
export function upToLimit(input: string): string {
  return input.slice(0, DEFAULT_MAX_INPUT_BYTES + 1);
}
