// LangChain's tools and messages, as the runner uses them.
import { isObject, show } from "../arguments.js";
import type { LLMResponse } from "../client/types.js";
import { stringAt } from "../guardrails/protocols/given.js";
import { isLangChainMessage } from "../guardrails/protocols/langchain.js";
import { objectsIn } from "../guardrails/protocols/langchain-calls.js";
import type { LangChainResponse } from "../guardrails/protocols/types.js";
import type { LangChainTool } from "../rescue/types.js";
import { langChainEnding } from "../stream/protocols.js";

export function callableOf(tool: LangChainTool): (args: unknown, context: { signal: AbortSignal }) => Promise<unknown> {
  if (typeof tool.invoke !== "function") {
    throw new TypeError(
      `the tool ${show(tool.name)} has lost its \`invoke\`. To copy it, write { ...new ToolDef(tool) }`,
    );
  }
  // Given an id, LangChain returns a ToolMessage. That keeps an artifact, but turns any other value into text.
  const id = tool.responseFormat === "content_and_artifact" ? tool.name : undefined;
  return (args, { signal }) => tool.invoke({ type: "tool_call", name: tool.name, args, id } as never, { signal });
}

/** Adds the finish reason, usage and thinking blocks that the runner reads to a LangChain `AIMessage`. */
export function withDetails(response: LLMResponse | LangChainResponse): LLMResponse {
  if (!isLangChainMessage(response)) return response as LLMResponse;
  const { usage_metadata: counts, content } = response as Record<string, unknown>;
  const usage = isObject(counts) && { promptTokens: counts.input_tokens, completionTokens: counts.output_tokens };
  const signed = objectsIn(content).filter(({ type, signature }) => signature || type === "redacted_thinking");
  return {
    ...response,
    finishReason: stringAt(langChainEnding(response).reason),
    ...(usage && { usage }),
    ...(signed.length > 0 && { thinkingBlocks: signed }),
  } as LLMResponse;
}
