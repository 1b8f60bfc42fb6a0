// Checks a client's options, and converts them to the form that Rust reads. No error quotes a possible credential.
import { checkIsObject, checkOptions, isObject, ofType, oneOf, type Rule, rules, wholeNumber } from "../arguments.js";
import { SAMPLING_RULES } from "./sampling.js";
import type { BackendName, ClientOptions } from "./types.js";

interface Defaults {
  baseUrl?: string;
  needsModel?: true;
  isNativeOnly?: true;
  timeout?: number;
  transportRetries?: number;
}

export const BACKENDS: Record<BackendName, Defaults> = {
  llamaserver: { baseUrl: "http://127.0.0.1:8080" },
  llamafile: { baseUrl: "http://127.0.0.1:8080" },
  ollama: { baseUrl: "http://127.0.0.1:11434", needsModel: true },
  vllm: { baseUrl: "http://127.0.0.1:8000", isNativeOnly: true },
  anthropic: { baseUrl: "https://api.anthropic.com", needsModel: true, isNativeOnly: true, transportRetries: 3 },
  openai: { needsModel: true, timeout: 120 },
};

export const LLAMA_CPP: ("llamaserver" | "llamafile")[] = ["llamaserver", "llamafile"];
export const REPLAY_POLICIES = ["none", "keep-last", "full"];

/** The cap on timeouts, in seconds. A timer of more than 2³¹ milliseconds would fire at once. */
export const LONGEST_TIMEOUT = 2_000_000;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;
export const CHECKED_APART: Rule = ["", () => true];
export const SECONDS: Rule = ["a number of seconds above 0", (value) => typeof value === "number" && value > 0];

const RULES = rules<ClientOptions>({
  backend: oneOf(Object.keys(BACKENDS)),
  baseUrl: CHECKED_APART,
  model: ofType("string"),
  apiKey: CHECKED_APART,
  capability: oneOf(["native", "prompt"]),
  headers: CHECKED_APART,
  timeout: SECONDS,
  fetch: ofType("function"),
  contextLength: wholeNumber(1),
  slotId: wholeNumber(0),
  promptCaching: ofType("boolean"),
  ...SAMPLING_RULES,
});

export type Config = ReturnType<typeof configOf>;

export function configOf(options: ClientOptions) {
  checkIsObject(options);
  checkOptions({ ...options, backend: options.backend ?? null }, RULES);
  const { backend, model, capability, contextLength, promptCaching } = options;
  const { baseUrl, needsModel, isNativeOnly, timeout = 300, transportRetries } = BACKENDS[backend];
  if (needsModel && !model) throw new TypeError(`\`model\` is required for the backend "${backend}"`);
  if (isNativeOnly && capability === "prompt") {
    throw new TypeError(`\`capability\` must be "native" for the backend "${backend}"`);
  }
  return {
    backend,
    ...addressOf("baseUrl", options.baseUrl ?? baseUrl, "`apiKey` or `headers`"),
    apiKey: options.apiKey === undefined ? undefined : headerValue("apiKey", options.apiKey) || undefined,
    headers: headersOf(options.headers ?? {}),
    model: model || undefined,
    isPromptMode: capability === "prompt",
    timeout: Math.min(options.timeout ?? timeout, LONGEST_TIMEOUT),
    transportRetries,
    contextLength,
    promptCaching,
  };
}

/** Checks a base URL and splits it. `instead` names the options to suggest if the URL contains a credential. */
export function addressOf(option: string, address: string | undefined, instead: string) {
  if (address === undefined) throw new TypeError(`\`${option}\` is required for the backend "openai"`);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new TypeError(`\`${option}\` must be a URL that starts with http:// or https://`);
  }
  if (url.username || url.password) throw new TypeError(`\`${option}\` must hold no credential; use ${instead}`);
  return { origin: url.origin, path: url.pathname.replace(/\/+$/, ""), query: url.search };
}

function headersOf(headers: unknown): [string, string][] {
  if (!isObject(headers)) throw new TypeError("`headers` must be an object of strings");
  const entries = headers instanceof Headers || headers instanceof Map ? [...headers] : Object.entries(headers);
  return entries.map(([name, value]) => {
    if (!HEADER_NAME.test(name)) throw new TypeError("`headers` has a name that no header may have");
    return [name.toLowerCase(), headerValue(`headers.${name}`, value)];
  });
}

/** Checks a header's value. It is trimmed, because a key that was read from a file often ends in a line break. */
export function headerValue(option: string, value: unknown): string {
  if (typeof value === "string" && HEADER_VALUE.test(value.trim())) return value.trim();
  throw new TypeError(`\`${option}\` must be a string with only characters that a header can carry`);
}
