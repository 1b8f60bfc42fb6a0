import { HIGHEST_MAX_INPUT_BYTES } from "../../repair/options.js";
import { EXIT_REFUSED, UsageError } from "../exit.js";
import { decode, type Input, NOT_UTF8 } from "../io/input.js";
import { splitLines } from "../io/lines.js";
import { print, say } from "../io/output.js";
import { withProgress } from "../io/progress.js";
import { type Fields, type Row, repairRow, undecodableRow } from "../log/row.js";
import { type Repairer, type TextResult, unread } from "../repairer.js";
import { dataLine, resultLine } from "../report/json.js";
import { describeLine } from "../report/outcome.js";
import { Tally } from "../report/tally.js";

interface Settings {
  maxInputBytes: number;
  explain: boolean;
  json: boolean;
  /** If set, each line is a row of a log, with the model's output in one of its fields. */
  fields?: Fields;
}

/** Turns a line into a row of output. There is a method for a readable line, an undecodable one and an overlong one. */
interface Reader {
  maxBytes: number;
  text(line: string): Row;
  undecodable(bytes: Buffer): Row;
  tooLong(number: number): Row;
}

function replyReader(repairer: Repairer, maxBytes: number): Reader {
  const rowOf = (result: TextResult) => ({ result, output: dataLine(result.data ?? "null") });
  return {
    maxBytes,
    text: (line) => rowOf(repairer(line)),
    undecodable: () => rowOf(unread("invalid-utf8", NOT_UTF8)),
    tooLong: () => rowOf(repairer(undefined)),
  };
}

function logReader(repairer: Repairer, fields: Fields): Reader {
  return {
    maxBytes: HIGHEST_MAX_INPUT_BYTES,
    text: (line) => repairRow(line, fields, repairer),
    undecodable: undecodableRow,
    tooLong(number) {
      // Stop here, because continuing would leave the row out of the output.
      throw new UsageError(`line ${number}: the row is longer than ${HIGHEST_MAX_INPUT_BYTES} bytes`);
    },
  };
}

/** A lone carriage return also ends a line, so `bytes` may hold several. A blank line yields `undefined`. */
function* rowsIn(bytes: Buffer | undefined, number: number, reader: Reader): Generator<Row | undefined> {
  if (bytes === undefined) return yield reader.tooLong(number);
  const text = decode(bytes);
  if (text === undefined) return yield reader.undecodable(bytes);
  for (const line of text.replace(/\r$/, "").split("\r")) yield line.trim() === "" ? undefined : reader.text(line);
}

/** Prints one row for each line that is not blank, so that rows and inputs stay aligned. */
export async function repairLines(input: Input, repairer: Repairer, settings: Settings): Promise<void> {
  const { maxInputBytes, explain, json, fields } = settings;
  const reader = fields ? logReader(repairer, fields) : replyReader(repairer, maxInputBytes);
  const tally = new Tally();

  async function printRows(): Promise<void> {
    let line = 0;
    for await (const bytes of splitLines(input.chunks(), reader.maxBytes)) {
      for (const row of rowsIn(bytes, line + 1, reader)) {
        line += 1;
        if (!row) continue;
        const { result, output } = row;
        tally.add(result);
        if (!result.success) process.exitCode = EXIT_REFUSED;
        await say(describeLine({ name: input.name, line, field: fields?.field }, result, explain));
        await print(`${json ? resultLine(line, result) : output}\n`);
      }
    }
  }

  await withProgress(input, () => tally.summary(), printRows);
  await say([tally.summary()]);
}
