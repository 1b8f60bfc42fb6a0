// The types of the SDKs' messages. They are declared here, so that llmend need not import the SDKs.
import type { GivenCall } from "../types.js";

export interface TextResponse {
  content: string | null;
}

export interface OpenAIResponse {
  role?: "assistant";
  content?: string | readonly { type: "text" | "refusal"; text?: string; refusal?: string }[] | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  tool_calls?: readonly object[] | null;
}

export type AnthropicResponse<Block = { type: string }> = { role?: "assistant"; content: readonly Block[] } & (
  | { type: "message" }
  | { stop_reason: string | null }
);

/** LangChain's `AIMessage`, or the `AIMessageChunk` that a stream's chunks add up to. */
export interface LangChainResponse {
  type: "ai";
  content: string | readonly object[];
  tool_calls?: readonly object[];
  invalid_tool_calls?: readonly object[];
}

/** The responses for which `check` returns history messages in OpenAI's format. */
export type PlainOrOpenAIResponse = string | null | TextResponse | readonly GivenCall[] | OpenAIResponse;

export type ModelResponse = PlainOrOpenAIResponse | AnthropicResponse | LangChainResponse;

export type OpenAIMessage =
  | {
      role: "assistant";
      content: string | null;
      tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
    }
  | { role: "user"; content: string }
  | { role: "tool"; tool_call_id: string; content: string };

/** `Block` is the type of the response's own blocks, which are handed back. */
export type AnthropicMessage<Block = never> =
  | {
      role: "assistant";
      content: (
        | Block
        | { type: "text"; text: string }
        | { type: "tool_use"; id: string; name: string; input: unknown }
      )[];
    }
  | { role: "user"; content: string | { type: "tool_result"; tool_use_id: string; content: string; is_error: true }[] };

/** Plain objects that LangChain takes wherever it takes a message: its `BaseMessageLike`. */
export type LangChainMessage =
  | {
      role: "assistant";
      content: string | { type: string; [field: string]: unknown }[];
      tool_calls: { type: "tool_call"; id: string; name: string; args: Record<string, unknown> }[];
    }
  | { role: "user"; content: string }
  | { role: "tool"; tool_call_id: string; name: string; content: string; status: "error" };
