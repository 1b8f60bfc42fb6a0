import { checkIsObject, checkString } from "../arguments.js";
import { hasValue, Job } from "../repair/job.js";
import { DEFAULT_MAX_INPUT_BYTES } from "../repair/options.js";
import type { Options, RepairResult } from "../repair/types.js";
import type { RepairOutcome } from "../wasm/protocol.js";
import { Feed } from "./feed.js";
import type { RepairStreamOptions } from "./types.js";
import { type Change, View } from "./view.js";

/** What ends the plain text of a string. */
const NOT_PLAIN = /["\\]/;

const endsInHalf = (text: string) => (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;

/** One stream of text, and the value that it has come to. */
export class Session {
  readonly view = new View();
  readonly #schema: unknown;
  readonly #options: Options;
  readonly #limit: number;
  #feed?: Feed;
  #text = "";
  /** The first half of a character, whose second is in the next chunk. */
  #half = "";
  /** While Rust allows it: the text that has been appended here, and that it has yet to be told of. */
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
    return this.#text;
  }

  /** No character is shorter than a byte, so the repair will be refused. */
  get isTooLong(): boolean {
    return this.#text.length > this.#limit;
  }

  push(chunk: string): void {
    checkString("chunk", chunk);
    this.#text += chunk;
    if (this.isTooLong) this.close();
    let whole = this.#half + chunk;
    this.#half = endsInHalf(whole) ? whole.slice(-1) : "";
    if (this.#half) whole = whole.slice(0, -1);
    if (!this.#feed || !whole) return;
    if (this.#plain !== undefined && !NOT_PLAIN.test(whole)) {
      this.#plain += whole;
      this.view.append(whole);
      return;
    }
    const changes = this.#feed.push(this.#plain || undefined, whole);
    this.#plain = undefined;
    if (changes) for (const change of JSON.parse(changes) as Change[]) this.#apply(change);
  }

  /** The repair of the text so far. */
  job(finishReason = this.#options.finishReason): Job {
    return new Job(this.#schema, this.#text, { ...this.#options, finishReason });
  }

  /** The view ends as the data, which the validator may have transformed. */
  conclude(result: RepairResult): RepairResult {
    if (result.success) this.view.settle(result.data);
    return result;
  }

  close(): void {
    this.#feed?.close();
    this.#feed = undefined;
  }

  #apply(change: Change): void {
    if (change[0] === "plain") this.#plain = "";
    else if (change[0] === "settle") this.#settle();
    else this.view.apply(change);
  }

  /** The user's validator and callbacks are left for the end. */
  #settle(): void {
    const job = this.job();
    const fits = (outcome: RepairOutcome) => hasValue(outcome) && !outcome.failure && !outcome.misfit;
    let outcome = job.ask();
    if (!fits(outcome) && job.isLenient && job.validator) outcome = job.ask({ refusedPaths: [] });
    if (fits(outcome)) this.view.settle(job.valueIn(outcome));
  }
}
