// `--lenient`, whose list may be left out. Commander then hands it the next word, which may be the name of the file.
import { LENIENT_KINDS } from "../repair/options.js";
import type { LenientKind, Options } from "../repair/types.js";
import { UsageError } from "./exit.js";

const NAMES = LENIENT_KINDS.join(", ");

export const LENIENT_FLAG = [
  "--lenient [a,b]",
  `guess at values such as "yes" or "$1,200.50": all of ${NAMES}, or those listed`,
] as const;

/** `word` is what followed the flag. It is the file if it has a dot or a slash, or is `-`, and no other was given. */
export function lenientAndFile(word: string | true | undefined, file: string | undefined) {
  if (typeof word !== "string") return { lenient: word as Options["lenient"], file };
  if (file === undefined && /[./\\]|^-$/.test(word)) return { lenient: true, file: word };
  const names = word.match(/[^,\s]+/g) ?? [];
  const unknown = names.find((name) => !LENIENT_KINDS.some((kind) => kind === name));
  if (unknown === undefined) return { lenient: names as LenientKind[], file };
  const hint = file === undefined ? ". If it is the file, put it before the flag" : "";
  throw new UsageError(`--lenient takes ${NAMES}, and "${unknown}" is none of them${hint}`);
}
