// Checks the proxy's options, and converts them to the form that Rust reads. No error quotes a possible credential.
import { between, checkOptions, ofType, oneOf, rules } from "../arguments.js";
import {
  addressOf,
  BACKENDS,
  CHECKED_APART,
  headerValue,
  LONGEST_TIMEOUT,
  REPLAY_POLICIES,
  SECONDS,
} from "../client/options.js";
import type { Fetch } from "../client/round-trip.js";
import type { BackendName } from "../client/types.js";
import { callerKeysOf } from "./callers.js";
import { recordSetupOf } from "./record/options.js";
import type { ProxyOptions } from "./types.js";

const DEFAULT_MAX_BODY_BYTES = 32 * 1024 * 1024;
/** The cap on `maxBodyBytes`. A request is copied a few times, and all copies must fit in WebAssembly's 4 GiB. */
const HIGHEST_MAX_BODY_BYTES = 256 * 1024 * 1024;
/** The cap on counts, so that they fit in Rust's 32-bit integers. */
const HIGHEST_COUNT = 2 ** 31;

export const PORT = between(1, 65535);
export const TOKENS = between(1, HIGHEST_COUNT);
export const BUDGET_MODES = ["backend", "manual", "forge-full", "forge-fast"];
const FLAG = ofType("boolean");

export const PROXY_RULES = rules<ProxyOptions>({
  backendUrl: CHECKED_APART,
  backend: oneOf(Object.keys(BACKENDS)),
  backendPort: PORT,
  model: ofType("string"),
  backendApiKey: CHECKED_APART,
  apiKey: CHECKED_APART,
  backendTimeout: SECONDS,
  backendCapability: oneOf(["native", "prompt"]),
  maxRetries: between(0, HIGHEST_COUNT),
  maxToolErrors: between(0, HIGHEST_COUNT),
  rescue: FLAG,
  noRescue: FLAG,
  repair: FLAG,
  injectRespondTool: FLAG,
  bareText: oneOf(["accept", "retry"]),
  observe: FLAG,
  reasoningReplay: oneOf(REPLAY_POLICIES),
  serialize: FLAG,
  noSerialize: FLAG,
  corsOrigin: ['an origin such as "https://example.com", or a list of them', (value) => [value].flat().every(isOrigin)],
  maxBodyBytes: between(1, HIGHEST_MAX_BODY_BYTES),
  budgetMode: oneOf(BUDGET_MODES),
  budgetTokens: TOKENS,
  verbose: FLAG,
  fetch: ofType("function"),
  onEvent: ofType("function"),
  onRecord: ofType("function"),
  onRecordError: ofType("function"),
  recordOnlyFaults: FLAG,
});

function isOrigin(value: unknown): boolean {
  return typeof value === "string" && (value === "*" || /^[a-z][\w+.-]*:\/\/[^\s/?#@*]+\/?$/i.test(value));
}

/** Spells an origin as a browser does. `URL` gives no origin for a scheme such as `chrome-extension:`. */
function normalOrigin(origin: string): string {
  return /^https?:/i.test(origin) && URL.canParse(origin) ? new URL(origin).origin : origin.replace(/\/$/, "");
}

/** What is known of a backend that llmend started itself. */
export interface Managed {
  window: number | null;
  /** The context length, in tokens, that Ollama is asked to allocate. */
  contextLength?: number;
}

/** Finds out which kind of server the backend is, when the user did not say. */
export interface Detector {
  /** Returns `undefined` while the kind is unknown. `headers` has the caller's credential, if one is needed. */
  detect(headers: [string, string][]): Promise<BackendName | undefined>;
  /** Called for each request that the model has answered. */
  countReply(): void;
}

/** The checked options. Only a proxy that listens on a port has `hosts` and `detector`. */
export type Setup = ReturnType<typeof setupOf> & {
  /** The names allowed in `Host`, besides `localhost` and IP addresses. If this is absent, any name is allowed. */
  hosts?: string[];
  detector?: Detector;
};

export function setupOf(options: ProxyOptions, managed?: Managed) {
  checkOptions(options, PROXY_RULES);
  checkCombination(options, managed !== undefined);
  const { backend = "openai", backendApiKey, backendTimeout = 300, maxRetries, maxToolErrors, budgetTokens } = options;
  const address = addressOf("backendUrl", options.backendUrl, "`backendApiKey`");
  const origin = Object.assign(new URL(address.origin), options.backendPort && { port: options.backendPort }).origin;
  const tokens = managed ? managed.window : budgetTokens;
  return {
    config: {
      backend,
      ...address,
      origin,
      apiKey: backendApiKey === undefined ? undefined : headerValue("backendApiKey", backendApiKey) || undefined,
      headers: [] as [string, string][],
      model: options.model || undefined,
      isPromptMode: options.backendCapability === "prompt",
      timeout: Math.min(backendTimeout, LONGEST_TIMEOUT),
      // The proxy does not retry failed requests. The client does, and gets the backend's `Retry-After`.
      transportRetries: 0,
      contextLength: managed?.contextLength,
      promptCaching: false,
      user: managed ? "managingProxy" : "proxy",
    },
    settings: {
      limits: { maxRetries, maxToolErrors },
      skipsRescue: options.noRescue || options.rescue === false,
      skipsRepair: options.repair === false,
      injectsRespond: options.injectRespondTool,
      retriesBareText: options.bareText === "retry",
      isObserving: options.observe ?? false,
      replay: options.reasoningReplay,
      pinsModel: managed !== undefined || backend === "anthropic",
      notesContent: options.verbose,
    },
    window: tokens ? { tokens, source: managed ? "managed_backend" : "operator_config" } : undefined,
    isSerial: !options.noSerialize && (options.serialize ?? managed !== undefined),
    callerKeys: callerKeysOf(options.apiKey),
    origins: [options.corsOrigin ?? []].flat().map(normalOrigin),
    maxBodyBytes: options.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES,
    fetch: options.fetch as Fetch | undefined,
    onEvent: options.onEvent,
    record: recordSetupOf(options, managed),
  };
}

function checkCombination(options: ProxyOptions, isManaged: boolean): void {
  const { backend = "openai", backendCapability, budgetMode = "backend" } = options;
  const conflicts: [boolean | undefined, string][] = [
    [options.backendUrl === undefined, '`backendUrl` is required, such as "http://127.0.0.1:8080"'],
    [
      backendCapability === "prompt" && BACKENDS[backend].isNativeOnly,
      `\`backendCapability\` must be "native" for the backend "${backend}"`,
    ],
    [
      backendCapability === "prompt" && options.observe,
      '`observe` changes nothing, so `backendCapability` must be "native"',
    ],
    [options.serialize && options.noSerialize, "`serialize` and `noSerialize` contradict each other"],
    [options.rescue && options.noRescue, "`rescue` and `noRescue` contradict each other"],
    [
      !isManaged && budgetMode.startsWith("forge"),
      `\`budgetMode\` "${budgetMode}" is for a server that llmend starts, so it cannot go with \`backendUrl\``,
    ],
    [options.recordOnlyFaults && !options.onRecord, "`recordOnlyFaults` needs `onRecord`"],
    [budgetMode === "manual" && !options.budgetTokens, '`budgetMode` "manual" needs `budgetTokens`'],
  ];
  const [, message] = conflicts.find(([isPresent]) => isPresent) ?? [];
  if (message) throw new TypeError(message);
}
