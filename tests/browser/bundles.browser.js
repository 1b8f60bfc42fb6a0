// The packed tarball, bundled with no configuration, in real Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import * as vite from "vite";
import { assertSameOutcomes, ENTRIES, stagedProject } from "../runtimes/support.js";
import { launch } from "./support.js";

const project = stagedProject();
const browser = await launch();
const HTML = '<!doctype html><output></output><script type="module" src="./main.js"></script>';
const BUNDLERS = {
  Vite: () => vite.build({ root: project, logLevel: "error" }),
  async esbuild() {
    const options = { absWorkingDir: project, entryPoints: ["main.js"], outdir: "dist" };
    await build({ ...options, bundle: true, minify: true, format: "esm" });
    writeFileSync(join(project, "dist/index.html"), HTML);
  },
};

async function bundle(bundler, code) {
  writeFileSync(join(project, "index.html"), HTML);
  writeFileSync(join(project, "main.js"), code);
  await BUNDLERS[bundler]();
}

async function open(t, server) {
  if (!server.httpServer.listening) await Promise.all([server.listen(), once(server.httpServer, "listening")]);
  const page = await browser.newPage();
  t.after(() => Promise.all([page.close(), server.close()]));
  await page.goto(`http://127.0.0.1:${server.httpServer.address().port}`);
  return page;
}

const shown = (page) => page.locator("output:not(:empty)").textContent();

async function shownUnder(t, policy) {
  const preview = { host: "127.0.0.1", port: 0, headers: { "content-security-policy": policy } };
  return shown(await open(t, await vite.preview({ root: project, logLevel: "error", preview })));
}

for (const bundler of Object.keys(BUNDLERS)) {
  for (const entry of Object.keys(ENTRIES)) {
    test(`${entry} through ${bundler} gives the same results, under a strict policy`, async (t) => {
      await bundle(
        bundler,
        `import * as llmend from "${entry}";
        import cases from "./cases.js";
        import { outcomes } from "./exercise.js";
        const output = document.querySelector("output");
        output.hidden = true;
        output.textContent = outcomes(llmend, cases);`,
      );
      assertSameOutcomes(await shownUnder(t, "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'"), entry);
    });
  }
}

test("a policy that forbids WebAssembly gets an error that names the cure", async (t) => {
  await bundle(
    "esbuild",
    `import { repairJson } from "llmend/lite";
    try { repairJson("[1,]"); } catch ({ code, message }) { document.querySelector("output").append(code, message); }`,
  );
  assert.match(await shownUnder(t, "script-src 'self'"), /^WASM_REFUSED.*allow 'wasm-unsafe-eval' in script-src/);
});

test("the example runs on Vite's development server", async (t) => {
  const options = { root: join(project, "examples/browser"), logLevel: "error" };
  const page = await open(t, await vite.createServer({ ...options, server: { host: "127.0.0.1", port: 0 } }));
  assert.equal(await shown(page), '{"city":"Oslo","days":3}');
  await page.locator("textarea").fill("{city: 'Bergen', days: 2}");
  assert.equal(await shown(page), '{"city":"Bergen","days":2}');
});
