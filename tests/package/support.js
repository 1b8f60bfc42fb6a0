import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const tool = (name) => join(root, "node_modules/.bin", name);
/** `npm run test:js` installs Deno, Bun, workerd and jco here. */
export const programs = join(root, "tests/runtimes/programs/node_modules");
export const runtime = (name) => join(programs, ".bin", name);

// What `npm test` sets would point a nested npm back at this project.
const isNpmSetting = ([name]) => /^npm_(package|lifecycle|config_(local_)?prefix)/.test(name);
export const env = {
  ...Object.fromEntries(Object.entries(process.env).filter((entry) => !isNpmSetting(entry))),
  NO_COLOR: "1",
};
delete env.FORCE_COLOR;

/** What a command prints. It has to succeed. */
export function run(cwd, command, args, extraEnv = {}) {
  const options = { cwd, env: { ...env, ...extraEnv }, encoding: "utf8", maxBuffer: 2 ** 28 };
  const { status, stdout, stderr, error } = spawnSync(command, args, options);
  assert.equal(status, 0, `${command} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`);
  return stdout;
}

export function emptyProject() {
  const folder = mkdtempSync(join(tmpdir(), "llmend-package-"));
  after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "package.json"), '{ "type": "module", "private": true }');
  return folder;
}

/** Packs what has been built into `folder`. */
export function packTarball(folder) {
  const [{ filename, files }] = JSON.parse(
    run(root, "npm", ["pack", "--ignore-scripts", "--json", "--pack-destination", folder]),
  );
  return { tarball: join(folder, filename), files };
}

/** Packs what has been built, and installs it. */
export function installTarball(project) {
  const packed = packTarball(project);
  run(project, "npm", ["install", "--offline", packed.tarball]);
  return packed;
}

export function addZod(project) {
  cpSync(join(root, "node_modules/zod"), join(project, "node_modules/zod"), { recursive: true });
}

/** Runs a page's first example in Node and in Deno. Its closing comments say what it prints. */
export function checkFirstExample(project, page) {
  const [, code] = readFileSync(join(root, page), "utf8").match(/```js\r?\n(.*?)```/s);
  writeFileSync(join(project, "example.js"), code);
  const plain = (text) => text.replace(/^\/\/|\s/gm, "").replaceAll("'", '"');
  const expected = plain(code.match(/(^\/\/.*\n)+$/m)[0]);
  assert.equal(plain(run(project, process.execPath, ["example.js"])), expected);
  assert.equal(
    plain(run(project, runtime("deno"), ["run", "--no-lock", "example.js"], { DENO_NO_UPDATE_CHECK: "1" })),
    expected,
  );
}
