import type { HttpResponse } from "./response.js";

/** Well below any client's or gateway's patience. */
const KEEP_ALIVE_MS = 2000;

const HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  "cache-control": "no-cache",
  // nginx would otherwise gather the events into blocks.
  "x-accel-buffering": "no",
};

interface Hooks {
  respond(response: HttpResponse): void;
  /** Gives the events that open the stream, or else a keep-alive. */
  beat(): Uint8Array;
  onCancel(reason: unknown): void;
}

/** A streamed reply. Its headers go out with its first bytes, so until then the request can still get a status. */
export class EventStream {
  readonly #hooks: Hooks;
  #controller?: ReadableStreamDefaultController<Uint8Array>;
  #timer?: ReturnType<typeof setTimeout>;
  #lastWrite = 0;
  #isOver = false;

  /** It opens by itself after `patienceMs`. */
  constructor(hooks: Hooks, patienceMs: number) {
    this.#hooks = hooks;
    if (patienceMs > 0) this.#timer = setTimeout(() => this.#tick(), patienceMs);
    else this.#tick();
  }

  get hasBegun(): boolean {
    return this.#controller !== undefined;
  }

  /** It does not wait for the client, or one that stopped reading would keep the model from everyone else. */
  write(bytes: Uint8Array): void {
    if (bytes.length === 0 || this.#isOver) return;
    if (!this.#controller) this.#open();
    this.#controller?.enqueue(bytes);
    this.#lastWrite = Date.now();
  }

  /** With a reason, the reader gets that as an error. */
  end(...abort: [reason?: unknown]): void {
    clearTimeout(this.#timer);
    if (this.#isOver) return;
    this.#isOver = true;
    if (abort.length > 0) this.#controller?.error(abort[0]);
    else this.#controller?.close();
  }

  #open(): void {
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => {
        this.#controller = controller;
      },
      cancel: (reason) => {
        this.#isOver = true;
        this.#hooks.onCancel(reason);
      },
    });
    this.#hooks.respond({ status: 200, headers: { ...HEADERS }, body });
  }

  #tick(): void {
    try {
      if (Date.now() - this.#lastWrite >= KEEP_ALIVE_MS / 2) this.write(this.#hooks.beat());
      this.#timer = setTimeout(() => this.#tick(), KEEP_ALIVE_MS);
    } catch (error) {
      // This runs on a timer, so the request's own `try` would not catch it.
      this.#hooks.onCancel(error);
    }
  }
}
