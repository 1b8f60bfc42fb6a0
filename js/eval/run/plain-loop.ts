// The baseline: the loop that one would write without llmend. It shows the model every error, repairs nothing, and ends
// when the model answers in prose.
import type { ChatMessage, LLMClient, ReceivedCall } from "../../client/types.js";
import { wellFormedJson } from "../../guardrails/values.js";
import { repairOutputAsync } from "../../repair/api.js";
import { ask } from "../../runner/ask.js";
import { MaxIterationsError, ToolCallError, ToolExecutionError } from "../../runner/errors.js";
import { runTool, type ToolResult } from "../../runner/results.js";
import type { WorkflowOf } from "../../runner/workflow.js";

interface LoopOptions {
  client: LLMClient;
  stream?: boolean;
  maxIterations: number;
  /** How many model calls have been made, a proxy's retries included. */
  iterations(): number;
  /** Whether a tool may throw without ending the run. */
  recovery: boolean;
  signal: AbortSignal;
}

const textOf = ({ args }: ReceivedCall) => (typeof args === "string" ? args : wellFormedJson(args));

export async function plainLoop(workflow: WorkflowOf<unknown>, userMessage: string, options: LoopOptions) {
  const { signal, maxIterations, iterations } = options;
  const tools = Object.values(workflow.tools).map(({ spec }) => spec);
  const messages: ChatMessage[] = [
    { role: "system", content: workflow.buildSystemPrompt() },
    { role: "user", content: userMessage },
  ];
  while (iterations() < maxIterations) {
    const reply = await ask(options, [...messages], { tools, signal });
    if (!Array.isArray(reply) || reply.length === 0) {
      const rawResponse = "content" in reply ? reply.content : "";
      throw new ToolCallError("The model answered without a tool call.", { rawResponse, attempts: 1 });
    }
    const calls = reply.map((call, index) => ({ ...call, id: `${messages.length}c${index}`.padStart(9, "0") }));
    // Servers refuse a history whose arguments are not JSON.
    const written = ({ id, tool: name, args }: (typeof calls)[number]) =>
      ({ id, type: "function", function: { name, arguments: typeof args === "string" ? {} : args } }) as const;
    messages.push({ role: "assistant", content: reply.text ?? "", tool_calls: calls.map(written) });

    let isFinished = false;
    for (const call of calls) {
      const { outcome, content, value } = await resultOf(workflow, call, signal);
      if (outcome === "hardError" && !options.recovery) {
        throw new ToolExecutionError(`${call.tool} failed: ${content}`, { toolName: call.tool, cause: value });
      }
      messages.push({ role: "tool", tool_call_id: call.id, content });
      if ([workflow.terminalTool].flat().includes(call.tool)) isFinished = outcome === "returned";
    }
    if (isFinished) return;
  }
  throw new MaxIterationsError({ iterations: iterations(), completedSteps: [], pendingSteps: [] });
}

async function resultOf({ tools }: WorkflowOf<unknown>, call: ReceivedCall, signal: AbortSignal): Promise<ToolResult> {
  const refused = (content: string): ToolResult => ({ outcome: "hardError", value: undefined, content });
  const tool = Object.hasOwn(tools, call.tool) ? tools[call.tool] : undefined;
  if (!tool) return refused(`[UnknownTool] The tools are ${Object.keys(tools).join(", ")}.`);
  // With `strategies: []`, the repair only validates.
  const schema = tool.spec.parameters ?? { type: "object" };
  const { success, data, errors, fieldErrors } = await repairOutputAsync({
    schema,
    input: textOf(call),
    strategies: [],
  });
  if (success) return runTool(tool, data, signal);
  const problems = fieldErrors?.map(({ path, message }) => `${path}: ${message}`).join("; ");
  return refused(`[ToolArgValidationError] ${problems || errors[0]?.message}`);
}
