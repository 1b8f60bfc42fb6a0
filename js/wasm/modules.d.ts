/** The WebAssembly binary, as base64. */
declare module "#binary" {
  const base64: string;
  export default base64;
}

/** wasm-bindgen's glue, as `scripts/build-js.js` wraps it. */
declare module "#glue" {
  export function createGlue(): import("./protocol.js").Core & {
    initSync(source: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
  };
}
