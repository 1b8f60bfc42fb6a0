// npm run test:live [-- [--granite] SCRIPT]. Runs the live tests, or another script, with real servers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { root } from "../../scripts/run.js";
import { startGraniteServers, startServers, stopServers } from "./servers.js";

let child;
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, async () => {
    child?.kill();
    await stopServers();
    process.exit(128 + constants.signals[signal]);
  });
}

const given = process.argv.slice(2);
const [start, script] = given[0] === "--granite" ? [startGraniteServers, given.slice(1)] : [startServers, given];

try {
  const hasOwnServers = process.env.LLMEND_LLAMA_URL || process.env.LLMEND_OLLAMA_URL;
  const env = { ...process.env, ...(hasOwnServers ? {} : await start()) };
  const files = ["backends", "proxy", "habits", "record", "team", ...(hasOwnServers ? [] : ["nginx", "hosts"])].map(
    (name) => `tests/live/${name}.live.js`,
  );
  const all = ["--test", "--test-concurrency=1", "--test-reporter=spec", ...files];
  const args = script.length > 0 ? script : all;
  child = spawn(process.execPath, args, { cwd: root, env, stdio: "inherit" });
  process.exitCode = (await once(child, "exit"))[0] ?? 1;
} finally {
  await stopServers();
}
