import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { outputOf, run } from "./run.js";

export const JS_TARGET = "wasm32-unknown-unknown";
export const COMPONENT_TARGET = "wasm32-wasip2";

// Panic messages name source files, and should not name the builder's home.
const remapping = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`;
/** The Cargo arguments that add `remapping` to the flags in .cargo/config.toml. */
export const rustFlags = [
  "--config",
  `target.'cfg(target_arch = "wasm32")'.rustflags = ${JSON.stringify([remapping])}`,
];

export function addTarget(target) {
  const isInstalled = existsSync(outputOf("rustc", ["--print", "target-libdir", "--target", target]));
  if (!isInstalled) run("rustup", ["target", "add", target]);
}

/**
 * Installs a Cargo tool. Locked dependencies come first, as newer ones may need a newer Rust, but a mirror may lack
 * them.
 */
export function install(what) {
  const args = ["install", ...what, "--force", "--config", "profile.release.opt-level=1"];
  try {
    run("cargo", [...args, "--locked"]);
  } catch {
    console.error("Trying again with the newest dependencies.");
    run("cargo", args);
  }
}
