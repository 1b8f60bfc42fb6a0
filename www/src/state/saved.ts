// The format of what the browser stores. docs/playground.md describes it, and tests/stored has a sample.
import { isWorkspace } from "../../../js/playground/link.js";
import type { Workspace } from "../../../js/playground/workspace.js";
import { isSavedQuestion, type SavedQuestion } from "./question.js";
import { TEXT_NAMES, type TextName } from "./texts.js";

/** Raise it when `Saved` or `Workspace` gains a member, since an older playground would ignore that member. */
export const VERSION = 1;

const CAUSES = ["example", "link", "model", "record", "history"] as const;
export type Cause = (typeof CAUSES)[number];

/** One tab's current work or, if it has `replacedBy`, an entry in the history. */
export interface Saved {
  version: typeof VERSION;
  /** In milliseconds since 1970. */
  time: number;
  workspace: Workspace;
  /** The texts that the user typed or pasted. */
  typed: TextName[];
  theme?: "light" | "dark";
  question?: SavedQuestion;
  replacedBy?: Cause;
}

export function isSaved(value: unknown): value is Saved {
  const { version, time, workspace, typed, theme, question, replacedBy } = (value ?? {}) as Partial<Saved>;
  return (
    version === VERSION &&
    typeof time === "number" &&
    !Number.isNaN(new Date(time).getTime()) &&
    isWorkspace(workspace) &&
    Array.isArray(typed) &&
    typed.every((name) => TEXT_NAMES.includes(name)) &&
    [undefined, "light", "dark"].includes(theme) &&
    (question === undefined || isSavedQuestion(question)) &&
    (replacedBy === undefined || CAUSES.includes(replacedBy))
  );
}

/** For a value that `isSaved` refuses. It completes the sentence "This saved work…". */
export function whyUnreadable(value: unknown): string {
  const { version } = (value ?? {}) as { version?: unknown };
  return typeof version === "number" && version > VERSION ? "needs a newer playground" : "is damaged";
}
