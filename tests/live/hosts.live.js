// The packed tarball in a host that npm cannot install: Node's current LTS.
import { test } from "node:test";
import { checkRuntime, stagedProject } from "../runtimes/support.js";
import { program } from "./install.js";

const project = stagedProject();

for (const loading of ["import", "require"]) {
  test(`Node's current LTS, by ${loading}`, () => checkRuntime(project, [program("nodejs", "node")], loading));
}
