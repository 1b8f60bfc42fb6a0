import type { ChatMessage, ClientOptions, LLMResponse } from "../../client/types.js";
import type { Message, ReasoningReplay } from "../../runner/messages.js";
import type { Row } from "../results/row.js";
import type { Scenario } from "../scenarios/types.js";
import type { AblationName } from "./ablations.js";

/** The probability, from 0 to 1, that the simulated model makes each fault in a reply. */
export interface FaultRates {
  /** It writes prose instead of a call. */
  prose?: number;
  /** It writes the right call, but as text. */
  textCall?: number;
  /** It gives the right arguments, but with an unquoted key and a trailing comma. */
  malformedArguments?: number;
  unknownTool?: number;
  /** It uses a step's `mistake` as the arguments, which the tool refuses. */
  wrongArguments?: number;
  /** It gives a wrong answer before taking any step. */
  earlyFinish?: number;
  /** It gives a wrong answer after taking all the steps. */
  wrongAnswer?: number;
}

export type BackendOptions = Pick<
  ClientOptions,
  "backend" | "baseUrl" | "model" | "apiKey" | "capability" | "timeout" | "contextLength" | "fetch"
>;

export interface EvaluateOptions {
  /** The model to test, with the options of `createClient`. Pass either this or `simulate`. */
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
  /** The most tokens that each reply may have. */
  maxTokens?: number;
  /** The context budget in tokens, for scenarios that have none of their own. Default 8192. */
  budgetTokens?: number;
  /** The base seed. Run N uses this plus N, under every ablation. Default 0. */
  seed?: number;
  /** Seconds that a run may take. Default 300. */
  runTimeout?: number;
  /** Anything else that identifies this set-up, such as the server's flags. It is added to each row's `settings`. */
  settings?: Record<string, string | number | boolean | undefined>;
  /** Rows from an earlier batch. Their runs are skipped, so that a batch can be resumed. */
  done?: Iterable<Row>;
  /** Called and awaited after each run, before its row is yielded. */
  onTranscript?(transcript: Transcript, row: Row): unknown;
  signal?: AbortSignal;
}

export interface Transcript {
  /** The messages of the last request. */
  messages: readonly ChatMessage[];
  /** Each reply, before the runner saw it. */
  replies: LLMResponse[];
  /** For each request, the tools that the reply was forced to choose from, or `null` if nothing was forced. */
  forcedTools: (readonly string[] | null)[];
  /** Every message of the runner, including those that it stopped sending. It is empty for a plain loop. */
  history: Message[];
}

/** One run that is to be made. */
export interface Trial {
  scenario: Scenario;
  ablation: AblationName;
  run: number;
}
