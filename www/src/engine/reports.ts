// llmend's results, cut down to what the page shows.
import {
  analyzeInput,
  Guardrails,
  type RepairResult,
  repairOutput,
  rescueToolCalls,
  type Schema,
  type Tool,
} from "llmend";
import {
  type RepairInput,
  repairOptions,
  stepsOf,
  type ToolsInput,
  toolNames,
} from "../../../js/playground/workspace.js";
import { diffOf } from "./diff.js";
import type { RepairReport, ToolsReport, Verdict } from "./protocol.js";

const MAX_SHOWN_EDITS = 1000;
const MAX_SHOWN_ITEMS = 100;
const MAX_SHOWN_LENGTH = 4_000_000;

/** A TypeError is how llmend, too, says that a schema or a tool cannot be used. */
function definition(text: string, name: string): unknown {
  const problem = parseErrorOf(text);
  if (problem) throw new TypeError(`${name} must be valid JSON. ${problem}`);
  return JSON.parse(text);
}

export function optionsOf(input: RepairInput) {
  const text = input.schema.trim();
  return { ...repairOptions(input), schema: text ? (definition(text, "The schema") as Schema) : undefined };
}

export function parseErrorOf(text: string): string | undefined {
  try {
    JSON.parse(text);
  } catch (error) {
    return (error as Error).message;
  }
}

export function shown(value: unknown): string | undefined {
  const text: string | undefined = JSON.stringify(
    value,
    (_, part) => (typeof part === "bigint" ? String(part) : part),
    2,
  );
  return text && text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}…` : text;
}

export function verdictOf({ success, risk, truncated, editCount, errors }: RepairResult): Verdict {
  return { success, risk, truncated, editCount, error: errors[0] };
}

export function repairReport(input: RepairInput): RepairReport {
  const result = repairOutput({ ...optionsOf(input), input: input.text });
  return {
    ...verdictOf(result),
    data: shown(result.success ? result.data : result.partialData),
    fieldErrors: result.fieldErrors?.slice(0, MAX_SHOWN_ITEMS) ?? [],
    edits: result.edits.slice(0, MAX_SHOWN_EDITS),
    steps: result.steps.map(({ strategy, error, inputBefore, outputAfter }) => ({
      strategy,
      error,
      diff: diffOf(inputBefore, outputAfter),
    })),
    analysis: analyzeInput(input.text),
    parseError: parseErrorOf(input.text),
  };
}

export function toolsReport(input: ToolsInput): ToolsReport {
  const tools = definition(input.tools.trim(), "The list of tools") as Tool[];
  const options = { finishReason: input.finishReason || undefined };
  const { calls, rejected, content, reasoning } = rescueToolCalls(input.text, tools, options);
  const names = toolNames(tools);
  if (names.length === 0) throw new TypeError("The list of tools needs at least one tool.");
  const steps = stepsOf(input, names);
  const { action, nudge } = new Guardrails({ tools, ...steps }).check(input.text, options);
  return {
    names,
    calls: calls
      .slice(0, MAX_SHOWN_ITEMS)
      .map(({ tool, dialect, args }) => ({ tool, dialect, args: shown(args) ?? "" })),
    edits: calls.flatMap(({ edits }) => edits).slice(0, MAX_SHOWN_EDITS),
    rejected: rejected.slice(0, MAX_SHOWN_ITEMS),
    ...{ content, reasoning, action, nudge },
  };
}
