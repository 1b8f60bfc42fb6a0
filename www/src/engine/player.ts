// A text, played through a real stream up to any token.
import { createRepairStream, type RepairStream } from "llmend";
import type { RepairInput } from "../../../js/playground/workspace.js";
import type { StreamReport } from "./protocol.js";
import { optionsOf, parseErrorOf, shown, verdictOf } from "./reports.js";

/** About as a model's tokeniser cuts text. */
const TOKEN = / ?[\p{L}\p{N}]{1,5}|\s+|[^\p{L}\p{N}\s]{1,2}/gu;

let playing: { key: string; ends: number[]; stream: RepairStream; position: number } | undefined;

export function streamReport({ input, position: wanted }: { input: RepairInput; position: number }): StreamReport {
  const key = JSON.stringify(input);
  // A stream cannot go back, so it starts again.
  if (playing?.key !== key || playing.position > wanted) {
    const ends = Array.from(input.text.matchAll(TOKEN), (token) => token.index + token[0].length);
    playing = { key, ends: [0, ...ends], stream: createRepairStream(optionsOf(input)), position: 0 };
  }
  const { ends, stream } = playing;
  const [tokens, position] = [ends.length - 1, Math.min(wanted, ends.length - 1)];
  for (; playing.position < position; playing.position += 1) {
    stream.push(input.text.slice(ends[playing.position], ends[playing.position + 1]));
  }
  const result = position === tokens ? stream.end() : undefined;
  const token: StreamReport["token"] = [ends[position - 1] ?? 0, ends[position] ?? 0];
  return {
    tokens,
    position,
    token,
    view: result?.success === false ? undefined : shown(result ? result.data : stream.snapshot()),
    parseError: parseErrorOf(input.text.slice(0, token[1])),
    verdict: result && verdictOf(result),
  };
}
