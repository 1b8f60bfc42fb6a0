// Builds one run's client, which counts its calls. It talks to a backend or the simulated model, perhaps by the proxy.
import { createClient } from "../../client/client.js";
import { BACKENDS } from "../../client/options.js";
import type { Client, ClientOptions, LLMClient, LLMResponse, SendOptions } from "../../client/types.js";
import { proxyFor } from "../../proxy/fetch.js";
import { setupOf } from "../../proxy/options.js";
import type { ProxyOptions } from "../../proxy/types.js";
import { ABLATIONS } from "./ablations.js";
import { simulatedModel } from "./simulated.js";
import type { Tally } from "./tally.js";
import type { BackendOptions, EvaluateOptions, Transcript, Trial } from "./types.js";

/** Client options for a backend that is really a `fetch` function. Nothing is sent to this URL. */
const IN_PROCESS = { backend: "openai", baseUrl: "http://in-process.invalid" } as const;

export const DEFAULT_BUDGET_TOKENS = 8192;

export function limitsOf({ scenario, ablation }: Trial, options: EvaluateOptions) {
  const { maxIterations = 15, maxRetriesPerStep = 5, maxToolErrors = 2 } = scenario;
  return {
    maxIterations,
    maxRetriesPerStep: ABLATIONS[ablation].retries ? maxRetriesPerStep : 0,
    maxToolErrors: ABLATIONS[ablation].recovery ? maxToolErrors : 0,
    budgetTokens: scenario.budgetTokens ?? options.budgetTokens ?? DEFAULT_BUDGET_TOKENS,
  };
}

export const seedOf = ({ run }: Trial, { seed = 0 }: EvaluateOptions) => seed + run;

export function clientFor(trial: Trial, options: EvaluateOptions, tally: Tally): LLMClient {
  const { temperature, maxTokens, think, toolChoice, via } = options;
  const backend = options.backend ?? simulated(trial, options);
  const sampling = { temperature, maxTokens, think, toolChoice, seed: seedOf(trial, options) };
  const isProxied = via === "proxy" && trial.ablation !== "plain_loop";
  const connection = isProxied ? proxied(backend, trial, options, tally) : backend;
  return recorded(createClient({ ...connection, ...sampling }), tally);
}

function simulated(trial: Trial, options: EvaluateOptions): BackendOptions {
  const { name, solution = [] } = trial.scenario;
  const seed = `${seedOf(trial, options)} ${name}`;
  const fetch = simulatedModel(solution, options.simulate ?? {}, limitsOf(trial, options).budgetTokens, seed);
  return { ...IN_PROCESS, model: "simulated", fetch };
}

function proxied(backend: BackendOptions, trial: Trial, options: EvaluateOptions, tally: Tally): ClientOptions {
  const { rescue, repair, retries } = ABLATIONS[trial.ablation];
  const { maxRetriesPerStep: maxRetries, maxToolErrors } = limitsOf(trial, options);
  const proxyOptions: ProxyOptions = {
    backend: backend.backend,
    backendUrl: backend.baseUrl ?? (BACKENDS[backend.backend].baseUrl as string),
    backendApiKey: backend.apiKey,
    backendCapability: backend.capability,
    backendTimeout: backend.timeout,
    fetch: backend.fetch,
    reasoningReplay: options.reasoningReplay,
    bareText: retries ? "retry" : "accept",
    onEvent: tally.onProxyEvent,
    ...{ rescue, repair, maxRetries, maxToolErrors },
  };
  // Ollama accepts a context window only on its native route, which the proxy uses for a server that it manages.
  const { contextLength } = backend;
  const managed = backend.backend === "ollama" && contextLength ? { window: contextLength, contextLength } : undefined;
  const { fetch } = proxyFor(setupOf(proxyOptions, managed));
  return { ...IN_PROCESS, model: backend.model ?? "default", timeout: options.runTimeout ?? 300, fetch };
}

function recorded(client: Client, { transcript, counts }: Tally): LLMClient {
  const sending = (messages: Transcript["messages"], { constraint }: SendOptions = {}) => {
    transcript.messages = messages;
    transcript.forcedTools.push(constraint && "tools" in constraint ? constraint.tools : null);
    counts.iterations += 1;
    return messages;
  };
  const received = (reply: LLMResponse) => {
    transcript.replies.push(reply);
    return reply;
  };
  return {
    apiFormat: client.apiFormat,
    send: async (messages, options) => received(await client.send(sending(messages, options), options)),
    async *sendStream(messages, options) {
      for await (const chunk of client.sendStream(sending(messages, options), options)) {
        if (chunk.response) received(chunk.response);
        yield chunk;
      }
    },
  };
}
