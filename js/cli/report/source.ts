import { bisectLeft } from "d3-array";
import { printable } from "./text.js";

export interface Line {
  number: number;
  start: number;
  /** The offset of the line's end, before its line feed. */
  end: number;
}

/** An input's text, with an index that finds an offset's line and column without scanning it again. */
export class Source {
  #lineFeeds?: number[];
  #surrogatePairs?: number[];

  /** `firstLine` is the line of the file on which `text` starts. */
  constructor(
    readonly name: string,
    readonly text: string,
    readonly firstLine = 1,
  ) {}

  lineAt(offset: number): Line {
    this.#lineFeeds ??= offsetsOf(/\n/g, this.text);
    const index = bisectLeft(this.#lineFeeds, offset);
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
    const pairs = bisectLeft(this.#surrogatePairs, offset) - bisectLeft(this.#surrogatePairs, start);
    return `${printable(this.name)}:${number}:${offset - start - pairs + 1}`;
  }
}

function offsetsOf(pattern: RegExp, text: string): number[] {
  return Array.from(text.matchAll(pattern), (match) => match.index);
}
