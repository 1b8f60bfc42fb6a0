// Compiles the WebAssembly binaries into target/binaries.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { binaries, root, run } from "./run.js";
import { hasBrowserBinary, isFullOnly, isQuick, keepsNames } from "./settings.js";
import { addTarget, COMPONENT_TARGET, JS_TARGET, rustFlags } from "./toolchain.js";

const BINARIES = {
  full: { crate: "js", target: JS_TARGET, features: "full,backends", profile: isQuick ? "quick" : "release" },
  lite: { crate: "js", target: JS_TARGET, features: "", profile: isQuick ? "quick-small" : "small" },
  ...(hasBrowserBinary && {
    "browser/full": { crate: "js", target: JS_TARGET, features: "full,backends", profile: "browser" },
  }),
  component: { crate: "component", target: COMPONENT_TARGET, features: "", profile: isQuick ? "quick" : "small" },
};

/** Returns the binary's path. */
async function compile({ crate, target, features, profile }) {
  addTarget(target);
  const what = [`--package=llmend-${crate}`, "--no-default-features", `--features=${features}`];
  const how = [`--target=${target}`, `--profile=${profile}`, ...rustFlags];
  const cargo = spawn("cargo", ["build", "--locked", ...what, ...how], {
    cwd: root,
    // Unset these, since either would replace the project's own flags.
    env: { ...process.env, RUSTFLAGS: undefined, CARGO_ENCODED_RUSTFLAGS: undefined },
    stdio: ["ignore", 2, 2],
  });
  const [status] = await once(cargo, "close");
  if (status !== 0) throw new Error(`llmend-${crate} did not compile`);
  return resolve(root, process.env.CARGO_TARGET_DIR ?? "target", target, profile, `llmend_${crate}.wasm`);
}

// wasm-opt is not run: it gains nothing once the binary is compressed.
function bind(name, path) {
  const args = [path, join(binaries, dirname(name)), basename(name), ...(keepsNames ? ["--names"] : [])];
  run("cargo", ["run", "--locked", "--package=llmend-bindgen", "--", ...args]);
}

// LTO uses only one core, so start all builds at once. Cargo makes those that share a profile take turns.
const names = isFullOnly ? ["full"] : Object.keys(BINARIES);
const paths = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await compile(BINARIES[name])])));
for (const name of names.filter((name) => name !== "component")) bind(name, paths[name]);
if (paths.component) cpSync(paths.component, join(binaries, "component.wasm"));
