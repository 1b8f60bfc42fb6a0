// A recorded reply and what its request asked for, as the playground takes them.

import { configOf } from "../client/options.js";
import type { BackendName } from "../client/types.js";
import { member } from "../member.js";
import { asChatRequest } from "../proxy/record/rerun.js";
import type { ProxyRecord, RecordedReply } from "../proxy/record/types.js";
import { type ModelReply, outputOf, readReply } from "./reply.js";
import { DEFAULT_STRATEGIES, type Workspace } from "./workspace.js";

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
  return (await readReply({ config, chat, fetch, signal: new AbortController().signal })).reply;
}

/** The reasoning is left out, since it often quotes the prompt, and `llmend replay --link` promises a link without that. */
export function workspaceOf(reply: ModelReply, { tools, schema }: Demand): Workspace {
  const input = outputOf(reply);
  return {
    view: tools.length > 0 && (reply.calls.length > 0 || schema === undefined) ? "tools" : "repair",
    repair: {
      ...input,
      schema: JSON.stringify(schema, null, 2) ?? "",
      strategies: DEFAULT_STRATEGIES,
      maxRisk: "lossy",
    },
    tools: { ...input, tools: JSON.stringify(tools, null, 2), terminalTool: "", requiredSteps: [] },
  };
}
