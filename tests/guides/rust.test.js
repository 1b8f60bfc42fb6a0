import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { root } from "../package/support.js";
import { follow, guide } from "./follow.js";

// With the lockfile and the profile of `cargo test`, cargo reuses the dependencies that are already in the target
// directory. It has to compile llmend again for another workspace, and does that fastest with no optimisation.
const CONFIG = `
net.offline = true
profile.dev = { opt-level = 1, debug = "line-tables-only", package.llmend.opt-level = 0 }`;
const files = [
  { file: "Cargo.lock", content: readFileSync(join(root, "Cargo.lock")) },
  { file: ".cargo/config.toml", content: CONFIG },
];
const env = { CARGO_TARGET_DIR: resolve(root, process.env.CARGO_TARGET_DIR ?? "target") };

test("the Rust guide works as written", (t) =>
  follow(t, guide("rust.md").replace('"../llmend"', JSON.stringify(root)), { files, env }));
