// Does the I/O for one model call. Rust decides what to send and reads the reply: see `bindings/js/src/client.rs`.
import { sleep } from "../abort.js";
import { type Held, hold } from "../wasm/instance.js";
import type { ClientCall, ClientStep, Known } from "../wasm/protocol.js";
import { encodeOutput } from "../wasm/utf8.js";
import type { Config } from "./options.js";
import { type Ended, type Fetch, RoundTrip, secondsToWait } from "./round-trip.js";
import type { Constraint, StreamChunk } from "./types.js";

/** The last step of a call. `cause` is what `fetch` threw, if it did. */
export type Done = Extract<ClientStep, { next: "done" }> & { cause?: unknown };

export interface Job {
  config: Config;
  known: Partial<Known>;
  /** The chat request, as JSON in OpenAI's form. Without it, the call asks for the context window. */
  chat?: string;
  /** A `Toolset`'s JSON. */
  tools?: string;
  constraint?: Constraint;
  isStreamed: boolean;
  fetch: Fetch | undefined;
  signal: AbortSignal;
}

/** Runs one call, yielding its stream's chunks. A server's failure is not thrown, but is the result's `error`. */
export async function* drive(job: Job): AsyncGenerator<StreamChunk, Done> {
  const { config, known, chat, tools = "[]", constraint, isStreamed, signal } = job;
  const setup = JSON.stringify({ config, known, constraint, isStreamed });
  const call = hold((core) => new core.ClientCall(setup, tools, chat === undefined ? undefined : encodeOutput(chat)));
  try {
    let step: ClientStep = JSON.parse(call.use((it) => it.start()));
    while (step.next === "send") {
      if (step.waitMs > 0) await sleep(step.waitMs, signal);
      signal.throwIfAborted();
      step = yield* roundTrip(call, job);
      yield* step.deltas;
    }
    return step as Done;
  } finally {
    call.free();
  }
}

async function* roundTrip(
  call: Held<ClientCall>,
  { config, fetch, signal }: Job,
): AsyncGenerator<StreamChunk, ClientStep> {
  const http = new RoundTrip(config.timeout, signal);
  let ended: Ended;
  try {
    const response = await http.open((signal) => call.use((it) => it.send(signal, fetch)));
    if (response) call.use((it) => it.open(response.status, secondsToWait(response)));
    for (;;) {
      const bytes = await http.read();
      if (!bytes) break;
      const step: ClientStep = JSON.parse(call.use((it) => it.push(bytes)));
      yield* step.deltas;
      if (step.next === "close") break;
    }
  } finally {
    ended = http.close();
  }
  return { ...JSON.parse(call.use((it) => it.close(ended.ending, ended.code))), cause: ended.cause };
}

export async function resultOf<Result>(generator: AsyncGenerator<unknown, Result>): Promise<Result> {
  for (;;) {
    const step = await generator.next();
    if (step.done) return step.value;
  }
}
