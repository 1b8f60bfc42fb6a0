// The SDKs' messages and tools go in, and `messages` goes back to them, with no cast.
import type Anthropic from "@anthropic-ai/sdk";
import { Guardrails } from "llmend";
import type OpenAI from "openai";

declare const completion: OpenAI.ChatCompletion;
declare const openAITools: OpenAI.ChatCompletionTool[];
declare const openAIHistory: OpenAI.ChatCompletionMessageParam[];
const [{ message, finish_reason }] = completion.choices;
const result = new Guardrails({ tools: openAITools, terminalTool: "done" }).check(message, {
  finishReason: finish_reason,
});
openAIHistory.push(...result.messages);
if (result.action === "execute") result.toolCalls[0].id satisfies string;
if (result.action === "fatal") result.attempts satisfies number;

declare const reply: Anthropic.Message;
declare const anthropicTools: Anthropic.Tool[];
declare const anthropicHistory: Anthropic.MessageParam[];
anthropicHistory.push(...new Guardrails({ tools: anthropicTools, terminalTool: ["done"] }).check(reply).messages);

const turn = new Guardrails({ toolNames: ["search"] }).check("Hello");
export const answer: string | string[] | undefined = turn.action === "answer" ? turn.content : turn.forcedTools;
