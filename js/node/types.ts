import type { BackendName, Client } from "../client/types.js";
import type { BudgetMode, ProxyOptions } from "../proxy/types.js";
import type { ContextManager, ContextManagerOptions } from "../runner/context/manager.js";
import type { ServerManager } from "./server-manager.js";

export type ManagedBackend = "llamaserver" | "llamafile" | "ollama" | "vllm";

/** How a server is launched. */
export interface LaunchOptions {
  /** The model's file, for llama-server and llamafile. */
  gguf?: string;
  /** The model's folder or repository, for vLLM. */
  modelPath?: string;
  /** More flags for the server, passed unchanged. They must not set its host, port, model or context size. */
  extraFlags?: readonly string[];
  /** The data type of the KV cache's keys. This and the next three options are for llama-server and llamafile. */
  cacheTypeK?: string;
  cacheTypeV?: string;
  nSlots?: number;
  kvUnified?: boolean;
  /**
   * Called if the server exits by itself after a successful start. The message says how, and quotes its last output.
   */
  onCrash?(message: string): void;
  /** Called if Ollama could not load the model, but the start continues anyway. The message says why. */
  onWarning?(message: string): void;
}

export interface ServerOptions
  extends LaunchOptions,
    Pick<ProxyOptions, "backendPort" | "backendCapability" | "backendApiKey"> {
  backend: ManagedBackend;
  /** The model's name. Ollama requires it. For the other backends, it is the name to use in requests. */
  model?: string;
  /** How the context window is chosen. Default `"backend"`. */
  budgetMode?: BudgetMode;
  /** The context window in tokens, for the `budgetMode` `"manual"`. */
  budgetTokens?: number;
}

/** Who may use a proxy that has a port. */
export interface AccessOptions {
  /** A file of keys in the form that `apiKey` takes, one per line, with `#` for comments. It is read once. */
  apiKeyFile?: string;
  /**
   * Allows a backend key with no caller keys on a non-loopback `host`. Anyone who can connect can then use that key.
   */
  noAuth?: boolean;
  /** Names that a request's `Host` may have, besides `localhost` and IP addresses. `"*"` allows all. */
  allowHost?: string | readonly string[];
}

/** The flags of `llmend proxy`, in camelCase. Without `backendUrl`, it starts the backend too. */
export interface ProxyServerOptions extends Partial<ProxyOptions>, LaunchOptions, AccessOptions {
  /** The address to listen on. Default `127.0.0.1`. */
  host?: string;
  /** The port to listen on. The default is 8081, and 0 picks any free port. */
  port?: number;
  /** A file to which each request and its replies are appended, for `llmend replay`. Only its owner can read it. */
  record?: string;
  /** Called once with the kind of server that was detected, if `backendUrl` is given without `backend`. */
  onDetect?(backend: BackendName): void;
}

export interface SetupBackendOptions
  extends Omit<ServerOptions, "onWarning">,
    Pick<ContextManagerOptions, "onCompact" | "contextThresholds" | "onContextThreshold"> {}

export interface BackendSetup {
  /** The running server. Stop it when you are done. */
  server: ServerManager;
  client: Client;
  /** A manager that uses `TieredCompact`, with the server's context window as its budget. */
  contextManager: ContextManager;
}
