// Whether a recorded exchange still ends as it did.
import { isDeepStrictEqual } from "node:util";
import { parsed } from "../../proxy/record/line.js";
import { rerun } from "../../proxy/record/rerun.js";
import type { ProxyRecord, RecordedResult } from "../../proxy/record/types.js";

/** The parts of a result that are compared. Notes and messages are left out, since a release may reword them. */
const COMPARED = {
  outcome: ({ outcome }: RecordedResult) => outcome,
  status: ({ status, error }: RecordedResult) => (error ? `${status} ${error.code}` : String(status)),
  calls: ({ calls }: RecordedResult) => calls.map((call) => `${call.name} ${withoutBlanks(call.arguments)}`),
  text: ({ text }: RecordedResult) => text,
  finishReason: ({ finishReason = "" }: RecordedResult) => finishReason,
};

/** Removes the whitespace outside JSON's strings. Parsing and serialising it again would round a long number. */
function withoutBlanks(json: string): string {
  return parsed(json) === undefined ? json : json.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, "$1");
}

export interface Difference {
  in: string;
  recorded: string | string[];
  replayed: string | string[];
}

export interface Verdict {
  verdict: "same" | "differs" | "skipped";
  /** Why it was skipped, or what may explain a difference. */
  reason?: string;
  differences: Difference[];
  /** The replay's result, or the recorded one if the replay was skipped. */
  result: RecordedResult;
}

export async function verdictOn(record: ProxyRecord): Promise<Verdict> {
  const reason = reasonToSkip(record);
  if (reason) return { verdict: "skipped", reason, differences: [], result: record.result };
  const { result, unanswered } = await rerun(record);
  // A record may lack a finish reason, and that must not count as a difference.
  const expected = { finishReason: result.finishReason, ...record.result };
  const differences = Object.entries(COMPARED)
    .map(([name, partOf]) => ({ in: name, recorded: partOf(expected), replayed: partOf(result) }))
    .filter(({ recorded, replayed }) => !isDeepStrictEqual(recorded, replayed));
  if (differences.length === 0) return { verdict: "same", differences, result };
  const causes = [
    unanswered && `the model is now asked on ${unanswered}, for which the record has no further reply`,
    record.redacted && "a credential was taken out of the record, which may be the cause",
  ];
  return { verdict: "differs", reason: causes.filter(Boolean).join("; ") || undefined, differences, result };
}

/** An exchange that the client or a shutdown interrupted has no outcome to compare, nor has one without its bodies. */
function reasonToSkip({ omitted, result }: ProxyRecord): string | undefined {
  if (result.outcome === "abandoned") return "the client left before the end";
  if (result.error?.code === "client_stalled") return "the client stopped reading before the end";
  return result.error?.code === "shutting_down" ? "the proxy was stopped before the end" : omitted;
}
