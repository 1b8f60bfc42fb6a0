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
  /** For the server, as they are. Not its host, port, model or context size. */
  extraFlags?: readonly string[];
  /** This and the next three are for llama-server and llamafile. */
  cacheTypeK?: string;
  cacheTypeV?: string;
  nSlots?: number;
  kvUnified?: boolean;
  /** The server has ended by itself, after a good start. The message says how, with the end of its output. */
  onCrash?(message: string): void;
  /** Ollama could not load the model, and the start goes on all the same. The message says why. */
  onWarning?(message: string): void;
}

export interface ServerOptions
  extends LaunchOptions,
    Pick<ProxyOptions, "backendPort" | "backendCapability" | "backendApiKey"> {
  backend: ManagedBackend;
  /** Needed for Ollama. For the others, the name that the model goes by. */
  model?: string;
  /** How the context window is chosen. Default `"backend"`. */
  budgetMode?: BudgetMode;
  /** The window, for `"manual"`. */
  budgetTokens?: number;
}

/** Who may use a proxy that has a port. */
export interface AccessOptions {
  /** A file of keys as `apiKey` takes them, one a line, with `#` for comments. It is read once. */
  apiKeyFile?: string;
  /** Lets anyone who reaches a `host` beyond loopback use the backend's key. */
  noAuth?: boolean;
  /** Names that a request's `Host` may have, besides `localhost` and IP addresses. `"*"` allows all. */
  allowHost?: string | readonly string[];
}

/** The flags of `llmend proxy`, in camelCase. Without `backendUrl`, it starts the backend too. */
export interface ProxyServerOptions extends Partial<ProxyOptions>, LaunchOptions, AccessOptions {
  /** Default `127.0.0.1`. */
  host?: string;
  /** Default 8081. With 0, any that is free. */
  port?: number;
  /** A file to which each request and its replies are appended, for `llmend replay`. Only its owner can read it. */
  record?: string;
  /** With `backendUrl` and no `backend`: called once, when the server has shown what it is. */
  onDetect?(backend: BackendName): void;
}

export interface SetupBackendOptions
  extends Omit<ServerOptions, "onWarning">,
    Pick<ContextManagerOptions, "onCompact" | "contextThresholds" | "onContextThreshold"> {}

export interface BackendSetup {
  /** It is running. Stop it when you are done. */
  server: ServerManager;
  client: Client;
  /** With `TieredCompact`, and the server's window as its budget. */
  contextManager: ContextManager;
}
