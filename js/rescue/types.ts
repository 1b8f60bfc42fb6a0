import type { Edit, Open, TimeZone } from "../repair/types.js";
import type { FieldError, Schema } from "../schema/types.js";

/** A tool that must succeed first. With `matchArg`, it must have been called with the same value of that argument. */
export type Prerequisite = string | { tool: string; matchArg?: string };

interface FlatTool {
  name: string;
  description?: string | null;
  parameters?: Schema | null;
  /** Anthropic's name for `parameters`. */
  input_schema?: Schema;
  /** MCP's name for `parameters`. */
  inputSchema?: Schema;
  /** Tools that must succeed before this one. Guardrails checks them, and rescue ignores them. */
  prerequisites?: readonly Prerequisite[];
}

/** The SDKs' definitions have further fields, which llmend ignores. */
type Definition<Known> = Known | (Known & Record<string, unknown>);

/**
 * OpenAI's free-text tools and Anthropic's toolsets, which llmend does not support. They are in the type so that an
 * SDK's list of tools needs no cast. Passing one throws a `TypeError`.
 */
type Unsupported = { type: "custom"; custom: object } | { type: `${string}_toolset${string}` };

/** What LangChain's `tool()` makes, or an instance of one of its tool classes. */
export interface LangChainTool {
  lc_namespace: readonly string[];
  name: string;
  description?: string;
  schema: Schema;
  responseFormat?: string;
  invoke(input: never, config: { signal: AbortSignal }): Promise<unknown>;
  prerequisites?: readonly Prerequisite[];
}

/** A name, a flat definition, a runner's `ToolDef`, a LangChain tool, or an OpenAI or Anthropic tool definition. */
export type Tool =
  | string
  | LangChainTool
  | Definition<FlatTool>
  | Definition<{ type?: string; function: Definition<FlatTool>; prerequisites?: readonly Prerequisite[] }>
  | { spec: FlatTool; prerequisites?: readonly Prerequisite[] }
  | Unsupported;

export interface RescueOptions {
  /** The backend's finish reason, such as `"length"`. It is used only if the text does not show whether it was cut. */
  finishReason?: string | null;
  /** The backend's separate reasoning field. If the text is empty, a call that ends the reasoning is rescued. */
  reasoning?: string | null;
  /** The zone for a `Date` argument whose text has none. By default, such an argument is invalid. */
  timeZone?: TimeZone;
}

export interface RescuedCall<Args = Record<string, unknown>> {
  /** The tool's own name, however the model spelt it. */
  tool: string;
  args: Args;
  /** The call's id, if the model wrote one. */
  id?: string;
  dialect: string;
  edits: Edit[];
  /** The call's position in the text, from `start` up to `end`. */
  start: number;
  end: number;
}

export interface RejectedCall {
  tool?: string;
  reason: Open<"unknown-tool" | "invalid-arguments" | "truncated" | "malformed" | "too-large">;
  message: string;
  fieldErrors?: FieldError[];
  /** The call's position in the text, from `start` up to `end`. */
  start: number;
  end: number;
}

/** A whole call to a declared tool, which does not run because the model only talked about it. */
export interface MentionedCall {
  tool: string;
  reason: Open<
    "quoted" | "in-sentence" | "disowned" | "shown" | "withheld" | "question" | "retracted" | "in-reasoning"
  >;
  /** The reason as a sentence. */
  message: string;
  /** The call's position in the text, from `start` up to `end`. */
  start: number;
  end: number;
}

export interface RescueResult<Args = Record<string, unknown>> {
  /** The calls that are safe to run, in the order of the text. The list is empty if any call is rejected. */
  calls: RescuedCall<Args>[];
  rejected: RejectedCall[];
  /** The first hundred calls that the model only talked about. They stay in `content`, or in `reasoning`. */
  mentions: MentionedCall[];
  /** The text outside calls and reasoning. */
  content: string;
  reasoning?: string;
}
