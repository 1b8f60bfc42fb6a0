import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
/** Where build-wasm.js leaves what it has compiled. */
export const binaries = join(root, "target/binaries");
/** Where tools and models are kept between runs. */
export const cacheRoot = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "llmend");

/** Runs a command in the project's root. Its output goes to standard error, which keeps `npm pack --json` readable. */
export function run(command, args, env = process.env) {
  const { status, error } = spawnSync(command, args, { cwd: root, env, stdio: ["ignore", 2, 2] });
  if (error?.code === "ENOENT")
    throw new Error(`\`${command}\` was not found. Building llmend needs Rust: https://rustup.rs`);
  if (status !== 0) throw new Error(`\`${command} ${args.join(" ")}\` failed`, { cause: error });
}

/** What a command prints, or nothing if it cannot be run. */
export function outputOf(command, args, env = process.env) {
  return spawnSync(command, args, { cwd: root, env, encoding: "utf8", maxBuffer: 2 ** 26 }).stdout?.trim() ?? "";
}
