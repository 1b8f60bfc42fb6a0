// Repairs the reply in one field of a log's row. If that fails, a note with the reason is added to the row.
import { isObject } from "../../arguments.js";
import { member } from "../../member.js";
import { NOT_UTF8 } from "../io/input.js";
import { type Repairer, type TextResult, unread } from "../repairer.js";
import { dataLine } from "../report/json.js";
import { causeOf } from "../report/outcome.js";
import { find, membersAt, type Span } from "./members.js";

export interface Fields {
  field: string;
  finishReasonField?: string;
}

export interface Row {
  result: TextResult;
  /** The line to print for it. */
  output: string;
}

const NOTE_KEY = "llmend";
/** The keys of a note. `text` or `base64` holds the original line, if that is not an object and cannot take a note. */
const NOTE_MEMBERS = ["reason", "message", "text", "base64"];

export function repairRow(line: string, fields: Fields, repairer: Repairer): Row {
  let row: unknown;
  try {
    row = JSON.parse(line);
  } catch {
    return wrapped(unread("invalid-row", "the row is not valid JSON", line), { text: line });
  }
  const note = member(row, NOTE_KEY);
  if (isNote(note) && (note.text ?? note.base64) !== undefined) {
    return { result: unread(note.reason, note.message, line), output: line };
  }

  const members = membersAt(line, line.search(/\S/));
  const reply = find(line, members, fields.field);
  const finish = fields.finishReasonField === undefined ? undefined : find(line, members, fields.finishReasonField);
  const result = reply
    ? repairField(line.slice(reply.start, reply.end), finish && stringAt(line, finish), repairer)
    : unread("no-field", `the row has no field ${fields.field}`, line);
  const output = reply && result.success ? splice(line, reply, dataLine(result.data)) : line;
  if (isObject(row)) return { result, output: withNote(output, noteKey(row, fields), result) };
  return result.success ? { result, output } : wrapped(result, { text: line });
}

export function undecodableRow(bytes: Buffer): Row {
  return wrapped(unread("invalid-utf8", NOT_UTF8), { base64: bytes.toString("base64") });
}

/** Repairs a field. A string holds the model's text, and any other value is fitted to the schema as it is. */
function repairField(json: string, finishReason: string | undefined, repairer: Repairer): TextResult {
  // APIs log null for a reply that has no text, such as one that only calls a tool.
  if (json === "null") return unread("empty", "the field is null");
  return repairer(json.startsWith('"') ? JSON.parse(json) : json, finishReason);
}

function stringAt(json: string, { start, end }: Span): string | undefined {
  return json[start] === '"' ? JSON.parse(json.slice(start, end)) : undefined;
}

function splice(text: string, { start, end }: Span, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

function isNote(value: unknown): value is { reason: string; message: string; text?: string; base64?: string } {
  if (!isObject(value) || !("reason" in value && "message" in value)) return false;
  return Object.entries(value).every(([key, text]) => NOTE_MEMBERS.includes(key) && typeof text === "string");
}

/** Picks the note's key: `llmend`, with underscores added in front until it does not clash with the user's data. */
function noteKey(row: Record<string, unknown>, { field }: Fields): string {
  let key = NOTE_KEY;
  while (field.split(".")[0] === key || (Object.hasOwn(row, key) && !isNote(row[key]))) key = `_${key}`;
  return key;
}

function noteOf({ errors: [error] }: TextResult) {
  return error && { reason: error.reason, message: causeOf(error, { keepsPlace: true }) };
}

/** Adds, replaces or removes the row's note to match `result`. The row may have a note from an earlier run. */
function withNote(row: string, key: string, result: TextResult): string {
  const open = row.indexOf("{");
  const members = membersAt(row, open);
  const [note, old] = [JSON.stringify(noteOf(result)), members.findLast((member) => member.key === key)];
  if (old && !result.success) return splice(row, old, note);
  if (old) {
    // Remove the old note. A repaired row has at least one other member, so a note that is first is followed by a
    // comma.
    return splice(
      row,
      { start: old.previousEnd, end: old === members[0] ? row.indexOf(",", old.end) + 1 : old.end },
      "",
    );
  }
  if (result.success) return row;
  const end = members.at(-1)?.end ?? open + 1;
  return splice(row, { start: end, end }, `${members.length > 0 ? "," : ""}"${key}":${note}`);
}

function wrapped(result: TextResult, line: { text: string } | { base64: string }): Row {
  return { result, output: JSON.stringify({ [NOTE_KEY]: { ...noteOf(result), ...line } }) };
}
