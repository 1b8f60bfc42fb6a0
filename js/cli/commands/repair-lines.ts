import { EXIT_REFUSED } from "../exit.js";
import { decode, type Input, NOT_UTF8 } from "../io/input.js";
import { splitLines } from "../io/lines.js";
import { print, say } from "../io/output.js";
import { withProgress } from "../io/progress.js";
import { type Repairer, type TextResult, undecodable } from "../repairer.js";
import { dataLine, resultLine } from "../report/json.js";
import { describeLine } from "../report/outcome.js";
import { counted } from "../report/text.js";

interface Settings {
  maxInputBytes: number;
  explain: boolean;
  json: boolean;
}

class Tally {
  valid = 0;
  repaired = 0;
  lossy = 0;
  refused = 0;

  add({ success, editCount, risk }: TextResult): void {
    if (!success) this.refused += 1;
    else if (editCount === 0) this.valid += 1;
    else this.repaired += 1;
    if (success && risk === "lossy") this.lossy += 1;
  }

  summary(): string {
    const { valid, repaired, lossy, refused } = this;
    const total = counted(valid + repaired + refused, "line");
    return `${total}: ${valid} valid, ${repaired} repaired${lossy > 0 ? ` (${lossy} lossy)` : ""}, ${refused} refused`;
  }
}

/** A lone carriage return also ends a line, so `bytes` may hold several. A blank line yields `undefined`. */
function* results(bytes: Buffer | undefined, repairer: Repairer): Generator<TextResult | undefined> {
  if (bytes === undefined) return yield repairer(undefined);
  const text = decode(bytes);
  if (text === undefined) return yield undecodable(NOT_UTF8);
  for (const line of text.replace(/\r$/, "").split("\r")) yield line.trim() === "" ? undefined : repairer(line);
}

/** Prints one row for each line that is not blank, so that rows and inputs stay aligned. */
export async function repairLines(input: Input, repairer: Repairer, settings: Settings): Promise<void> {
  const tally = new Tally();

  async function printRows(): Promise<void> {
    let line = 0;
    for await (const bytes of splitLines(input.chunks(), settings.maxInputBytes)) {
      for (const result of results(bytes, repairer)) {
        line += 1;
        if (!result) continue;
        tally.add(result);
        if (!result.success) process.exitCode = EXIT_REFUSED;
        await say(describeLine(input.name, line, result, settings.explain));
        await print(`${settings.json ? resultLine(line, result) : dataLine(result.data ?? "null")}\n`);
      }
    }
  }

  await withProgress(input, () => tally.summary(), printRows);
  await say([tally.summary()]);
}
