// Compiles the crate's three binaries into target/binaries. With --quick, in seconds, for larger and slower ones.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { binaries, root, run } from "./run.js";
import { COMPONENT_TARGET, ensureToolchain, JS_TARGET } from "./toolchain.js";

const { quick } = parseArgs({ options: { quick: { type: "boolean" } } }).values;
const bindgen = ensureToolchain();

// Panic messages name source files, and should not name the builder's home.
const remapping = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`;
// Function names are half the file, and only a profiler wants them. Cargo's `strip` would take what wasm-bindgen reads.
const stripping = quick ? [] : ["--remove-name-section", "--remove-producers-section"];
const FLAGS = {
  [JS_TARGET]: ["-Ctarget-feature=+simd128"],
  [COMPONENT_TARGET]: ["-Cstrip=symbols"],
};

/** Returns the binary's path. */
async function compile(name, crate, target, profile, features) {
  // Builds that share a folder wait for each other, and overwrite each other's binary.
  const folder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", name);
  const chosen = quick ? "quick" : profile;
  const args = ["build", `--package=llmend-${crate}`, "--locked", "--no-default-features", `--features=${features}`];
  const cargo = spawn("cargo", [...args, `--target=${target}`, `--profile=${chosen}`, `--target-dir=${folder}`], {
    cwd: root,
    env: { ...process.env, CARGO_ENCODED_RUSTFLAGS: [remapping, ...FLAGS[target]].join("\x1f") },
    stdio: ["ignore", 2, 2],
  });
  const [status] = await once(cargo, "close");
  if (status !== 0) throw new Error(`The ${name} binary did not compile`);
  return join(folder, target, chosen, `llmend_${crate}.wasm`);
}

// wasm-opt is not run: it gains nothing once the binary is compressed.
const bind = (name, path) =>
  run(bindgen, [path, "--target=web", "--no-typescript", ...stripping, `--out-dir=${binaries}`, `--out-name=${name}`]);

const [full, lite, component] = await Promise.all([
  compile("full", "js", JS_TARGET, "release", "full,backends"),
  compile("lite", "js", JS_TARGET, "small", ""),
  compile("component", "component", COMPONENT_TARGET, "small", ""),
]);
bind("full", full);
bind("lite", lite);
cpSync(component, join(binaries, "component.wasm"));
