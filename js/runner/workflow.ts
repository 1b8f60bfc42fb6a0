import { checkOptions, checkString, ofType, rules, show } from "../arguments.js";
import { NAMES, rulesOf, TERMINAL, terminalsOf } from "../guardrails/options.js";
import { Toolset } from "../rescue/toolset.js";
import type { LangChainTool, Prerequisite } from "../rescue/types.js";
import type { Schema } from "../schema/types.js";
import type { GivenRules } from "../wasm/protocol.js";
import { ToolDef } from "./tool.js";

/** A `ToolDef`, the plain object that one is made from, or a LangChain tool. */
export type GivenTool = LangChainTool | OwnTool;

type OwnTool = { prerequisites?: readonly Prerequisite[] } & {
  callable(args: Record<string, unknown>, context: { signal: AbortSignal }): unknown;
} & ({ spec: { name: string } } | { name: string; description?: string; parameters?: Schema });

/** The name of a terminal tool, or `undefined` if there may be none. */
type Ending = string | undefined;

export interface WorkflowOptions<Tool extends GivenTool = GivenTool, Terminal extends Ending = Ending> {
  name: string;
  description?: string;
  /** A list, or the tools by name. */
  tools: readonly Tool[] | Readonly<Record<string, Tool>>;
  /** Tools that must each succeed once, in any order, before a terminal call. */
  requiredSteps?: readonly string[];
  /** The tool or tools that end the run. With none, a plain text reply ends it once no step is pending. */
  terminalTool?: Terminal | readonly (Terminal & string)[];
  /** The system prompt. `{name}` is filled in from `promptVars`, and `{{` and `}}` stand for literal braces. */
  systemPromptTemplate?: string;
}

/** What the terminal tools return, as far as the compiler can tell. */
export type ResultOf<Tool, Terminal> = Terminal extends unknown
  ? [ReturnOf<Tool, Terminal>] extends [never]
    ? unknown
    : ReturnOf<Tool, Terminal>
  : never;

/**
 * What the tool `Name` returns. Names are unique, so tools whose names are not known statically (MCP's) are skipped.
 */
type ReturnOf<Tool, Name> = Tool extends { name: Name; callable(...args: never): infer Result }
  ? Awaited<Result>
  : never;

/** A run's result. With no terminal tool it is a string, or `unknown` if the tools' types are not known either. */
type RunResultOf<Tool, Terminal> = undefined extends Terminal
  ? GivenTool extends Tool
    ? unknown
    : string
  : ResultOf<Tool, Terminal>;

/** A workflow whose run resolves to `Result`. */
export type WorkflowOf<Result> = Omit<Workflow, "~result"> & { readonly "~result"?: Result };

const RULES = rules<WorkflowOptions>({
  name: ofType("string"),
  description: ofType("string"),
  tools: ["a list of tools, or the tools by name", (value) => typeof value === "object" && value !== null],
  requiredSteps: NAMES,
  terminalTool: TERMINAL,
  systemPromptTemplate: ofType("string"),
});
const PLACEHOLDER = /\{\{|\}\}|\{([\p{L}_][\p{L}\d_]*)\}/gu;

/** Tools, the steps that must succeed, and the tool that ends the run. It holds no state, so runs can share it. */
export class Workflow<Tool extends GivenTool = GivenTool, const Terminal extends Ending = Ending> {
  readonly name: string;
  readonly description: string;
  readonly tools: Readonly<Record<string, ToolDef>>;
  readonly requiredSteps: readonly string[];
  readonly terminalTool: Terminal | readonly (Terminal & string)[];
  readonly systemPromptTemplate?: string;
  /** Carries the type of the run's result. It does not exist at run time. */
  declare readonly "~result"?: RunResultOf<Tool, Terminal>;

  constructor(options: WorkflowOptions<Tool, Terminal>) {
    checkOptions(options, RULES);
    checkString("name", options.name);
    this.name = options.name;
    this.description = options.description ?? "";
    this.tools = byName(options.tools);
    this.requiredSteps = [...(options.requiredSteps ?? [])];
    this.terminalTool = options.terminalTool as this["terminalTool"];
    this.systemPromptTemplate = options.systemPromptTemplate;

    // Compile now, to throw early if the rules or a schema cannot be used.
    compile(this);
  }

  buildSystemPrompt(promptVars: Readonly<Record<string, unknown>> = {}): string {
    if (this.systemPromptTemplate === undefined) {
      const steps = this.requiredSteps.length > 0 ? `First call ${this.requiredSteps.join(", ")}. ` : "";
      const terminals = terminalsOf(this.terminalTool).join(" or ");
      const task = terminals
        ? `Use the tools to do what the user asks. ${steps}To finish, call ${terminals}.`
        : `Answer the user, with the help of the tools where you need them. ${steps}`;
      return `${this.description}\n\n${task}`.trim();
    }
    return this.systemPromptTemplate.replace(PLACEHOLDER, (braces, name?: string) => {
      if (name === undefined) return braces.charAt(0);
      if (Object.hasOwn(promptVars, name) && promptVars[name] !== undefined) return String(promptVars[name]);
      throw new TypeError(`\`promptVars\` has no ${show(name)}, which the system prompt needs`);
    });
  }
}

function byName(tools: WorkflowOptions["tools"] | undefined): Record<string, ToolDef> {
  if (tools === undefined) throw new TypeError("`tools` is required");
  const named = new Map<string, ToolDef>();
  for (const [key, given] of tools instanceof Map ? tools : Object.entries(tools)) {
    const tool = given instanceof ToolDef ? given : new ToolDef(given);
    if (!Array.isArray(tools) && key !== tool.name) {
      throw new TypeError(`\`tools\` has the tool ${show(tool.name)} under the key ${show(key)}`);
    }
    if (named.has(tool.name)) throw new TypeError(`\`tools\` repeats the name ${show(tool.name)}`);
    named.set(tool.name, tool);
  }
  return Object.fromEntries(named);
}

export function checkWorkflow(workflow: WorkflowOf<unknown>): void {
  if (typeof workflow?.buildSystemPrompt !== "function") {
    throw new TypeError(`\`workflow\` must be a Workflow, not ${show(workflow)}`);
  }
}

/** A workflow in the form that Rust reads. */
export function compile(workflow: WorkflowOf<unknown>): { toolset: Toolset; rules: GivenRules } {
  const { tools, requiredSteps, terminalTool } = workflow;
  const toolset = new Toolset(Object.values(tools));
  return { toolset, rules: rulesOf({ requiredSteps }, terminalsOf(terminalTool), toolset) };
}
