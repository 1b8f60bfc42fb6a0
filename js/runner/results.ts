// Runs a tool, and words its result or error for the model.
import { errorText, resultText } from "../guardrails/values.js";
import { member } from "../member.js";
import { flatTool } from "../rescue/flat-tool.js";
import type { Outcome } from "../wasm/protocol.js";
import { payloadOf, type Unwrapped, unwrap } from "./envelope.js";
import { ToolResolutionError } from "./errors.js";
import { NO_JSON_FORM, written } from "./parts.js";
import type { ToolDef } from "./tool.js";

export interface ToolResult {
  outcome: Outcome;
  /** What it returned or threw. */
  value: unknown;
  content: string;
}

export async function runTool(tool: ToolDef, args: unknown, signal: AbortSignal): Promise<ToolResult> {
  try {
    const value = await tool.callable(args as Record<string, unknown>, { signal });
    const { content, isError } = shown(value, tool);
    if (isError) throw new Error(content, { cause: value });
    return { outcome: "returned", value, content };
  } catch (error) {
    return error instanceof ToolResolutionError
      ? { outcome: "softError", value: error, content: `[ToolResolutionError] ${error.message}` }
      : { outcome: "hardError", value: error, content: `[ToolError] ${describeError(error)}` };
  }
}

function shown(value: unknown, tool: ToolDef): Unwrapped {
  try {
    return unwrap(value, flatTool(tool)) ?? { content: written(value), isError: false };
  } catch {
    // A getter threw, or the value is circular.
    return { content: NO_JSON_FORM, isError: false };
  }
}

/** Returns the text by which a repeated result is recognised, or `null` if the value cannot be compared. */
export function comparedText({ outcome, value }: ToolResult): string | null {
  if (outcome !== "returned") return errorText(value);
  try {
    return resultText(payloadOf(value), true) ?? null;
  } catch {
    // A getter threw.
    return null;
  }
}

export function describeError(error: unknown): string {
  const [name = "Error", message] = [member(error, "name"), member(error, "message")];
  return typeof message === "string" ? `${name}: ${message}` : written(error);
}
