import { member } from "../member.js";
import { runAsync } from "../repair/driver.js";
import type { RepairResult } from "../repair/types.js";
import type { Session } from "./session.js";

/** A snapshot waits if it would copy over 512 members plus 32 for each new character. That keeps the total linear. */
const FREE_COPIES = 512;
const COPIES_PER_CHARACTER = 32;
/** How far the source may run ahead of a loop, when the result is awaited beside it. Older values are then skipped. */
const MAX_WAITING = 256;

export type Source = AsyncIterable<string> | ReadableStream<string>;

/** Not every browser can iterate a ReadableStream, and only its reader can cancel a read that is under way. */
function chunksOf(source: Source): AsyncIterator<string, unknown> {
  if (typeof member(source, "getReader") !== "function")
    return (source as AsyncIterable<string>)[Symbol.asyncIterator]();
  const reader = (source as ReadableStream<string>).getReader();
  return {
    next: () => reader.read(),
    async return() {
      const cancelled = reader.cancel();
      reader.releaseLock();
      return { done: true, value: await cancelled };
    },
  };
}

/** It reads nothing until it is iterated or its result is asked for. */
export class Partials implements AsyncIterable<unknown> {
  readonly #source: Source;
  readonly #session: Session;
  readonly #waiting: unknown[] = [];
  #chunks?: AsyncIterator<string, unknown>;
  #result?: Promise<RepairResult>;
  #last: unknown;
  #isResultWanted = false;
  #isIterated = false;
  #isOver = false;
  #leave?: (reason: unknown) => void;
  /** Resumes whichever is waiting for the other: the reader of the source, or the user's loop. Only one ever is. */
  #wake?: () => void;

  constructor(source: Source, session: Session) {
    this.#source = source;
    this.#session = session;
  }

  get result(): Promise<RepairResult> {
    this.#isResultWanted = true;
    this.#wake?.();
    return this.#start();
  }

  [Symbol.asyncIterator](): AsyncIterator<unknown> {
    if (this.#isIterated) throw new TypeError("The partial values can be iterated only once");
    this.#isIterated = true;
    return this.#values();
  }

  async *#values(): AsyncGenerator<unknown> {
    const result = this.#start();
    try {
      while (this.#waiting.length > 0 || !this.#isOver) {
        if (this.#waiting.length > 0) yield this.#waiting.shift();
        else await this.#handOver();
      }
      await result;
    } finally {
      this.#leave?.(
        new DOMException("The loop over the partial values was left before the text had ended.", "AbortError"),
      );
    }
  }

  #handOver(): Promise<void> {
    this.#wake?.();
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #start(): Promise<RepairResult> {
    if (this.#result) return this.#result;
    this.#result = new Promise<RepairResult>((resolve, reject) => {
      this.#leave = reject;
      this.#read().then(resolve, reject);
    }).finally(() => this.#finish());
    // A user who only loops gets the error from the loop, so this rejection must not count as unhandled.
    this.#result.catch(() => {});
    return this.#result;
  }

  async #read(): Promise<RepairResult> {
    const session = this.#session;
    const chunks = chunksOf(this.#source);
    this.#chunks = chunks;
    for (let unpaid = 0; !session.isTooLong; ) {
      const next = await chunks.next();
      if (this.#isOver) return this.result;
      if (next.done) break;
      session.push(next.value);
      unpaid += next.value.length;
      if (session.view.snapshotCost > FREE_COPIES + COPIES_PER_CHARACTER * unpaid) continue;
      unpaid = 0;
      this.#offer();
      if (this.#waiting.length > 0 && !this.#isResultWanted) await this.#handOver();
    }
    this.#leave = undefined;
    const result = session.conclude(await runAsync(session.job()));
    this.#offer();
    return result;
  }

  #offer(): void {
    const value = this.#session.view.snapshot();
    if (value === undefined || Object.is(value, this.#last)) return;
    this.#last = value;
    if (this.#waiting.push(value) > MAX_WAITING) this.#waiting.shift();
    this.#wake?.();
  }

  #finish(): void {
    this.#isOver = true;
    this.#session.close();
    this.#wake?.();
    Promise.resolve(this.#chunks?.return?.()).catch(() => {});
  }
}
