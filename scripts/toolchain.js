import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cacheRoot, outputOf, root, run } from "./run.js";

export const JS_TARGET = "wasm32-unknown-unknown";
export const COMPONENT_TARGET = "wasm32-wasip2";

/** Installs whatever the build lacks, and returns the path of wasm-bindgen. */
export function ensureToolchain() {
  for (const target of [JS_TARGET, COMPONENT_TARGET]) {
    const isInstalled = existsSync(outputOf("rustc", ["--print", "target-libdir", "--target", target]));
    if (!isInstalled) run("rustup", ["target", "add", target]);
  }

  // The command must be of exactly the crate's version, so it is kept apart from any that the user has.
  const bindgen = join(cacheRoot, "bin/wasm-bindgen");
  const [, version] = readFileSync(join(root, "Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.+)"/);
  if (outputOf(bindgen, ["--version"]) !== `wasm-bindgen ${version}`) {
    console.error(`Installing wasm-bindgen ${version} into ${cacheRoot}. This happens once, and takes a few minutes.`);
    install(["wasm-bindgen-cli", "--version", version, "--bin", "wasm-bindgen", "--root", cacheRoot]);
  }
  return bindgen;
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
