// One line of a record. Every later release has to read it, so members may be added, and none may change its meaning.
import type { ProxyEvent, ProxyNote, ProxyOptions, ProxyProtocol } from "../types.js";

/** One request to a model, with all its retries. It holds no header and no credential. */
export interface ProxyRecord {
  /** The format's version. */
  record: 1;
  /** As in the log. */
  id: string;
  time: string;
  protocol: ProxyProtocol;
  /** Those that bear on a reply. `backendUrl` has no query. */
  options: ProxyOptions;
  /** If llmend had started the backend. */
  managed?: { contextLength?: number };
  /** What the proxy had learnt of the backend. Only a replay reads it. */
  known: unknown;
  /** The client's body. */
  request: string;
  replies: RecordedReply[];
  result: RecordedResult;
  /** A credential was taken out of a body. */
  redacted?: true;
  /** Why the bodies are empty, in which case it cannot be replayed. */
  omitted?: string;
}

/** What came of one HTTP request to the backend. */
export interface RecordedReply {
  /** The URL's path. */
  route: string;
  /** Absent if there was no response. */
  status?: number;
  /** In seconds. */
  retryAfter?: number;
  body: string;
  /** `"interrupted"` means that the proxy stopped waiting, as it does when the client leaves. */
  ending: "complete" | "cut" | "unreachable" | "timed-out" | "interrupted";
  /** The client's stream had begun by then, so a failure could no longer get a status. */
  afterHeaders?: true;
}

/** What the client was given. */
export interface RecordedResult {
  outcome: ProxyEvent["outcome"];
  /** 200, or the error's, even if that came as an event in a stream. */
  status: number;
  text: string;
  /** `arguments` is JSON text, so that a long number keeps its digits. */
  calls: { name: string; arguments: string }[];
  /** As in the log, if a reply was delivered. */
  finishReason?: string;
  error?: { code: string; message: string };
  notes: ProxyNote[];
}
