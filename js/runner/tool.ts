import { checkIsObject, show } from "../arguments.js";
import { specOf, ToolSpec } from "../client/tool-spec.js";
import { member } from "../member.js";
import { isLangChainTool } from "../rescue/flat-tool.js";
import type { LangChainTool, Prerequisite } from "../rescue/types.js";
import type { Infer, Schema } from "../schema/types.js";
import { callableOf } from "./langchain.js";

/**
 * The type of a tool's arguments. TypeScript infers nothing from a plain JSON Schema, but they are always an object.
 */
type Args<S> = unknown extends Infer<S> ? Record<string, unknown> : Infer<S>;

interface Behaviour<S, Result> {
  /** Runs the tool, with arguments that satisfy `parameters`. `signal` is aborted when the run is cancelled. */
  callable(args: Args<S>, context: { signal: AbortSignal }): Result;
  prerequisites?: readonly Prerequisite[];
}

export interface FlatToolDef<S extends Schema = Schema, Result = unknown> extends Behaviour<S, Result> {
  name: string;
  description?: string;
  parameters?: S;
}

/** A tool's definition together with the function that runs it. */
export class ToolDef<S extends Schema = Schema, Result = unknown, Name extends string = string> {
  readonly spec: ToolSpec<S> & { readonly name: Name };
  readonly callable: Behaviour<S, Result>["callable"];
  readonly prerequisites: readonly Prerequisite[];

  constructor(definition: FlatToolDef<S, Result> | ({ spec: ToolSpec<S> } & Behaviour<S, Result>) | LangChainTool) {
    checkIsObject(definition);
    const { prerequisites = [] } = definition;
    const callable = isLangChainTool(definition) ? callableOf(definition) : member(definition, "callable");
    this.spec = specOf(definition) as typeof this.spec;
    if (typeof callable !== "function") {
      throw new TypeError(`\`callable\` of ${show(this.spec.name)} must be a function, not ${show(callable)}`);
    }
    this.callable = callable.bind(definition);
    this.prerequisites = prerequisites;
  }

  get name(): Name {
    return this.spec.name;
  }
}

/**
 * Defines a tool, with `args` typed from `parameters`.
 *
 * @example
 * tool({ name: "weather", parameters: z.object({ city: z.string() }), callable: ({ city }) => lookUp(city) });
 */
export function tool<S extends Schema = Schema, Result = unknown, const Name extends string = string>(
  definition: FlatToolDef<S, Result> & { name: Name },
): ToolDef<S, Result, Name> {
  return new ToolDef(definition);
}

export function respondSpec(): ToolSpec {
  return ToolSpec.fromJsonSchema("respond", "Say something to the user. Use it when no other tool is needed.", {
    type: "object",
    properties: { message: { type: "string", description: "What to say" } },
    required: ["message"],
  });
}

/** Makes a `respond` tool. Use it as the terminal tool, so that a model can chat while only ever making tool calls. */
export function respondTool(): ToolDef<Schema, string, "respond"> {
  return new ToolDef({ spec: respondSpec(), callable: ({ message }) => message as string });
}
