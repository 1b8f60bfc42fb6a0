import type { ChatMessage, ClientOptions, LLMResponse } from "../../client/types.js";
import type { Message, ReasoningReplay } from "../../runner/messages.js";
import type { Row } from "../results/row.js";
import type { Scenario } from "../scenarios/types.js";
import type { AblationName } from "./ablations.js";

/** How often the simulated model makes each fault, from 0 to 1 for each reply. */
export interface FaultRates {
  /** Prose, in place of a call. */
  prose?: number;
  /** The right call, written as text. */
  textCall?: number;
  /** The right arguments, with a bare key and a trailing comma. */
  malformedArguments?: number;
  unknownTool?: number;
  /** A step's `mistake`, which its tool refuses. */
  wrongArguments?: number;
  /** A wrong answer, before any step is taken. */
  earlyFinish?: number;
  /** A wrong answer, after all the steps. */
  wrongAnswer?: number;
}

export type BackendOptions = Pick<
  ClientOptions,
  "backend" | "baseUrl" | "model" | "apiKey" | "capability" | "timeout" | "contextLength" | "fetch"
>;

export interface EvaluateOptions {
  /** As for `createClient`. Give this or `simulate`. */
  backend?: BackendOptions;
  /** A scripted model with these faults, in place of a backend. Its rows are marked as simulated. */
  simulate?: FaultRates;
  /** Default: the 26 in `SCENARIOS`. */
  scenarios?: readonly Scenario[];
  /** Default `["reforged"]`, which has every guardrail. */
  ablations?: readonly AblationName[];
  /** How many runs of each scenario under each ablation. Default 10. */
  runs?: number;
  /** With `"proxy"`, a plain loop talks to the model through `createProxy`. Default `"runner"`. */
  via?: "runner" | "proxy";
  toolChoice?: "auto" | "required";
  reasoningReplay?: ReasoningReplay;
  /** Ollama's switch for thinking. */
  think?: ClientOptions["think"];
  stream?: boolean;
  temperature?: number;
  /** For each reply. */
  maxTokens?: number;
  /** For scenarios with no budget of their own. Default 8192. */
  budgetTokens?: number;
  /** Run N is sampled with this plus N, under every ablation. Default 0. */
  seed?: number;
  /** Seconds that a run may take. Default 300. */
  runTimeout?: number;
  /** Whatever else tells this set-up from another, such as the server's flags. It joins each row's `settings`. */
  settings?: Record<string, string | number | boolean | undefined>;
  /** Runs that one of these rows records are left out. */
  done?: Iterable<Row>;
  /** Awaited after each run, before its row is given. */
  onTranscript?(transcript: Transcript, row: Row): unknown;
  signal?: AbortSignal;
}

export interface Transcript {
  /** The messages of the last request. */
  messages: readonly ChatMessage[];
  /** Each reply, before the runner saw it. */
  replies: LLMResponse[];
  /** For each request, the tools that it was held to, or `null` if it was free. */
  forcedTools: (readonly string[] | null)[];
  /** Each message of the runner, with those that it stopped sending. It is empty for a plain loop. */
  history: Message[];
}

/** One run that is to be made. */
export interface Trial {
  scenario: Scenario;
  ablation: AblationName;
  run: number;
}
