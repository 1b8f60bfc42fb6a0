import { replyBehind, wasHindered } from "../client/response.js";
import type { ChatMessage, LLMResponse, SendOptions, Usage } from "../client/types.js";
import { readRequest } from "../guardrails/validation.js";
import { wellFormedJson } from "../guardrails/values.js";
import { retryPrompt } from "../repair/api.js";
import { runAsync } from "../repair/driver.js";
import { Job } from "../repair/job.js";
import type { RepairResult } from "../repair/types.js";
import type { Infer, Schema } from "../schema/types.js";
import { withCore } from "../wasm/instance.js";
import type { Reading } from "../wasm/protocol.js";
import { ask } from "./ask.js";
import { type GenerateObjectOptions, type ObjectRequest, objectRequest } from "./object-request.js";

/** The result of repairing the last reply, with details of the attempts. */
export type ObjectResult<T = unknown> = RepairResult<T> & {
  /** How many replies the model wrote. */
  attempts: number;
  /** The tokens used by all attempts together. It is absent if the client reported none. */
  usage?: Usage;
  /** Whether the server forced the last reply to match the schema. The data is validated either way. */
  constrained: boolean;
  /** The last reply's finish reason, if the client gave one. */
  finishReason?: string;
};

/**
 * Asks a model for data, repairs the reply, and if that fails, asks again with the errors. When the retries run out or
 * the provider refuses, the result is the last failure. It rejects on a backend error or an abort.
 *
 * @example
 * const { success, data } = await generateObject({ client, schema: City, prompt: "Describe Oslo." });
 */
export async function generateObject<S extends Schema>(
  options: GenerateObjectOptions<S>,
): Promise<ObjectResult<Infer<S>>> {
  const request = objectRequest(options);
  const { client, signal } = request;
  const result = await askUntilValid(request, (messages, options) => ask({ client }, messages, { signal, ...options }));
  return result as ObjectResult<Infer<S>>;
}

/** The retry loop of `generateObject` and `streamObject`. `send` makes one model call. */
export async function askUntilValid(
  request: ObjectRequest,
  send: (messages: readonly ChatMessage[], options: Pick<SendOptions, "constraint">) => Promise<LLMResponse>,
): Promise<ObjectResult> {
  let { messages, constrain: isConstrained, constrainRetries } = request;
  let retriesLeft = request.maxRetries;
  let usage: Usage | undefined;
  for (let attempts = 1; ; attempts += 1) {
    const response = await send(messages, isConstrained ? { constraint: { schema: request.jsonSchema } } : {});
    // A client of the caller's own may give `null` for a reply with no text.
    const { usage: used, constrained = false, finishReason } = response ?? {};
    usage = sum(usage, used);
    if (isConstrained && wasHindered(response)) {
      // The enforced schema may have blocked the answer. That is not the model's fault, so ask again without it for
      // free.
      isConstrained = constrainRetries = false;
      continue;
    }
    const { result, text, isLast } = await judge(response, request, retriesLeft > 0);
    if (isLast) {
      return Object.assign(result, { attempts, constrained }, usage && { usage }, finishReason && { finishReason });
    }
    messages = [...messages, { role: "assistant", content: text }, { role: "user", content: retryPrompt(result) }];
    isConstrained = constrainRetries;
    retriesLeft -= 1;
  }
}

async function judge(response: LLMResponse, { schema, repair }: ObjectRequest, hasRetries: boolean) {
  const reply = replyBehind(response);
  const request = wellFormedJson(readRequest(reply));
  const [reading, finishReason]: [Reading, string | null] = JSON.parse(withCore((core) => core.readForData(request)));
  const mayRetry = hasRetries && !reading.isFinal;
  // `onFailure` is called only for the last attempt.
  const options = { ...repair, finishReason, onFailure: mayRetry ? undefined : repair.onFailure };
  const result = await runAsync(new Job(schema, reply.text, options, { isBare: true }));
  return { result, text: reading.text ?? reply.text, isLast: result.success || !mayRetry };
}

/** A client of the caller's own may count only the prompt. */
function sum(total: Usage | undefined, more: Partial<Usage> | undefined): Usage | undefined {
  if (!more) return total;
  return {
    promptTokens: (total?.promptTokens ?? 0) + (more.promptTokens ?? 0),
    completionTokens: (total?.completionTokens ?? 0) + (more.completionTokens ?? 0),
  };
}
