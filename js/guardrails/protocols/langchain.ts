import { isObject } from "../../arguments.js";
import { member } from "../../member.js";
import { langChainEnding } from "../../stream/protocols.js";
import type { GivenCall } from "../types.js";
import { withText } from "./anthropic.js";
import { type GivenReply, type HistoryTurn, stringAt, textOf } from "./given.js";
import { CALL_BLOCKS, callsOf, normalJson, objectsIn } from "./langchain-calls.js";

type Fields = Record<string, unknown>;

export function isLangChainMessage(message: unknown): message is Fields {
  return isObject(message) && (message.type === "ai" || "invalid_tool_calls" in message);
}

export function langChainReply(message: Fields): GivenReply {
  const { content } = message;
  const { refusal, reason } = langChainEnding(message);
  const blocks = objectsIn(content);
  const thoughts = blocks.flatMap((block) => stringAt(block, "thinking") || stringAt(block, "reasoning") || []);
  const calls = callsOf(message);
  return {
    protocol: member(message, "response_metadata", "model_provider") === "anthropic" ? "anthropic" : "openai",
    text: (stringAt(content) ?? textOf(blocks.filter(({ type }) => type === "text"))) || textOf(refusal),
    isRefusal: Boolean(refusal),
    reasoning: stringAt(message, "additional_kwargs", "reasoning_content") || thoughts.join("\n\n") || undefined,
    finishReason: stringAt(reason),
    calls,
    messages(turn, followUps) {
      const names = new Map(turn.calls.map(({ id, tool }) => [id, tool]));
      const answers = followUps.map((it) =>
        it.role === "tool"
          ? { role: "tool", tool_call_id: it.id, name: names.get(it.id), content: it.content, status: "error" }
          : it,
      );
      return [assistantTurn(message, calls, turn), ...answers];
    },
  };
}

/** Builds the turn for the history. It keeps provider fields such as signatures, but no unrepaired copy of a call. */
function assistantTurn(message: Fields, given: GivenCall[], turn: HistoryTurn): Fields {
  const { id, name, content, usage_metadata } = message;
  const originals = new Map(objectsIn(message.tool_calls).map((call) => [call.id, call]));
  const calls = turn.calls.map(({ tool, id, args }) => ({
    ...originals.get(id),
    type: "tool_call",
    id,
    name: tool,
    args: JSON.parse(args),
  }));
  const { tool_calls: _written, ...additional_kwargs } = { ...(message.additional_kwargs as Fields) };
  const response_metadata = { ...(message.response_metadata as Fields) };
  const isAsWritten = ({ tool, id, args }: GivenCall, at: number) =>
    tool === given[at]?.tool && id === given[at].id && normalJson(args) === normalJson(given[at].args);
  // For OpenAI's Responses API, LangChain sends `output` in place of the content and the calls, if it is there.
  if (turn.text !== undefined || !turn.calls.every(isAsWritten)) delete response_metadata.output;
  return {
    role: "assistant",
    content: Array.isArray(content) ? settled(objectsIn(content), calls, turn.text) : (turn.text ?? content),
    tool_calls: calls,
    ...{ id, name, additional_kwargs, response_metadata, usage_metadata },
  };
}

/** Writes the repaired text and calls into the blocks. LangChain adds a missing call's block from `tool_calls`. */
function settled(blocks: Fields[], calls: Fields[], text: string | undefined): Fields[] {
  const unplaced = new Map(calls.map((call) => [call.id, call]));
  return (text === undefined ? blocks : withText(blocks, text)).flatMap<Fields>((block) => {
    if (!CALL_BLOCKS.includes(block.type)) return block.type !== "text" || stringAt(block, "text")?.trim() ? block : [];
    const call = unplaced.get(block.id);
    unplaced.delete(block.id);
    if (!call) return [];
    return block.type === "tool_use" ? { ...block, name: call.name, input: call.args } : { ...block, ...call };
  });
}
