// Parses `--lenient`, whose list is optional. Without a list, Commander passes it the next word, perhaps the file name.
import { LENIENT_KINDS } from "../repair/options.js";
import type { LenientKind, Options } from "../repair/types.js";
import { UsageError } from "./exit.js";

const NAMES = LENIENT_KINDS.join(", ");

export const LENIENT_FLAG = [
  "--lenient [a,b]",
  `guess at values such as "yes" or "$1,200.50": all of ${NAMES}, or those listed`,
] as const;

/** `word` followed the flag. It is taken as the file if none was given and it has a dot or a slash, or is `-`. */
export function lenientAndFile(word: string | true | undefined, file: string | undefined) {
  if (typeof word !== "string") return { lenient: word as Options["lenient"], file };
  if (file === undefined && /[./\\]|^-$/.test(word)) return { lenient: true, file: word };
  const names = word.match(/[^,\s]+/g) ?? [];
  const unknown = names.find((name) => !LENIENT_KINDS.some((kind) => kind === name));
  if (unknown === undefined) return { lenient: names as LenientKind[], file };
  const hint = file === undefined ? ". If it is the file, put it before the flag" : "";
  throw new UsageError(`--lenient takes ${NAMES}, and "${unknown}" is none of them${hint}`);
}
