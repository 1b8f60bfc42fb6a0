// All that the user has entered, which is what a share link holds.
import type { LenientKind, RepairStrategyName } from "../repair/types.js";

export const VIEWS = { repair: "Repair", tools: "Tool calls", stream: "Stream" } as const;
export type ViewName = keyof typeof VIEWS;

export const STRATEGIES: Record<RepairStrategyName, string> = {
  "strip-fences": "Takes the JSON out of a Markdown fence",
  "extract-json": "Finds the JSON among prose and reasoning",
  "fix-json-syntax": "Fixes quotes, commas, brackets and literals",
  "coerce-types": "Gives values the types that the schema asks for",
  "fuzzy-match-keys": "Corrects the case and separators of keys",
  "remove-extra-fields": "Drops keys that the schema forbids",
};
const TEXT_STRATEGIES: RepairStrategyName[] = ["strip-fences", "extract-json", "fix-json-syntax"];
export const LENIENT: Record<LenientKind, string> = {
  booleans: '"yes", "no", 1 and 0',
  numbers: '"$1,200.50", -7,250.00 and 2_500_000',
  nulls: '"N/A", "none", "" and a missing nullable key',
  dates: '"March 3, 2025" and RFC 2822',
};
export const RISKS = ["safe", "guess", "lossy"] as const;
export const FINISH_REASONS = ["", "stop", "length", "content_filter"] as const;
export type FinishReason = (typeof FINISH_REASONS)[number];
export const TRUNCATIONS = ["recover", "refuse"] as const;
export const TIME_ZONES = ["", "utc", "local"] as const;
export type TimeZoneChoice = (typeof TIME_ZONES)[number];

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
  truncation?: (typeof TRUNCATIONS)[number];
  timeZone?: TimeZoneChoice;
}

export interface ToolsInput {
  text: string;
  tools: string;
  finishReason: FinishReason;
  /** Empty for the last tool. */
  terminalTool: string;
  requiredSteps: string[];
  /** A plain chat has no terminal tool, so `terminalTool` is ignored. */
  isChat?: boolean;
  /** The backend's separate reasoning field. */
  reasoning?: string;
  timeZone?: TimeZoneChoice;
}

export interface Workspace {
  view: ViewName;
  repair: RepairInput;
  tools: ToolsInput;
}

export const DEFAULT_STRATEGIES = Object.keys(STRATEGIES).map((name) => ({ name, isOn: true }) as Strategy);

export const isTextStrategy = ({ name }: Strategy) => TEXT_STRATEGIES.includes(name);

/** llmend runs the text strategies before the others, wherever they are listed. An old link may list them in any order. */
export const inRunningOrder = (strategies: Strategy[]) => [
  ...strategies.filter(isTextStrategy),
  ...strategies.filter((strategy) => !isTextStrategy(strategy)),
];

/** The options for `repairOutput` and for a stream. One that has its default value is `undefined`. */
export function repairOptions({ strategies, maxRisk, truncation, finishReason, lenient, timeZone }: RepairInput) {
  const names = inRunningOrder(strategies).flatMap(({ name, isOn }) => (isOn ? [name] : []));
  return {
    strategies: names.join() === Object.keys(STRATEGIES).join() ? undefined : names,
    maxRisk: maxRisk === "lossy" ? undefined : maxRisk,
    truncation: truncation === "recover" ? undefined : truncation,
    finishReason: finishReason || undefined,
    lenient: lenient?.length ? lenient : undefined,
    timeZone: timeZone || undefined,
  };
}

export function toolNames(tools: unknown): string[] {
  const nameOf = (tool: { name?: unknown; function?: { name?: unknown } } | null) =>
    tool?.function?.name ?? tool?.name ?? tool;
  return (Array.isArray(tools) ? tools : []).map(nameOf).filter((name) => typeof name === "string");
}

/** The chosen terminal tool and required steps, without any tool that is no longer in `names`. */
export function stepsOf(input: ToolsInput, names: string[]): { terminalTool?: string; requiredSteps: string[] } {
  const chosen = names.includes(input.terminalTool) ? input.terminalTool : names.at(-1);
  const terminalTool = input.isChat ? undefined : chosen;
  return {
    terminalTool,
    requiredSteps: names.filter((name) => name !== terminalTool && input.requiredSteps.includes(name)),
  };
}

/** The arguments for `new Guardrails` apart from the tools, and for its `check`. */
export function guardArguments(input: ToolsInput, names: string[]) {
  const { text, reasoning, finishReason, timeZone } = input;
  return {
    options: { ...stepsOf(input, names), timeZone: timeZone || undefined },
    response: reasoning ? { role: "assistant" as const, content: text, reasoning_content: reasoning } : text,
    checkOptions: { finishReason: finishReason || undefined },
  };
}
