import { diffWordsWithSpace } from "diff";
import type { DiffPart } from "./protocol.js";

/** How much is compared, from the first difference on. */
const WINDOW = 2000;
const CONTEXT = 56;
const LONGEST_CHANGE = 300;
const SKIPPED: DiffPart = { kind: "skipped", text: "…" };

/** The changes with a little text round each. Of a long text, the first few. */
export function diffOf(before: string, after: string): DiffPart[] {
  if (before === after) return [];
  let first = 0;
  while (before[first] === after[first]) first += 1;
  const start = Math.max(0, first - 2 * CONTEXT);
  const [old, fresh] = [before.slice(start, start + WINDOW), after.slice(start, start + WINDOW)];
  const changes = diffWordsWithSpace(old, fresh);
  const isPartial = Math.max(before.length, after.length) > start + WINDOW;
  // Where the two windows end is no change in the text.
  const lastSame = changes.findLastIndex(({ added, removed }) => !added && !removed);
  const kept = isPartial && lastSame > 0 ? changes.slice(0, lastSame + 1) : changes;
  const parts = kept.flatMap(({ added, removed, value }, index): DiffPart[] => {
    if (added || removed)
      return [
        {
          kind: added ? "added" : "removed",
          text: value.length > LONGEST_CHANGE ? `${value.slice(0, LONGEST_CHANGE)}…` : value,
        },
      ];
    return context(value, index > 0, index < kept.length - 1);
  });
  return isPartial && parts.at(-2) !== SKIPPED ? [...parts, SKIPPED] : parts;
}

/** Of unchanged text, the rest of a change's line and the start of the next one's. */
function context(text: string, followsChange: boolean, leadsToChange: boolean): DiffPart[] {
  const head = followsChange ? (text.split("\n", 1)[0] ?? "").slice(0, CONTEXT) : "";
  const tail = leadsToChange ? text.slice(text.lastIndexOf("\n") + 1).slice(-CONTEXT) : "";
  if (text.length <= head.length + tail.length + CONTEXT / 4) return [{ kind: "same", text }];
  const lineBreak = text.includes("\n") ? "\n" : "";
  return [
    { kind: "same", text: head + (followsChange ? lineBreak : "") },
    SKIPPED,
    { kind: "same", text: (leadsToChange ? lineBreak : "") + tail },
  ];
}
