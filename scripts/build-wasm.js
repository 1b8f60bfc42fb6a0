// Compiles the crate into target/wasm-pack. With --quick, in seconds, for a larger and slower binary.
import { homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { run } from "./run.js";
import { ensureToolchain } from "./toolchain.js";

const { values } = parseArgs({ options: { quick: { type: "boolean" } } });
const rustFlags = [
  "-Ctarget-feature=+simd128",
  // Fitting and validation recurse, 512 levels at most.
  "-Clink-arg=-zstack-size=4194304",
  // Panic messages name source files, and should not name the builder's home.
  `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
];
// Function names are half the file, and only a profiler wants them. Cargo's `strip` would take what wasm-bindgen reads.
const stripping = ["--strip-all", "--keep-section=target_features", "--keep-section=__wasm_bindgen_unstable"];
if (!values.quick) rustFlags.push(...stripping.map((flag) => `-Clink-arg=${flag}`));
const profile = values.quick ? ["--profile", "quick"] : ["--release"];
const output = ["--target", "web", "--out-dir", "target/wasm-pack", "--no-pack", "--no-typescript"];

// wasm-pack's own downloads of prebuilt tools fail behind many firewalls, and wasm-opt gains nothing once gzipped.
run("wasm-pack", ["build", "--mode", "no-install", "--no-opt", ...profile, ...output, "--", "--locked"], {
  ...ensureToolchain(),
  CARGO_ENCODED_RUSTFLAGS: rustFlags.join("\x1f"),
});
