// The file from `llmend proxy --record` that is open. The worker holds its content, and nothing of it is saved.
import { call } from "../engine/client.js";
import type { RecordList } from "../engine/protocol.js";
import { Cell } from "./cell.js";
import { dismiss, notify } from "./notices.js";
import { partOf } from "./texts.js";
import { replace } from "./work.js";

/** The list, and the user's place in it. The dialog opens at the same place again. */
export interface OpenRecord extends RecordList {
  /** Empty for all. */
  outcome: string;
  shown?: { line: number; reply: number };
}

export const record = new Cell<OpenRecord | undefined>(undefined);

export function changeRecord(change: Partial<OpenRecord>): void {
  if (record.value) record.value = { ...record.value, ...change };
}

/** Returns whether the file is a record. The workspace does not change either way. */
export async function openRecord(file: File): Promise<boolean> {
  notify({ topic: "record", kind: "progress", text: `Reading ${file.name}…` });
  try {
    record.value = { ...(await call("openRecord", file)), outcome: "" };
    dismiss("record");
    return true;
  } catch (error) {
    notify({ topic: "record", text: (error as Error).message });
    return false;
  }
}

/** Only the view that the reply opens in is changed. `reply` counts from 0. */
export async function showReply(line: number, reply: number): Promise<void> {
  try {
    const { view, ...parts } = await call("recordedWorkspace", { line, reply });
    replace({ view, [partOf(view)]: parts[partOf(view)] }, "record");
    changeRecord({ shown: { line, reply } });
  } catch (error) {
    notify({ topic: "record", text: (error as Error).message });
  }
}
