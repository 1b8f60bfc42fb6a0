// Passes a reply to Rust, which says what to change in it: see `src/middleware.rs`.
import { ask } from "../guardrails/core.js";
import { wellFormedJson } from "../guardrails/values.js";
import { member } from "../member.js";
import { lenientKinds } from "../repair/options.js";
import { hold } from "../wasm/instance.js";
import type { FittingAnswer, Review } from "../wasm/protocol.js";
import { askOwnSchema } from "./own-schema.js";
import { markSteps } from "./preprocess.js";
import type { CallParams, CallPart, Ending, MiddlewareOptions, Part } from "./types.js";

export interface Reply {
  text: string;
  reasoning: string;
  calls: CallPart[];
  /** Whether the stream had an error, so that part of the reply may be missing whatever the finish reason says. */
  hasError?: boolean;
}

export interface Changes extends Pick<Review, "text" | "reasoning"> {
  /** The reply's own calls, in the same order, with repaired arguments. */
  calls: CallPart[];
  rescued: CallPart[];
  /** Why the reply is refused, in words for the model. */
  refusal?: string;
  ending: Ending;
}

/** Makes an id of nine letters and digits, which is the only form that Mistral accepts. */
export const freshId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(9)), (n) => (n % 36).toString(36)).join("");

export class Reviewer {
  readonly #request: string;
  readonly #policy: string;
  readonly #schemas: Map<string, unknown>;
  /** The schema of the JSON answer, if one was asked for. */
  readonly #format: unknown;
  readonly #providerTools: Set<string>;
  readonly #onNote: MiddlewareOptions["onNote"];
  /** Whether the request has tools or a JSON format. With neither, there is nothing to check. */
  readonly hasDemands: boolean;
  /** Whether repaired JSON is streamed before the reply has ended. */
  readonly draftsJson: boolean;

  constructor({ tools = [], toolChoice, responseFormat, stopSequences }: CallParams, options: MiddlewareOptions) {
    const named = tools.find(({ type, name }) => type === "function" && name === toolChoice?.toolName);
    // A choice that names a provider's own tool allows no function.
    const allowsFunctions = toolChoice?.type === "tool" ? named : toolChoice?.type !== "none";
    const functions = tools.filter(({ type }) => type === "function" && allowsFunctions);
    const isRequired = functions.length > 0 && toolChoice?.type === "required";
    const wantsJson = responseFormat?.type === "json" && options.repairOutput !== false;
    this.#format = wantsJson ? (responseFormat.schema ?? {}) : undefined;
    this.#request = wellFormedJson({
      tools: functions.map(({ name, inputSchema: parameters }) => ({ function: { name, parameters } })),
      tool_choice: named ? { function: { name: named.name } } : isRequired ? "required" : "auto",
      stop: stopSequences,
      response_format: wantsJson ? formatOf(this.#format) : undefined,
    });
    const { rescueEnabled, maxRisk, lenient } = options;
    this.#policy = JSON.stringify({ rescueEnabled, maxRisk, lenient: lenientKinds(lenient) });
    this.#schemas = new Map(functions.map(({ name, inputSchema }) => [name, inputSchema]));
    this.#providerTools = new Set(tools.filter(({ type }) => type !== "function").map(({ name }) => name));
    this.#onNote = options.onNote;
    this.draftsJson = wantsJson && options.partialOutput !== false;
    this.hasDemands = functions.length > 0 || wantsJson;
  }

  /** Whether a part is a call to check. A provider's own tools are skipped, as their schemas are not visible here. */
  readonly isReviewed = (part: Part): part is CallPart =>
    part.type === "tool-call" && !part.providerExecuted && !this.#providerTools.has(part.toolName);

  gate() {
    return hold((core) => new core.TextGate(this.#request, this.#policy));
  }

  draft() {
    return hold((core) => new core.JsonDraft(this.#request, this.#policy));
  }

  async review(reply: Reply, { finishReason, providerMetadata }: Ending): Promise<Changes> {
    const { calls } = reply;
    const review = await this.#judge(reply, reply.hasError ? "error" : finishReason.unified);
    for (const note of review.notes) this.#onNote?.(note);

    const notes = review.notes.map(({ detail: _, ...note }) => note);
    const rescued = review.calls.slice(calls.length).map(partOf);
    const endsInCalls = rescued.length > 0 && ["stop", "other"].includes(finishReason.unified);
    return {
      text: review.text,
      reasoning: review.reasoning,
      calls: calls.map((call, index) => ({ ...call, input: review.calls[index]?.input ?? call.input })),
      rescued,
      refusal: review.notes.find(({ kind }) => kind === "refused")?.detail,
      ending: {
        finishReason: endsInCalls ? { ...finishReason, unified: "tool-calls" } : finishReason,
        providerMetadata: notes.length > 0 ? { ...providerMetadata, llmend: { notes } } : providerMetadata,
      },
    };
  }

  /** A user's own schema may have side effects, so it is run only for a value that would be repaired. */
  async #judge({ text: content, reasoning, calls }: Reply, finishReason: string): Promise<Review> {
    const natives = calls.map(({ toolName: name, toolCallId: id, input }) => ({ name, id, arguments: input }));
    const reply = { content, reasoning, calls: natives, finishReason };
    const judge = (answers: FittingAnswer[]) =>
      ask<Review>({ reply, answers }, (core, json) => core.reviewReply(this.#request, this.#policy, json));
    const review = judge([]);
    const answers: FittingAnswer[] = [];
    for (const fitting of review.fittings) {
      const { tool, written } = fitting;
      const answer = await askOwnSchema(tool === null ? this.#format : this.#schemas.get(tool), fitting);
      if (answer) answers.push({ tool, written, answer });
    }
    return answers.length > 0 ? judge(answers) : review;
  }
}

/**
 * Builds the `response_format`, noting the key under which `Output.array` or `Output.choice` wraps the user's value.
 */
function formatOf(schema: unknown) {
  const [[key, inner] = [], ...others] = Object.entries(member(schema, "properties") ?? {});
  const isWrapper = key === "elements" ? member(inner, "type") === "array" : key === "result" && member(inner, "enum");
  const wrapper_key = isWrapper && others.length === 0 ? key : undefined;
  return { type: "json_schema", schema, wrapper_key, has_preprocess: markSteps(schema) !== undefined };
}

function partOf({ tool, input }: Review["calls"][number]): CallPart {
  return { type: "tool-call", toolCallId: freshId(), toolName: tool, input: input ?? "" };
}
