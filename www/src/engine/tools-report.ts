// What rescue and Guardrails make of a reply, as the Tool calls view shows it.
import { Guardrails, type RescueResult, rescueToolCalls, type Tool } from "llmend";
import { guardArguments, type ToolsInput, toolNames } from "../../../js/playground/workspace.js";
import { flatTool } from "../../../js/rescue/flat-tool.js";
import type { ToolsReport } from "./protocol.js";
import { definition, riskiestFirst, shown } from "./reports.js";

/** llmend lists about this many edits of one call. */
const MOST_LISTED_EDITS = 10_000;

const hasAttempt = ({ calls, rejected }: RescueResult) => calls.length + rejected.length > 0;

export function toolsReport(input: ToolsInput): ToolsReport {
  const tools = definition(input.tools.trim(), "The list of tools") as Tool[];
  const names = toolNames(tools);
  const { options, response, checkOptions } = guardArguments(input, names);
  const rescue = (reasoning?: string) =>
    rescueToolCalls(input.text, tools, { ...checkOptions, timeZone: options.timeZone, reasoning });
  const result = rescue(input.reasoning);
  if (names.length === 0) throw new TypeError("The list of tools needs at least one tool.");

  const { calls, rejected, mentions, content, reasoning } = result;
  const withSchema = new Set(tools.map(flatTool).flatMap(({ name, parameters }) => (parameters ? [name] : [])));
  const { action, nudge, forcedTools = [] } = new Guardrails({ tools, ...options }).check(response, checkOptions);
  return {
    names,
    calls: calls.map(({ tool, dialect, args, start, end }) => ({
      ...{ tool, dialect, start, end },
      args: shown(args) ?? "",
      hasSchema: withSchema.has(tool),
    })),
    edits: riskiestFirst(calls.flatMap(({ edits }) => edits)),
    mayLackEdits: calls.some(({ edits }) => edits.length >= MOST_LISTED_EDITS),
    isInReasoning: Boolean(input.reasoning) && hasAttempt(result) && !hasAttempt(rescue()),
    ...{ rejected, mentions, content, reasoning, action, nudge, forcedTools },
  };
}
