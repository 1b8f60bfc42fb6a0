import type { LangChainResponse } from "../guardrails/protocols/types.js";
import type { ToolCall } from "../guardrails/types.js";
import type { Open } from "../repair/types.js";
import type { Tool } from "../rescue/types.js";

export type BackendName = "llamaserver" | "ollama" | "llamafile" | "vllm" | "anthropic" | "openai";

/** As OpenAI has them, whatever the backend. An image's `url` may be a `data:` URL. */
export type ContentPart = { type: "text"; text: string } | { type: "image_url"; image_url: { url: string } };
export type Content = string | readonly ContentPart[];

/** A message as it is sent. With `apiFormat: "ollama"`, arguments are objects and a result has `tool_name`. */
export interface ChatMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: Content | null;
  tool_calls?: readonly {
    id?: string;
    type?: "function";
    function: { name: string; arguments: string | Record<string, unknown> };
  }[];
  tool_call_id?: string;
  tool_name?: string;
  /** A response's `thinkingBlocks`. Each server is sent only what it needs of them. */
  thinking_blocks?: readonly object[];
}

export interface Usage {
  /** The whole prompt, cache reads and writes included. */
  promptTokens: number;
  completionTokens: number;
}

export type Loss = Open<"swallowed-call" | "malformed-call" | "ignored-tool-choice">;

/** What a client may add to a response. */
export interface ResponseDetails {
  /** In OpenAI's words, such as `"stop"` or `"length"`. */
  finishReason?: string;
  usage?: Usage;
  reasoning?: string;
  /** Text beside the calls that is not taken for reasoning. */
  text?: string;
  /** What the server lost or ignored without an error. The runner retries these. */
  loss?: Loss;
  /** The server took the schema that was sent as `constraint`, and the reply does not show that it was ignored. */
  constrained?: boolean;
  /** Signed or hidden reasoning, which the server may want back with the calls. */
  thinkingBlocks?: readonly object[];
}

/** A call before any check. Arguments that are no sound JSON object stay text. */
export type ReceivedCall = Omit<ToolCall, "args"> & { args: Record<string, unknown> | string };

export type LLMResponse = ({ content: string } | ReceivedCall[]) & ResponseDetails;

export type StreamChunk<Response = LLMResponse> =
  | { type: "text_delta" | "tool_call_delta" | "retry"; content: string; response?: undefined }
  | { type: "final"; content: string; response: Response };

/** What is unset is not sent. */
export interface Sampling {
  temperature?: number;
  topP?: number;
  topK?: number;
  minP?: number;
  repeatPenalty?: number;
  presencePenalty?: number;
  frequencyPenalty?: number;
  seed?: number;
  maxTokens?: number;
  stop?: string | readonly string[];
  chatTemplateKwargs?: Record<string, unknown>;
  /** `"any"` is Anthropic's name for `"required"`. */
  toolChoice?: "auto" | "none" | "required" | "any" | { name: string };
  /** Ollama's switch for thinking. */
  think?: boolean | "low" | "medium" | "high";
  /** Anthropic's, such as `{ type: "enabled", budget_tokens: 2048 }`. */
  thinking?: Record<string, unknown>;
  /** Members to set in the request's body as they are. A `null` takes one of llmend's own away. */
  extraBody?: Record<string, unknown>;
}

/** The servers' own spellings, which mean the same. */
export interface WireSampling {
  top_p?: number;
  top_k?: number;
  min_p?: number;
  repeat_penalty?: number;
  presence_penalty?: number;
  frequency_penalty?: number;
  max_tokens?: number;
  chat_template_kwargs?: Record<string, unknown>;
}

/** What a reply is held to, if the backend can: a call to one of some tools, or a JSON Schema given as text. */
export type Constraint = { tools: readonly string[] } | { schema: string };

export interface SendOptions extends Sampling, WireSampling {
  tools?: readonly Tool[];
  signal?: AbortSignal;
  constraint?: Constraint;
}

/** What the runner needs of a model. `Response` may also be LangChain's `AIMessage`. */
export interface LLMClient<Response = LLMResponse> {
  /** Default `"openai"`. */
  readonly apiFormat?: "openai" | "ollama";
  readonly model?: string;
  send(messages: readonly ChatMessage[], options?: SendOptions): Promise<Response>;
  sendStream?(messages: readonly ChatMessage[], options?: SendOptions): AsyncIterable<StreamChunk<Response>>;
  /** In tokens, or `null` if it is not known. */
  getContextLength?(options?: { signal?: AbortSignal }): Promise<number | null>;
  close?(): void | Promise<void>;
}

/** A client as the runner takes it. */
export type GivenClient = LLMClient<LLMResponse | LangChainResponse>;

/** What `createClient` returns. */
export interface Client extends Required<Omit<LLMClient, "model">> {
  readonly backend: BackendName;
  /** The option of that name, or what the server has called its model. */
  readonly model: string | undefined;
  /** How many calls have been rescued from llama.cpp's errors. */
  readonly rescuedToolCalls: number;
}

export interface ClientOptions extends Sampling, WireSampling {
  backend: BackendName;
  /** A final `/v1` is optional. Every backend but `openai` has a default. */
  baseUrl?: string;
  /** Needed for `ollama`, `anthropic` and `openai`. */
  model?: string;
  apiKey?: string;
  /** `"prompt"` describes the tools in the first message, for a template that has none. Default `"native"`. */
  capability?: "native" | "prompt";
  headers?: Record<string, string>;
  /** How many seconds the server may stay silent. Default 300, and 120 for `openai`. */
  timeout?: number;
  /** Called with a URL and an init object. */
  fetch?: (url: string, init: RequestInit) => Promise<Response> | Response;
  /** The context window in tokens, in place of asking the server. Ollama gets it as `num_ctx`. */
  contextLength?: number;
  /** llama-server's slot. */
  slotId?: number;
  /** Marks the system prompt and the last tool for Anthropic's cache. */
  promptCaching?: boolean;
}
