import { SIGNAL } from "../../abort.js";
import { checkOptions, FRACTION, NUMBER, OBJECT, ofType, oneOf, rules, show, wholeNumber } from "../../arguments.js";
import { createClient } from "../../client/client.js";
import { REPLAY_POLICIES, SECONDS } from "../../client/options.js";
import { SAMPLING_RULES } from "../../client/sampling.js";
import { checkScenarios } from "../scenarios/check.js";
import { SCENARIOS } from "../scenarios/index.js";
import { ABLATIONS, RUNNER_ONLY } from "./ablations.js";
import { FAULTS } from "./simulated.js";
import type { EvaluateOptions } from "./types.js";

const isFilled = (value: unknown): value is unknown[] => Array.isArray(value) && value.length > 0;
const [presets, isPreset] = oneOf(Object.keys(ABLATIONS));

const RULES = rules<EvaluateOptions>({
  backend: OBJECT,
  simulate: OBJECT,
  scenarios: ["a list of at least one scenario", isFilled],
  ablations: [`a list in which each is ${presets}`, (value) => isFilled(value) && value.every(isPreset)],
  runs: wholeNumber(1),
  via: oneOf(["runner", "proxy"]),
  toolChoice: oneOf(["auto", "required"]),
  reasoningReplay: oneOf(REPLAY_POLICIES),
  think: SAMPLING_RULES.think,
  stream: ofType("boolean"),
  temperature: NUMBER,
  maxTokens: wholeNumber(1),
  budgetTokens: wholeNumber(1),
  seed: wholeNumber(0),
  runTimeout: SECONDS,
  settings: OBJECT,
  done: ["a list of rows", (value) => Symbol.iterator in Object(value)],
  onTranscript: ofType("function"),
  signal: SIGNAL,
});

export function checkEvaluateOptions(options: EvaluateOptions): void {
  checkOptions(options, RULES);
  const { backend, simulate, scenarios = SCENARIOS, ablations = [], via } = options;
  if (!backend === !simulate) throw new TypeError("Give either `backend` or `simulate`");
  checkScenarios(scenarios);
  if (backend) createClient(backend);
  if (simulate) checkOptions(simulate, new Map(FAULTS.map((fault) => [fault, FRACTION])));

  const unsolved = simulate && scenarios.find(({ solution }) => !solution?.length);
  if (unsolved) throw new TypeError(`\`simulate\` needs a solution, and the scenario ${show(unsolved.name)} has none`);
  const foreign = via === "proxy" && ablations.find((name) => RUNNER_ONLY.includes(name));
  if (foreign)
    throw new TypeError(`Only the runner has that guardrail, so ${foreign} would remove nothing from the proxy`);
  if (via === "proxy" && options.think !== undefined) throw new TypeError("`think` does not pass through the proxy");
  const moot = backend?.capability === "prompt" && ablations.find((name) => name === "no_rescue");
  if (moot) throw new TypeError(`In prompt mode every call is read from text, so ${moot} would remove nothing`);
}
