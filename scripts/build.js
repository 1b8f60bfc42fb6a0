// Builds pkg/. With no flags, it is the package as it ships.
import { skipsTypes } from "./settings.js";

await import("./build-wasm.js");
if (!skipsTypes) await import("./build-types.js");
await import("./build-js.js");
await import("./build-playground.js");
await import("./build-dashboard.js");
