import type { LangChainResponse } from "../guardrails/protocols/types.js";
import type { ToolCall } from "../guardrails/types.js";
import type { Open } from "../repair/types.js";
import type { Tool } from "../rescue/types.js";

export type BackendName = "llamaserver" | "ollama" | "llamafile" | "vllm" | "anthropic" | "openai";

/** A part of a message, in OpenAI's format whatever the backend. An image's `url` may be a `data:` URL. */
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
  /** The `thinkingBlocks` of an earlier response. Each server is sent only the parts that it needs. */
  thinking_blocks?: readonly object[];
}

export interface Usage {
  /** The tokens of the whole prompt, including those read from or written to a cache. */
  promptTokens: number;
  completionTokens: number;
}

export type Loss = Open<"swallowed-call" | "malformed-call" | "ignored-tool-choice">;

/** What a client may add to a response. */
export interface ResponseDetails {
  /** Why the model stopped, in OpenAI's terms, such as `"stop"` or `"length"`. */
  finishReason?: string;
  usage?: Usage;
  reasoning?: string;
  /** Text that came with the calls, other than reasoning. */
  text?: string;
  /** Set if the server dropped a call or ignored `toolChoice` without an error. The runner then retries. */
  loss?: Loss;
  /** Whether the server accepted the schema in `constraint`, with no sign in the reply that it was ignored. */
  constrained?: boolean;
  /** Signed or hidden reasoning, which the server may want back with the calls. */
  thinkingBlocks?: readonly object[];
}

/** A call that has not been checked against its tool. Arguments that are not a valid JSON object stay as text. */
export type ReceivedCall = Omit<ToolCall, "args"> & { args: Record<string, unknown> | string };

export type LLMResponse = ({ content: string } | ReceivedCall[]) & ResponseDetails;

export type StreamChunk<Response = LLMResponse> =
  | { type: "text_delta" | "tool_call_delta" | "retry"; content: string; response?: undefined }
  | { type: "final"; content: string; response: Response };

/** Sampling settings. One that is not set is not sent, so the server's default applies. */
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
  /** Anthropic's setting for thinking, such as `{ type: "enabled", budget_tokens: 2048 }`. */
  thinking?: Record<string, unknown>;
  /** Fields to add to the request's body unchanged. A `null` removes a field that llmend would send. */
  extraBody?: Record<string, unknown>;
}

/** The same settings in the snake_case that the servers use. Either spelling works. */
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

/** What the backend should force a reply to be, if it can: a call to one of these tools, or JSON that fits a schema. */
export type Constraint = { tools: readonly string[] } | { schema: string };

export interface SendOptions extends Sampling, WireSampling {
  tools?: readonly Tool[];
  signal?: AbortSignal;
  constraint?: Constraint;
}

/** What the runner needs of a model. `Response` may also be LangChain's `AIMessage`. */
export interface LLMClient<Response = LLMResponse> {
  /** The format in which the client wants its messages. Default `"openai"`. */
  readonly apiFormat?: "openai" | "ollama";
  readonly model?: string;
  send(messages: readonly ChatMessage[], options?: SendOptions): Promise<Response>;
  sendStream?(messages: readonly ChatMessage[], options?: SendOptions): AsyncIterable<StreamChunk<Response>>;
  /** Returns the context window in tokens, or `null` if it is not known. */
  getContextLength?(options?: { signal?: AbortSignal }): Promise<number | null>;
  close?(): void | Promise<void>;
}

/** Any client that the runner accepts: llmend's, your own, or one that returns LangChain messages. */
export type GivenClient = LLMClient<LLMResponse | LangChainResponse>;

/** What `createClient` returns. */
export interface Client extends Required<Omit<LLMClient, "model">> {
  readonly backend: BackendName;
  /** The `model` option, or else the name that the server has reported. */
  readonly model: string | undefined;
  /** How many calls were recovered from llama.cpp's error messages, which quote the output that it could not parse. */
  readonly rescuedToolCalls: number;
}

export interface ClientOptions extends Sampling, WireSampling {
  backend: BackendName;
  /** The server's URL. A final `/v1` is optional. Every backend except `openai` has a default. */
  baseUrl?: string;
  /** Needed for `ollama`, `anthropic` and `openai`. */
  model?: string;
  apiKey?: string;
  /** `"prompt"` describes the tools in the first message, for a chat template without tools. Default `"native"`. */
  capability?: "native" | "prompt";
  headers?: Record<string, string>;
  /** How many seconds the server may stay silent. Default 300, and 120 for `openai`. */
  timeout?: number;
  /** Replaces the global `fetch`. It is called with a URL and an init object. */
  fetch?: (url: string, init: RequestInit) => Promise<Response> | Response;
  /** The context window in tokens, so that the server need not be asked. Ollama gets it as `num_ctx`. */
  contextLength?: number;
  /** The llama-server slot to run requests in. */
  slotId?: number;
  /** Marks the system prompt and the last tool for Anthropic's cache. */
  promptCaching?: boolean;
}
