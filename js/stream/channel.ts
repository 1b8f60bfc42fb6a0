// Sends text to a stream in Rust, and reads back the changes to its value. `bindings/js/src/stream.rs` has the format.
import type { Job } from "../repair/job.js";
import { type Held, hold } from "../wasm/instance.js";
import type { LiveRepair } from "../wasm/protocol.js";
import { endsInHalf } from "./text.js";

/** The most UTF-16 code units sent at once. The limit applies to a chunk, and to the `shown` text before it. */
export const MAX_PART = 512;

/** The tags that say what kind of value follows. They match `Form` in Rust. */
const JSON_TEXT = -1;
const INTEGER = -2;
const NULL = -3;
const TRUE = -4;
const FALSE = -5;
const LIST = -6;
const OBJECT = -7;

export interface Receiver {
  apply(action: number, depth: number, index: number, value: unknown): void;
}

export class Channel {
  readonly #handle: Held<LiveRepair>;
  readonly #memory: WebAssembly.Memory;
  readonly #input: number;
  /** A view of the whole WebAssembly memory. It becomes empty when the memory grows, and is then made again. */
  #words = new Int32Array();
  /** The next word to read. */
  #at = 0;

  constructor(setup: Job["setup"]) {
    this.#handle = hold((core) => new core.LiveRepair(...setup));
    this.#memory = this.#handle.use((it) => it.memory());
    this.#input = this.#handle.use((it) => it.reserve(2 * MAX_PART)) >>> 2;
  }

  /** Sends a chunk. `shown` is earlier text inside a string, which JavaScript appended without telling Rust. */
  send(shown: string, chunk: string, receiver?: Receiver): void {
    let rest = chunk;
    while (rest.length > MAX_PART) {
      const length = endsInHalf(rest.slice(0, MAX_PART)) ? MAX_PART - 1 : MAX_PART;
      this.#sendPart(shown, rest.slice(0, length), false, receiver);
      [shown, rest] = ["", rest.slice(length)];
    }
    this.#sendPart(shown, rest, true, receiver);
  }

  free(): void {
    this.#handle.free();
  }

  #sendPart(shown: string, part: string, endsChunk: boolean, receiver?: Receiver): void {
    let words = this.#freshWords();
    write(shown, words, this.#input);
    write(part, words, this.#input + shown.length);
    const output = this.#handle.use((it) => it.push(shown.length, shown.length + part.length, endsChunk)) >>> 2;
    if (!receiver) return;
    words = this.#freshWords();
    const end = output + (words[output] as number);
    for (this.#at = output + 1; this.#at < end; )
      receiver.apply(this.#word(), this.#word(), this.#word(), this.#value());
  }

  #freshWords(): Int32Array {
    if (this.#words.length === 0) this.#words = new Int32Array(this.#memory.buffer);
    return this.#words;
  }

  #word(): number {
    return this.#words[this.#at++] as number;
  }

  #value(): unknown {
    const form = this.#word();
    switch (form) {
      case JSON_TEXT:
        return JSON.parse(this.#string(this.#word()));
      case INTEGER:
        return this.#word();
      case NULL:
        return null;
      case TRUE:
        return true;
      case FALSE:
        return false;
      case LIST:
        return [];
      case OBJECT:
        return {};
      default:
        return this.#string(form);
    }
  }

  #string(length: number): string {
    const start = this.#at;
    this.#at += length;
    return stringOf(this.#words, start, length);
  }
}

function write(text: string, words: Int32Array, start: number): void {
  for (let index = 0; index < text.length; index += 1) words[start + index] = text.charCodeAt(index);
}

/** Engines limit how many arguments a call such as `String.fromCharCode` can take. */
const MAX_ARGUMENTS = 4096;

function stringOf(words: Int32Array, start: number, length: number): string {
  let text = "";
  for (let at = start; at < start + length; at += MAX_ARGUMENTS) {
    const units = new Array<number>(Math.min(start + length - at, MAX_ARGUMENTS));
    for (let index = 0; index < units.length; index += 1) units[index] = words[at + index] as number;
    text += String.fromCharCode(...units);
  }
  return text;
}
