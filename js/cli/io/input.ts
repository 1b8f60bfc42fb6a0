import { createReadStream, fstatSync } from "node:fs";
import { systemCause } from "../../node/system-cause.js";
import { DEFAULT_MAX_INPUT_BYTES } from "../../repair/options.js";
import { EXIT_REFUSED, UsageError } from "../exit.js";
import { errorLine } from "../report/text.js";
import { asUtf8 } from "./encoding.js";
import { say } from "./output.js";

export const NOT_UTF8 = "it is not valid UTF-8; save it again in that encoding";
const NOT_UTF16 = "it starts with the byte order mark of UTF-16, but is not valid UTF-16";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Decodes UTF-8, removing a byte order mark and turning CRLF into LF. Returns `undefined` for invalid bytes. */
export function decode(bytes: Uint8Array): string | undefined {
  try {
    return utf8.decode(bytes).replaceAll("\r\n", "\n");
  } catch {
    return undefined;
  }
}

export function refuseTooLarge(): Promise<void> {
  process.exitCode = EXIT_REFUSED;
  return say([errorLine(`the input is larger than the limit of ${DEFAULT_MAX_INPUT_BYTES} bytes`)]);
}

/** A file named on the command line, or standard input. */
export class Input {
  readonly name: string;
  readonly isStdin: boolean;
  /** Whether the input is UTF-16. This is known only once reading has begun. */
  isUtf16 = false;

  constructor(path = "-") {
    this.isStdin = path === "-";
    this.name = this.isStdin ? "<stdin>" : path;
  }

  get isTyped(): boolean {
    return this.isStdin && process.stdin.isTTY === true;
  }

  /** Yields the input's bytes, converted to UTF-8 if they were UTF-16. */
  async *chunks(): AsyncGenerator<Buffer> {
    // Node would read `< folder` as empty.
    if (this.isStdin && fstatSync(0).isDirectory()) throw this.#unreadable("it is a directory");
    if (this.isTyped) await say(["Reading from the terminal. End the input with Ctrl-D."]);
    try {
      yield* asUtf8(this.isStdin ? process.stdin : createReadStream(this.name), () => {
        this.isUtf16 = true;
      });
    } catch (thrown) {
      if (this.isUtf16 && thrown instanceof TypeError) throw this.#unreadable(NOT_UTF16);
      const error = thrown as NodeJS.ErrnoException;
      throw this.#unreadable(error.code === "EISDIR" ? "it is a directory" : systemCause(error));
    }
  }

  /** Reads the whole text. Returns `undefined` as soon as it is larger than `maxBytes`. */
  async text(maxBytes: number): Promise<string | undefined> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of this.chunks()) {
      size += chunk.length;
      if (size > maxBytes) return undefined;
      chunks.push(chunk);
    }
    const text = decode(Buffer.concat(chunks));
    if (text === undefined) throw this.#unreadable(NOT_UTF8);
    return text;
  }

  #unreadable(cause: string): UsageError {
    return new UsageError(`cannot read ${this.name}: ${cause}`);
  }
}
