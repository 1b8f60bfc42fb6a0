// Copies one exchange's traffic at the backend's `fetch` and at the client's response, without changing either.
import { type BackendResponse, type Fetch, secondsToWait } from "../../client/round-trip.js";
import type { Job, Result } from "../relay.js";
import type { HttpResponse } from "../response.js";
import { recordedResult } from "./result.js";
import type { ProxyRecord, RecordedReply } from "./types.js";

/** The limit for all bodies of one exchange. Even if JSON escapes every byte, the record still fits in a string. */
const MAX_KEPT_BYTES = 64 * 1024 * 1024;
const TOO_LARGE = "its bodies were larger than 64 MiB";
const NOT_UTF8 = "the request was not UTF-8";

type Reply = Omit<RecordedReply, "body"> & { chunks: Uint8Array[] };
export type Recorded = Pick<ProxyRecord, "request" | "replies" | "result" | "omitted">;

export class Recording {
  /** The given job, with its `fetch` and `respond` wrapped for recording. Run this one instead. */
  readonly job: Job;
  readonly #request: Uint8Array[] = [];
  readonly #replies: Reply[] = [];
  readonly #output: Uint8Array[] = [];
  #size = 0;
  /** Reads what the client has not read yet. It is set once a streamed response has begun. */
  #readRestOfStream?: () => Promise<void>;

  constructor(job: Job, request: Uint8Array) {
    const send: Fetch = job.fetch ?? ((url, init) => fetch(url, init));
    const listening: Fetch = (url, init) => this.#roundTrip(send, url, init);
    this.job = {
      ...job,
      fetch: Object.assign(listening, { takesBytes: send.takesBytes }),
      respond: (response) => job.respond({ ...response, body: this.#copying(response.body) }),
    };
    this.#keep(this.#request, request);
  }

  /** Returns what was recorded. Call it after the exchange has ended. */
  async finish(ended: Result): Promise<Recorded> {
    await this.#readRestOfStream?.();
    const request = this.#size > MAX_KEPT_BYTES ? undefined : strictText(this.#request[0]);
    const textOf = (chunks: Uint8Array[]) => (request === undefined ? "" : lenientText(chunks));
    const replies = this.#replies.map(({ chunks, ...reply }) => ({ ...reply, body: textOf(chunks) }));
    const last = replies.at(-1);
    if (last && ended.failure?.code === "backend_timeout") last.ending = "timed-out";
    if (last && ended.failure?.code === "client_stalled") last.ending = "interrupted";
    const result = recordedResult(this.job.protocol, ended, textOf(this.#output));
    const omitted = this.#size > MAX_KEPT_BYTES ? TOO_LARGE : request === undefined ? NOT_UTF8 : undefined;
    return { request: request ?? "", replies, result, omitted };
  }

  #keep(chunks: Uint8Array[], chunk: Uint8Array): void {
    this.#size += chunk.length;
    if (this.#size <= MAX_KEPT_BYTES) chunks.push(chunk);
  }

  async #roundTrip(send: Fetch, url: string, init: RequestInit): Promise<BackendResponse> {
    const reply: Reply = { route: new URL(url).pathname, ending: "interrupted", chunks: [] };
    this.#replies.push(reply);
    let hasEnded = false;
    const end = (ending: Reply["ending"]) => {
      if (hasEnded || init.signal?.aborted) return;
      hasEnded = true;
      Object.assign(reply, { ending }, this.#readRestOfStream && { afterHeaders: true });
    };
    const failing = (ending: Reply["ending"]) => (error: unknown) => {
      end(ending);
      throw error;
    };

    const response = await (async () => send(url, init))().catch(failing("unreachable"));
    const { status, headers, body } = response;
    Object.assign(reply, { status, retryAfter: secondsToWait(response) });
    if (!body) {
      end("complete");
      return response;
    }
    const reader = body.getReader();
    const read = async () => {
      const chunk = await reader.read().catch(failing("cut"));
      if (chunk.value) this.#keep(reply.chunks, chunk.value);
      return chunk;
    };
    // The proxy cancels every body when it is done with it, whether or not it has read it to its end.
    const cancel = () => {
      end("complete");
      return reader.cancel();
    };
    return { status, headers, body: { getReader: () => ({ read, cancel }) } };
  }

  /** Copies a body as the client reads it. `tee` would read ahead, and so hide a slow client from the proxy. */
  #copying(body: HttpResponse["body"]): HttpResponse["body"] {
    if (!(body instanceof ReadableStream)) {
      if (body instanceof Uint8Array) this.#keep(this.#output, body);
      return body;
    }
    const reader = body.getReader();
    let isOver = false;
    const move = async (client: ReadableStreamDefaultController<Uint8Array>) => {
      try {
        const { value } = await reader.read();
        if (isOver) return;
        if (value) this.#keep(this.#output, value);
        isOver = !value;
        if (value) client.enqueue(value);
        else client.close();
      } catch (error) {
        isOver = true;
        client.error(error);
      }
    };
    const start = (client: ReadableStreamDefaultController<Uint8Array>) => {
      this.#readRestOfStream = async () => {
        while (!isOver) await move(client);
      };
    };
    const cancel = (reason: unknown) => {
      isOver = true;
      return reader.cancel(reason);
    };
    return new ReadableStream({ start, pull: move, cancel }, { highWaterMark: 0 });
  }
}

function lenientText(chunks: Uint8Array[]): string {
  const decoder = new TextDecoder();
  return chunks.map((chunk) => decoder.decode(chunk, { stream: true })).join("") + decoder.decode();
}

function strictText(bytes: Uint8Array | undefined): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
