// Whether a recorded exchange still ends as it did.
import { isDeepStrictEqual } from "node:util";
import { parsed } from "../../proxy/record/line.js";
import { rerun } from "../../proxy/record/rerun.js";
import type { ProxyRecord, RecordedResult } from "../../proxy/record/types.js";

/** What a client can tell apart. Notes and messages are left out, since a release may word them anew. */
const COMPARED = {
  outcome: ({ outcome }: RecordedResult) => outcome,
  status: ({ status, error }: RecordedResult) => (error ? `${status} ${error.code}` : String(status)),
  calls: ({ calls }: RecordedResult) => calls.map((call) => `${call.name} ${withoutBlanks(call.arguments)}`),
  text: ({ text }: RecordedResult) => text,
  finishReason: ({ finishReason = "" }: RecordedResult) => finishReason,
};

/** Outside the strings of JSON. Parsing and writing it again would round a long number. */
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
  /** Of the replay. If it was skipped, of the record. */
  result: RecordedResult;
}

export async function verdictOn(record: ProxyRecord): Promise<Verdict> {
  const reason = reasonToSkip(record);
  if (reason) return { verdict: "skipped", reason, differences: [], result: record.result };
  const { result, unanswered } = await rerun(record);
  // A record need not have a finish reason.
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

/** What was ended from outside has no outcome to compare. */
function reasonToSkip({ omitted, result }: ProxyRecord): string | undefined {
  if (result.outcome === "abandoned") return "the client left before the end";
  if (result.error?.code === "client_stalled") return "the client stopped reading before the end";
  return result.error?.code === "shutting_down" ? "the proxy was stopped before the end" : omitted;
}
