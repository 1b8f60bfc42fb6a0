// The texts in a workspace, as opposed to its settings. Only the loss of a text makes an entry in the history.
import type { ViewName, Workspace } from "../../../js/playground/workspace.js";
import { EXAMPLES } from "./examples.js";

/** The Repair and Stream views share one part of the workspace. */
export type Part = "repair" | "tools";
export const partOf = (view: ViewName): Part => (view === "tools" ? "tools" : "repair");

export const TEXTS = {
  "repair.text": { part: "repair", label: "Model output", in: ({ repair }) => repair?.text },
  "repair.schema": { part: "repair", label: "JSON Schema", in: ({ repair }) => repair?.schema },
  "tools.text": { part: "tools", label: "Model output", in: ({ tools }) => tools?.text },
  "tools.reasoning": { part: "tools", label: "Reasoning", in: ({ tools }) => tools?.reasoning },
  "tools.tools": { part: "tools", label: "Tools", in: ({ tools }) => tools?.tools },
} satisfies Record<string, { part: Part; label: string; in(workspace: Partial<Workspace>): string | undefined }>;

export type TextName = keyof typeof TEXTS;
export const TEXT_NAMES = Object.keys(TEXTS) as TextName[];

export const textIn = (workspace: Partial<Workspace>, name: TextName) => TEXTS[name].in(workspace) ?? "";

export const changedTexts = (before: Workspace, after: Workspace) =>
  TEXT_NAMES.filter((name) => textIn(before, name) !== textIn(after, name));

/** The texts that are worth keeping: those that are not blank, and that no example can bring back. */
export function ownTexts(workspace: Workspace): TextName[] {
  return TEXT_NAMES.filter((name) => {
    const text = textIn(workspace, name);
    return /\S/.test(text) && !EXAMPLES.some(({ input }) => textIn(input, name) === text);
  });
}

/** The parts of `workspace` that the named texts are in, each with its settings. */
export function partsWith(workspace: Workspace, names: TextName[]): Partial<Workspace> {
  return Object.fromEntries(names.map((name) => [TEXTS[name].part, workspace[TEXTS[name].part]]));
}
