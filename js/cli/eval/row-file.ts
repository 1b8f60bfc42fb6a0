import { open } from "node:fs/promises";
import { parseRow, type Row } from "../../eval/results/row.js";
import { wellFormedJson } from "../../guardrails/values.js";
import { systemCause } from "../../node/system-cause.js";
import { UsageError } from "../exit.js";
import { decode, type Input, NOT_UTF8 } from "../io/input.js";
import { splitLines } from "../io/lines.js";

const MAX_ROW_BYTES = 16 * 1024 * 1024;

/** The half-written last line that a killed run leaves: it has no line break, and is not valid JSON. */
export interface TornLine {
  number: number;
  bytes: Buffer;
}

/** Passes each row to `take`. Any error, even one that `take` throws, is reported with the line's number. */
export async function readRows(input: Input, take: (row: Row) => void): Promise<TornLine | undefined> {
  let [number, bytesRead, bytesInLines] = [0, 0, 0];
  async function* counted() {
    for await (const chunk of input.chunks()) {
      bytesRead += chunk.length;
      yield chunk;
    }
  }
  for await (const bytes of splitLines(counted(), MAX_ROW_BYTES)) {
    number += 1;
    bytesInLines += (bytes?.length ?? 0) + 1;
    const text = bytes && decode(bytes);
    try {
      if (text === undefined) throw new TypeError(bytes ? NOT_UTF8 : "it is longer than 16 MiB");
      if (text.trim() !== "") take(parseRow(text));
    } catch (error) {
      const isUnreadable = text === undefined || (error as Error).cause instanceof SyntaxError;
      // With a carriage return, it may be many rows that were saved with no line feeds.
      const isOneRow = bytes?.includes("{") && !bytes.includes("\r");
      if (bytes && isUnreadable && bytesInLines > bytesRead && isOneRow) return { number, bytes };
      throw new UsageError(`${input.name}, line ${number}: ${(error as Error).message}`);
    }
  }
  return undefined;
}

/** Opens a file for adding JSON lines. It cuts `tornBytes` from the end, and ends a last line that has no break. */
export async function openForAppending(path: string, tornBytes = 0) {
  const handle = await open(path, "a+").catch((error) => cannotWrite(path, error));
  const kept = (await handle.stat()).size - tornBytes;
  if (tornBytes > 0) await handle.truncate(kept);
  const last = kept > 0 ? (await handle.read(Buffer.alloc(1), 0, 1, kept - 1)).buffer.toString() : "\n";
  if (last !== "\n") await handle.appendFile("\n");
  let { dev, ino, size } = await handle.stat();

  async function add(value: object): Promise<void> {
    // Two batches would make the same runs, and a file that has a run twice cannot be read.
    if ((await handle.stat()).size > size) {
      throw new UsageError(`something else is writing to ${path}. Give each batch a file of its own`);
    }
    const line = Buffer.from(`${wellFormedJson(value)}\n`);
    await handle.appendFile(line).catch((error) => cannotWrite(path, error));
    size += line.length;
  }

  // `identity` is the same for every path to one file.
  return { identity: `${dev} ${ino}`, add, close: () => handle.close() };
}

export function cannotWrite(path: string, error: NodeJS.ErrnoException): never {
  throw new UsageError(`cannot write ${path}: ${systemCause(error)}`);
}
