import { freshId } from "./review.js";
import type { TextPart } from "./types.js";

/** Holds back a stream's text parts, and releases as much of the text as it is told to. */
export class HeldText {
  #parts: TextPart[] = [];
  #next = 0;
  /** The text block whose start has gone out, and whose end has not. */
  #open?: string;
  readonly #knownBlocks = new Set<string>();

  add(part: TextPart): void {
    // The SDK drops a delta whose block has no start, which would leave a gap in the repaired text.
    if (part.type === "text-delta" && !this.#knownBlocks.has(part.id)) this.add({ type: "text-start", id: part.id });
    this.#knownBlocks.add(part.id);
    this.#parts.push(part);
  }

  /** Releases `length` more characters. A block's start waits for its first one, as the block may be just a call. */
  *release(length: number): Generator<TextPart> {
    let left = length;
    for (let part = this.#parts[this.#next]; part; part = this.#parts[++this.#next]) {
      if (left === 0 && !(part.type === "text-end" && part.id === this.#open)) return;
      if (part.type !== "text-delta") {
        this.#open = part.type === "text-start" ? part.id : undefined;
        yield part;
        continue;
      }
      const [delta, rest] = [part.delta.slice(0, left), part.delta.slice(left)];
      left -= delta.length;
      yield { ...part, delta };
      if (rest) {
        this.#parts[this.#next] = { ...part, delta: rest };
        return;
      }
    }
    [this.#parts, this.#next] = [[], 0];
  }

  /** Sends new text, such as repaired JSON, that is not among the held parts. */
  *write(delta: string): Generator<TextPart> {
    if (!delta) return;
    if (this.#open === undefined) {
      this.#open = freshId();
      yield { type: "text-start", id: this.#open };
    }
    yield { type: "text-delta", id: this.#open, delta };
  }

  /** Discards the held parts, sends `rest` instead, and ends the text. */
  *endWith(rest: string): Generator<TextPart> {
    yield* this.write(rest);
    if (this.#open !== undefined) yield { type: "text-end", id: this.#open };
    [this.#parts, this.#next, this.#open] = [[], 0, undefined];
  }
}
