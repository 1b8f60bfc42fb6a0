// The options of `generateObject` and `streamObject`, checked before any model call.
import { SIGNAL } from "../abort.js";
import { checkIsObject, checkOptions, limit, ofType, type Rule, rules } from "../arguments.js";
import type { ChatMessage, Content, GivenClient } from "../client/types.js";
import { textOf } from "../guardrails/protocols/given.js";
import { wellFormedJson } from "../guardrails/values.js";
import { Job } from "../repair/job.js";
import { RULES as REPAIR_RULES } from "../repair/options.js";
import type { Options } from "../repair/types.js";
import { schemaForModel } from "../schema/for-model.js";
import type { Schema } from "../schema/types.js";
import { isContent } from "./messages.js";
import { CLIENT } from "./options.js";

interface Asking {
  client: GivenClient;
  /** Instructions for the model. They go before a system message in `messages`, and before the schema. */
  system?: string;
  /** How many more times to ask. Default 3. */
  maxRetries?: number;
  /** Force the first reply to match the schema, if the backend can. Default: `constrainRetries`, or else `true`. */
  constrain?: boolean;
  /** Force retries to match the schema, if the backend can. Default: `constrain`, or else `true`. */
  constrainRetries?: boolean;
  signal?: AbortSignal;
}

/** Repair's own options apply too. By default a reply that would lose data is refused, and the model is asked again. */
export type GenerateObjectOptions<S extends Schema = Schema> = Asking &
  Omit<Options, "finishReason"> & { schema: S } & (
    | { prompt: Content; messages?: undefined }
    | { messages: readonly ChatMessage[]; prompt?: undefined }
  );

const OWN_RULES = rules<Asking & Record<"schema" | "prompt" | "messages", unknown>>({
  client: CLIENT,
  // `Job` says what is wrong with a schema.
  schema: ["a schema", () => true],
  prompt: ["a string or a list of parts", isContent],
  messages: ["a list of at least one message", (value) => Array.isArray(value) && value.length > 0],
  system: ofType("string"),
  maxRetries: limit(0),
  constrain: ofType("boolean"),
  constrainRetries: ofType("boolean"),
  signal: SIGNAL,
});
const RULES = new Map<string, Rule>([...OWN_RULES, ...REPAIR_RULES].filter(([name]) => name !== "finishReason"));

export type ObjectRequest = ReturnType<typeof objectRequest>;

export function objectRequest(options: GenerateObjectOptions) {
  checkIsObject(options);
  if ("finishReason" in options) throw new TypeError("`finishReason` is not an option here: each reply has its own");
  checkOptions({ ...options, client: options.client ?? null }, RULES);
  const { client, schema, prompt, messages, system, maxRetries, constrain, constrainRetries, signal, ...repair } =
    options;
  if ((prompt === undefined) === (messages === undefined)) throw new TypeError("Pass either `prompt` or `messages`");
  if (schema === undefined) throw new TypeError("`schema` is required");
  new Job(schema, "", repair).ask();

  const jsonSchema = wellFormedJson(repair.jsonSchema ?? schemaForModel(schema));
  return {
    client,
    schema,
    jsonSchema,
    messages: withInstructions(messages ?? [{ role: "user", content: prompt ?? "" }], system, jsonSchema),
    maxRetries: maxRetries ?? 3,
    constrain: constrain ?? constrainRetries ?? true,
    constrainRetries: constrainRetries ?? constrain ?? true,
    signal,
    repair,
  };
}

/** Merges the instructions and the schema into one system message, since many chat templates allow only one. */
function withInstructions(
  messages: readonly ChatMessage[],
  system: string | undefined,
  jsonSchema: string,
): ChatMessage[] {
  const given = messages[0]?.role === "system" ? messages[0] : undefined;
  const format = `Reply with one JSON value and nothing else. It has to satisfy this JSON Schema:\n${jsonSchema}`;
  const content = [system, textOf(given?.content), format].filter(Boolean).join("\n\n");
  return [{ ...given, role: "system", content }, ...messages.slice(given ? 1 : 0)];
}
