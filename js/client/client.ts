import { onAbort, SIGNAL } from "../abort.js";
import { checkOptions, isObject, OBJECT, rules, show } from "../arguments.js";
import { wellFormedJson } from "../guardrails/values.js";
import { Toolset } from "../rescue/toolset.js";
import type { ClientReply, Known } from "../wasm/protocol.js";
import { type Done, drive, type Job, resultOf } from "./drive.js";
import { ContextDiscoveryError, RunnerError } from "./errors.js";
import { knownAfter } from "./known.js";
import { type Config, configOf, LLAMA_CPP } from "./options.js";
import { errorOf, responseOf } from "./response.js";
import { SAMPLING_RULES, settingsOf } from "./sampling.js";
import { specOf } from "./tool-spec.js";
import type { ChatMessage, Client, ClientOptions, LLMResponse, SendOptions, StreamChunk } from "./types.js";

const SEND_RULES = rules<SendOptions>({
  tools: ["a list of tools", Array.isArray],
  signal: SIGNAL,
  constraint: OBJECT,
  ...SAMPLING_RULES,
});

/**
 * A client for one model on one server. It connects on first use.
 *
 * @example
 * const client = createClient({ backend: "ollama", model: "qwen3:4b", temperature: 0 });
 */
export function createClient(options: ClientOptions): Client {
  const connection = new Connection(options);
  // An object literal and not a class, so that a wrapper can be written as `{ ...client, send }`.
  return {
    backend: options.backend,
    apiFormat: options.backend === "ollama" ? "ollama" : "openai",
    get model() {
      return connection.model;
    },
    get rescuedToolCalls() {
      return connection.rescuedToolCalls;
    },
    send: (messages, options) => resultOf(connection.chat(messages, options, false)),
    async *sendStream(messages, options) {
      yield { type: "final", content: "", response: yield* connection.chat(messages, options, true) };
    },
    getContextLength: (options) => connection.contextLength(options?.signal),
    close: async () => connection.close(),
  };
}

class Connection {
  readonly #config: Config;
  readonly #fetch: ClientOptions["fetch"];
  readonly #settings: Record<string, unknown>;
  readonly #inFlight = new Set<AbortController>();
  #known: Partial<Known> = {};
  rescuedToolCalls = 0;

  constructor(options: ClientOptions) {
    this.#config = configOf(options);
    this.#fetch = options.fetch;
    this.#settings = {
      ...settingsOf(options),
      id_slot: LLAMA_CPP.some((name) => name === options.backend) ? options.slotId : undefined,
    };
  }

  get model(): string | undefined {
    return this.#config.model ?? this.#known.model ?? undefined;
  }

  async *chat(
    messages: readonly ChatMessage[],
    options: SendOptions | undefined,
    isStreamed: boolean,
  ): AsyncGenerator<StreamChunk, LLMResponse> {
    if (!Array.isArray(messages) || messages.some((message) => !isObject(message))) {
      throw new TypeError(`\`messages\` must be a list of objects, not ${show(messages)}`);
    }
    checkOptions(options ?? {}, SEND_RULES);
    const { tools = [], signal, constraint, ...sampling } = options ?? {};
    const specs = tools.map(specOf);
    const chat = wellFormedJson({
      ...this.#settings,
      ...settingsOf(sampling),
      messages: messages.map(withArgumentsAsText),
      tools: specs.map((spec) => {
        const { name, description } = spec;
        return { type: "function", function: { name, description, parameters: spec.getJsonSchema() } };
      }),
    });
    const job = { chat, tools: new Toolset(specs).json, constraint, isStreamed };
    const { reply, error, cause } = yield* this.#call(job, signal);
    if (error) throw errorOf(error, cause, isStreamed, this.model);
    if (reply?.source?.quoted) this.rescuedToolCalls += reply.calls.length;
    return responseOf(reply as ClientReply);
  }

  async contextLength(signal: AbortSignal | undefined): Promise<number | null> {
    const { known, error, cause } = await resultOf(this.#call({ isStreamed: false }, signal));
    if (!error) return known.window ?? null;
    const message = `The context window could not be read. ${error.message}`;
    throw new ContextDiscoveryError(message, { cause: errorOf(error, cause, false) });
  }

  close(): void {
    for (const controller of this.#inFlight) controller.abort(new RunnerError("The client was closed.", "CLOSED"));
  }

  async *#call(
    job: Pick<Job, "chat" | "tools" | "constraint" | "isStreamed">,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<StreamChunk, Done> {
    const controller = new AbortController();
    const stopListening = onAbort(signal, () => controller.abort(signal?.reason));
    this.#inFlight.add(controller);
    try {
      const connection = { config: this.#config, known: this.#known, fetch: this.#fetch, signal: controller.signal };
      const done = yield* drive({ ...job, ...connection });
      this.#known = knownAfter(this.#known, done.known);
      return done;
    } finally {
      stopListening();
      this.#inFlight.delete(controller);
    }
  }
}

/** Turns each call's arguments into JSON text, as OpenAI's protocol requires. Rust converts that for other backends. */
function withArgumentsAsText(message: ChatMessage): ChatMessage {
  if (!message.tool_calls?.some((call) => isObject(call.function?.arguments))) return message;
  const asText = (args: unknown) => (typeof args === "string" ? args : wellFormedJson(args ?? {}));
  const calls = message.tool_calls.map((call) => ({
    ...call,
    function: { ...call.function, arguments: asText(call.function.arguments) },
  }));
  return { ...message, tool_calls: calls };
}
