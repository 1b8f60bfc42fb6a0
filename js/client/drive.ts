// Does the waiting for one model call. Rust says what to send and what the bytes mean: see `src/bindings/client.rs`.
import { abortable, onAbort, sleep } from "../abort.js";
import { member } from "../schema/member.js";
import { type Held, hold } from "../wasm/instance.js";
import type { ClientCall } from "../wasm/protocol.js";
import { encodeOutput } from "../wasm/utf8.js";
import type { BackendReason } from "./errors.js";
import type { Config } from "./options.js";
import type { ClientOptions, Constraint, Loss, StreamChunk, Usage } from "./types.js";

/** What a client has learnt of its server. Its other parts are Rust's own. */
export interface Known {
  window?: number | null;
  model?: string | null;
}

export interface Answer {
  content: string;
  reasoning: string | null;
  calls: { tool: string; id: string | null; args: string; isSound: boolean }[];
  finishReason: string | null;
  usage: Usage | null;
  loss: Loss | null;
  thinkingBlocks: string[];
  isFromError: boolean;
}

export interface Done {
  answer: Answer | null;
  fault: { reason: BackendReason; status: number; message: string; body: string } | null;
  known: Known;
  /** What `fetch` threw. */
  cause?: unknown;
}

type Step = { deltas: StreamChunk[] } & (
  | { next: "send"; waitMs: number }
  | { next: "read" | "close" }
  | ({ next: "done" } & Done)
);

export interface Job {
  config: Config;
  known: Known;
  /** JSON in OpenAI's form. Without it, the call asks for the context window. */
  chat?: string;
  /** A `Toolset`'s JSON. */
  tools?: string;
  constraint?: Constraint;
  isStreamed: boolean;
  fetch: ClientOptions["fetch"];
  signal: AbortSignal;
}

/** Throws only if the signal is aborted. A server's failure is the result's `fault`. */
export async function* drive(job: Job): AsyncGenerator<StreamChunk, Done> {
  const { config, known, chat, tools = "[]", constraint, isStreamed, signal } = job;
  const setup = JSON.stringify({ config, known, constraint, isStreamed });
  const call = hold((core) => new core.ClientCall(setup, tools, chat === undefined ? undefined : encodeOutput(chat)));
  try {
    let step: Step = JSON.parse(call.use((it) => it.start()));
    while (step.next === "send") {
      if (step.waitMs > 0) await sleep(step.waitMs, signal);
      signal.throwIfAborted();
      step = yield* exchange(call, job);
      yield* step.deltas;
    }
    return step as Done;
  } finally {
    call.free();
  }
}

/** Node's own limits on silence. */
const TIMEOUT_CODE = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/;

async function* exchange(call: Held<ClientCall>, { config, fetch, signal }: Job): AsyncGenerator<StreamChunk, Step> {
  const request = new AbortController();
  const stopListening = onAbort(signal, () => request.abort(signal.reason));
  let failure: { cause: unknown } | undefined;
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;

  /** The clock runs only while the server is awaited, and not while the caller handles a chunk. */
  async function fromServer<T>(work: Promise<T>): Promise<T | undefined> {
    const timer = setTimeout(() => request.abort(), config.timeout * 1000);
    try {
      return await abortable(work, request.signal);
    } catch (cause) {
      signal.throwIfAborted();
      failure = { cause };
    } finally {
      clearTimeout(timer);
    }
  }

  try {
    const response = await fromServer(call.use((it) => it.send(request.signal, fetch)));
    if (!failure) reader = open(call, response);
    while (reader) {
      const bytes = (await fromServer(reader.read()))?.value;
      if (!bytes) break;
      const step: Step = JSON.parse(call.use((it) => it.push(bytes)));
      yield* step.deltas;
      if (step.next === "close") break;
    }
  } finally {
    stopListening();
    // This is what stops the model, if the caller has left.
    reader?.cancel().catch(() => {});
  }

  const code = codeOf(failure?.cause);
  const isTimedOut = request.signal.aborted || TIMEOUT_CODE.test(code ?? "");
  const ending = !failure ? "complete" : isTimedOut ? "timedOut" : "failed";
  return { ...JSON.parse(call.use((it) => it.close(ending, code))), ...failure };
}

function open(call: Held<ClientCall>, response: Response | undefined) {
  if (typeof response?.status !== "number" || !response.headers || (response.body && !response.body.getReader)) {
    throw new TypeError("`fetch` must return a standard Response, whose body is a web stream");
  }
  const retryAfter = Number.parseFloat(response.headers.get("retry-after") ?? "");
  call.use((it) => it.open(response.status, retryAfter >= 0 ? retryAfter : undefined));
  return response.body?.getReader();
}

function codeOf(error: unknown): string | undefined {
  const code = member(error, "cause", "code") ?? member(error, "code");
  return typeof code === "string" && /^\w{1,40}$/.test(code) ? code : undefined;
}
