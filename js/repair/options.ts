import { between, checkOptions, ofType, oneOf, rules } from "../arguments.js";
import type { CoreOptions } from "../wasm/protocol.js";
import type { Options, RepairStrategyName } from "./types.js";

export const STRATEGIES: readonly RepairStrategyName[] = [
  "strip-fences",
  "extract-json",
  "fix-json-syntax",
  "coerce-types",
  "fuzzy-match-keys",
  "remove-extra-fields",
];
export const RISKS = ["safe", "guess", "lossy"] as const;

export const DEFAULT_MAX_INPUT_BYTES = 16 * 1024 * 1024;
/** Offsets in the core are 32 bits wide, and escaping can make text six times as long. */
export const HIGHEST_MAX_INPUT_BYTES = 256 * 1024 * 1024;

const [strategyNames, isStrategy] = oneOf(STRATEGIES);

const RULES = rules<Options>({
  debug: ofType("boolean"),
  strategies: [
    `a list of names, each ${strategyNames}`,
    (value) => Array.isArray(value) && [...value].every(isStrategy),
  ],
  maxRisk: oneOf(RISKS),
  truncation: oneOf(["recover", "refuse"]),
  maxInputBytes: between(1, HIGHEST_MAX_INPUT_BYTES),
  jsonSchema: ["a JSON Schema", (value) => (typeof value === "object" && value !== null) || typeof value === "boolean"],
  onFailure: ofType("function"),
  onRepair: ofType("function"),
});

/** What llmend's own callers know of a repair, beside the user's options. */
export type Circumstances = Pick<CoreOptions, "output" | "finishReason">;

/** Checks every option, and returns those that Rust needs, or nothing if they all have their defaults. */
export function coreOptions(options: Options, { output, finishReason }: Circumstances): CoreOptions | undefined {
  checkOptions(options, RULES);
  const { strategies, maxRisk, truncation, maxInputBytes } = options;
  if (!(strategies || maxRisk || truncation || maxInputBytes || output || finishReason)) return undefined;
  return {
    // A copy, since reports are made later from the same options.
    strategies: [...(strategies ?? STRATEGIES)],
    maxRisk: maxRisk ?? "lossy",
    truncation: truncation ?? "recover",
    maxInputBytes: maxInputBytes ?? DEFAULT_MAX_INPUT_BYTES,
    output: output ?? "data",
    finishReason,
  };
}

/** Enough of `input` for Rust to see that it is too large. */
export function upToLimit(input: string): string {
  return input.slice(0, DEFAULT_MAX_INPUT_BYTES + 1);
}
