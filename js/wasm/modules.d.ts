/** The full or the lite binary, in the form that suits the runtime: see `scripts/pack-binaries.js`. */
declare module "#binary" {
  export default function load(): WebAssembly.Module | Uint8Array<ArrayBuffer>;
}

/** wasm-bindgen's glue, as `scripts/build-js.js` wraps it. */
declare module "#glue" {
  export function createGlue(): import("./protocol.js").Core & {
    instantiate(module: WebAssembly.Module): { memory: WebAssembly.Memory };
  };
}

// Files of `lzma1`, whose entry point would bring the encoder along.
declare module "#lzma1/decoder.js" {
  export class Decoder {
    decompress(input: object, output: object): void;
  }
}
declare module "#lzma1/streams.js" {
  export class InputBuffer {
    constructor(bytes: Uint8Array);
  }
  export class OutputBuffer {
    constructor(capacity: number);
    toArray(): Uint8Array;
  }
}
