const LINE_FEED = 0x0a;

/**
 * Yields the bytes of each line, or `undefined` for one that is longer than `maxBytes`. `readline` is unsuitable: it
 * buffers a line of any length, replaces invalid UTF-8, and also splits at a lone CR.
 */
export async function* splitLines(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer | undefined> {
  let pieces: Buffer[] = [];
  let size = 0;

  function add(piece: Buffer): void {
    size += piece.length;
    if (size <= maxBytes) pieces.push(piece);
  }

  function take(): Buffer | undefined {
    const line = size <= maxBytes ? Buffer.concat(pieces) : undefined;
    pieces = [];
    size = 0;
    return line;
  }

  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      add(chunk.subarray(start, end));
      yield take();
      start = end + 1;
    }
    add(chunk.subarray(start));
  }
  if (size > 0) yield take();
}
