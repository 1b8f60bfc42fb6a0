import { join } from "node:path";
import { test } from "node:test";
import { addZod, checkFirstExample, emptyProject, root, run } from "../package/support.js";
import { checkSizes } from "./support.js";

const project = emptyProject();

test("npm pack builds the optimised binaries, and its tarball runs the README's first example", async () => {
  const [{ filename }] = JSON.parse(run(root, "npm", ["pack", "--json", "--pack-destination", project]));
  run(project, "npm", ["install", "--offline", join(project, filename)]);
  await checkSizes(project);
  addZod(project);
  checkFirstExample(project, "README.md");
});
