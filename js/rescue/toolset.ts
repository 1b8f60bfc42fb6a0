import { show } from "../arguments.js";
import { member } from "../member.js";
import { explain } from "../repair/explain.js";
import { adaptSchema, type Validator } from "../schema/adapt.js";
import { validatorFor } from "../schema/early-refusal.js";
import type { FieldError } from "../schema/types.js";
import { AsyncSchemaError, formatPath, MAX_FIELD_ERRORS, type Path, type Verdict } from "../schema/verdict.js";
import type { ReadCall } from "../wasm/protocol.js";
import { parseRevived } from "../wasm/revive.js";
import { flatTool } from "./flat-tool.js";

export interface KnownTool {
  /** The tool's JSON Schema, or the one derived from its Zod or other library schema. */
  json: string;
  validator?: Validator;
  /** The tool's prerequisites as the caller gave them, not yet checked. */
  prerequisites: unknown;
  /** LangChain runs the schema again, so its tools get untransformed arguments, or a transform would apply twice. */
  isLangChain: boolean;
}

type WrittenCall = Pick<ReadCall, "tool" | "args"> & { isMisfit?: boolean };

export type CheckedArguments = { args: Record<string, unknown> } | { fieldErrors: FieldError[] };

/** The caller's tools, in any of their forms, split into what Rust reads and what only JavaScript can run. */
export class Toolset {
  readonly byName = new Map<string, KnownTool>();
  /** All the tools as JSON. Rust also uses this text as the key of its cache of compiled tools. */
  readonly json: string;

  constructor(tools: unknown, option = "tools") {
    if (!Array.isArray(tools)) throw new TypeError(`\`${option}\` must be a list, not ${show(tools)}`);
    this.json = `[${Array.from(tools, (tool, index) => this.#add(tool, `${option}[${index}]`)).join(",")}]`;
  }

  #add(tool: unknown, place: string): string {
    const { name, parameters, prerequisites, isLangChain } = flatTool(tool);
    if (typeof name !== "string" || name === "")
      throw new TypeError(`\`${place}\` must be a name, or a tool that has one`);
    if (this.byName.has(name)) throw new TypeError(`\`${place}\` repeats the name ${show(name)}`);

    const { json = "null", validator } = parameters === undefined || parameters === null ? {} : adapt(parameters, name);
    this.byName.set(name, { json, validator, prerequisites, isLangChain });
    return `{"name":${JSON.stringify(name)},"isGuide":${validator !== undefined},"schema":${json}}`;
  }

  /** Runs the tool's own validator on a call that Rust has accepted. `value` is the call's parsed arguments. */
  check(call: WrittenCall, value: unknown): CheckedArguments {
    const { tool, args } = call;
    try {
      return this.#argumentsIn(this.#validatorOf(call)?.validate(value) ?? { value }, tool, args, value);
    } catch (error) {
      if (!(error instanceof AsyncSchemaError)) return thrownBySchema(error);
      throw new TypeError(`the tool ${show(tool)} cannot be used here: its schema is async`);
    }
  }

  async checkAsync(call: ReadCall) {
    const { tool, args, revived } = call;
    const [value, validator] = [parseRevived(args, revived), this.#validatorOf(call)];
    const argumentsIn = (verdict: Verdict) => this.#argumentsIn(verdict, tool, args, value);
    return validator ? validator.validateAsync(value).then(argumentsIn, thrownBySchema) : argumentsIn({ value });
  }

  #validatorOf({ tool, args, isMisfit }: WrittenCall): Validator | undefined {
    const validator = this.byName.get(tool)?.validator;
    return validator && validatorFor(validator, args, isMisfit);
  }

  #argumentsIn(verdict: Verdict, tool: string, args: string, input: unknown): CheckedArguments {
    if ("objections" in verdict) {
      return { fieldErrors: explain(args, this.byName.get(tool)?.json ?? "true", verdict.objections) };
    }
    const value = this.byName.get(tool)?.isLangChain ? input : verdict.value;
    if (!verdict.unused) return { args: value as Record<string, unknown> };
    // The validator dropped part of the arguments. Reject the call rather than run the tool on the rest.
    const objection = (path: Path) => ({
      path: formatPath(path),
      message: `is not an allowed ${typeof path.at(-1) === "number" ? "item" : "key"}`,
    });
    return { fieldErrors: verdict.unused.split("\n", MAX_FIELD_ERRORS).map((line) => objection(JSON.parse(line))) };
  }
}

/** Turns a validator's exception into an error for the model. A refinement such as `new URL(text)` may throw. */
function thrownBySchema(error: unknown): CheckedArguments {
  return { fieldErrors: [{ path: "", message: `could not be checked: ${member(error, "message") ?? show(error)}` }] };
}

function adapt(parameters: unknown, name: string): { json?: string; validator?: Validator } {
  try {
    return adaptSchema(parameters);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new TypeError(`the tool ${show(name)} cannot be used: ${error.message}`, { cause: error });
  }
}
