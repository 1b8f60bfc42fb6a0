import type { BackendName, Usage } from "../client/types.js";
import type { Open, Risk } from "../repair/types.js";
import type { ReasoningReplay } from "../runner/messages.js";
import type { ProxyRecord } from "./record/types.js";

export type BudgetMode = "backend" | "manual" | "forge-full" | "forge-fast";
export type ProxyProtocol = Open<"chat" | "messages" | "responses">;

/** The flags of `llmend proxy`, in camelCase. */
export interface ProxyOptions {
  /** A path prefix is kept, and a final `/v1` is optional. */
  backendUrl: string;
  /** Default `"openai"`. A `ProxyServer` asks the server instead. */
  backend?: BackendName;
  /** Replaces the port of `backendUrl`. */
  backendPort?: number;
  /** It overrides the request's for vLLM and Anthropic, and is otherwise a fallback. */
  model?: string;
  /** With it and no `apiKey`, a request that brings a credential of its own is refused. */
  backendApiKey?: string;
  /** Callers have to send one of these, which stays at the proxy. Each is `"KEY"`, or `"KEY name=NAME"` for the log. */
  apiKey?: string | readonly string[];
  /** Seconds of silence from the backend. Default 300. */
  backendTimeout?: number;
  /** `"prompt"` describes the tools in the first message, for a template that has none. */
  backendCapability?: "native" | "prompt";
  /** For each request. Default 3. */
  maxRetries?: number;
  /** How many replies with invalid arguments are retried. Default 2. */
  maxToolErrors?: number;
  /** Read calls that were written as text. Default `true`. */
  rescue?: boolean;
  /** The same as `rescue: false`. */
  noRescue?: boolean;
  /** Repair arguments and fit them to their schema. Without, any fault goes back to the model. Default `true`. */
  repair?: boolean;
  /** Gives the model a `respond` tool to speak with, and retries prose. */
  injectRespondTool?: boolean;
  /** `"retry"` makes prose a fault whenever the request has tools. */
  bareText?: "accept" | "retry";
  /** Change and retry nothing, and report what would have been done. */
  observe?: boolean;
  reasoningReplay?: ReasoningReplay;
  /** One request at a time, in order of arrival. */
  serialize?: boolean;
  /** The same as `serialize: false`. */
  noSerialize?: boolean;
  /** Origins that may call from a browser. */
  corsOrigin?: string | readonly string[];
  /** Default 32 MiB. */
  maxBodyBytes?: number;
  budgetMode?: BudgetMode;
  /** The context window that `/llmend/usage` reports. */
  budgetTokens?: number;
  /** Notes then have a `detail`, which quotes the model. */
  verbose?: boolean;
  /** For the backend, called with a URL and an init object. */
  fetch?(url: string, init: RequestInit): Response | Promise<Response>;
  /** Once for each request to a model, and for each refusal. What it throws is ignored. */
  onEvent?(event: ProxyEvent): void;
  /** Gets each request to a model with its replies. As lines of JSON, they are what `llmend replay` reads. */
  onRecord?(record: ProxyRecord): unknown;
  /** Told of a record that was lost, as when `onRecord` throws or rejects. Default `console.error`. */
  onRecordError?(error: Error): void;
  /** Record only the requests that were mended or failed. */
  recordOnlyFaults?: boolean;
}

export interface LlmendProxy {
  /** A server's handler, and a `fetch` for the SDKs. It rejects only if the request's signal is aborted. */
  fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;
}

/** Something that was done to a request or its reply. */
export interface ProxyNote {
  kind: Open<"rescued" | "repaired" | "retried" | "gave-up" | "adapted" | "dropped" | "unchecked">;
  /** The dialect, the kinds of edits joined by `+`, the fault, the server's need, or what was dropped. */
  reason: string;
  tool?: string;
  /** Of a repair. */
  risk?: Risk;
  /** What the model wrote. Only with `verbose`. */
  detail?: string;
}

/** What became of one request. It holds no credential, and no content unless `verbose` is set. */
export interface ProxyEvent {
  type: "request";
  /** The reply's ids are made from it. */
  id: string;
  /** When it arrived, in ISO 8601. */
  time: string;
  /** The name of the caller's key. */
  caller?: string;
  route: string;
  protocol: ProxyProtocol;
  /** As sent, so 200 for a stream that failed later. 499 if the client left before any. */
  status: number;
  outcome: Open<"passed" | "mended" | "exhausted" | "failed" | "refused" | "abandoned">;
  /** The notes say what would have been done. */
  observed: boolean;
  stream: boolean;
  model?: string;
  backendCalls: number;
  durationMs: number;
  notes: ProxyNote[];
  /** The tools that the client was told to call. */
  toolCalls: string[];
  finishReason?: string;
  /** Of the last backend call. */
  usage?: Usage;
  error?: { code: string; message: string };
}
