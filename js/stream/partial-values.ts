import { onAbort } from "../abort.js";
import type { RepairResult } from "../repair/types.js";
import type { Session } from "./session.js";
import { share } from "./share.js";

/** A snapshot is put off if it would copy over 512 members plus 32 per new character. That keeps the time linear. */
const FREE_COPIES = 512;
const COPIES_PER_CHARACTER = 32;
/** Above this many members, only one copy per character is allowed, since large copies stay in memory for long. */
const MANY_COPIES = 64 * 1024;
/** How many values may wait for a slow loop while `result` is also awaited. Beyond that, the oldest are skipped. */
const MAX_WAITING = 256;

/** Where a producer sends its values. A producer may use several sessions in turn, such as one for each retry. */
export interface Outlet<Result> {
  /** Aborted when the caller's signal is, or when the user leaves the loop early. */
  readonly signal: AbortSignal;
  /** A faster `signal.throwIfAborted()`. The built-in one is too slow to call for each chunk. */
  throwIfAborted(): void;
  /**
   * Offers the session's value to the user's loop, after a push. Throws if aborted. A result of `true` means that the
   * loop is behind, so the producer should read no more until `whenWanted` calls back.
   */
  show(session: Session): boolean;
  /** Calls back once, when the loop wants another value or has been aborted. */
  whenWanted(resume: () => void): void;
  /** Offers the result's data as the last value. From then on, leaving the loop aborts nothing. */
  conclude(session: Session, result: Result | Promise<Result>): Promise<Result>;
}

type Reader = (next: IteratorResult<unknown> | Promise<IteratorResult<unknown>>) => void;

const END = Object.freeze({ done: true, value: undefined });

interface Control {
  signal?: AbortSignal;
  /** Runs once, however it all ends, even if the producer never started. */
  onEnd?(): void;
}

/** A producer's partial values. The producer starts only when they are iterated or `result` is read. */
export class Partials<Result extends RepairResult = RepairResult> implements AsyncIterable<unknown> {
  readonly #produce: (outlet: Outlet<Result>) => Promise<Result>;
  readonly #controller = new AbortController();
  readonly #waiting: unknown[] = [];
  readonly #result: Promise<Result>;
  #resolve?: (result: Result) => void;
  #reject?: (reason: unknown) => void;
  #session?: Session;
  /** The session's last snapshot, and how much text it had then. */
  #snapshot: unknown;
  #shownLength = 0;
  #last: unknown;
  #isStarted = false;
  #isResultWanted = false;
  #isIterated = false;
  #isConcluding = false;
  #isAborted = false;
  #isOver = false;
  #hasLeft = false;
  /** The calls of `next` that wait for a value. */
  readonly #readers: Reader[] = [];
  readonly #enlist = (reader: Reader) => void this.#readers.push(reader);
  /** Resumes the producer, while that waits for the user's loop. */
  #wake?: () => void;

  constructor(produce: (outlet: Outlet<Result>) => Promise<Result>, { signal, onEnd }: Control = {}) {
    this.#produce = produce;
    this.#result = new Promise<Result>((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    }).finally(() => {
      this.#isOver = true;
      stopListening();
      this.#session?.close();
      this.#resume();
      this.#readers.shift()?.(this.#end());
      for (const reader of this.#readers.splice(0)) reader(END);
      onEnd?.();
    });
    // A user who only loops gets the error from the loop, so this rejection must not count as unhandled.
    this.#result.catch(() => {});
    const stopListening = onAbort(signal, () => this.#abort(signal?.reason));
  }

  get result(): Promise<Result> {
    this.#isResultWanted = true;
    this.#resume();
    this.#start();
    return this.#result;
  }

  [Symbol.asyncIterator](): AsyncIterator<unknown> {
    if (this.#isIterated) throw new TypeError("The partial values can be iterated only once");
    this.#isIterated = true;
    // A generator would take several promises for each value, and its `return` would wait for a silent server.
    const values: AsyncIterableIterator<unknown> = {
      next: () => this.#next(),
      return: async (value) => {
        this.#leave();
        return { done: true, value };
      },
      [Symbol.asyncIterator]: () => values,
    };
    return values;
  }

  #next(): Promise<IteratorResult<unknown>> {
    if (this.#hasLeft) return Promise.resolve(END);
    this.#start();
    if (this.#waiting.length > 0) return Promise.resolve({ done: false, value: this.#waiting.shift() });
    if (this.#isOver) return this.#end();
    this.#resume();
    return new Promise(this.#enlist);
  }

  /** Ends the iteration. As with a generator, an error is thrown to the loop only once. */
  async #end(): Promise<IteratorResult<unknown>> {
    this.#hasLeft = true;
    await this.#result;
    return END;
  }

  #leave(): void {
    this.#hasLeft = true;
    if (this.#isOver || this.#isConcluding) return;
    this.#abort(new DOMException("The loop over the partial values was left before the text had ended.", "AbortError"));
  }

  #resume(): void {
    const wake = this.#wake;
    this.#wake = undefined;
    wake?.();
  }

  #start(): void {
    if (this.#isStarted || this.#isAborted) return;
    this.#isStarted = true;
    this.#produce({
      signal: this.#controller.signal,
      throwIfAborted: () => this.#throwIfAborted(),
      show: (session) => this.#show(session),
      whenWanted: (resume) => {
        this.#wake = resume;
      },
      conclude: (session, result) => this.#conclude(session, result),
    }).then(this.#resolve, this.#reject);
  }

  #abort(reason: unknown): void {
    this.#isAborted = true;
    this.#waiting.length = 0;
    this.#reject?.(reason);
    this.#controller.abort(reason);
  }

  #show(session: Session): boolean {
    this.#turnTo(session);
    const unpaid = session.length - this.#shownLength;
    const cost = session.view.snapshotCost;
    if (cost > FREE_COPIES + (cost > MANY_COPIES ? 1 : COPIES_PER_CHARACTER) * unpaid) return false;
    return this.#offer(session) && this.#readers.length === 0 && !this.#isResultWanted;
  }

  async #conclude(session: Session, pending: Result | Promise<Result>): Promise<Result> {
    this.#isConcluding = true;
    const result = await pending;
    this.#turnTo(session);
    session.conclude(result);
    this.#offer(session);
    return result;
  }

  #turnTo(session: Session): void {
    if (session !== this.#session) {
      this.#session?.close();
      this.#session = session;
      this.#snapshot = undefined;
      this.#shownLength = 0;
    }
    this.#throwIfAborted();
  }

  #throwIfAborted(): void {
    if (this.#isAborted) throw this.#controller.signal.reason;
  }

  /** Returns whether there was a new value. */
  #offer(session: Session): boolean {
    this.#shownLength = session.length;
    const snapshot = session.view.snapshot();
    if (snapshot === undefined || Object.is(snapshot, this.#snapshot)) return false;
    // A new session may start with the value that the one before it ended on.
    const value = this.#snapshot === undefined ? share(this.#last, snapshot) : snapshot;
    this.#snapshot = snapshot;
    if (Object.is(value, this.#last)) return false;
    this.#last = value;
    const reader = this.#readers.shift();
    if (reader) reader({ done: false, value });
    else if (this.#waiting.push(value) > MAX_WAITING) this.#waiting.shift();
    return true;
  }
}
