import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { addZod, checkFirstExample, emptyProject, installTarball, root, run, tool } from "./support.js";

const project = emptyProject();
const { tarball, files } = installTarball(project);
addZod(project);

for (const page of [
  "README.md",
  "docs/repair.md",
  "docs/streaming.md",
  "docs/rescue.md",
  "docs/guardrails.md",
  "docs/runner.md",
  "docs/proxy-in-code.md",
  "docs/runtimes.md",
  "docs/evaluation.md",
  "docs/migrating.md",
]) {
  test(`the first example of ${page} runs in Node and Deno`, () => checkFirstExample(project, page));
}

test("require and import reach one core", () => {
  const script =
    'import("llmend").then((esm) => console.log(esm.repairJson === require("llmend").repairJson, esm.repairJson("[1,]")))';
  assert.equal(run(project, process.execPath, ["--input-type=commonjs", "--eval", script]), "true [1]\n");
});

test("the runner and the proxy import nothing from Node", async () => {
  const stdin = { contents: 'export * from "llmend/runner"; export * from "llmend/proxy";', resolveDir: project };
  const { warnings } = await build({ stdin, bundle: true, platform: "browser", format: "esm", write: false });
  assert.deepEqual(warnings, []);
});

test("the command is installed", () => {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  assert.equal(run(project, join(project, "node_modules/.bin/llmend"), ["--version"]), `${version}\n`);
});

test("it has its licence, and nothing of the builder's", () => {
  assert.ok(files.some(({ path }) => path === "LICENSE"));
  for (const { path } of files) {
    const content = readFileSync(join(project, "node_modules/llmend", path), "latin1");
    assert.ok(![root, join(homedir(), ".cargo")].some((folder) => content.includes(folder)), path);
  }
});

test("publint and Are the Types Wrong are clean", () => {
  assert.match(run(project, tool("publint"), ["run", tarball, "--strict"]), /All good/);
  assert.match(
    run(project, tool("attw"), [tarball, "--no-definitely-typed", "--exclude-entrypoints", "component.wasm"]),
    /No problems found/,
  );
});

test("types are inferred under nodenext and bundler", () => {
  for (const name of [
    "zod3",
    "valibot",
    "arktype",
    "@sinclair/typebox",
    "openai",
    "@anthropic-ai/sdk",
    "ai",
    "ai7",
    "@ai-sdk/openai-compatible",
    "@langchain/core",
    "@modelcontextprotocol/client",
  ]) {
    mkdirSync(dirname(join(project, "node_modules", name)), { recursive: true });
    symlinkSync(join(root, "node_modules", name), join(project, "node_modules", name), "junction");
  }
  cpSync(join(root, "tests/types"), project, { recursive: true });
  const check = (files, options) => {
    const compilerOptions = { strict: true, noEmit: true, target: "es2022", types: [], ...options };
    writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
    run(project, tool("tsc"), []);
  };
  for (const resolution of [{ module: "nodenext" }, { module: "preserve", moduleResolution: "bundler" }]) {
    check(readdirSync(join(root, "tests/types")), { ...resolution, skipLibCheck: true });
    // With no other library in sight, llmend's own declarations can be checked too.
    writeFileSync(
      join(project, "own.mts"),
      ["", "/runner", "/proxy", "/node", "/ai-sdk", "/eval"].map((entry) => `export * from "llmend${entry}";`).join(""),
    );
    check(["own.mts"], resolution);
  }
});
