// Does what a guide says, starting in a folder that holds only the packed tarball. steps.js says how a guide is read.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { env as cleanEnv, emptyProject, packTarball, root } from "../package/support.js";
import { readSteps } from "./steps.js";

const { tarball } = packTarball(emptyProject());

export const guide = (name) => readFileSync(join(root, "docs/guides", name), "utf8");
/** The steps of a guide that save a file, for another guide that tells its reader to copy them. */
export const filesOf = (markdown) => readSteps(markdown).filter(({ file }) => file);

// The last line reports the shell's folder and variables, so that `cd` and `export` last into the next block.
const script = (command) => `
exec 2>&1
set -e -o pipefail
npm() { if [ "$1" = install ]; then node "$NPM_INSTALL" "\${@:2}"; else command npm "$@"; fi; }
${command}
node -p 'JSON.stringify({ cwd: process.cwd(), env: process.env })' >&3`;

function start(command, shell) {
  const child = spawn("bash", ["-c", script(command)], {
    ...shell,
    detached: true,
    stdio: ["ignore", "pipe", "inherit", "pipe"],
  });
  const job = { command, printed: "", child, closed: once(child, "close"), shellAfter: text(child.stdio[3]) };
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    job.printed += chunk;
  });
  return job;
}

const isRunning = ({ child }) => child.exitCode === null && child.signalCode === null;

async function stop(job) {
  if (isRunning(job)) process.kill(-job.child.pid);
  await job.closed;
}

/** A server is ready once it has printed as many lines as the guide shows. */
async function startUpLines(job, output) {
  assert.ok(output, `The guide has to show what this server prints when it is ready: ${job.command}`);
  const count = output.split("\n").length;
  while (isRunning(job) && job.printed.split("\n").length <= count)
    await Promise.race([once(job.child.stdout, "data"), job.closed]);
  assert.ok(isRunning(job), `${job.command}\nended with:\n${job.printed}`);
  return job.printed.split("\n", count).join("\n");
}

const escaped = (literal) => literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export function assertPrinted(printed, output) {
  const trimmed = (lines) => lines.replace(/ +$/gm, "").trimEnd();
  const pattern = escaped(trimmed(output)).replaceAll("…", ".*");
  if (!new RegExp(`^${pattern}$`).test(trimmed(printed))) assert.equal(trimmed(printed), trimmed(output));
}

/**
 * Servers that the guide starts run until the test ends. Gives the `folder`, and `jobs`: each `{ command, printed }`.
 *
 * `replace` maps text in the commands and their output, such as a port, to what the test uses instead. Files are
 * saved unchanged. `files` are saved before the first step, and `env` adds variables.
 */
export async function follow(t, markdown, { replace = {}, files = [], env } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "llmend-guide-"));
  const jobs = [];
  t.after(async () => {
    await Promise.all(jobs.map(stop));
    rmSync(folder, { recursive: true });
  });
  copyFileSync(tarball, join(folder, basename(tarball)));

  // One pass, so that a free port such as 43000 is not taken for the guide's 3000.
  const replaceable = new RegExp(`\\b(${Object.keys(replace).map(escaped).join("|")})\\b`, "g");
  const localised = (lines) => lines?.replace(replaceable, (found) => replace[found] ?? found);
  let shell = { cwd: folder, env: { ...cleanEnv, NPM_INSTALL: join(root, "tests/guides/npm-install.js"), ...env } };

  for (const step of [...files, ...readSteps(markdown)]) {
    if (step.file) {
      const path = join(shell.cwd, step.file);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, step.content);
      continue;
    }
    const output = localised(step.output);
    const job = start(localised(step.command), shell);
    jobs.push(job);
    if (step.isServer) {
      assertPrinted(await startUpLines(job, output), output);
      continue;
    }
    const [status] = await job.closed;
    assert.equal(status, step.status, `${job.command}\nexited with status ${status}:\n${job.printed}`);
    if (output !== undefined) assertPrinted(job.printed, output);
    if (status === 0) shell = JSON.parse(await job.shellAfter);
  }
  return { folder, jobs };
}
