import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { basename } from "node:path";
import { promisify } from "node:util";
import { sleep } from "../abort.js";
import { createClient } from "../client/client.js";
import { BudgetResolutionError, RunnerError } from "../client/errors.js";
import type { Client } from "../client/types.js";
import { member } from "../member.js";
import { Child } from "./child.js";
import { checkServerOptions, commandOf, modelOf, portOf, separateSlots } from "./launch.js";
import type { ServerOptions } from "./types.js";

const POLL_MS = 250;
const PROBE_TIMEOUT_MS = 5000;
const LOAD_SECONDS = 180;
const VLLM_LOAD_SECONDS = 300;
/** A route, and the path to a field that its JSON has once the model is loaded. */
const VLLM_PROBE = ["/v1/models", "data", "0"];
const LLAMA_CPP_PROBE = ["/props", "default_generation_settings"];
/** A driver takes a moment to give back the memory of a server that has ended. */
const GPU_CLEARS_MS = 3000;

/**
 * Starts and stops one model server. For Ollama, it attaches to the running daemon, and unloads the model at the end.
 *
 * @example
 * const server = new ServerManager({ backend: "llamaserver", gguf: "qwen3-4b.gguf" });
 * await server.start();
 */
export class ServerManager {
  readonly #options: ServerOptions;
  #child?: Child;
  #isAttached = false;
  #contextLength: number | null = null;
  #starting?: Promise<void>;
  #cancel = new AbortController();
  #stoppedAt = 0;

  constructor(options: ServerOptions) {
    checkServerOptions(options);
    this.#options = { ...options };
  }

  get url(): string {
    return `http://127.0.0.1:${portOf(this.#options)}`;
  }

  /** The context window of one request, in tokens. It is `null` before `start`, or if the server does not report it. */
  get contextLength(): number | null {
    return this.#contextLength;
  }

  get isRunning(): boolean {
    return this.#isAttached && !this.#child?.ending;
  }

  /** Starts the server, and resolves when the model is loaded. A healthy server that it already started is kept. */
  start(): Promise<void> {
    this.#starting ??= this.#start(this.#cancel.signal).finally(() => {
      this.#starting = undefined;
    });
    return this.#starting;
  }

  /** Stops the server, or cancels a start that is in progress. */
  async stop(): Promise<void> {
    this.#cancel.abort(new RunnerError("The server was stopped while it was starting.", "CLOSED"));
    this.#cancel = new AbortController();
    await this.#starting?.catch(() => {});
    const isLoaded = this.#isAttached && this.#options.backend === "ollama";
    await this.#stopChild();
    if (!isLoaded) return;
    const options = { env: { ...process.env, OLLAMA_HOST: this.url }, timeout: 10_000 };
    // A failure is ignored: without the `ollama` command, the daemon still unloads the model once it is idle.
    await promisify(execFile)("ollama", ["stop", String(this.#options.model)], options).catch(() => {});
  }

  /** A client for this server, which knows its model and its window. */
  createClient(): Client {
    const { backend, backendCapability: capability, backendApiKey: apiKey } = this.#options;
    const contextLength = this.#contextLength ?? undefined;
    const model = modelOf(this.#options);
    return createClient({ backend, baseUrl: this.url, model, capability, apiKey, contextLength });
  }

  async #start(signal: AbortSignal): Promise<void> {
    if (this.isRunning && (!this.#child || (await this.#isReady(signal)))) return;
    try {
      const { backend, budgetMode = "backend", onWarning } = this.#options;
      const problem = await (backend === "ollama" ? this.#attach(signal) : this.#launchWithBudget(signal));
      signal.throwIfAborted();
      if (budgetMode !== "backend" && !this.#contextLength) {
        throw new BudgetResolutionError(
          problem ?? `The server does not report its context window, which the mode "${budgetMode}" needs.`,
        );
      }
      if (problem) onWarning?.(problem);
      this.#isAttached = true;
    } catch (error) {
      await this.#stopChild();
      throw error;
    }
  }

  /** Attaches to a running Ollama. Resolves to an error message if the model could not be loaded. */
  async #attach(signal: AbortSignal): Promise<string | undefined> {
    const { budgetMode, budgetTokens } = this.#options;
    this.#contextLength = budgetTokens ?? null;
    const problem = budgetTokens ? undefined : await this.#loadWithOwnWindow(signal);
    // Even a window that was asked for is read back: Ollama silently lowers it to what the model was trained on.
    const window = (await this.#readWindow(signal)) ?? this.#contextLength;
    this.#contextLength = window && budgetMode === "forge-fast" ? Math.floor(window / 2) : window;
    return problem;
  }

  /** Loads the model with its default window. Otherwise Ollama may report a window that another client chose. */
  async #loadWithOwnWindow(cancel: AbortSignal): Promise<string | undefined> {
    const signal = AbortSignal.any([cancel, AbortSignal.timeout(LOAD_SECONDS * 1000)]);
    const body = JSON.stringify({ model: this.#options.model });
    const { status, body: answer } = await this.#ask("/api/generate", { method: "POST", body, signal });
    cancel.throwIfAborted();
    if (status === 200) return undefined;
    if (signal.aborted) return `Ollama did not load the model within ${LOAD_SECONDS} seconds.`;
    if (!status) return `Ollama does not answer at ${this.url}. Start it, or choose another \`backendPort\`.`;
    const error = member(answer, "error");
    return `Ollama could not load the model: ${typeof error === "string" ? this.#redacted(error) : `status ${status}`}.`;
  }

  async #launchWithBudget(signal: AbortSignal): Promise<undefined> {
    const { budgetMode, budgetTokens } = this.#options;
    await this.#launch(budgetTokens, signal);
    if (budgetMode === "forge-fast" && this.#contextLength) {
      await this.#launch(Math.floor((this.#contextLength * separateSlots(this.#options)) / 2), signal);
    }
  }

  async #launch(contextSize: number | undefined, signal: AbortSignal): Promise<void> {
    const command = commandOf(this.#options, contextSize);
    await this.#stopChild();
    await sleep(Math.max(0, this.#stoppedAt + GPU_CLEARS_MS - Date.now()), signal);
    await checkIsFree(portOf(this.#options));
    const child = new Child(command);
    this.#child = child;
    const report = (problem: string) =>
      `${basename(command[0])} ${problem}.${child.output && ` Its last output:\n${this.#redacted(child.output)}`}`;
    const seconds = this.#options.backend === "vllm" ? VLLM_LOAD_SECONDS : LOAD_SECONDS;
    for (const deadline = Date.now() + seconds * 1000; !(await this.#isReady(signal)); await sleep(POLL_MS, signal)) {
      if (!child.ending && Date.now() < deadline) continue;
      throw new RunnerError(report(child.ending ?? `was not ready after ${seconds} seconds`), "SERVER_START");
    }
    child.ended.then(() => this.#isAttached && this.#options.onCrash?.(report(String(child.ending)))).catch(() => {});
    this.#contextLength = null;
    this.#contextLength = await this.#readWindow(signal);
  }

  /** Removes keys from the server's output. vLLM prints its arguments, keys included. */
  #redacted(output: string): string {
    const { backendApiKey, extraFlags = [] } = this.#options;
    const given = extraFlags.join("\0").matchAll(/--(?:api[-_]key|hf[-_]token)[=\0]([^\0]+)/g);
    const secrets = [backendApiKey, ...Array.from(given, ([, value]) => value)];
    return secrets.reduce<string>((text, secret) => (secret ? text.replaceAll(secret, "[redacted]") : text), output);
  }

  async #isReady(cancel: AbortSignal): Promise<boolean> {
    cancel.throwIfAborted();
    const [route = "", ...field] = this.#options.backend === "vllm" ? VLLM_PROBE : LLAMA_CPP_PROBE;
    const { status, body } = await this.#ask(route, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
    // A 401 means that the server is up, and wants a key that only the proxy's clients have.
    return status === 401 || member(body, ...field) !== undefined;
  }

  /** Requests a route. `status` is absent if the server did not answer, and `body` if the answer was not JSON. */
  async #ask(route: string, init: RequestInit): Promise<{ status?: number; body: unknown }> {
    const { backendApiKey } = this.#options;
    const headers: HeadersInit = backendApiKey ? { authorization: `Bearer ${backendApiKey.trim()}` } : {};
    const response = await fetch(this.url + route, { ...init, headers }).catch(() => {});
    return { status: response?.status, body: await response?.json().catch(() => {}) };
  }

  async #readWindow(cancel: AbortSignal): Promise<number | null> {
    const window = this.createClient().getContextLength({ signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
    return window.catch(() => null).finally(() => cancel.throwIfAborted());
  }

  async #stopChild(): Promise<void> {
    const child = this.#child;
    this.#isAttached = false;
    if (!child || child.ending) return;
    await child.stop();
    this.#stoppedAt = Date.now();
  }
}

/** Throws if the port is in use, since the server there would be mistaken for the one being started. */
async function checkIsFree(port: number): Promise<void> {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening").catch((cause) => {
    const problem = `The backend's port ${port} cannot be used (${cause.code}).`;
    const cure = "Choose another `backendPort`, or pass `backendUrl` to use the server that is there.";
    throw new RunnerError(`${problem} ${cure}`, "SERVER_START", { cause });
  });
  await once(server.close(), "close");
}
