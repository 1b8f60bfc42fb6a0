import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { outputOf, run } from "./run.js";

export const JS_TARGET = "wasm32-unknown-unknown";
export const COMPONENT_TARGET = "wasm32-wasip2";

// Panic messages name source files, and should not name the builder's home.
const remapping = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`;
/** Cargo's arguments that add it to the flags in .cargo/config.toml. */
export const rustFlags = [
  "--config",
  `target.'cfg(target_arch = "wasm32")'.rustflags = ${JSON.stringify([remapping])}`,
];

export function addTarget(target) {
  const isInstalled = existsSync(outputOf("rustc", ["--print", "target-libdir", "--target", target]));
  if (!isInstalled) run("rustup", ["target", "add", target]);
}

/** A tool's newest dependencies may need a newer Rust, and a registry's mirror may lack the ones that it has locked. */
export function install(what) {
  const args = ["install", ...what, "--force", "--config", "profile.release.opt-level=1"];
  try {
    run("cargo", [...args, "--locked"]);
  } catch {
    console.error("Trying again with the newest dependencies.");
    run("cargo", args);
  }
}
