// Tells the input keys that a preprocess step used from those that the schema after it dropped.
//
// The step must get the value as the model wrote it, so Rust cannot remove an undeclared key first: the step may rename
// the key, or compute from it. So the validator runs once on that value, and its output is compared with its input.
import { member } from "../member.js";
import { findSurplus, guideWithHiddenContainers, membersOf, pathOf, type Surplus } from "./surplus.js";
import type { Path, Validator, Verdict } from "./verdict.js";

const BATCH = 1024;

/** Wraps a validator so that its verdicts list what was dropped. If no step can drop anything, it is not wrapped. */
export function reportingUnused(validator: Validator, guideText: string): Validator {
  const guide = guideWithHiddenContainers(guideText);
  if (!guide) return validator;
  return {
    validate: (value) => withUnused(findSurplus(guide, value), validator.validate(value)),
    validateAsync: async (value) => withUnused(findSurplus(guide, value), await validator.validateAsync(value)),
  };
}

function withUnused(surpluses: Surplus[], verdict: Verdict): Verdict {
  if (!("value" in verdict)) return verdict;
  const outputAt = (path: Path) => path.reduce<unknown>((parent, key) => member(parent, String(key)), verdict.value);
  const linesOf = (surplus: Surplus) => {
    const path = pathOf(surplus);
    return unusedIn(surplus, outputAt(path)).map((key) => `${JSON.stringify([...path, key])}\n`);
  };
  let unused = "";
  // A string for each line would take several times the size of the text, so only a batch of them is alive at a time.
  for (let at = 0; at < surpluses.length; at += BATCH) {
    unused += surpluses
      .slice(at, at + BATCH)
      .flatMap(linesOf)
      .join("");
  }
  return unused ? { ...verdict, unused: unused.trimEnd() } : verdict;
}

/**
 * Lists the dropped keys. A member counts as used if its name, or a word of its value, is in the output's new parts.
 */
function unusedIn({ members, choice: { required, under } }: Surplus, output: unknown): Path[number][] {
  const declared = membersOf(members).filter(([key]) => under(key).isDeclared);
  const undeclared = membersOf(members).filter(([key]) => !under(key).isDeclared);
  const [given, made] = [new Map(declared), new Map(membersOf(output))];
  const isChanged = (before: unknown, after: unknown) => isScalar(before) && !overlap(wordsIn(before), wordsIn(after));
  const fresh = [...made].filter(([key, value]) => !given.has(key) || isChanged(given.get(key), value));
  const surplusWords = wordsIn(undeclared.map(([, value]) => value));

  // `{ cents: 1250 }` to `{ dollars: 12.5 }`: the step computed a value, and any member may have gone into that.
  // A new optional key is no such sign, since it may be a default.
  const computed = [
    ...required.filter((key) => !given.has(key)),
    ...fresh.flatMap(([key]) => (given.has(key) ? [key] : [])),
  ];
  if (computed.some((key) => !made.has(key) || !overlap(wordsIn(made.get(key)), surplusWords))) return [];

  const freshWords = wordsIn(fresh.map(([, value]) => value));
  const freshNames = new Set(fresh.map(([key]) => normalName(key)));
  return undeclared
    .filter(([key, value]) => !freshNames.has(normalName(key)) && !overlap(wordsIn(value), freshWords))
    .map(([key]) => key);
}

const WORD = /[\p{L}\p{N}]+/gu;

const isScalar = (value: unknown) => typeof value !== "object" || value === null;
const normalName = (key: string | number) => String(key).toLowerCase().match(WORD)?.join("");

/**
 * Collects the words of every scalar in `value`. A scalar without words counts whole, and an empty container as `[]`.
 */
function wordsIn(value: unknown): Set<string> {
  const words = new Set<string>();
  // A set, because a transform may return a value that holds itself.
  const parts = new Set([value]);
  for (const part of parts) {
    const members = membersOf(part);
    for (const [, inner] of members) parts.add(inner);
    if (members.length > 0) continue;
    const text = isScalar(part) ? String(part).toLowerCase() : part instanceof Date ? String(part.toJSON()) : "[]";
    for (const word of text.match(WORD) ?? [text]) words.add(word);
  }
  return words;
}

function overlap(few: Set<string>, others: Set<string>): boolean {
  return [...few].some((word) => others.has(word));
}
