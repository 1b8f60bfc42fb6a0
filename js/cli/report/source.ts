import { printable } from "./text.js";

export interface Line {
  number: number;
  start: number;
  /** Before the line feed. */
  end: number;
}

/** An input's text, indexed once so that no look-up costs its length. */
export class Source {
  #lineFeeds?: number[];
  #surrogatePairs?: number[];

  /** `firstLine` is where `text` stands in its file. */
  constructor(
    readonly name: string,
    readonly text: string,
    readonly firstLine = 1,
  ) {}

  lineAt(offset: number): Line {
    this.#lineFeeds ??= offsetsOf(/\n/g, this.text);
    const index = countBelow(this.#lineFeeds, offset);
    return {
      number: this.firstLine + index,
      start: (this.#lineFeeds[index - 1] ?? -1) + 1,
      end: this.#lineFeeds[index] ?? this.text.length,
    };
  }

  /** `file:line:column`. The column counts characters, as the library's does. */
  place(offset: number): string {
    this.#surrogatePairs ??= offsetsOf(/[\ud800-\udbff]/g, this.text);
    const { number, start } = this.lineAt(offset);
    const pairs = countBelow(this.#surrogatePairs, offset) - countBelow(this.#surrogatePairs, start);
    return `${printable(this.name)}:${number}:${offset - start - pairs + 1}`;
  }
}

function offsetsOf(pattern: RegExp, text: string): number[] {
  return Array.from(text.matchAll(pattern), (match) => match.index);
}

function countBelow(ascending: readonly number[], limit: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] as number) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
