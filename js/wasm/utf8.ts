const encoder = new TextEncoder();
const SCRATCH_BYTES = 96 * 1024;

/**
 * Makes a UTF-8 encoder that reuses one buffer, so its result is valid only until its next call. wasm-bindgen would
 * copy a string character by character, which takes five to ten times as long.
 */
function utf8Encoder(): (text: string) => Uint8Array {
  let scratch: Uint8Array | undefined;
  return (text) => {
    if (text.length * 3 > SCRATCH_BYTES) return encoder.encode(text);
    scratch ??= new Uint8Array(SCRATCH_BYTES);
    return scratch.subarray(0, encoder.encodeInto(text, scratch).written);
  };
}

export const encodeOutput = utf8Encoder();
export const encodeDefinition = utf8Encoder();
