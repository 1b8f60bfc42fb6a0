import { isObject } from "../arguments.js";
import { member } from "../member.js";
import type { LangChainTool } from "./types.js";

const NEAR_MISSES = {
  parameters: /^(params?|parameters?|(json_?|input_?)?schema|arg(ument)?s(_?schema)?)$/i,
  prerequisites: /^prereq/i,
};

/** The hidden member that marks a `ToolSpec` that was made from a LangChain tool. */
export const FROM_LANGCHAIN = "~langChain";

type Parts = Record<"name" | "description" | "parameters" | "prerequisites", unknown> & { isLangChain: boolean };

export function isLangChainTool(tool: unknown): tool is LangChainTool {
  return isObject(tool) && "schema" in tool && ("lc_namespace" in tool || "lc_kwargs" in tool);
}

/** Extracts the parts of a tool in any supported form. It does not check their values. */
export function flatTool(tool: unknown): Parts {
  if (isLangChainTool(tool)) {
    const { name, description, schema: parameters, prerequisites } = tool;
    refuseNearMiss(tool, "prerequisites", prerequisites);
    return { name, description, parameters, prerequisites, isLangChain: true };
  }
  const flat = typeof tool === "string" ? { name: tool } : (member(tool, "function") ?? member(tool, "spec") ?? tool);
  const parameters = member(flat, "parameters") ?? member(flat, "input_schema") ?? member(flat, "inputSchema");
  const prerequisites = member(tool, "prerequisites") ?? member(flat, "prerequisites");
  for (const holder of [tool, flat]) {
    refuseNearMiss(holder, "parameters", parameters);
    refuseNearMiss(holder, "prerequisites", prerequisites);
  }
  const isLangChain = member(flat, FROM_LANGCHAIN) === true;
  return {
    name: member(flat, "name"),
    description: member(flat, "description"),
    parameters,
    prerequisites,
    isLangChain,
  };
}

/**
 * Throws if a part is missing but a similar key is there, such as `params` for `parameters`. Other unknown keys are
 * allowed, but ignoring this one would silently leave the tool unchecked.
 */
export function refuseNearMiss(holder: unknown, part: keyof typeof NEAR_MISSES, given: unknown): void {
  if ((given !== undefined && given !== null) || !isObject(holder)) return;
  const key = Object.keys(holder).find((key) => NEAR_MISSES[part].test(key) && holder[key]);
  if (key) throw new TypeError(`\`${key}\` is not read here. A tool has \`${part}\` beside its \`name\``);
}
