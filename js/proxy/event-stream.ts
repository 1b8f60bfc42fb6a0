import { abortable } from "../abort.js";
import { type HttpResponse, Refusal } from "./response.js";

/** Well below any client's or gateway's patience. */
const KEEP_ALIVE_MS = 2000;
/** With this much unread, the stream is full. */
const UNREAD_BYTES = 8 * 1024;
/** How long a stream may stay full. Its client keeps the model, and perhaps the queue, from everyone else meanwhile. */
const STALL_SECONDS = 60;
const STALLED = {
  status: 408,
  code: "client_stalled",
  message: `The client read nothing of the stream for ${STALL_SECONDS} seconds, so the model was stopped.`,
};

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
  #onRoom?: () => void;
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

  get isFull(): boolean {
    return (this.#controller?.desiredSize ?? 1) <= 0;
  }

  /** For a full stream: waits until the client reads, and throws a `Refusal` if it does not. */
  room(signal: AbortSignal): Promise<void> {
    let timer: ReturnType<typeof setTimeout>;
    const room = new Promise<void>((resolve, reject) => {
      this.#onRoom = resolve;
      timer = setTimeout(() => reject(new Refusal(STALLED)), STALL_SECONDS * 1000);
    });
    return abortable(room, signal).finally(() => clearTimeout(timer));
  }

  /** A full stream takes the bytes too. */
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
    const source: UnderlyingDefaultSource<Uint8Array> = {
      start: (controller) => {
        this.#controller = controller;
      },
      pull: () => this.#onRoom?.(),
      cancel: (reason) => {
        this.#isOver = true;
        this.#hooks.onCancel(reason);
      },
    };
    const body = new ReadableStream(source, { highWaterMark: UNREAD_BYTES, size: (bytes) => bytes.length });
    this.#hooks.respond({ status: 200, headers: { ...HEADERS }, body });
  }

  #tick(): void {
    try {
      if (!this.isFull && Date.now() - this.#lastWrite >= KEEP_ALIVE_MS / 2) this.write(this.#hooks.beat());
      this.#timer = setTimeout(() => this.#tick(), KEEP_ALIVE_MS);
    } catch (error) {
      // This runs on a timer, so the request's own `try` would not catch it.
      this.#hooks.onCancel(error);
    }
  }
}
