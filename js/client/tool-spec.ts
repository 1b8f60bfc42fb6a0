import { checkIsObject, checkString, show } from "../arguments.js";
import { hidden, member } from "../member.js";
import { FROM_LANGCHAIN, flatTool, refuseNearMiss } from "../rescue/flat-tool.js";
import { Toolset } from "../rescue/toolset.js";
import { schemaForModel } from "../schema/for-model.js";
import type { JsonSchema, Schema } from "../schema/types.js";

const NO_PARAMETERS = { type: "object", properties: {} };

/** What a model is told of a tool. */
export class ToolSpec<S extends Schema = Schema> {
  readonly name: string;
  readonly description: string;
  readonly parameters: S;

  constructor(spec: { name: string; description?: string; parameters?: S }) {
    checkIsObject(spec);
    refuseNearMiss(spec, "parameters", spec.parameters);
    const { name, description = "", parameters = NO_PARAMETERS as S } = spec;
    if (typeof name !== "string" || name === "") throw new TypeError(`\`name\` must be a name, not ${show(name)}`);
    checkString("description", description);
    this.name = name;
    this.description = description;
    this.parameters = parameters;
    // Building a toolset throws if `parameters` is not a schema.
    new Toolset([this]);
  }

  static fromJsonSchema(name: string, description: string, schema: JsonSchema): ToolSpec {
    return new ToolSpec({ name, description, parameters: schema });
  }

  /** Returns the parameters as a JSON Schema. One that was given as a JSON Schema is returned unchanged. */
  getJsonSchema(): JsonSchema {
    return schemaForModel(this.parameters);
  }
}

/** Makes a `ToolSpec` from a tool in any supported form. */
export function specOf(tool: unknown): ToolSpec {
  const { name, description, parameters, isLangChain } = flatTool(tool);
  const spec = member(tool, "spec") ?? tool;
  if (spec instanceof ToolSpec) return spec;
  const made = new ToolSpec({ name, description: description ?? "", parameters: parameters ?? undefined } as ToolSpec);
  if (isLangChain) hidden(made, FROM_LANGCHAIN, true);
  return made;
}
