// Unpacks the LZMA-compressed binary for browsers, where download size matters. They have no synchronous decompressor.
import { Decoder } from "#lzma1/decoder.js";
import { InputBuffer, OutputBuffer } from "#lzma1/streams.js";
import { walk } from "./streams.js";

/** Rebuilds the binary. `starts` is the offset of each stream (see `streams.ts`) in the decompressed data. */
export function unpack(base64: string, starts: readonly number[], length: number): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  // A plain loop is twenty times as fast as Uint8Array.from with a callback.
  const packed = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index += 1) packed[index] = text.charCodeAt(index);
  const output = new OutputBuffer(length);
  new Decoder().decompress(new InputBuffer(packed), output);

  const [streams, cursors, binary] = [output.toArray(), Uint32Array.from(starts), new Uint8Array(length)];
  let at = 0;
  walk(length, (stream) => {
    const byte = streams[(cursors[stream] as number)++] as number;
    binary[at++] = byte;
    return byte;
  });
  return binary;
}
