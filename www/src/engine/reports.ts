// llmend's results, cut down to what the page shows.
import { analyzeInput, type RepairResult, repairOutput, retryPrompt, type Schema } from "llmend";
import { type RepairInput, RISKS, repairOptions } from "../../../js/playground/workspace.js";
import { diffOf } from "./diff.js";
import type { RepairReport, ShownEdit, Verdict } from "./protocol.js";

const MAX_SHOWN_LENGTH = 4_000_000;

/** A TypeError is how llmend, too, says that a schema or a tool cannot be used. */
export function definition(text: string, name: string): unknown {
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

/** Edits of equal risk stay in the order of the text. */
export const riskiestFirst = (edits: ShownEdit[]) =>
  edits.toSorted((one, other) => RISKS.indexOf(other.risk) - RISKS.indexOf(one.risk));

export function repairReport(input: RepairInput): RepairReport {
  const result = repairOutput({ ...optionsOf(input), input: input.text });
  return {
    ...verdictOf(result),
    data: shown(result.success ? result.data : result.partialData),
    fieldErrors: result.fieldErrors ?? [],
    retryPrompt: result.success ? undefined : retryPrompt(result),
    edits: riskiestFirst(result.edits),
    steps: result.steps.map(({ strategy, inputBefore, outputAfter }) => ({
      strategy,
      diff: diffOf(inputBefore, outputAfter),
    })),
    analysis: analyzeInput(input.text),
    parseError: parseErrorOf(input.text),
  };
}
