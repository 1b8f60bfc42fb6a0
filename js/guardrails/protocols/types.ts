// The SDKs' messages, described rather than imported.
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

/** Those that are answered in OpenAI's protocol. */
export type PlainOrOpenAIResponse = string | null | TextResponse | readonly GivenCall[] | OpenAIResponse;

export type ModelResponse = PlainOrOpenAIResponse | AnthropicResponse;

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
