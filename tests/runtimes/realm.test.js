// The `edge-light` form as Next runs it: in a `node:vm` context, whose web APIs and module are from the outer realm.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { completion, delta, events } from "../js/client/support.js";
import { assertSameOutcomes, ENTRIES, stagedProject } from "./support.js";

const project = stagedProject();

const WEB_APIS = `AbortController AbortSignal Blob DOMException Headers ReadableStream Request Response TextDecoder
  TextEncoder TransformStream URL URLSearchParams clearInterval clearTimeout crypto performance setInterval setTimeout`;

/** The default export of a module, which is run in a realm of its own. */
async function inAnotherRealm(contents, globals) {
  const compiledOutside = {
    name: "wasm",
    setup(plugin) {
      plugin.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
        contents: `export default compile(${JSON.stringify(path)});`,
      }));
    },
  };
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: project },
    ...{ bundle: true, globalName: "bundle", conditions: ["edge-light"], plugins: [compiledOutside], write: false },
  });
  const outer = Object.fromEntries(WEB_APIS.split(/\s+/).map((name) => [name, globalThis[name]]));
  const compile = (path) => new WebAssembly.Module(readFileSync(path));
  return runInNewContext(`${outputFiles[0].text}; bundle.default`, { ...outer, ...globals, compile });
}

for (const entry of Object.keys(ENTRIES)) {
  test(`${entry} gives the same outcomes`, async () => {
    const program = `import * as llmend from "${entry}";
      import cases from "./cases.js";
      import { outcomes } from "./exercise.js";
      export default outcomes(llmend, cases);`;
    assertSameOutcomes(await inAnotherRealm(program), entry);
  });

  test(`${entry} streams the outer realm's Responses`, async () => {
    const repairStream = await inAnotherRealm(`export { repairStream as default } from "${entry}";`);
    const headers = { "content-type": "text/event-stream" };
    for (const source of [
      new Response("[1,]"),
      new Response(events(delta({ content: "[1,]" }, "stop")), { headers }),
    ]) {
      assert.equal(JSON.stringify((await repairStream(source).result).data), "[1]");
    }
  });
}

test("the runner and the proxy use the outer realm's fetch", async () => {
  const program = `import { createProxy } from "llmend/proxy";
    import { createClient, generateObject } from "llmend/runner";
    const proxy = createProxy({ backend: "openai", backendUrl: "http://model.test" });
    const fetch = (url, init) => proxy.fetch(new Request(url, init));
    const client = createClient({ backend: "openai", baseUrl: "http://localhost", model: "m", fetch });
    export default generateObject({ client, schema: { type: "array" }, prompt: "Count." });`;
  const fetch = async () => Response.json(completion({ content: "[1,]" }));
  assert.equal(JSON.stringify((await inAnotherRealm(program, { fetch })).data), "[1]");
});
