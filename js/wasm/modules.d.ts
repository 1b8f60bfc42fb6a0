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

/** `@cfworker/json-schema`, as `scripts/lent-validator.js` adapts it. */
declare module "#cfworker" {
  export type Schema = boolean | Keywords;
  export interface Keywords {
    $own?: number[];
    multipleOf?: number;
    properties?: Record<string, Schema>;
  }
  export type Evaluated = Record<string, boolean> | Uint8Array;
  export interface Result {
    valid: boolean;
    errors: { keyword: string; error: string }[];
  }
  type Validate = (
    value: unknown,
    schema: Schema,
    draft: "2020-12",
    targets: Record<string, Schema>,
    stopsEarly: boolean,
    recursiveAnchor: null,
    path: string,
    schemaPath: string,
    evaluated?: Evaluated,
  ) => Result;
  /** Returns the library's `validate`, which from now on calls `inner` in place of itself. */
  export function intercept(inner: Validate): Validate;
  export const format: Record<"uri" | "date-time" | "ipv4" | "regex", (text: string) => boolean>;
}
