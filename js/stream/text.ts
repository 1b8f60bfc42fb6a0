export const endsInHalf = (text: string) => (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;

const BLOCK_LENGTH = 1024;

/**
 * A text that grows by many small pieces. Engines keep a sum of strings as a chain, at 32 bytes a link, so the pieces
 * are made into blocks with `join`, which gives one plain string.
 */
export class GrowingText {
  #blocks: string;
  #tail = "";

  constructor(start = "") {
    this.#blocks = start;
  }

  get value(): string {
    return this.#blocks + this.#tail;
  }

  get length(): number {
    return this.#blocks.length + this.#tail.length;
  }

  add(piece: string): void {
    if (this.#tail.length < BLOCK_LENGTH) this.#tail += piece;
    else {
      this.#blocks += [this.#tail, piece].join("");
      this.#tail = "";
    }
  }
}
