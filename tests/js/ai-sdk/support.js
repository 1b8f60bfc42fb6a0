import * as ai6 from "ai";
import * as ai7 from "ai7";

export const SDKS = [
  ["ai 6", ai6, "v3"],
  ["ai 7", ai7, "v4"],
];

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** A reply is text, or `{ text?, input?, finish? }`, where `input` is that of a native call to `forecast`. */
export function scripted(specificationVersion, replies, cut) {
  const prompts = [];
  const next = ({ prompt }) => {
    prompts.push(prompt);
    const reply = replies[prompts.length - 1];
    const { text, input, finish = input ? "tool-calls" : "stop" } = typeof reply === "string" ? { text: reply } : reply;
    const calls = input ? [{ type: "tool-call", toolCallId: "native", toolName: "forecast", input }] : [];
    return { text, calls, ending: { finishReason: { unified: finish, raw: finish }, usage } };
  };
  const doGenerate = async (params) => {
    const { text, calls, ending } = next(params);
    return { content: [...(text ? [{ type: "text", text }] : []), ...calls], warnings: [], ...ending };
  };
  const doStream = async (params) => {
    const { text, calls, ending } = next(params);
    const deltas = cut(text ?? "").map((delta) => ({ type: "text-delta", id: "t", delta }));
    const block = text ? [{ type: "text-start", id: "t" }, ...deltas, { type: "text-end", id: "t" }] : [];
    const parts = [{ type: "stream-start", warnings: [] }, ...block, ...calls, { type: "finish", ...ending }];
    return { stream: ReadableStream.from(parts) };
  };
  return { specificationVersion, provider: "mock", modelId: "mock", supportedUrls: {}, doGenerate, doStream, prompts };
}
