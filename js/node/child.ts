// A server's process, which ends when this one does, however that happens.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";

const KILL_AFTER_SECONDS = 10;
const KEPT_OUTPUT = 4000;
/** Windows has no process groups, but it ends a child process when its parent ends. */
const HAS_GROUPS = process.platform !== "win32";

/**
 * A shell script that waits for its input to close, and then kills the process group `$1`. The input closes whenever
 * this process ends, even by SIGKILL, which no handler here could see.
 */
const WATCHDOG = `read -r _; kill -TERM -$1 || exit; i=0
while kill -0 -$1; do [ $((i += 1)) -gt ${KILL_AFTER_SECONDS} ] && kill -KILL -$1 && exit; sleep 1; done`;

export class Child {
  readonly #process: ChildProcess;
  readonly ended: Promise<void>;
  #output = "";
  /** How the process ended, such as "exited with status 1". It is `undefined` while the process runs. */
  ending?: string;

  constructor([program, ...args]: [string, ...string[]]) {
    // Give it its own process group, since vLLM starts workers, and a terminal's Ctrl-C should reach the proxy first.
    const child = spawn(program, args, { detached: HAS_GROUPS, stdio: ["ignore", "pipe", "pipe"] });
    const watchdog =
      HAS_GROUPS && child.pid
        ? spawn("/bin/sh", ["-c", WATCHDOG, "llmend-watchdog", String(child.pid)], {
            detached: true,
            stdio: ["pipe", "ignore", "ignore"],
          }).on("error", () => {})
        : undefined;
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (text) => {
        this.#output = (this.#output + text).slice(-KEPT_OUTPUT);
      });
    }
    // Kill any workers that are left, as they would keep the pipes open and hold the GPU's memory.
    child.once("exit", () => this.#signal("SIGKILL"));
    this.#process = child;
    this.ended = once(child, "close")
      .then(([code, signal]) => (signal ? `was ended by ${signal}` : `exited with status ${code}`))
      .catch(({ code }) =>
        code === "ENOENT" ? "was not found. Install it, and put it on the PATH" : `could not be run (${code})`,
      )
      .then((ending) => {
        this.ending = ending;
        watchdog?.kill("SIGKILL");
      });
  }

  /** The last part of what the process wrote to standard output and standard error. */
  get output(): string {
    return this.#output.trim();
  }

  async stop(): Promise<void> {
    if (this.ending) return;
    this.#signal("SIGTERM");
    const timer = setTimeout(() => this.#signal("SIGKILL"), KILL_AFTER_SECONDS * 1000);
    await this.ended;
    clearTimeout(timer);
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.#process;
    try {
      if (pid) process.kill(HAS_GROUPS ? -pid : pid, signal);
    } catch {
      // The process and its group have already ended.
    }
  }
}
