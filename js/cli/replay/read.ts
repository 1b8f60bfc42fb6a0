// The records in a file, read one line at a time.
import { type RecordLine, readRecordLine } from "../../proxy/record/line.js";
import type { ProxyRecord } from "../../proxy/record/types.js";
import { UsageError } from "../exit.js";
import type { Input } from "../io/input.js";
import { splitLines } from "../io/lines.js";
import { say } from "../io/output.js";
import { paint, printable } from "../report/text.js";

/** Near the longest string that Node can hold, and above the longest line that the proxy writes. */
const MAX_LINE_BYTES = 500 * 1024 * 1024;
const TOO_LONG: RecordLine = { problem: "it is longer than 500 MiB" };

/** A record, and its line's number. */
export type Entry = ProxyRecord & { line: number };

/** A line that a crash or a full disk cut short is skipped with a warning. More may have been appended after it. */
export async function* recordsIn(input: Input, onTorn?: () => void): AsyncGenerator<Entry> {
  let line = 0;
  for await (const bytes of splitLines(input.chunks(), MAX_LINE_BYTES)) {
    line += 1;
    const { record, isTorn, problem } = bytes ? readRecordLine(bytes) : TOO_LONG;
    if (problem) throw new UsageError(`${input.name}, line ${line}: ${problem}`);
    if (record) yield { ...record, line };
    if (isTorn) {
      await say([
        `${paint("yellow", "warning:")} ${printable(input.name)}, line ${line}: it is cut short, and skipped`,
      ]);
      onTorn?.();
    }
  }
}
