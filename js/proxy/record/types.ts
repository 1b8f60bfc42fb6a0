// One line of a record file. Every later release must read it, so fields may be added but never change meaning.
import type { ProxyEvent, ProxyNote, ProxyOptions, ProxyProtocol } from "../types.js";

/** One request to a model, with all its retries. It holds no header and no credential. */
export interface ProxyRecord {
  /** The format's version. */
  record: 1;
  /** The request's id, the same as in the log. */
  id: string;
  time: string;
  protocol: ProxyProtocol;
  /** The proxy's options that affect a reply. `backendUrl` is stored without its query. */
  options: ProxyOptions;
  /** Present if llmend started the backend itself. */
  managed?: { contextLength?: number };
  /** What the proxy had learnt of the backend. Only a replay reads it. */
  known: unknown;
  /** The body of the client's request. */
  request: string;
  replies: RecordedReply[];
  result: RecordedResult;
  /** Present if a credential was removed from the record. */
  redacted?: true;
  /** The reason why the bodies were left out. Such a record cannot be replayed. */
  omitted?: string;
}

/** The outcome of one HTTP request to the backend. */
export interface RecordedReply {
  /** The URL's path. */
  route: string;
  /** The HTTP status. It is absent if there was no response. */
  status?: number;
  /** The response's `Retry-After`, in seconds. */
  retryAfter?: number;
  body: string;
  /** `"interrupted"` means that the proxy stopped waiting, as it does when the client leaves. */
  ending: "complete" | "cut" | "unreachable" | "timed-out" | "interrupted";
  /** Present if the client's stream had already begun, so that a failure could no longer set the HTTP status. */
  afterHeaders?: true;
}

/** What the client was given. */
export interface RecordedResult {
  outcome: ProxyEvent["outcome"];
  /** 200, or the status of the error, even if the error was sent as an event in a stream. */
  status: number;
  text: string;
  /** `arguments` is JSON text, so that a long number keeps its digits. */
  calls: { name: string; arguments: string }[];
  /** The finish reason, the same as in the log. It is present if a reply was delivered. */
  finishReason?: string;
  error?: { code: string; message: string };
  notes: ProxyNote[];
}
