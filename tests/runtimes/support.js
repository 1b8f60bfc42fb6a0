import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as full from "llmend";
import * as lite from "llmend/lite";
import { allCases } from "../js/cases.js";
import { emptyProject, installTarball, root, run } from "../package/support.js";
import { outcomes } from "./exercise.js";

export const ENTRIES = { llmend: full, "llmend/lite": lite };

/** The packed tarball installed, beside the cases, the exercise and the examples. */
export function stagedProject() {
  const project = emptyProject();
  installTarball(project);
  cpSync(join(root, "tests/runtimes/exercise.js"), join(project, "exercise.js"));
  cpSync(join(root, "examples"), join(project, "examples"), { recursive: true });
  writeFileSync(join(project, "cases.js"), `export default JSON.parse(${JSON.stringify(JSON.stringify(allCases))});`);
  return project;
}

const expected = {};

/** Other tests hold this process's own results to the labels. */
export function assertSameOutcomes(json, entry) {
  expected[entry] ??= JSON.parse(outcomes(ENTRIES[entry], allCases));
  const actual = JSON.parse(json);
  assert.equal(actual.length, allCases.length);
  const index = actual.findIndex((it, index) => !isDeepStrictEqual(it, expected[entry][index]));
  if (index >= 0) assert.deepEqual(actual[index], expected[entry][index], allCases[index].id);
}

const SCRIPTS = {
  import: (entry) => `import * as llmend from "${entry}";
import cases from "./cases.js";
import { outcomes } from "./exercise.js";
console.log(outcomes(llmend, cases));`,
  require: (entry) => `const llmend = require("${entry}");
Promise.all([import("./cases.js"), import("./exercise.js")]).then(([cases, { outcomes }]) =>
  console.log(outcomes(llmend, cases.default)));`,
};

/** Writes a script that prints the outcomes, and returns its name. */
export function outcomeScript(project, entry, loading) {
  const name = loading === "require" ? "outcomes.cjs" : "outcomes.js";
  writeFileSync(join(project, name), SCRIPTS[loading](entry));
  return name;
}

export function checkRuntime(project, [command, ...args], loading, env) {
  for (const entry of Object.keys(ENTRIES)) {
    assertSameOutcomes(run(project, command, [...args, outcomeScript(project, entry, loading)], env), entry);
  }
}

/** Starts a server that ends with the test. */
export function serve(t, command, args, options) {
  const child = spawn(command, args, options);
  t.after(() => child.kill());
  return child;
}
