// Counters in Prometheus's text format. Label values come only from llmend, so they are few and need no escaping.
import type { HttpResponse } from "./response.js";
import type { ProxyEvent } from "./types.js";

const HELP = {
  requests: "Requests to a model, and refused requests.",
  request_seconds: "Time from the arrival of those requests to their end.",
  backend_calls: "Model calls, retries included.",
  rescued_calls: "Tool calls that were read from text.",
  repairs: "Tool arguments and JSON replies that were repaired.",
  retries: "Replies that were sent back to the model.",
  tokens: "Tokens of the replies that were delivered.",
};
type Counter = keyof typeof HELP;

export class Metrics {
  readonly #series = new Map(Object.keys(HELP).map((name) => [name, new Map<string, number>()]));
  inFlight = 0;

  record({ protocol, outcome, durationMs, backendCalls, usage, notes }: ProxyEvent): void {
    this.#add("requests", `{protocol="${protocol}",outcome="${outcome}"}`);
    this.#add("request_seconds", "", durationMs / 1000);
    this.#add("backend_calls", "", backendCalls);
    this.#add("tokens", '{type="prompt"}', usage?.promptTokens ?? 0);
    this.#add("tokens", '{type="completion"}', usage?.completionTokens ?? 0);
    for (const { kind, reason, tool } of notes) {
      if (kind === "rescued") this.#add("rescued_calls", `{dialect="${reason}"}`);
      if (kind === "repaired") this.#add("repairs", `{target="${tool === undefined ? "json" : "arguments"}"}`);
      if (kind === "retried") this.#add("retries", `{reason="${reason}"}`);
    }
  }

  response(): HttpResponse {
    const counters = Object.entries(HELP).flatMap(([counter, help]) => {
      const name = `llmend_${counter}_total`;
      const samples = Array.from(this.#series.get(counter) ?? [], ([labels, value]) => `${name}${labels} ${value}`);
      return [`# HELP ${name} ${help}`, `# TYPE ${name} counter`, ...samples];
    });
    const name = "llmend_requests_in_flight";
    const gauge = [
      `# HELP ${name} Requests that are running or queued.`,
      `# TYPE ${name} gauge`,
      `${name} ${this.inFlight}`,
    ];
    const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8" };
    return { status: 200, headers, body: `${[...counters, ...gauge].join("\n")}\n` };
  }

  #add(counter: Counter, labels: string, amount = 1): void {
    const series = this.#series.get(counter);
    series?.set(labels, (series.get(labels) ?? 0) + amount);
  }
}
