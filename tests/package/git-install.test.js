import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { addZod, checkFirstExample, emptyProject, root, run } from "./support.js";

const project = emptyProject();
const skip = !existsSync(join(root, ".git")) && "this copy is not a git repository";

test("installed from a git URL, it builds itself and runs the README's first example", { skip }, () => {
  // The dependencies are compiled already.
  const env = { CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(root, "target") };
  run(project, "npm", ["install", "--allow-git=all", `git+${pathToFileURL(root)}`], env);
  addZod(project);
  checkFirstExample(project, "README.md");
});
