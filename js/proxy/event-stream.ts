import { abortable } from "../abort.js";
import { type HttpResponse, Refusal } from "./response.js";

/** The time between keep-alives, well below the idle timeout of any client or gateway. */
const KEEP_ALIVE_MS = 2000;
/** The stream counts as full when this many bytes are waiting for the client to read them. */
const UNREAD_BYTES = 8 * 1024;
/** How long a stream may stay full. Meanwhile its client ties up the model, and perhaps the queue. */
const STALL_SECONDS = 60;
const STALLED = {
  status: 408,
  code: "client_stalled",
  message: `The client read nothing of the stream for ${STALL_SECONDS} seconds, so the model was stopped.`,
};

const HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  "cache-control": "no-cache",
  // Without this, nginx buffers the events and sends them in blocks.
  "x-accel-buffering": "no",
};

interface Hooks {
  respond(response: HttpResponse): void;
  /** Returns the events that open the stream, or a keep-alive if those have been sent. */
  beat(): Uint8Array;
  onCancel(reason: unknown): void;
}

/** A streamed reply. Its headers go out with its first bytes, so until then an error can still set the status. */
export class EventStream {
  readonly #hooks: Hooks;
  #controller?: ReadableStreamDefaultController<Uint8Array>;
  #timer?: ReturnType<typeof setTimeout>;
  #onRoom?: () => void;
  #lastWrite = 0;
  #isOver = false;

  /** If nothing has been written after `patienceMs`, the stream opens anyway. */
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

  /** Waits until the client reads from a full stream. Throws a `Refusal` after `STALL_SECONDS`. */
  room(signal: AbortSignal): Promise<void> {
    let timer: ReturnType<typeof setTimeout>;
    const room = new Promise<void>((resolve, reject) => {
      this.#onRoom = resolve;
      timer = setTimeout(() => reject(new Refusal(STALLED)), STALL_SECONDS * 1000);
    });
    return abortable(room, signal).finally(() => clearTimeout(timer));
  }

  /** Queues the bytes even if the stream is full. The caller checks `isFull` to slow down. */
  write(bytes: Uint8Array): void {
    if (bytes.length === 0 || this.#isOver) return;
    if (!this.#controller) this.#open();
    this.#controller?.enqueue(bytes);
    this.#lastWrite = Date.now();
  }

  /** Closes the stream. If a reason is given, the reader gets it as an error instead. */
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
