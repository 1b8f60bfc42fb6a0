// MCP's client and LangChain's tools and messages go in, and `messages` goes back to LangChain, with no cast.
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { AIMessage, AIMessageChunk, BaseMessageLike } from "@langchain/core/messages";
import { DynamicTool, type StructuredTool, type StructuredToolInterface, tool } from "@langchain/core/tools";
import type { Client } from "@modelcontextprotocol/client";
import { Guardrails, ResponseValidator, rescueToolCalls } from "llmend";
import { createClient, generateObject, mcpTools, respondTool, ToolDef, Workflow, WorkflowRunner } from "llmend/runner";
import { z } from "zod";

declare const mcp: Client;
declare const subclass: StructuredTool;
declare const described: StructuredToolInterface;
const count = tool(({ text }) => text.length, { name: "count", schema: z.object({ text: z.string() }) });
const tools = [
  count,
  tool(() => "", { name: "json", schema: { type: "object" } }),
  new DynamicTool({ name: "echo", description: "Echoes", func: async (input) => input }),
  subclass,
  described,
];
const served = (await mcpTools(mcp, { timeout: 5 })).filter(({ annotations }) => annotations.readOnlyHint);
new Workflow({
  name: "mixed",
  tools: [
    ...tools,
    ...served.map((it) => ({ ...it, prerequisites: ["count"] })),
    { ...new ToolDef(count), prerequisites: [] },
  ],
  terminalTool: "count",
});
rescueToolCalls("", [...tools, ...served]);
await createClient({ backend: "ollama", model: "any" }).send([], { tools });

declare const message: AIMessage;
declare const chunk: AIMessageChunk;
declare const model: BaseChatModel;
const guard = new Guardrails({ tools, terminalTool: "count" });
const history: BaseMessageLike[] = [...guard.check(message).messages, ...guard.check(chunk).messages];
new ResponseValidator({ tools }).validate(await model.invoke(history));

const client = { send: () => model.invoke(history) };
new WorkflowRunner({ client });
await generateObject({ client, schema: z.string(), prompt: "Hi." });

export const said: string = await new WorkflowRunner({ client }).run(
  new Workflow({ name: "chat", tools: served }),
  "Hi.",
);
const mixed = new Workflow({ name: "own", tools: [...tools, ...served, respondTool()], terminalTool: "respond" });
export const responded: string = await new WorkflowRunner({ client }).run(mixed, "Hi.");
