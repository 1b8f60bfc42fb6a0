// One HTTP request to a backend: its timeout, its abort signal, and how it ended.
import { abortable, onAbort } from "../abort.js";
import { member } from "../member.js";

/** The part of a `Response` that llmend reads. */
export interface BackendResponse {
  status: number;
  headers: { get(name: string): string | null };
  body: { getReader(): BodyReader } | null;
}

export interface Fetch {
  (url: string, init: RequestInit): BackendResponse | Promise<BackendResponse>;
  /** Whether to pass the body as bytes. Decoding a large body to a string, only to encode it again, is slow. */
  takesBytes?: boolean;
}

interface BodyReader {
  read(): Promise<{ value?: Uint8Array }>;
  cancel(): Promise<unknown>;
}

export interface Ended {
  ending: "complete" | "timedOut" | "failed";
  /** The runtime's error code, such as `ECONNREFUSED`. */
  code?: string;
  /** What `fetch` threw. */
  cause?: unknown;
}

/** The error codes of the timeouts that are built into Node's `fetch`. */
const TIMEOUT_CODE = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/;

/** One request. A network failure does not throw: reading ends, and `close` tells why. Aborting `signal` throws. */
export class RoundTrip {
  readonly #timeoutSeconds: number;
  readonly #signal: AbortSignal;
  readonly #request = new AbortController();
  readonly #stopListening: () => void;
  #failure?: { cause: unknown };
  #reader?: BodyReader;
  /** What is left of a chunk that was longer than its reader wanted. */
  #rest?: Uint8Array;

  constructor(timeoutSeconds: number, signal: AbortSignal) {
    this.#timeoutSeconds = timeoutSeconds;
    this.#signal = signal;
    this.#stopListening = onAbort(signal, () => this.#request.abort(signal.reason));
  }

  async open(send: (signal: AbortSignal) => Promise<BackendResponse>): Promise<BackendResponse | undefined> {
    const response = await this.#fromServer(send(this.#request.signal));
    if (this.#failure) return undefined;
    if (typeof response?.status !== "number" || !response.headers || (response.body && !response.body.getReader)) {
      throw new TypeError("`fetch` must return a standard Response, whose body is a web stream");
    }
    this.#reader = response.body?.getReader();
    return response;
  }

  async read(maxBytes = Infinity): Promise<Uint8Array | undefined> {
    const bytes = this.#rest ?? (this.#reader && (await this.#fromServer(this.#reader.read()))?.value);
    this.#rest = bytes && bytes.length > maxBytes ? bytes.subarray(maxBytes) : undefined;
    return this.#rest ? bytes?.subarray(0, maxBytes) : bytes;
  }

  close(): Ended {
    this.#stopListening();
    // Cancelling closes the connection, which is what stops the model if the caller has left.
    this.#reader?.cancel().catch(() => {});
    if (!this.#failure) return { ending: "complete" };
    const code = codeOf(this.#failure.cause);
    const isTimedOut = this.#request.signal.aborted || TIMEOUT_CODE.test(code ?? "");
    return { ending: isTimedOut ? "timedOut" : "failed", code, ...this.#failure };
  }

  /** Awaits the server, with the timeout. Time that the caller spends on a chunk does not count. */
  async #fromServer<T>(work: Promise<T>): Promise<T | undefined> {
    const timer = setTimeout(() => this.#request.abort(), this.#timeoutSeconds * 1000);
    try {
      return await abortable(work, this.#request.signal);
    } catch (cause) {
      this.#signal.throwIfAborted();
      this.#failure = { cause };
    } finally {
      clearTimeout(timer);
    }
  }
}

/** Reads the `Retry-After` header, as seconds. */
export function secondsToWait({ headers }: BackendResponse): number | undefined {
  const seconds = Number.parseFloat(headers.get("retry-after") ?? "");
  return seconds >= 0 ? seconds : undefined;
}

function codeOf(error: unknown): string | undefined {
  const code = member(error, "cause", "code") ?? member(error, "code");
  return typeof code === "string" && /^\w{1,40}$/.test(code) ? code : undefined;
}
