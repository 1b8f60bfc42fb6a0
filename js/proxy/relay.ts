// Does the I/O for one request to a model. Rust decides what to send and what to return: see
// `bindings/js/src/proxy.rs`.
import { abortable, onAbort, sleep } from "../abort.js";
import { type Ended, RoundTrip, secondsToWait } from "../client/round-trip.js";
import { type Held, hold, withCore } from "../wasm/instance.js";
import type { Known, ProxyExchange, ProxyReport, ProxyStep } from "../wasm/protocol.js";
import { EventStream } from "./event-stream.js";
import type { Setup } from "./options.js";
import type { Place, Queue } from "./queue.js";
import { errorResponse, type Failure, failureOf, type HttpResponse, jsonResponse, Refusal } from "./response.js";
import type { ProxyEvent, ProxyProtocol } from "./types.js";

/** How long a stream holds back its headers, so that a quick refusal by the backend keeps its HTTP status. */
const STATUS_PATIENCE_MS = 250;
/** The backend's stream is read in pieces of at most this size, so that the client's buffer overfills only a little. */
const STREAMED_PIECE_BYTES = 4096;

export interface Result {
  /** What happened, for the log. After an internal error it has little or nothing in it. */
  report: Partial<Omit<ProxyReport, "outcome"> & Pick<ProxyEvent, "outcome">>;
  failure?: Failure | null;
  known?: Known | null;
  /** The Responses items that a later request may refer to, as pairs of an id and JSON. */
  items?: [string, string][];
}

export interface Job extends Pick<Setup, "config" | "settings" | "fetch"> {
  protocol: ProxyProtocol;
  known: Partial<Known>;
  nonce: string;
  queue?: Queue;
  signal: AbortSignal;
  /** Sends the response. It is called once, unless the client leaves first. A stream is sent as soon as it begins. */
  respond(response: HttpResponse): void;
}

export class Relay {
  readonly #job: Job;
  readonly #exchange: Held<ProxyExchange>;
  readonly #left = new AbortController();
  #stream?: EventStream;
  #place?: Place;
  #retryAfter?: string | null;

  constructor(job: Job, body: Uint8Array) {
    const { protocol, settings, config, known, nonce } = job;
    const envelope = { nonce, created: Math.floor(Date.now() / 1000) };
    const setup = JSON.stringify({ protocol, settings, config, known, envelope });
    this.#job = job;
    this.#exchange = hold((core) => new core.ProxyExchange(setup, body));
  }

  async run(): Promise<Result> {
    const stopListening = onAbort(this.#job.signal, () => this.#left.abort(this.#job.signal.reason));
    try {
      let step: ProxyStep = JSON.parse(this.#exchange.use((it) => it.start()));
      while (step.next === "send") {
        if (!step.isProbe) await this.#waitInQueue(step.isStreamed);
        if (step.waitMs > 0) await sleep(step.waitMs, this.#left.signal);
        this.#left.signal.throwIfAborted();
        step = await this.#askBackend();
      }
      this.#finish(step.failure, this.#take());
      return step;
    } catch (error) {
      return this.#left.signal.aborted && !(error instanceof Refusal) ? this.#abandon() : this.#break(failureOf(error));
    } finally {
      stopListening();
      this.#place?.end();
      this.#exchange.free();
    }
  }

  interrupt(refusal: Refusal): void {
    this.#left.abort(refusal);
  }

  /** Waits for this request's turn. The request keeps its place in the queue through its retries. */
  async #waitInQueue(isStreamed: boolean): Promise<void> {
    this.#place ??= this.#job.queue?.join();
    if (isStreamed && !this.#stream) {
      const beat = () => {
        this.#exchange.use((it) => it.beat());
        return this.#take();
      };
      const hooks = { respond: this.#job.respond, beat, onCancel: (reason: unknown) => this.#left.abort(reason) };
      this.#stream = new EventStream(hooks, this.#place?.isQueued ? 0 : STATUS_PATIENCE_MS);
    }
    this.#flush();
    if (this.#place) await abortable(this.#place.ready, this.#left.signal);
  }

  async #askBackend(): Promise<ProxyStep> {
    const [exchange, { config, fetch }] = [this.#exchange, this.#job];
    const http = new RoundTrip(config.timeout, this.#left.signal);
    let ended: Ended;
    try {
      const response = await http.open((signal) => exchange.use((it) => it.send(signal, fetch)));
      this.#retryAfter = response?.headers.get("retry-after");
      if (response) exchange.use((it) => it.open(response.status, secondsToWait(response)));
      for (let hasEnough = false; !hasEnough; ) {
        this.#flush();
        // Stop reading from the backend while the client is not reading, so that the backend has to wait too.
        if (this.#stream?.isFull) await this.#stream.room(this.#left.signal);
        const bytes = await http.read(this.#stream && STREAMED_PIECE_BYTES);
        hasEnough = !bytes || exchange.use((it) => it.push(bytes));
      }
    } finally {
      ended = http.close();
    }
    return JSON.parse(exchange.use((it) => it.close(ended.ending, ended.code)));
  }

  #take(): Uint8Array<ArrayBuffer> {
    return this.#exchange.use((it) => it.take());
  }

  #flush(): void {
    this.#stream?.write(this.#take());
  }

  /** Ends the response. `output` is the whole body, or the last events of a stream. */
  #finish(failure: Failure | null | undefined, output: Uint8Array<ArrayBuffer>): void {
    const { respond, protocol } = this.#job;
    this.#stream?.write(output);
    this.#stream?.end();
    if (this.#stream?.hasBegun) return;
    respond(failure ? errorResponse(protocol, { ...failure, retryAfter: this.#retryAfter }) : jsonResponse(output));
  }

  #abandon(): Result {
    this.#stream?.end(this.#left.signal.reason);
    return { report: { ...JSON.parse(this.#exchange.use((it) => it.report())), outcome: "abandoned" } };
  }

  /** Ends the request with an error. It does not use the exchange, which a WebAssembly trap may have destroyed. */
  #break(failure: Failure): Result {
    const { status, code, message } = failure;
    const events =
      this.#stream?.hasBegun && withCore((core) => core.proxyError(this.#job.protocol, status, code, message, true));
    this.#finish(failure, new TextEncoder().encode(events || ""));
    return { report: { outcome: "failed" }, failure };
  }
}
