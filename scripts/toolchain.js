import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cacheRoot, outputOf, root, run } from "./run.js";

const TARGET = "wasm32-unknown-unknown";
const WASM_PACK_VERSION = "0.15.1";

/** Installs whatever the build lacks, and returns an environment in which it is found. */
export function ensureToolchain() {
  if (!existsSync(outputOf("rustc", ["--print", "target-libdir", "--target", TARGET]))) {
    run("rustup", ["target", "add", TARGET]);
  }

  // The tools get a folder of their own, so that the user's versions of them stay as they are.
  const env = { ...process.env, PATH: join(cacheRoot, "bin") + delimiter + process.env.PATH };
  // wasm-bindgen's command must be of exactly the crate's version.
  const [, bindgenVersion] = readFileSync(join(root, "Cargo.lock"), "utf8").match(
    /name = "wasm-bindgen"\s+version = "(.+)"/,
  );
  const tools = [
    { crate: "wasm-bindgen-cli", command: "wasm-bindgen", version: bindgenVersion },
    { crate: "wasm-pack", command: "wasm-pack", version: WASM_PACK_VERSION },
  ];
  for (const { crate, command, version } of tools) {
    if (outputOf(command, ["--version"], env) === `${command} ${version}`) continue;
    console.error(`Installing ${crate} ${version} into ${cacheRoot}. This happens once, and takes a few minutes.`);
    install([crate, "--version", version, "--bin", command, "--root", cacheRoot]);
  }
  return env;
}

/** A tool's newest dependencies may need a newer Rust, and a registry's mirror may lack the ones that it has locked. */
function install(what) {
  const args = ["install", ...what, "--force", "--config", "profile.release.opt-level=1"];
  try {
    run("cargo", [...args, "--locked"]);
  } catch {
    console.error("Trying again with the newest dependencies.");
    run("cargo", args);
  }
}
