import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";

/** Enough to hold the byte order mark of UTF-16. */
const MARK_BYTES = 2;

/**
 * Converts input that starts with a UTF-16 byte order mark to UTF-8, and throws a `TypeError` if it is invalid. Other
 * input passes through unchecked, so that an invalid line fails only that line.
 */
export async function* asUtf8(chunks: AsyncIterable<Buffer>, onUtf16: () => void): AsyncGenerator<Buffer> {
  let start: Buffer | undefined = Buffer.alloc(0);
  let utf16: InstanceType<typeof TextDecoder> | undefined;
  for await (let chunk of chunks) {
    if (start) {
      chunk = start = Buffer.concat([start, chunk]);
      if (start.length < MARK_BYTES) continue;
      start = undefined;
      const encoding = getBOMEncoding(chunk) ?? "utf-8";
      if (encoding !== "utf-8") {
        utf16 = new TextDecoder(encoding, { fatal: true });
        onUtf16();
      }
    }
    yield utf16 ? Buffer.from(utf16.decode(chunk, { stream: true })) : chunk;
  }
  yield start ?? Buffer.from(utf16?.decode() ?? "");
}
