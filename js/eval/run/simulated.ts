// A backend that follows a scenario's solution, with faults at set rates. It speaks Chat Completions, so the client and
// the proxy are tested with it too.
import { randomLcg } from "d3-random";
import type { ChatMessage } from "../../client/types.js";
import type { SolutionStep } from "../scenarios/types.js";
import type { FaultRates } from "./types.js";

export const FAULTS = [
  "prose",
  "textCall",
  "malformedArguments",
  "unknownTool",
  "wrongArguments",
  "earlyFinish",
  "wrongAnswer",
] as const satisfies (keyof FaultRates)[];

/** Matches the start of a tool result that reports a failed or refused call. */
const REFUSED = /^\[(\w+Error|UnknownTool)\]/;

/** A `fetch` that plays the model for one run. */
export function simulatedModel(
  solution: readonly SolutionStep[],
  rates: FaultRates,
  windowTokens: number,
  seed: string,
) {
  // The seed is hashed, because neighbouring seeds would give similar first draws.
  const random = randomLcg([...seed].reduce((hash, it) => Math.imul(hash ^ it.charCodeAt(0), 0x9e3779b1) >>> 1, 1));
  let next = 0;
  /** Whether the last reply was the solution's next step, however it was written. */
  let hasTriedNext = false;

  function advanceAfter(last: ChatMessage | undefined): void {
    if (!hasTriedNext || last?.role !== "tool") return;
    const refusal = String(last.content).match(REFUSED)?.[1];
    const isAsPlanned = solution[next]?.throws ? refusal === "ToolError" : !refusal;
    if (isAsPlanned) next = Math.min(next + 1, solution.length - 1);
  }

  function reply(): object {
    // Draw a number for every fault, so that changing one fault's rate does not shift the draws of the others.
    const faults = new Set(FAULTS.filter((fault) => random() < (rates[fault] ?? 0)));
    const [step, last] = [solution[next], solution.at(-1)] as [SolutionStep, SolutionStep];
    hasTriedNext = false;
    if (faults.has("prose")) return { content: "Let me think about what to do here." };
    if (faults.has("unknownTool")) return nativeCall("consult_oracle", "{}");
    if (faults.has("earlyFinish") && next === 0 && step !== last) {
      return nativeCall(last.tool, JSON.stringify(last.mistake ?? last.args));
    }
    const mistake = faults.has(step === last ? "wrongAnswer" : "wrongArguments") ? step.mistake : undefined;
    hasTriedNext = !mistake;
    const json = JSON.stringify(mistake ?? step.args);
    const args = faults.has("malformedArguments") ? json.replace(/^\{"(\w+)"(.*)\}$/s, "{$1$2,}") : json;
    if (!faults.has("textCall")) return nativeCall(step.tool, args);
    return { content: `<tool_call>{"name": ${JSON.stringify(step.tool)}, "arguments": ${args}}</tool_call>` };
  }

  return async (url: string, init: RequestInit): Promise<Response> => {
    const request: { messages: ChatMessage[]; stream?: boolean } = await new Request(url, init).json();
    if (request.messages.reduce((sum, { content }) => sum + (content?.length ?? 0), 0) / 4 > windowTokens) {
      const error = { code: "context_length_exceeded", message: "The request exceeds the maximum context length." };
      return Response.json({ error }, { status: 400 });
    }
    advanceAfter(request.messages.at(-1));
    const message = { role: "assistant", ...reply() };
    const finish_reason = "tool_calls" in message ? "tool_calls" : "stop";
    if (!request.stream) return Response.json({ choices: [{ message, finish_reason }] });
    const events = `data: ${JSON.stringify({ choices: [{ delta: message, finish_reason }] })}\n\ndata: [DONE]\n\n`;
    return new Response(events, { headers: { "content-type": "text/event-stream" } });
  };
}

function nativeCall(name: string, args: string): object {
  return {
    content: null,
    tool_calls: [{ index: 0, id: "call", type: "function", function: { name, arguments: args } }],
  };
}
