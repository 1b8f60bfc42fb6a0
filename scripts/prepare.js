// npm runs this on `npm install` in a checkout, and whenever it takes the package from a folder or a git URL.
import { join, sep } from "node:path";
import { root, run } from "./run.js";

const { npm_command: command, INIT_CWD: startedIn = root } = process.env;
// To install from git, npm first runs a plain `npm install` in a clone of its own, and marks it with this variable.
const isNpmsClone = "_PACOTE_NO_PREPARE_" in process.env;
const isCheckout = ["install", "ci"].includes(command) && join(startedIn, sep).startsWith(root) && !isNpmsClone;
// For these commands, `prepack` has just built the package.
const isBuilt = ["pack", "publish"].includes(command);

const flags = isCheckout ? ["--quick", "--full-only", "--no-types"] : [];
if (!isBuilt) run(process.execPath, ["scripts/build.js", ...flags]);
