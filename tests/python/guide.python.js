// npm run test:python. It is not part of `npm test`, because it needs Python and downloads wasmtime from PyPI.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { follow, guide } from "../guides/follow.js";
import { program } from "../live/install.js";
import { emptyProject, root, run } from "../package/support.js";
import { assertSameAsJavaScript, COMPONENT_CASES } from "../runtimes/component-results.js";

// Debian's python3 can lack `ensurepip`, and then cannot make a venv.
const hasPython = spawnSync("python3", ["-c", "import ensurepip, sys; assert sys.version_info >= (3, 9)"]).status === 0;
const PATH = hasPython ? process.env.PATH : dirname(program("python")) + delimiter + process.env.PATH;
// Keeps wasmtime's compiled code out of the user's own cache.
const env = { PATH, XDG_CACHE_HOME: emptyProject() };

test("the Python guide works as written", async (t) => {
  const { folder } = await follow(t, guide("python.md"), { env });
  const python = (...args) => run(folder, join(folder, ".venv/bin/python"), args, { ...env, PYTHONPATH: folder });

  await t.test("the module passes its own tests", () => python(join(root, "tests/python/module.py")));
  await t.test("it gets JavaScript's results", () => {
    writeFileSync(join(folder, "cases.json"), JSON.stringify(COMPONENT_CASES));
    assertSameAsJavaScript(JSON.parse(python(join(root, "tests/python/cases.py"), "cases.json")));
  });
  await t.test("the example runs", () => {
    assert.equal(python("package/examples/python/mend.py", "component.wasm"), "{'city': 'Oslo', 'days': 3}\n");
  });
});
