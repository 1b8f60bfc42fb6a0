// The packed tarball in hosts that npm cannot install: Node's current LTS, and Python with wasmtime.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, run } from "../package/support.js";
import { assertSameAsJavaScript, COMPONENT_CASES } from "../runtimes/component-results.js";
import { checkRuntime, stagedProject } from "../runtimes/support.js";
import { program } from "./install.js";

const project = stagedProject();

for (const loading of ["import", "require"]) {
  test(`Node's current LTS, by ${loading}`, () => checkRuntime(project, [program("nodejs", "node")], loading));
}

test("Python", async (t) => {
  const python = program("python");
  run(project, python, ["-m", "pip", "install", "--quiet", "wasmtime==51.0.0"]);
  const component = "node_modules/llmend/pkg/wasm/component.wasm";
  const resultsOf = (cases) => {
    writeFileSync(join(project, "cases.json"), JSON.stringify(cases));
    const args = [join(root, "tests/live/component.py"), component, "cases.json"];
    return JSON.parse(run(project, python, args, { PYTHONPATH: "examples/python" }));
  };

  await t.test("runs the example", () => {
    assert.equal(run(project, python, ["examples/python/mend.py", component]), "{'city': 'Oslo', 'days': 3}\n");
  });
  await t.test("gets JavaScript's results", () => assertSameAsJavaScript(resultsOf(COMPONENT_CASES)));
  await t.test("has stack enough for the deepest input", () => {
    const schema = JSON.stringify({ anyOf: [{ type: "integer" }, { type: "array", items: { $ref: "#" } }] });
    const nested = (depth, value) => `${"[".repeat(depth)}${value}${"]".repeat(depth)}`;
    const [deepest, deeper] = resultsOf([512, 513].map((depth) => ({ input: nested(depth, '"1"'), schema })));
    assert.deepEqual([deepest.data, deeper.success], [nested(512, 1), false]);
  });
});
