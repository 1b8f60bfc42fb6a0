// Finds out which server is at a URL, from what it says about itself.
import { isObject } from "../arguments.js";
import { BACKENDS } from "../client/options.js";
import type { BackendName } from "../client/types.js";
import { member } from "../member.js";
import { forward } from "../proxy/forward.js";
import type { Detector, Setup } from "../proxy/options.js";
import { Refusal } from "../proxy/response.js";

const PROBE_TIMEOUT_MS = 3000;
const TIMED_OUT = 504;

interface Answer {
  status: number;
  /** The parsed body, if the status was 200. */
  body?: unknown;
}

/** Whether the server, or a gateway in front of it, is down, loading or busy, and so may answer differently later. */
const isTransient = ({ status }: Answer) => status === 408 || status === 429 || status >= 500;

interface Evidence {
  /** The `owned_by` of each model in `/v1/models`. */
  owners: unknown[];
  props: Answer;
  version: Answer;
}

/** How to recognise each server. The first match wins. Bodies are checked, as some servers answer 200 on any route. */
const SIGNS: [BackendName, (evidence: Evidence) => boolean][] = [
  // KoboldCpp imitates both `/props` and `/api/version`.
  ["openai", ({ owners }) => owners.includes("koboldcpp")],
  ["llamaserver", ({ props }) => isObject(member(props.body, "default_generation_settings"))],
  // llama-server may list its models while it is loading, or to a caller without its key.
  ["llamaserver", ({ owners, props }) => owners.includes("llamacpp") && (props.status === 401 || isTransient(props))],
  // The "vllm" backend sends every request to one model, which would be wrong for a server that has adapters too.
  ["vllm", ({ owners }) => owners.length === 1 && owners[0] === "vllm"],
  ["ollama", ({ version }) => /^\d+\.\d+\.\d+/.test(String(member(version.body, "version")))],
];

/** Detects the backend, and keeps trying until it gets a definite answer, so the server may start after the proxy. */
export class BackendDetector implements Detector {
  readonly #setup: Setup;
  readonly #onDetect?: (backend: BackendName) => void;
  #found?: BackendName;
  #asking?: Promise<BackendName | undefined>;
  #replies = 0;
  #repliesAtLastTry = 0;

  constructor(setup: Setup, onDetect?: (backend: BackendName) => void) {
    this.#setup = setup;
    this.#onDetect = onDetect;
  }

  countReply(): void {
    this.#replies += 1;
  }

  async detect(headers: Setup["config"]["headers"]): Promise<BackendName | undefined> {
    // A working server may never identify itself, so back off: ask again only after 1, 2, 4, 8… replies.
    if (this.#found || this.#replies < 2 * this.#repliesAtLastTry) return this.#asking ?? this.#found;
    this.#asking ??= this.#ask({ ...this.#setup.config, headers }).finally(() => {
      this.#asking = undefined;
    });
    return this.#asking;
  }

  async #ask(config: Setup["config"]): Promise<BackendName | undefined> {
    this.#repliesAtLastTry = this.#replies;
    const backend = await identify({ ...this.#setup, config });
    if (!backend) return undefined;
    // Prompt mode was accepted for "openai", so keep that name if the detected backend would forbid it.
    this.#found = BACKENDS[backend].isNativeOnly && config.isPromptMode ? "openai" : backend;
    this.#onDetect?.(this.#found);
    return this.#found;
  }
}

async function identify(setup: Setup): Promise<BackendName | undefined> {
  if (setup.config.origin === BACKENDS.anthropic.baseUrl) return "anthropic";
  // Wait for this probe before the others, or a server that starts meanwhile would be judged on half its answers.
  const models = await probe(setup, "/v1/models");
  if (isTransient(models)) return undefined;
  const [props, version] = await Promise.all([probe(setup, "/props"), probe(setup, "/api/version")]);
  const list = member(models.body, "data");
  const owners = Array.isArray(list) ? list.map((model) => member(model, "owned_by")) : [];
  const [backend] = SIGNS.find(([, holds]) => holds({ owners, props, version })) ?? [];
  // Without the list of models, a 404 or a 401 may come from a gateway, and says nothing of the server behind it.
  const isDefinite = models.body !== undefined && ![props, version].some(isTransient);
  return backend ?? (isDefinite ? "openai" : undefined);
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
