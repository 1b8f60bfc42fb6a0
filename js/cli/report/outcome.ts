// Words the errors and loss warnings of `llmend repair`, for a whole input and for one line of many.
import type { RepairError } from "../../repair/types.js";
import type { TextResult } from "../repairer.js";
import { editSummary, explainEdits, explainRefusal } from "./explain.js";
import { Source } from "./source.js";
import { errorLine, paint, printable } from "./text.js";

const LOSSES_NAMED = 3;

/** The library's messages name its options, and a user of the command needs the flags. */
const FLAGS_BY_REASON: Record<string, [option: RegExp, flag: string]> = {
  "too-large": [/maxInputBytes/, "--max-input-bytes"],
  "too-risky": [/maxRisk(?::( )"(lossy)")?/, "--max-risk$1$2"],
  truncated: [/truncation: "recover"/, "--truncation recover"],
};

/** Returns an error's message with flags in place of option names, and by default without its line and column. */
export function causeOf({ reason, message, line, column }: RepairError, { keepsPlace = false } = {}): string {
  const cause = keepsPlace ? message : message.replace(`line ${line}, column ${column}: `, "");
  const names = FLAGS_BY_REASON[reason];
  return names ? cause.replace(...names) : cause;
}

function lossWarning({ edits, truncated }: TextResult): string {
  const losses = [...new Set(edits.filter((edit) => edit.risk === "lossy").map((edit) => edit.message))];
  const summary = truncated ? "the output is cut off, so the data is incomplete." : "the repair is lossy.";
  const more = losses.length > LOSSES_NAMED ? ["--explain lists the rest."] : [];
  return `${paint("yellow", "warning:")} ${printable([summary, ...losses.slice(0, LOSSES_NAMED), ...more].join(" "))}`;
}

function refusal(source: Source, error: RepairError, explain: boolean): string {
  const { reason, position, line, column } = error;
  if (reason === "schema-mismatch") return errorLine("the output does not fit the schema");
  if (position === undefined) return errorLine(causeOf(error));
  if (explain) return explainRefusal(source, position, causeOf(error)).trimEnd();
  return errorLine(`line ${line}, column ${column}: ${causeOf(error)}`);
}

export function* describeOutcome(name: string, result: TextResult, explain: boolean): Generator<string> {
  const source = new Source(name, result.originalInput);
  if (explain) yield* explainEdits(source, result);
  if (result.success) {
    if (explain) yield editSummary(result);
    if (result.risk === "lossy") yield lossWarning(result);
    return;
  }
  for (const error of result.errors) yield refusal(source, error, explain);
  for (const { path, message } of result.fieldErrors ?? []) yield `  ${printable(`${path || "(root)"}: ${message}`)}`;
}

interface Origin {
  name: string;
  line: number;
  /** The field of the log's row that holds the text. Positions are then relative to that field's text. */
  field?: string;
}

export function* describeLine({ name, line, field }: Origin, result: TextResult, explain: boolean): Generator<string> {
  const text = result.originalInput;
  const source = field === undefined ? new Source(name, text, line) : new Source(`${name}:${line}:${field}`, text);
  if (explain) yield* explainEdits(source, result);
  if (result.success) {
    if (result.risk === "lossy") yield `line ${line}: ${lossWarning(result)}`;
    return;
  }
  for (const error of result.errors) {
    const place = `${field === undefined ? "" : `${field}, line ${error.line}, `}column ${error.column}`;
    const cause = causeOf(error) + (error.column === undefined ? "" : ` (${place})`);
    yield `${paint("red", `line ${line}:`)} ${printable(cause)}`;
    if (explain && error.position !== undefined) yield explainRefusal(source, error.position, causeOf(error));
  }
}
