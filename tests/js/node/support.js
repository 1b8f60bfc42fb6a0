import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { ProxyServer } from "llmend/node";
import { freePort } from "../../live/servers.js";

export { freePort };

export async function started(t, options, Server = ProxyServer) {
  const server = new Server(Server === ProxyServer ? { port: 0, ...options } : options);
  t.after(() => server.stop());
  await server.start();
  return server;
}

/** Puts fake programs first on the PATH until the test ends. `programs` are further shell scripts, by name. */
export async function fakeMachine(t, mode = "", programs = {}) {
  const folder = mkdtempSync(join(tmpdir(), "llmend-node-"));
  const [log, gguf, before] = [join(folder, "log"), join(folder, "my model.gguf"), { ...process.env }];
  const server = `exec "${process.execPath}" "${fileURLToPath(new URL("fake-server.js", import.meta.url))}" "$@"`;
  const all = {
    "llama-server": server,
    vllm: server,
    "llamafile-0.10.0": server,
    "llamafile-0.9.3": "exit 1",
    ...programs,
  };
  for (const [name, script] of Object.entries(all))
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  writeFileSync(gguf, "");
  Object.assign(process.env, { PATH: folder + delimiter + before.PATH, FAKE_LOG: log, FAKE_MODE: mode });
  t.after(() => {
    process.env.PATH = before.PATH;
    rmSync(folder, { recursive: true });
  });
  const lines = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []);
  const launches = () => lines().map((line) => JSON.parse(line));
  const survivors = () => launches().flatMap(({ pids }) => pids.filter(isAlive));
  return { gguf, backendPort: await freePort(), lines, launches, survivors };
}

/** An orphan that has ended stays a zombie where nothing reaps it, as in some containers. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export const cli = fileURLToPath(new URL("../../../pkg/cli.js", import.meta.url));

/** Runs `llmend proxy` on a free port until the test ends. `lines` grows with what it logs. */
export async function startCommand(t, flags, { env, command = cli } = {}) {
  const args = [command, "proxy", "--port", "0", ...flags.map(String)];
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "inherit", "pipe"] });
  const closed = once(child, "close");
  t.after(() => child.kill() && closed);
  const lines = [];
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      lines.push(line);
      if (line.includes("is listening on")) resolve(line.match(/http:[^\s"]+/)[0]);
    });
    closed.then(() => reject(new Error(lines.join("\n"))));
  });
  return { child, lines, url };
}
