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

type Rule = [expected: string, holds: (value: unknown) => boolean];

const oneOf = (choices: readonly unknown[]): Rule => [
  `one of ${choices.map(show).join(", ")}`,
  (value) => choices.includes(value),
];
const ofType = (type: string): Rule => [`a ${type}`, (value) => typeof value === type];
const [strategyNames, isStrategy] = oneOf(STRATEGIES);

const RULES = new Map<string, Rule>(
  Object.entries({
    debug: ofType("boolean"),
    strategies: [
      `a list of names, each ${strategyNames}`,
      (value) => Array.isArray(value) && [...value].every(isStrategy),
    ],
    maxRisk: oneOf(RISKS),
    truncation: oneOf(["recover", "refuse"]),
    maxInputBytes: [
      `a whole number from 1 to ${HIGHEST_MAX_INPUT_BYTES}`,
      (value) => typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= HIGHEST_MAX_INPUT_BYTES,
    ],
    jsonSchema: ["a JSON Schema", (value) => typeof value === "object" || typeof value === "boolean"],
    onFailure: ofType("function"),
    onRepair: ofType("function"),
  } satisfies Record<keyof Options, Rule>),
);

function show(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  if (typeof value === "string") return JSON.stringify(value);
  return Object(value) === value ? typeof value : String(value);
}

export function checkInput(input: unknown): asserts input is string {
  if (typeof input !== "string") throw new TypeError(`\`input\` must be a string, not ${show(input)}`);
}

export function checkIsObject(options: unknown): asserts options is object {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new TypeError(`\`options\` must be an object, not ${show(options)}`);
  }
}

/** Checks every option, and returns those that Rust needs, or nothing if they all have their defaults. */
export function coreOptions(options: Options, output: CoreOptions["output"]): CoreOptions | undefined {
  checkIsObject(options);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    const [expected, holds] = RULES.get(name) ?? [];
    if (!holds) throw new TypeError(`\`${name}\` is not an option. The options are ${[...RULES.keys()].join(", ")}`);
    if (!holds(value)) throw new TypeError(`\`${name}\` must be ${expected}, not ${show(value)}`);
  }
  const { strategies, maxRisk, truncation, maxInputBytes } = options;
  if (!(strategies || maxRisk || truncation || maxInputBytes || output)) return undefined;
  return {
    // A copy, since reports are made later from the same options.
    strategies: [...(strategies ?? STRATEGIES)],
    maxRisk: maxRisk ?? "lossy",
    truncation: truncation ?? "recover",
    maxInputBytes: maxInputBytes ?? DEFAULT_MAX_INPUT_BYTES,
    output: output ?? "data",
  };
}
