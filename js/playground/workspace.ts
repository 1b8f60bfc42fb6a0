// All that the user has entered, which is what a share link holds.
import type { LenientKind, RepairStrategyName } from "../repair/types.js";

export const VIEWS = { repair: "Repair", tools: "Tool calls", stream: "Stream" } as const;
export type ViewName = keyof typeof VIEWS;

export const STRATEGIES: Record<RepairStrategyName, string> = {
  "strip-fences": "Takes the value out of a Markdown fence",
  "extract-json": "Finds it among prose and reasoning",
  "fix-json-syntax": "Mends quotes, commas, brackets and literals",
  "coerce-types": "Gives values the types that the schema asks for",
  "fuzzy-match-keys": "Corrects the case and separators of keys",
  "remove-extra-fields": "Drops keys that the schema forbids",
};
export const LENIENT: Record<LenientKind, string> = {
  booleans: '"yes", "no", 1 and 0',
  numbers: '"$1,200.50", -7,250.00 and 2_500_000',
  nulls: '"N/A", "none", "" and a missing nullable key',
  dates: '"March 3, 2025" and RFC 2822',
};
export const RISKS = ["safe", "guess", "lossy"] as const;
export const FINISH_REASONS = ["", "stop", "length"] as const;
export type FinishReason = (typeof FINISH_REASONS)[number];

export interface Strategy {
  name: RepairStrategyName;
  isOn: boolean;
}

/** The Repair and Stream views share it. */
export interface RepairInput {
  text: string;
  schema: string;
  strategies: Strategy[];
  maxRisk: (typeof RISKS)[number];
  finishReason?: FinishReason;
  lenient?: LenientKind[];
}

export interface ToolsInput {
  text: string;
  tools: string;
  finishReason: FinishReason;
  /** Empty for the last tool. */
  terminalTool: string;
  requiredSteps: string[];
}

export interface Workspace {
  view: ViewName;
  repair: RepairInput;
  tools: ToolsInput;
}

export const DEFAULT_STRATEGIES = Object.keys(STRATEGIES).map((name) => ({ name, isOn: true }) as Strategy);

export function repairOptions({ strategies, maxRisk, finishReason, lenient = [] }: RepairInput) {
  const names = strategies.filter(({ isOn }) => isOn).map(({ name }) => name);
  return { strategies: names, maxRisk, finishReason: finishReason || undefined, lenient };
}

export function toolNames(tools: unknown): string[] {
  const nameOf = (tool: { name?: unknown; function?: { name?: unknown } } | null) =>
    tool?.function?.name ?? tool?.name ?? tool;
  return (Array.isArray(tools) ? tools : []).map(nameOf).filter((name) => typeof name === "string");
}

/** What was chosen, as far as those tools still exist. */
export function stepsOf(input: ToolsInput, names: string[]): Pick<ToolsInput, "terminalTool" | "requiredSteps"> {
  const terminalTool = names.includes(input.terminalTool) ? input.terminalTool : (names.at(-1) ?? "");
  return {
    terminalTool,
    requiredSteps: names.filter((name) => name !== terminalTool && input.requiredSteps.includes(name)),
  };
}
