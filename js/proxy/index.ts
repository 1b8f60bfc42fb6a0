import { proxyFor } from "./fetch.js";
import { setupOf } from "./options.js";
import type { LlmendProxy, ProxyOptions } from "./types.js";

export type { ProxyRecord, RecordedReply, RecordedResult } from "./record/types.js";
export type { BudgetMode, LlmendProxy, ProxyEvent, ProxyNote, ProxyOptions, ProxyProtocol } from "./types.js";

/**
 * A proxy that rescues, repairs and retries a model's tool calls and JSON. It needs no port.
 *
 * @example
 * const { fetch } = createProxy({ backendUrl: "http://127.0.0.1:8080", backend: "llamaserver" });
 * const openai = new OpenAI({ apiKey: "unused", fetch });
 */
export function createProxy(options: ProxyOptions): LlmendProxy {
  return proxyFor(setupOf(options));
}
