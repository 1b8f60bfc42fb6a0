import { SIGNAL } from "../abort.js";
import { checkIsObject, checkOptions, limit, ofType, rules } from "../arguments.js";
import { replyBehind } from "../client/response.js";
import type { ChatMessage, Content, LLMClient } from "../client/types.js";
import { textOf } from "../guardrails/protocols/given.js";
import { readRequest } from "../guardrails/validation.js";
import { wellFormedJson } from "../guardrails/values.js";
import { retryPrompt } from "../repair/api.js";
import { runAsync } from "../repair/driver.js";
import { Job } from "../repair/job.js";
import type { Options, RepairResult } from "../repair/types.js";
import { schemaForModel } from "../schema/for-model.js";
import type { Infer, Schema } from "../schema/types.js";
import { withCore } from "../wasm/instance.js";
import type { Reading } from "../wasm/protocol.js";
import { ask } from "./ask.js";
import { isContent } from "./messages.js";
import { CLIENT } from "./options.js";

interface Asking {
  client: LLMClient;
  /** How many more times to ask. Default 3. */
  maxRetries?: number;
  /** Hold a retry to the schema, where the backend can. Default `true`. */
  constrainRetries?: boolean;
  signal?: AbortSignal;
}

/** Repair's own options apply too. By default a reply that would lose data is refused, and the model is asked again. */
export type GenerateObjectOptions<S extends Schema = Schema> = Asking &
  Omit<Options, "finishReason"> & { schema: S } & (
    | { prompt: Content; messages?: undefined }
    | { messages: readonly ChatMessage[]; prompt?: undefined }
  );

const RULES = rules<Asking & { prompt: unknown; messages: unknown }>({
  client: CLIENT,
  maxRetries: limit(0),
  constrainRetries: ofType("boolean"),
  signal: SIGNAL,
  prompt: ["a string or a list of parts", isContent],
  messages: ["a list of at least one message", (value) => Array.isArray(value) && value.length > 0],
});

/**
 * Asks for data, repairs the reply, and asks again with what was wrong. If no reply will do, or the provider
 * refuses, the result is the last failure. Only the backend's errors and the signal reject.
 *
 * @example
 * const { success, data } = await generateObject({ client, schema: City, prompt: "Describe Oslo." });
 */
export async function generateObject<S extends Schema>(
  options: GenerateObjectOptions<S>,
): Promise<RepairResult<Infer<S>> & { attempts: number }> {
  checkIsObject(options);
  const { client, schema, prompt, messages, maxRetries = 3, constrainRetries = true, signal, ...rest } = options;
  checkOptions({ client: client ?? null, prompt, messages, maxRetries, constrainRetries, signal }, RULES);
  if ((prompt === undefined) === (messages === undefined)) throw new TypeError("Pass either `prompt` or `messages`");
  if ("finishReason" in rest) throw new TypeError("`finishReason` is not an option here: each reply has its own");
  // A wrong option or schema should cost no model call.
  if (schema === undefined) throw new TypeError("`schema` is required");
  new Job(schema, "", rest).ask();

  const jsonSchema = wellFormedJson(rest.jsonSchema ?? schemaForModel(schema));
  let history = withInstruction(messages ?? [{ role: "user", content: prompt ?? "" }], jsonSchema);
  for (let attempts = 1; ; attempts += 1) {
    const constraint = constrainRetries && attempts > 1 && { constraint: { schema: jsonSchema } };
    const reply = replyBehind(await ask({ client }, history, { signal, ...constraint }));
    const request = wellFormedJson(readRequest(reply));
    const [reading, finishReason]: [Reading, string | null] = JSON.parse(withCore((core) => core.readForData(request)));
    // Only the last attempt's failure is one for the caller.
    const isLast = attempts > maxRetries || reading.isFinal;
    const own = { finishReason, onFailure: isLast ? rest.onFailure : undefined };
    const result = await runAsync(new Job(schema, reply.text, { ...rest, ...own }, { isBare: true }));
    if (result.success || isLast) return Object.assign(result as RepairResult<Infer<S>>, { attempts });
    const said: ChatMessage = { role: "assistant", content: reading.text ?? reply.text };
    history = [...history, said, { role: "user", content: retryPrompt(result) }];
  }
}

function withInstruction(messages: readonly ChatMessage[], jsonSchema: string): ChatMessage[] {
  const instruction = `Reply with one JSON value and nothing else. It has to satisfy this JSON Schema:\n${jsonSchema}`;
  const [first, ...rest] = messages;
  if (first?.role !== "system") return [{ role: "system", content: instruction }, ...messages];
  return [{ ...first, content: `${textOf(first.content)}\n\n${instruction}` }, ...rest];
}
