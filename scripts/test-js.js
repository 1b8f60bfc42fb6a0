// Runs the tests of the built package. Node 20's runner takes no globs, and later ones take no folders.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.js";

const files = readdirSync(join(root, "tests"), { recursive: true }).filter((name) => name.endsWith(".test.js"));
const args = [
  "--test",
  "--test-concurrency=1",
  "--test-reporter=spec",
  ...files.sort().map((name) => join("tests", name)),
];
process.exitCode = spawnSync(process.execPath, args, { cwd: root, stdio: "inherit" }).status ?? 1;
