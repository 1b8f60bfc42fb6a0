// Finds out which server is at a URL, from what it says about itself.
import { isObject } from "../arguments.js";
import { BACKENDS } from "../client/options.js";
import type { Fetch } from "../client/round-trip.js";
import type { BackendName } from "../client/types.js";
import { member } from "../member.js";
import { forward } from "../proxy/forward.js";
import type { Setup } from "../proxy/options.js";
import { Refusal } from "../proxy/response.js";

const PROBE_TIMEOUT_MS = 3000;
const TIMED_OUT = 504;
/** A server that is down or loading its model, or the gateway in front of one. */
const NOT_READY = [502, 503, TIMED_OUT];

interface Answer {
  status: number;
  /** The JSON of a 200. */
  body?: unknown;
}

interface Evidence {
  /** The `owned_by` of each model in `/v1/models`. */
  owners: unknown[];
  props: Answer;
  version: Answer;
}

/** The first that holds wins. Each asks for a shape, since some servers answer 200 on any route. */
const SIGNS: [BackendName, (evidence: Evidence) => boolean][] = [
  // KoboldCpp imitates both `/props` and `/api/version`.
  ["openai", ({ owners }) => owners.includes("koboldcpp")],
  ["llamaserver", ({ props }) => isObject(member(props.body, "default_generation_settings"))],
  // llama-server may list its models while it is loading, or to a caller without its key.
  ["llamaserver", ({ owners, props }) => owners.includes("llamacpp") && [401, ...NOT_READY].includes(props.status)],
  // As "vllm", every request goes to one model, which would be wrong for a server that has adapters too.
  ["vllm", ({ owners }) => owners.length === 1 && owners[0] === "vllm"],
  ["ollama", ({ version }) => /^\d+\.\d+\.\d+/.test(String(member(version.body, "version")))],
];

/** Asks until the server has answered once, so that it may come up after the proxy. */
export class BackendDetector {
  /** The proxy's set-up, with the means to ask what its backend is. */
  readonly setup: Setup;
  readonly #onDetect?: (backend: BackendName) => void;
  #found?: BackendName;
  #asking?: Promise<BackendName | undefined>;
  #hasServed = false;

  constructor(setup: Setup & { fetch: Fetch }, onDetect?: (backend: BackendName) => void) {
    this.#onDetect = onDetect;
    const fetch: Fetch = async (url, init) => {
      const response = await setup.fetch(url, init);
      this.#hasServed ||= response?.status === 200;
      return response;
    };
    this.setup = { ...setup, fetch: Object.assign(fetch, { takesBytes: setup.fetch.takesBytes }) };
    this.setup.detectBackend = () => this.detect();
  }

  /** Nothing, while the server is not ready to say. */
  async detect(): Promise<BackendName | undefined> {
    if (this.#found) return this.#found;
    this.#asking ??= this.#ask().finally(() => {
      this.#asking = undefined;
    });
    return this.#asking;
  }

  async #ask(): Promise<BackendName | undefined> {
    // A server that serves requests, but never its list of models, is not asked for ever.
    const backend = (await identify(this.setup)) ?? (this.#hasServed ? "openai" : undefined);
    if (!backend) return undefined;
    // The options were accepted for "openai", and have to stay valid.
    this.#found = BACKENDS[backend].isNativeOnly && this.setup.config.isPromptMode ? "openai" : backend;
    this.#onDetect?.(this.#found);
    return this.#found;
  }
}

async function identify(setup: Setup): Promise<BackendName | undefined> {
  if (setup.config.origin === BACKENDS.anthropic.baseUrl) return "anthropic";
  // This goes first, so that a server which comes up meanwhile is not judged by half of its answers.
  const models = await probe(setup, "/v1/models");
  if (NOT_READY.includes(models.status)) return undefined;
  const [props, version] = await Promise.all([probe(setup, "/props"), probe(setup, "/api/version")]);
  const list = member(models.body, "data");
  const owners = Array.isArray(list) ? list.map((model) => member(model, "owned_by")) : [];
  return SIGNS.find(([, holds]) => holds({ owners, props, version }))?.[0] ?? "openai";
}

async function probe({ config, settings, fetch }: Setup, route: string): Promise<Answer> {
  const link = { config, settings, known: {}, fetch, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
  try {
    const { status, body } = await forward(link, new URL(route, config.origin));
    return { status, body: status === 200 ? await new Response(body).json().catch(() => undefined) : undefined };
  } catch (error) {
    return { status: error instanceof Refusal ? error.failure.status : TIMED_OUT };
  }
}
