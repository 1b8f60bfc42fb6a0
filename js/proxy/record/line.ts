// Reads and checks one line of a record file, for `llmend replay` and for the playground.
import { isObject, OBJECT, ofType, oneOf, type Rule, show, wholeNumber } from "../../arguments.js";
import { MODEL_ROUTES } from "../routes.js";
import type { ProxyRecord } from "./types.js";

const VERSION = 1;
/** The text that every line of a record file starts with. */
export const OPENING = '{"record":';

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

/** The result for one line. A blank line sets no field. `isTorn` means that a crash or a full disk cut it short. */
export interface RecordLine {
  record?: ProxyRecord;
  isTorn?: true;
  problem?: string;
}

/** Reads one line. `bytes` may start with a byte order mark, and end in a carriage return. */
export function readRecordLine(bytes: Uint8Array): RecordLine {
  const text = decoded(bytes);
  if (text?.trim() === "") return {};
  const value = text && parsed(text);
  if (value === undefined && isTorn(bytes)) return { isTorn: true };
  const problem = text === undefined ? "it is not valid UTF-8; save it again in that encoding" : problemOf(value);
  return problem ? { problem } : { record: value as ProxyRecord };
}

function decoded(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether the line is a record that was cut short, rather than mistyped. A power loss may leave NUL bytes after it. */
function isTorn(bytes: Uint8Array): boolean {
  const line = new TextDecoder()
    .decode(bytes)
    .replace(/\0\0.*|\0$/s, "")
    .trim();
  return OPENING.startsWith(line.slice(0, OPENING.length)) && isStartOfJson(line);
}

/** Whether the text is valid JSON as far as it goes: `JSON.parse` finds no error before its end. */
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
