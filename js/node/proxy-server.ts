import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { abortable } from "../abort.js";
import { between, checkOptions, ofType, type Rule } from "../arguments.js";
import { RunnerError } from "../client/errors.js";
import type { Fetch } from "../client/round-trip.js";
import type { CallerKey } from "../proxy/callers.js";
import { Gateway } from "../proxy/gateway.js";
import { PROXY_RULES, type Setup, setupOf } from "../proxy/options.js";
import type { ProxyOptions } from "../proxy/types.js";
import { ACCESS_RULES, allowedHosts, DEFAULT_HOST, keysOf } from "./access.js";
import { BackendAgent } from "./backend-agent.js";
import { BackendDetector } from "./detect-backend.js";
import { LAUNCH_RULES, MANAGED, modelOf, portOf, SERVER_RULES } from "./launch.js";
import { serve } from "./listener.js";
import { RecordFile } from "./record-file.js";
import { ServerManager } from "./server-manager.js";
import type { ProxyServerOptions, ServerOptions } from "./types.js";

const RULES = new Map<string, Rule>([
  ...PROXY_RULES,
  ...LAUNCH_RULES,
  ...ACCESS_RULES,
  ["host", ofType("string")],
  ["port", between(0, 65535)],
  ["record", ["a file's path", (value) => typeof value === "string" && value !== ""]],
  ["onDetect", ofType("function")],
]);
/** How long requests have to finish after `stop`. Docker kills a container after ten seconds. */
const DRAIN_MS = 5000;
/** Longer than a reverse proxy keeps an idle connection, so that it never reuses one that this server has closed. */
const KEEP_ALIVE_MS = 75_000;

/**
 * The proxy on a port. Without `backendUrl`, it also starts and stops the model server.
 *
 * @example
 * const proxy = new ProxyServer({ backend: "llamaserver", gguf: "qwen3-4b.gguf" });
 * await proxy.start();
 * const openai = new OpenAI({ baseURL: `${proxy.url}/v1`, apiKey: "unused" });
 */
export class ProxyServer {
  readonly #options: ProxyServerOptions;
  readonly #callerKeys?: CallerKey[];
  readonly #manager?: ServerManager;
  readonly #agent = new BackendAgent();
  #gateway?: Gateway;
  #server?: Server;
  #recordFile?: RecordFile;
  #port: number;
  #starting?: Promise<void>;
  #stopping?: Promise<void>;

  constructor(options: ProxyServerOptions) {
    checkOptions(options, RULES);
    const { callerKeys, backendApiKey } = keysOf(options);
    this.#callerKeys = callerKeys;
    this.#options = { ...options, apiKey: undefined, backendApiKey };
    this.#port = options.port ?? 8081;
    if (options.backendUrl === undefined) this.#manager = this.#manage();
    const [launchOption] = Object.keys(pick(options, LAUNCH_RULES));
    if (launchOption && !this.#manager) {
      throw new TypeError(
        `\`${launchOption}\` is for a server that llmend starts, so it cannot go with \`backendUrl\``,
      );
    }
    if (options.recordOnlyFaults && !options.record && !options.onRecord) {
      throw new TypeError("`recordOnlyFaults` needs `record`");
    }
    // Called only for its checks, so that a wrong option throws before anything starts.
    this.#setup();
  }

  /** The proxy's URL, without `/v1`. If `port` is 0, the real port is known only after `start`. */
  get url(): string {
    const host = this.#options.host || DEFAULT_HOST;
    return `http://${host.includes(":") ? `[${host}]` : host}:${this.#port}`;
  }

  /** Starts the proxy, and resolves when it can answer requests. After a failure, nothing is left running. */
  start(): Promise<void> {
    this.#starting ??= this.#start().catch(async (error) => {
      await this.#shutDown();
      this.#starting = undefined;
      throw error;
    });
    return this.#starting;
  }

  /** Stops the proxy, and the model server if it started one. Requests in progress get five seconds to finish. */
  stop(): Promise<void> {
    this.#stopping ??= this.#stop().finally(() => {
      this.#stopping = this.#starting = undefined;
    });
    return this.#stopping;
  }

  #manage(): ServerManager {
    const options = pick(this.#options, SERVER_RULES) as ServerOptions;
    if (!options.backend) throw new TypeError(NO_BACKEND);
    if (!MANAGED.includes(options.backend))
      throw new TypeError(`\`backendUrl\` is required for the backend "${options.backend}"`);
    if (portOf(options) === this.#port)
      throw new TypeError(`\`port\` and \`backendPort\` must differ, and both are ${this.#port}`);
    return new ServerManager(options);
  }

  #setup(): Setup {
    const [manager, options] = [this.#manager, pick(this.#options, PROXY_RULES) as ProxyOptions];
    const { record, onRecord } = this.#options;
    if (record) options.onRecord = (it) => Promise.all([this.#recordFile?.add(it), (async () => onRecord?.(it))()]);
    const send: Fetch = options.fetch ?? Object.assign(this.#agent.fetch.bind(this.#agent), { takesBytes: true });
    if (!manager) return { ...setupOf(options), fetch: send };
    const window = manager.contextLength;
    const setup = setupOf(
      { ...options, backendUrl: manager.url, model: modelOf(this.#options as ServerOptions) },
      { window, contextLength: (options.backend === "ollama" && window) || undefined },
    );
    // A server that has crashed is started again by the next request.
    const fetch: Fetch = async (url, init) => {
      if (!manager.isRunning && !this.#stopping) await abortable(manager.start(), init.signal ?? undefined);
      return send(url, init);
    };
    return { ...setup, fetch: Object.assign(fetch, { takesBytes: send.takesBytes }) };
  }

  async #start(): Promise<void> {
    // Check the record file and the port first, since loading a model is slow.
    if (this.#options.record) this.#recordFile = await RecordFile.open(this.#options.record);
    if (this.#manager) await once((await this.#listen(createServer())).close(), "close");
    const { backend, onDetect } = this.#options;
    const detector = backend ? undefined : new BackendDetector(this.#setup(), onDetect);
    await detector?.detect([]);
    if (this.#stopping) throw new RunnerError("The proxy was stopped while it was starting.", "CLOSED");
    await this.#manager?.start();
    const server = await this.#listen(createServer({ keepAliveTimeout: KEEP_ALIVE_MS }));
    const { address, port } = server.address() as AddressInfo;
    const hosts = allowedHosts(this.#options, address);
    const gateway = new Gateway({ ...this.#setup(), callerKeys: this.#callerKeys, hosts, detector });
    this.#gateway = gateway;
    serve(gateway, server);
    this.#server = server;
    this.#port = port;
  }

  async #listen(server: Server): Promise<Server> {
    server.listen(this.#options.port ?? this.#port, this.#options.host || DEFAULT_HOST);
    await once(server, "listening").catch((cause) => {
      const message = `The proxy cannot listen on ${this.url} (${cause.code}). Choose another \`port\` or \`host\`.`;
      throw new RunnerError(message, "SERVER_START", { cause });
    });
    return server;
  }

  async #stop(): Promise<void> {
    const starting = this.#starting?.catch(() => {});
    await this.#shutDown();
    await starting;
    // A start that was too far along to be cancelled has now opened its port, so shut down again.
    await this.#shutDown();
  }

  async #shutDown(): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    if (server) {
      const sweeper = setInterval(() => server.closeIdleConnections(), 50);
      const timers = [
        setTimeout(() => this.#gateway?.interrupt(), DRAIN_MS),
        setTimeout(() => server.closeAllConnections(), DRAIN_MS + 500),
      ];
      await once(server.close(), "close");
      clearInterval(sweeper);
      timers.forEach(clearTimeout);
    }
    // Interrupt requests whose clients have just left, or they would report the closing connections as backend errors.
    this.#gateway?.interrupt();
    this.#agent.close();
    await Promise.all([this.#manager?.stop(), this.#closeRecord()]);
  }

  async #closeRecord(): Promise<void> {
    await this.#gateway?.recorded();
    await this.#recordFile?.close();
  }
}

const NO_BACKEND =
  "There is no backend. Pass `backendUrl` for a server that is running, or `backend` and a model to have one started";

/** Returns the options that are set and are listed in `known`. */
function pick(options: object, known: Map<string, unknown>): object {
  return Object.fromEntries(Object.entries(options).filter(([name, value]) => known.has(name) && value !== undefined));
}
