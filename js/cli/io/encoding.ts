import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";

/** Enough to hold the byte order mark of UTF-16. */
const MARK_BYTES = 2;

/**
 * The bytes as UTF-8. Those that a byte order mark calls UTF-16 are converted, and throw a `TypeError` if they are not.
 * All others pass as they are, so that an invalid line can fail alone.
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
