import { freshId } from "./review.js";
import type { TextPart } from "./types.js";

/** A stream's text parts, which go out as far as they are allowed to. */
export class HeldText {
  #parts: TextPart[] = [];
  #next = 0;
  /** The text block whose start has gone out, and whose end has not. */
  #open?: string;
  #releasedLength = 0;

  add(part: TextPart): void {
    this.#parts.push(part);
  }

  /** A block's start waits for its first character, since the whole block may turn out to be a call. */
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
      this.#releasedLength += delta.length;
      yield { ...part, delta };
      if (rest) {
        this.#parts[this.#next] = { ...part, delta: rest };
        return;
      }
    }
    [this.#parts, this.#next] = [[], 0];
  }

  /** Sends the rest of `whole` in place of what is held. `whole` starts with the text that has gone out. */
  *replace(whole: string): Generator<TextPart> {
    const [delta, id] = [whole.slice(this.#releasedLength), this.#open ?? freshId()];
    if (delta && this.#open === undefined) yield { type: "text-start", id };
    if (delta) yield { type: "text-delta", id, delta };
    if (delta || this.#open !== undefined) yield { type: "text-end", id };
    [this.#parts, this.#next, this.#open] = [[], 0, undefined];
  }
}
