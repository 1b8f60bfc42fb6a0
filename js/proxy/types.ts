import type { BackendName, Usage } from "../client/types.js";
import type { Open, Risk } from "../repair/types.js";
import type { ReasoningReplay } from "../runner/messages.js";
import type { ProxyRecord } from "./record/types.js";

export type BudgetMode = "backend" | "manual" | "forge-full" | "forge-fast";
export type ProxyProtocol = Open<"chat" | "messages" | "responses">;

/** The proxy's options. Most are the flags of `llmend proxy`, in camelCase. */
export interface ProxyOptions {
  /** The model server's URL. A path prefix is kept, and a final `/v1` is optional. */
  backendUrl: string;
  /** The kind of server. The default is `"openai"`, except that a `ProxyServer` detects the kind. */
  backend?: BackendName;
  /** Replaces the port of `backendUrl`. */
  backendPort?: number;
  /** The model to use if a request names none. For vLLM and Anthropic, it also overrides the request's model. */
  model?: string;
  /** The key sent to the backend. Unless `apiKey` is set too, a request with its own credential is then refused. */
  backendApiKey?: string;
  /** The keys that callers must send, which never reach the backend. `"KEY name=NAME"` names a caller in the log. */
  apiKey?: string | readonly string[];
  /** How many seconds the backend may stay silent before the request fails. Default 300. */
  backendTimeout?: number;
  /** `"prompt"` describes the tools in the first message, for a chat template that does not support tools. */
  backendCapability?: "native" | "prompt";
  /** How many times the model is asked again for one request. Default 3. */
  maxRetries?: number;
  /** How many replies with invalid arguments are retried. Default 2. */
  maxToolErrors?: number;
  /** Read calls that were written as text. Default `true`. */
  rescue?: boolean;
  /** The same as `rescue: false`. */
  noRescue?: boolean;
  /** Repair arguments and fit them to their schema. If `false`, the model is asked to fix them. Default `true`. */
  repair?: boolean;
  /** Gives the model a `respond` tool for its answers, and retries a reply that is plain text. */
  injectRespondTool?: boolean;
  /** With `"retry"`, a reply that is plain text is retried whenever the request has tools. */
  bareText?: "accept" | "retry";
  /** Change and retry nothing, and report what would have been done. */
  observe?: boolean;
  reasoningReplay?: ReasoningReplay;
  /** Sends requests to the model one at a time, in order of arrival. */
  serialize?: boolean;
  /** The same as `serialize: false`. */
  noSerialize?: boolean;
  /** Origins that may call from a browser. */
  corsOrigin?: string | readonly string[];
  /** The largest request body that is accepted. Default 32 MiB. */
  maxBodyBytes?: number;
  budgetMode?: BudgetMode;
  /** The context window that `/llmend/usage` reports. */
  budgetTokens?: number;
  /** Adds a `detail` to notes, which quotes the model's output. */
  verbose?: boolean;
  /** Replaces `fetch` for requests to the backend. It is called with a URL and an init object. */
  fetch?(url: string, init: RequestInit): Response | Promise<Response>;
  /** Called once for each request to a model, and for each refused request. Errors that it throws are ignored. */
  onEvent?(event: ProxyEvent): void;
  /** Called with each request to a model and its replies. Save them as lines of JSON for `llmend replay`. */
  onRecord?(record: ProxyRecord): unknown;
  /** Called when a record is lost, as when `onRecord` throws or rejects. Default `console.error`. */
  onRecordError?(error: Error): void;
  /** Record only the requests that failed, or whose reply had to be rescued, repaired or retried. */
  recordOnlyFaults?: boolean;
}

export interface LlmendProxy {
  /** Use this as a server's handler, or as an SDK's `fetch`. It rejects only if the request's signal is aborted. */
  fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;
}

/** Something that was done to a request or its reply. */
export interface ProxyNote {
  kind: Open<"rescued" | "repaired" | "retried" | "gave-up" | "adapted" | "dropped" | "unchecked">;
  /** Depends on `kind`: the dialect, the edits joined by `+`, the fault, the server's need, or what was dropped. */
  reason: string;
  tool?: string;
  /** For a `repaired` note, the risk of the repair. */
  risk?: Risk;
  /** What the model wrote. Only with `verbose`. */
  detail?: string;
}

/** What became of one request. It holds no credential, and no content unless `verbose` is set. */
export interface ProxyEvent {
  type: "request";
  /** The request's id. The ids in the reply are derived from it. */
  id: string;
  /** When it arrived, in ISO 8601. */
  time: string;
  /** The name of the caller's key. */
  caller?: string;
  route: string;
  protocol: ProxyProtocol;
  /** The HTTP status sent, so 200 for a stream that failed later. It is 499 if the client left before getting one. */
  status: number;
  outcome: Open<"passed" | "mended" | "exhausted" | "failed" | "refused" | "abandoned">;
  /** Whether `observe` was on. If so, the notes say what would have been done. */
  observed: boolean;
  stream: boolean;
  model?: string;
  backendCalls: number;
  durationMs: number;
  notes: ProxyNote[];
  /** The tools that the client was told to call. */
  toolCalls: string[];
  finishReason?: string;
  /** The token usage of the last backend call. */
  usage?: Usage;
  error?: { code: string; message: string };
}
