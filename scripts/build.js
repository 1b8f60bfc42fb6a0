// Builds pkg/. `npm run build -- --quick` is for iterating.
await import("./build-wasm.js");
await import("./build-js.js");
await import("./build-playground.js");
await import("./build-dashboard.js");
