// Runs the tests of the built package. Node 20's runner takes no globs, and later ones take no folders.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, sep } from "node:path";
import { root } from "./run.js";

const isOurs = (name) => name.endsWith(".test.js") && !name.split(sep).includes("node_modules");
const files = readdirSync(join(root, "tests"), { recursive: true }).filter(isOurs);
const args = [
  "--test",
  `--test-concurrency=${availableParallelism()}`,
  "--test-reporter=spec",
  ...files.sort().map((name) => join("tests", name)),
];
process.exitCode = spawnSync(process.execPath, args, { cwd: root, stdio: "inherit" }).status ?? 1;
