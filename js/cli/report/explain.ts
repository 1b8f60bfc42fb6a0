import type { Edit, Risk } from "../../repair/types.js";
import type { TextResult } from "../repairer.js";
import { excerpt, type Mark } from "./excerpt.js";
import type { Source } from "./source.js";
import { counted, paint, printable, type Style } from "./text.js";

const RISK_STYLES: Record<Risk, Style> = { safe: "green", guess: "yellow", lossy: "magenta" };

function diagnostic(source: Source, mark: Mark, label: string, sentence: string, replacement?: string): string {
  const heading = `${paint("bold", `${source.place(mark.start)}:`)} ${paint(mark.style, `${label}:`)} ${sentence}`;
  return [heading, ...excerpt(source, mark, replacement), ""].join("\n");
}

/** Trims line feeds from the ends of an edit's span, where the carets would point at nothing. */
function visiblePart(text: string, edit: Edit): { start: number; end: number } {
  let { start, end } = edit;
  while (start < end && text[start] === "\n") start += 1;
  while (start < end && text[end - 1] === "\n") end -= 1;
  return start < end ? { start, end } : edit;
}

export function* explainEdits(source: Source, { edits, editCount }: TextResult): Generator<string> {
  for (const edit of edits) {
    const mark = { ...visiblePart(source.text, edit), style: RISK_STYLES[edit.risk] };
    const sentence = `${printable(edit.message)} ${paint("dim", `[${edit.strategy}]`)}`;
    yield diagnostic(source, mark, edit.risk, sentence, edit.replacement);
  }
  if (editCount > edits.length) yield `Only the first ${edits.length} of ${editCount} edits are listed.`;
}

export function explainRefusal(source: Source, position: number, cause: string): string {
  return diagnostic(source, { start: position, end: position, style: "red" }, "error", printable(cause));
}

export function editSummary({ editCount, risk }: TextResult): string {
  return editCount === 0 ? "No edits were needed." : `Repaired with ${counted(editCount, "edit")}. Risk: ${risk}.`;
}
