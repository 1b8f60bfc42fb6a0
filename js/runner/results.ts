// Running a tool, and what the model is told of it.
import { resultText } from "../guardrails/values.js";
import { member } from "../member.js";
import type { Outcome } from "../wasm/protocol.js";
import { ToolResolutionError } from "./errors.js";
import type { ToolDef } from "./tool.js";

export interface ToolResult {
  outcome: Outcome;
  /** What it returned or threw. */
  value: unknown;
  content: string;
}

export const NO_JSON_FORM = "[The tool succeeded, but its result cannot be written as JSON]";

export async function runTool(tool: ToolDef, args: unknown, signal: AbortSignal): Promise<ToolResult> {
  let value: unknown;
  try {
    value = await tool.callable(args as Record<string, unknown>, { signal });
  } catch (error) {
    return error instanceof ToolResolutionError
      ? { outcome: "softError", value: error, content: `[ToolResolutionError] ${error.message}` }
      : { outcome: "hardError", value: error, content: `[ToolError] ${describeError(error)}` };
  }
  return { outcome: "returned", value, content: written(value) };
}

export function describeError(error: unknown): string {
  const [name = "Error", message] = [member(error, "name"), member(error, "message")];
  return typeof message === "string" ? `${name}: ${message}` : written(error);
}

const written = (value: unknown) => resultText(value) ?? NO_JSON_FORM;
