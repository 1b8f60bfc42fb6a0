import { Gateway } from "./gateway.js";
import { setupOf } from "./options.js";
import type { LlmendProxy, ProxyOptions } from "./types.js";

export type { BudgetMode, LlmendProxy, ProxyEvent, ProxyNote, ProxyOptions, ProxyProtocol } from "./types.js";

/**
 * A proxy that rescues, repairs and retries a model's tool calls and JSON. It needs no port.
 *
 * @example
 * const { fetch } = createProxy({ backendUrl: "http://127.0.0.1:8080", backend: "llamaserver" });
 * const openai = new OpenAI({ apiKey: "unused", fetch });
 */
export function createProxy(options: ProxyOptions): LlmendProxy {
  const gateway = new Gateway(setupOf(options));
  return {
    async fetch(input, init) {
      // A server passes its own context in the place of `init`.
      const isWhole = typeof input === "object" && "url" in input && !OVERRIDES.some((name) => init?.[name]);
      const request = isWhole ? input : new Request(input, init);
      const { status, headers, body } = await gateway.answer(request, init?.signal ?? request.signal);
      return new Response(body, { status, headers });
    },
  };
}

const OVERRIDES = ["method", "headers", "body"] as const;
