// A recorded reply and what its request asked for, as the playground takes them.
import { drive } from "../../client/drive.js";
import { configOf } from "../../client/options.js";
import type { BackendName } from "../../client/types.js";
import { member } from "../../member.js";
import { DEFAULT_STRATEGIES, FINISH_REASONS, type Workspace } from "../../playground/workspace.js";
import type { ProxyRecord, RecordedReply } from "../../proxy/record/types.js";
import { asChatRequest } from "./rerun.js";

export interface ModelReply {
  text: string;
  /** Those that the server parsed, with their arguments as they came. */
  calls: { name: string; arguments: string }[];
  finishReason?: string;
}

const CHAT_ROUTE = /\/(chat\/completions|messages|api\/chat)$/;

/** The tools and the JSON Schema of a request. */
export async function demandOf(record: ProxyRecord) {
  const chat = await asChatRequest(record);
  const tools = member(chat, "tools");
  return {
    tools: Array.isArray(tools) ? tools : [],
    schema: member(chat, "response_format", "json_schema", "schema"),
  };
}

type Demand = Awaited<ReturnType<typeof demandOf>>;

/** What the model wrote, for each time that it did. A probe or a refusal is no reply. */
export async function modelReplies({ replies, options }: ProxyRecord, demand: Demand): Promise<ModelReply[]> {
  const chats = replies.filter(({ route, status }) => CHAT_ROUTE.test(route) && status !== undefined);
  const read = await Promise.all(chats.map((reply) => modelReply(reply, options.backend ?? "openai", demand)));
  return read.filter((reply) => reply !== undefined);
}

/** A client reads it, since that knows each protocol, and the errors in which a server quotes a faulty call. */
async function modelReply(recorded: RecordedReply, backend: BackendName, { tools }: Demand) {
  const isOllamasOwn = recorded.route.endsWith("/api/chat");
  const spoken = backend === "ollama" && !isOllamasOwn ? "openai" : backend;
  const config = {
    ...configOf({ backend: spoken, baseUrl: "http://replay.invalid", model: "any" }),
    transportRetries: 0,
  };
  const fetch = (url: string) =>
    CHAT_ROUTE.test(url)
      ? { status: recorded.status ?? 0, headers: new Headers(), body: new Blob([recorded.body]).stream() }
      : new Response(null, { status: 404 });
  const chat = JSON.stringify({ messages: [{ role: "user", content: "?" }], tools });
  // As a stream, even a whole reply gives its text untouched.
  const call = drive({ config, known: {}, chat, isStreamed: true, fetch, signal: new AbortController().signal });
  let streamed = "";
  let step = await call.next();
  for (; !step.done; step = await call.next()) if (step.value.type === "text_delta") streamed += step.value.content;
  const { reply, source, calls = [] } = step.value.reply ?? {};
  if (!reply) return streamed ? { text: streamed, calls: [] } : undefined;
  const { quoted, finishReason } = source ?? reply;
  const natives = source?.calls ?? calls.map(({ tool, args }) => ({ name: tool, arguments: args }));
  return { text: streamed + (quoted ?? ""), calls: natives, finishReason };
}

/** The playground reads only text, so a call that the server parsed is written out in Hermes's markup. */
export function workspaceOf({ text, calls, ...reply }: ModelReply, { tools, schema }: Demand): Workspace {
  const written = calls.map((call) => `{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments || "{}"}}`);
  const output = [text, ...written.map((call) => `<tool_call>\n${call}\n</tool_call>`)].filter(Boolean).join("\n");
  const reason = reply.finishReason === "tool_calls" ? "stop" : reply.finishReason;
  const input = { text: output, finishReason: FINISH_REASONS.find((known) => known === reason) ?? "" };
  return {
    view: tools.length > 0 && (calls.length > 0 || schema === undefined) ? "tools" : "repair",
    repair: {
      ...input,
      schema: JSON.stringify(schema, null, 2) ?? "",
      strategies: DEFAULT_STRATEGIES,
      maxRisk: "lossy",
    },
    tools: { ...input, tools: JSON.stringify(tools, null, 2), terminalTool: "", requiredSteps: [] },
  };
}
