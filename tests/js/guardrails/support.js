import { Guardrails } from "llmend";
import { object, string } from "../support.js";

export const tools = [
  { name: "search", parameters: object({ query: string }) },
  { name: "read", parameters: object({ path: string }) },
  { name: "edit", parameters: object({ path: string }), prerequisites: [{ tool: "read", matchArg: "path" }] },
  { name: "finish" },
];
export const options = { tools, requiredSteps: ["search"], terminalTool: "finish" };
export const guarded = (more) => new Guardrails({ ...options, ...more });

export const call = (tool, args = {}) => ({ tool, args });
export const PROSE = "I would search for that.";
export const GOOD = [call("search", { query: "x" })];
export const UNKNOWN = [call("browse")];
export const BAD_ARGUMENTS = [call("search", { query: { not: "text" } })];
export const PREMATURE = [call("finish")];
export const UNMET = [call("edit", { path: "a" })];

export const actions = (guard, responses) => responses.map((response) => guard.check(response).action);
export const times = (count, value) => Array(count).fill(value);
