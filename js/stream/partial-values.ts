import { onAbort } from "../abort.js";
import type { RepairResult } from "../repair/types.js";
import type { Session } from "./session.js";
import { share } from "./share.js";

/** A snapshot waits if it would copy over 512 members plus 32 for each new character. That keeps the total linear. */
const FREE_COPIES = 512;
const COPIES_PER_CHARACTER = 32;
/** How far the source may run ahead of a loop, when the result is awaited beside it. Older values are then skipped. */
const MAX_WAITING = 256;

/** Where a producer sends its values. It may go through several sessions, one after another. */
export interface Outlet<Result> {
  /** It is aborted when the caller's signal is, or when the loop is left early. */
  readonly signal: AbortSignal;
  /** Offers the session's value, after a push. Await it, since it waits for a slow loop. It throws once aborted. */
  show(session: Session): Promise<void> | undefined;
  /** Offers the data of the last session's result as the last value. Leaving the loop no longer aborts anything. */
  conclude(session: Session, result: Result | Promise<Result>): Promise<Result>;
}

interface Control {
  signal?: AbortSignal;
  /** Runs once, however it all ends, even if the producer never started. */
  onEnd?(): void;
}

/** The values of a producer, which starts only when they are iterated or the result is asked for. */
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
  #isOver = false;
  /** Resumes whichever is waiting for the other: the producer, or the user's loop. Only one ever is. */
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
      this.#wake?.();
      onEnd?.();
    });
    // A user who only loops gets the error from the loop, so this rejection must not count as unhandled.
    this.#result.catch(() => {});
    const stopListening = onAbort(signal, () => this.#abort(signal?.reason));
  }

  get result(): Promise<Result> {
    this.#isResultWanted = true;
    this.#wake?.();
    this.#start();
    return this.#result;
  }

  [Symbol.asyncIterator](): AsyncIterator<unknown> {
    if (this.#isIterated) throw new TypeError("The partial values can be iterated only once");
    this.#isIterated = true;
    const values = this.#values();
    const close = values.return.bind(values);
    // A generator's own `return` would wait until a pending `next` had its value, which a silent server never sends.
    values.return = (value) => {
      if (!this.#isOver && !this.#isConcluding) {
        const message = "The loop over the partial values was left before the text had ended.";
        this.#abort(new DOMException(message, "AbortError"));
      }
      return close(value);
    };
    return values;
  }

  async *#values(): AsyncGenerator<unknown> {
    this.#start();
    while (this.#waiting.length > 0 || !this.#isOver) {
      if (this.#waiting.length > 0) yield this.#waiting.shift();
      else await this.#handOver();
    }
    await this.#result;
  }

  #handOver(): Promise<void> {
    this.#wake?.();
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #start(): void {
    const { signal } = this.#controller;
    if (this.#isStarted || signal.aborted) return;
    this.#isStarted = true;
    this.#produce({
      signal,
      show: (session) => this.#show(session),
      conclude: (session, result) => this.#conclude(session, result),
    }).then(this.#resolve, this.#reject);
  }

  #abort(reason: unknown): void {
    this.#waiting.length = 0;
    this.#reject?.(reason);
    this.#controller.abort(reason);
  }

  #show(session: Session): Promise<void> | undefined {
    this.#turnTo(session);
    const unpaid = session.text.length - this.#shownLength;
    if (session.view.snapshotCost > FREE_COPIES + COPIES_PER_CHARACTER * unpaid) return;
    this.#offer(session);
    if (this.#waiting.length === 0 || this.#isResultWanted) return;
    return this.#handOver().then(() => this.#controller.signal.throwIfAborted());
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
    this.#controller.signal.throwIfAborted();
  }

  #offer(session: Session): void {
    this.#shownLength = session.text.length;
    const snapshot = session.view.snapshot();
    if (snapshot === undefined || Object.is(snapshot, this.#snapshot)) return;
    // A new session may start with the value that the one before it ended on.
    const value = this.#snapshot === undefined ? share(this.#last, snapshot) : snapshot;
    this.#snapshot = snapshot;
    if (Object.is(value, this.#last)) return;
    this.#last = value;
    if (this.#waiting.push(value) > MAX_WAITING) this.#waiting.shift();
    this.#wake?.();
  }
}
