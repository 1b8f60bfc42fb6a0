import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { addZod, checkFirstExample, emptyProject, root, run } from "../package/support.js";
import { checkSizes } from "./support.js";

const project = emptyProject();

test("installed from a git URL, it builds the optimised binaries and runs the README's first example", async () => {
  // The dependencies are compiled already.
  const env = { CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(root, "target") };
  run(project, "npm", ["install", "--allow-git=all", `git+${pathToFileURL(root)}`], env);
  await checkSizes(project);
  addZod(project);
  checkFirstExample(project, "README.md");
});
