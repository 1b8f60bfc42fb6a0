// The lines of a record, checked one at a time.
import { isObject, OBJECT, ofType, oneOf, type Rule, show, wholeNumber } from "../../arguments.js";
import { OPENING } from "../../node/record-file.js";
import type { ProxyRecord } from "../../proxy/record/types.js";
import { MODEL_ROUTES } from "../../proxy/routes.js";
import { UsageError } from "../exit.js";
import { decode, type Input, NOT_UTF8 } from "../io/input.js";
import { splitLines } from "../io/lines.js";
import { say } from "../io/output.js";
import { paint, printable } from "../report/text.js";

const VERSION = 1;
/** Near the longest string that Node can hold, and above the longest line that the proxy writes. */
const MAX_LINE_BYTES = 500 * 1024 * 1024;

type Shape = Record<string, Rule>;

const STRING = ofType("string");
const optional = ([expected, holds]: Rule): Rule => [expected, (value) => value === undefined || holds(value)];
const misfitIn = (value: Record<string, unknown>, shape: Shape) =>
  Object.entries(shape).find(([name, [, holds]]) => !holds(value[name]));
const fits = (shape: Shape) => (value: unknown) => isObject(value) && !misfitIn(value, shape);
const listOf = (expected: string, shape: Shape): Rule => [
  `a list of ${expected}`,
  (value) => Array.isArray(value) && value.every(fits(shape)),
];

const RECORD: Shape = {
  record: oneOf([VERSION]),
  id: STRING,
  time: STRING,
  protocol: oneOf([...new Set(MODEL_ROUTES.values())]),
  options: OBJECT,
  managed: optional(OBJECT),
  request: STRING,
  replies: listOf("objects with a route, a body and an ending", {
    route: STRING,
    status: optional(wholeNumber(0)),
    retryAfter: optional(ofType("number")),
    body: STRING,
    ending: STRING,
  }),
  result: OBJECT,
  omitted: optional(STRING),
};
const RESULT: Shape = {
  outcome: STRING,
  status: wholeNumber(0),
  text: STRING,
  calls: listOf("objects with a name and arguments, both strings", { name: STRING, arguments: STRING }),
  finishReason: optional(STRING),
  error: optional(["an object with a code and a message", fits({ code: STRING, message: STRING })]),
  notes: listOf("objects with a kind and a reason", {
    kind: STRING,
    reason: STRING,
    tool: optional(STRING),
    detail: optional(STRING),
  }),
};

/** A record, and its line's number. */
export type Entry = ProxyRecord & { line: number };

/** A line that a crash or a full disk cut short is skipped with a warning. More may have been appended after it. */
export async function* recordsIn(input: Input, onTorn?: () => void): AsyncGenerator<Entry> {
  let line = 0;
  for await (const bytes of splitLines(input.chunks(), MAX_LINE_BYTES)) {
    line += 1;
    const text = bytes && decode(bytes);
    if (text?.trim() === "") continue;
    const value = text && parsed(text);
    if (value === undefined && bytes && isTorn(bytes)) {
      await say([
        `${paint("yellow", "warning:")} ${printable(input.name)}, line ${line}: it is cut short, and skipped`,
      ]);
      onTorn?.();
      continue;
    }
    const problem = text === undefined ? (bytes ? NOT_UTF8 : "it is longer than 500 MiB") : problemOf(value);
    if (problem) throw new UsageError(`${input.name}, line ${line}: ${problem}`);
    yield { ...(value as ProxyRecord), line };
  }
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** It is the start of a record, perhaps followed by the NUL bytes that a power loss leaves. A typing error is not that. */
function isTorn(bytes: Buffer): boolean {
  const line = bytes
    .toString()
    .replace(/\0\0.*|\0$/s, "")
    .trim();
  return OPENING.startsWith(line.slice(0, OPENING.length)) && isStartOfJson(line);
}

/** The parser finds no fault before the end of the text. */
function isStartOfJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch (error) {
    return new RegExp(`^Unexpected end of JSON| JSON at position ${text.length}\\b`).test((error as Error).message);
  }
}

function problemOf(value: unknown): string | undefined {
  if (value === undefined) return "it is not JSON. A record has one JSON object on each line, ended by LF or CRLF";
  if (!isObject(value) || !("record" in value)) return "it was not written by llmend proxy --record";
  if (Number(value.record) > VERSION) return `its version is ${show(value.record)}, which needs a newer llmend`;
  const inRecord = misfitIn(value, RECORD);
  const [name, [expected] = []] = inRecord ?? misfitIn(value.result as Record<string, unknown>, RESULT) ?? [];
  return name && `"${inRecord ? "" : "result."}${name}" must be ${expected}`;
}
