import { checkIsObject, checkString } from "../arguments.js";
import { hasValue } from "../repair/job.js";
import { DEFAULT_MAX_INPUT_BYTES } from "../repair/options.js";
import type { Options, RepairResult } from "../repair/types.js";
import type { RepairOutcome } from "../wasm/protocol.js";
import { dateOf } from "../wasm/revive.js";
import { MAX_PART, type Receiver } from "./channel.js";
import { Feed } from "./feed.js";
import { type Spare, StreamJob } from "./stream-job.js";
import { endsInHalf, GrowingText } from "./text.js";
import type { RepairStreamOptions } from "./types.js";
import { View } from "./view.js";

/** The characters that end a run of plain text inside a JSON string. */
const NOT_PLAIN = /["\\]/;

/** The kinds of change that Rust sends. They match `Action` in `src/repair/stream/changes.rs`. */
const NAME = 0;
const SET = 1;
const SET_DATE = 2;
const SET_BIGINT = 3;
const OPEN = 4;
const APPEND = 5;
const REMOVE = 6;
const UNSETTLE = 7;
const SETTLE = 8;
const ALLOW_PLAIN = 9;

/** One stream of text, and the value that has been read from it so far. */
export class Session implements Receiver {
  readonly view = new View();
  readonly #schema: unknown;
  readonly #options: Options;
  readonly #limit: number;
  readonly #spare: Spare = {};
  #feed?: Feed;
  readonly #text = new GrowingText();
  /** A high surrogate that ended the last chunk. It waits for its other half in the next one. */
  #half = "";
  /**
   * String text that was appended here to save a call into Rust. It is `undefined` unless Rust allows that shortcut.
   */
  #plain?: string;

  constructor(given: RepairStreamOptions) {
    checkIsObject(given);
    const { schema, ...options } = given;
    this.#schema = schema;
    this.#options = {
      ...options,
      strategies: Array.isArray(options.strategies) ? [...options.strategies] : options.strategies,
      lenient: Array.isArray(options.lenient) ? [...options.lenient] : options.lenient,
    };
    this.#limit = options.maxInputBytes ?? DEFAULT_MAX_INPUT_BYTES;
    this.#feed = new Feed(this.job().setup);
  }

  get text(): string {
    return this.#text.value;
  }

  get length(): number {
    return this.#text.length;
  }

  /** Whether the text is surely over the byte limit (a character is at least a byte), so the repair will be refused. */
  get isTooLong(): boolean {
    return this.length > this.#limit;
  }

  push(chunk: string): void {
    checkString("chunk", chunk);
    this.#text.add(chunk);
    if (this.isTooLong) this.close();
    let whole = this.#half + chunk;
    this.#half = endsInHalf(whole) ? whole.slice(-1) : "";
    if (this.#half) whole = whole.slice(0, -1);
    if (!this.#feed || !whole) return;
    if (this.#plain !== undefined && this.#plain.length + whole.length <= MAX_PART && !NOT_PLAIN.test(whole)) {
      this.#plain += whole;
      this.view.append(whole);
      return;
    }
    const shown = this.#plain ?? "";
    this.#plain = undefined;
    this.#feed.push(shown, whole, this);
  }

  apply(action: number, depth: number, index: number, value: unknown): void {
    const { view } = this;
    if (action === NAME) view.name(depth, value as string);
    else if (action === SET) view.set(depth, index, value);
    else if (action === APPEND) view.append(value as string);
    else if (action === ALLOW_PLAIN) this.#plain = "";
    else if (action === OPEN) view.open(depth, index, value);
    else if (action === REMOVE) view.remove(depth, index);
    else if (action === SET_DATE) view.set(depth, index, dateOf(String(value)));
    else if (action === SET_BIGINT) view.set(depth, index, BigInt(value as string));
    else if (action === UNSETTLE) view.unsettle();
    else if (action === SETTLE) this.#settle();
  }

  /** The repair of the text so far. */
  job(finishReason = this.#options.finishReason): StreamJob {
    return new StreamJob(this.#spare, this.#schema, this.text, { ...this.#options, finishReason });
  }

  /** Makes the result's data, which the validator may have transformed, the view's final value. */
  conclude(result: RepairResult): RepairResult {
    if (result.success) this.view.settle(result.data);
    return result;
  }

  close(): void {
    this.#feed?.close();
    this.#feed = undefined;
  }

  /** Shows the result of a full repair of the text so far. The user's validator and callbacks run only at the end. */
  #settle(): void {
    const job = this.job();
    const fits = (outcome: RepairOutcome) => hasValue(outcome) && !outcome.failure && !outcome.misfit;
    let outcome = job.ask();
    if (!fits(outcome) && job.isLenient && job.validator) outcome = job.ask({ refusedPaths: [] });
    if (!fits(outcome)) return;
    const value = job.valueIn(outcome);
    const isKept = this.view.settle(value);
    if (!isKept) job.giveBack(outcome, value);
  }
}
