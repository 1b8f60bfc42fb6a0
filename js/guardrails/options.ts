// Checks the options that `Guardrails` and its components share, and converts them to the form that Rust reads.
import { isObject, limit, ofType, type Rule, show } from "../arguments.js";
import { TIME_ZONE } from "../repair/options.js";
import { Toolset } from "../rescue/toolset.js";
import type { Prerequisite } from "../rescue/types.js";
import type { GivenRules, Limits } from "../wasm/protocol.js";
import { withTools } from "./core.js";
import type { GuardrailsOptions, StepEnforcerOptions, ToolChoice } from "./types.js";

/** Stands for `Infinity` in a limit. Rust's counters are 32 bits wide and stop at this value, so never exceed it. */
export const NO_LIMIT = 2 ** 32 - 1;

const isName = (value: unknown): value is string => typeof value === "string" && value !== "";
const areNames = (value: unknown) => Array.isArray(value) && [...value].every(isName);

export const NAMES: Rule = ["a list of names", areNames];
export const TERMINAL: Rule = [
  "a name, or a list of at least one",
  (value) =>
    isName(value) || ((value instanceof Set || Array.isArray(value)) && areNames([...value]) && [...value].length > 0),
];
export const LIMIT = limit(0);

export const TOOL_RULES = {
  toolNames: ["a list of names or tools", Array.isArray] satisfies Rule,
  tools: ["a list of tools", Array.isArray] satisfies Rule,
  rescueEnabled: ofType("boolean"),
  timeZone: TIME_ZONE,
};
export const ERROR_RULES = { maxRetries: LIMIT, maxToolErrors: LIMIT };
export const STEP_RULES = {
  requiredSteps: NAMES,
  toolPrerequisites: [
    "a plain object of lists, by tool",
    (value) => isObject(value) && !(value instanceof Map),
  ] satisfies Rule,
  maxPrematureAttempts: LIMIT,
  maxPrereqViolations: LIMIT,
};

export function toolsetOf({ toolNames, tools }: ToolChoice): Toolset {
  if (toolNames && tools) throw new TypeError("`toolNames` and `tools` both give the tools; pass only one");
  if (!toolNames && !tools) throw new TypeError("`toolNames` or `tools` is required");
  return tools ? new Toolset(tools) : new Toolset(toolNames, "toolNames");
}

export function terminalsOf(names: StepEnforcerOptions["terminalTools"] = []): string[] {
  return typeof names === "string" ? [names] : [...names];
}

export function limitsOf(options: Pick<GuardrailsOptions, keyof Limits>): GivenRules["limits"] {
  const { maxRetries, maxToolErrors, maxPrematureAttempts, maxPrereqViolations, maxRepeats } = options;
  const limits = Object.entries({ maxRetries, maxToolErrors, maxPrematureAttempts, maxPrereqViolations, maxRepeats });
  return Object.fromEntries(
    limits.flatMap(([name, max]) => (max === undefined ? [] : [[name, Math.min(max, NO_LIMIT)]])),
  );
}

/** Builds a task's rules. A tool's own `prerequisites` and those in `toolPrerequisites` both apply. */
export function rulesOf(
  options: Omit<StepEnforcerOptions, "terminalTools">,
  terminalTools: string[],
  toolset?: Toolset,
): GivenRules {
  const byTool = new Map<string, ReturnType<typeof entriesOf>>();
  for (const [tool, { prerequisites }] of toolset?.byName ?? []) {
    if (prerequisites !== undefined) byTool.set(tool, entriesOf(`\`prerequisites\` of ${show(tool)}`, prerequisites));
  }
  for (const [tool, entries] of Object.entries(options.toolPrerequisites ?? {})) {
    byTool.set(tool, [...(byTool.get(tool) ?? []), ...entriesOf(`\`toolPrerequisites\` of ${show(tool)}`, entries)]);
  }
  const requiredSteps = [...new Set(options.requiredSteps)];
  const rules = { requiredSteps, terminalTools, prerequisites: Object.fromEntries(byTool), limits: limitsOf(options) };
  return toolset ? withTools(rules, toolset) : rules;
}

export function entriesOf(place: string, entries: unknown): { tool: string; matchArg?: string }[] {
  if (!Array.isArray(entries) || ![...entries].every(isPrerequisite)) {
    throw new TypeError(`${place} must be a list, each entry a name or { tool, matchArg }, not ${show(entries)}`);
  }
  return entries.map((entry: Prerequisite) => (typeof entry === "string" ? { tool: entry } : { ...entry }));
}

/** Unknown keys are refused, because a misspelt `matchArg` would silently weaken the check. */
function isPrerequisite(entry: unknown): boolean {
  if (!isObject(entry)) return isName(entry);
  const { tool, matchArg, ...others } = entry;
  return isName(tool) && (matchArg === undefined || isName(matchArg)) && Object.keys(others).length === 0;
}
