// Reads a file from `llmend proxy --record`, in the worker.
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { member } from "../../../js/member.js";
import { demandOf, modelReplies, workspaceOf } from "../../../js/playground/record.js";
import type { Workspace } from "../../../js/playground/workspace.js";
import { parsed, readRecordLine } from "../../../js/proxy/record/line.js";
import type { ProxyRecord } from "../../../js/proxy/record/types.js";
import type { Calls, Exchange, RecordList } from "./protocol.js";

const MAX_FILE_BYTES = 500 * 1024 * 1024;
/** A file that starts with this many bad lines is taken for something else, and is not read to its end. */
const MAX_LINES_BEFORE_RECORD = 10;
const MAX_SUMMARY_LENGTH = 200;
const LINE_FEED = 0x0a;

/** Copied into memory, since a browser cannot read a file again once the proxy has appended to it. */
let lines = new Map<number, Uint8Array>();

export async function openRecord(file: File): Promise<RecordList> {
  const list: RecordList = { name: file.name, exchanges: [], skipped: [] };
  const kept = new Map<number, Uint8Array>();
  let line = 0;
  for (const bytes of linesIn(await utf8Of(file))) {
    line += 1;
    const { record, isTorn, problem } = readRecordLine(bytes);
    if (record) {
      kept.set(line, bytes);
      list.exchanges.push(exchangeOf(record, line));
    } else if (isTorn || problem) list.skipped.push({ line, problem: problem ?? "it is cut short" });
    if (kept.size === 0 && list.skipped.length === MAX_LINES_BEFORE_RECORD) break;
  }
  if (kept.size === 0) {
    const [first] = list.skipped;
    const reason = first ? `Line ${first.line}: ${first.problem}` : "It is empty";
    throw new Error(`${file.name} is not a record that can be opened. ${reason}. Your text has not changed.`);
  }
  lines = kept;
  return list;
}

async function utf8Of(file: File): Promise<Uint8Array> {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(`${file.name} is larger than the limit of 500 MiB. Each line stands alone, so open a part of it.`);
  }
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} could not be read. It may be a folder, or it changed just now. Try again.`);
  });
  const bytes = new Uint8Array(buffer);
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  return encoding === "utf-8" ? bytes : new TextEncoder().encode(new TextDecoder(encoding).decode(bytes));
}

function* linesIn(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(LINE_FEED, start);
    yield bytes.subarray(start, end === -1 ? undefined : end);
    start = end === -1 ? bytes.length : end + 1;
  }
}

function exchangeOf({ time, options, request, known, result, omitted }: ProxyRecord, line: number): Exchange {
  const models = [options.model, member(parsed(request), "model"), member(known, "model")];
  const calls = result.calls.map((call) => `${call.name} ${call.arguments}`).join(", ");
  return {
    line,
    time,
    model: models.find((name) => typeof name === "string"),
    outcome: result.outcome,
    summary: (result.error?.message || calls || result.text).slice(0, MAX_SUMMARY_LENGTH),
    omitted,
  };
}

async function repliesOn(line: number) {
  const { record } = readRecordLine(lines.get(line) ?? new Uint8Array());
  if (!record) throw new Error(`The record that is now open has no line ${line}.`);
  const demand = await demandOf(record);
  return { demand, replies: await modelReplies(record, demand) };
}

export const countReplies = async (line: number) => (await repliesOn(line)).replies.length;

export async function recordedWorkspace({ line, reply }: Calls["recordedWorkspace"][0]): Promise<Workspace> {
  const { demand, replies } = await repliesOn(line);
  if (!replies[reply]) throw new Error(`Line ${line} of the record holds no reply from the model.`);
  const workspace = workspaceOf(replies[reply], demand);
  return { ...workspace, tools: { ...workspace.tools, reasoning: replies[reply].reasoning || undefined } };
}
