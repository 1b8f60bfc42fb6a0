// The packed tarball in Node, Deno and Bun, and in a bundled server.
import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { emptyProject, run, runtime } from "../package/support.js";
import { assertSameOutcomes, checkRuntime, ENTRIES, serve, stagedProject } from "./support.js";

const project = stagedProject();
const DENO = [runtime("deno"), "run", "--no-lock"];
const OFFLINE = { DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };

test("Node, by import", () => checkRuntime(project, [process.execPath], "import"));
test("Node, by require", () => checkRuntime(project, [process.execPath], "require"));
test("Deno, with no permissions", () => checkRuntime(project, DENO, "import", OFFLINE));
test("Bun, by import", () => checkRuntime(project, [runtime("bun")], "import", OFFLINE));
test("Bun, by require", () => checkRuntime(project, [runtime("bun")], "require", OFFLINE));

test("the Deno example runs", () => {
  const printed = run(project, DENO[0], [...DENO.slice(1), "--check", "examples/deno/main.ts"], OFFLINE);
  assert.match(printed, /^\{ city: "Oslo", days: 3 \}\n.*as a number/s);
});

for (const entry of Object.keys(ENTRIES)) {
  for (const [format, name] of [
    ["esm", "server.mjs"],
    ["cjs", "server.cjs"],
  ]) {
    test(`a server bundled from ${entry} as ${format} runs with no node_modules in sight`, async (t) => {
      const contents = `import { createServer } from "node:http";
        import * as llmend from "${entry}";
        import cases from "./cases.js";
        import { outcomes } from "./exercise.js";
        const server = createServer((_, response) => response.end(outcomes(llmend, cases)));
        server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;
      const outfile = join(emptyProject(), name);
      const stdin = { contents, resolveDir: project };
      const { warnings } = await build({ stdin, bundle: true, minify: true, platform: "node", format, outfile });
      assert.deepEqual(warnings, []);
      const server = serve(t, process.execPath, [outfile], { stdio: ["ignore", "pipe", "inherit"] });
      const port = Number((await once(server.stdout, "data"))[0]);
      assertSameOutcomes(await (await fetch(`http://127.0.0.1:${port}`)).text(), entry);
    });
  }
}
