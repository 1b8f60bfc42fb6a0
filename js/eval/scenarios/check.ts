import { checkOptions, isObject, ofType, type Rule, rules, show, wholeNumber } from "../../arguments.js";
import { checkWorkflow } from "../../runner/workflow.js";
import type { Scenario, ScenarioInstance } from "./types.js";

const listOf = (expected: string, holds: (item: unknown) => boolean): Rule => [
  `a list of ${expected}`,
  (value) => Array.isArray(value) && value.every(holds),
];

const RULES = rules<Scenario>({
  name: ofType("string"),
  description: ofType("string"),
  tags: listOf("strings", (tag) => typeof tag === "string"),
  userMessage: ofType("string"),
  workflow: ["a Workflow, or a function that makes one", (value) => Object(value) === value],
  validate: ofType("function"),
  idealIterations: wholeNumber(1),
  maxIterations: wholeNumber(1),
  maxRetriesPerStep: wholeNumber(0),
  maxToolErrors: wholeNumber(0),
  budgetTokens: wholeNumber(1),
  solution: listOf("calls with `tool` and `args`", (it) => isObject(it) && "tool" in it && isObject(it.args)),
});

export function instanceOf({ workflow }: Scenario): ScenarioInstance {
  const made = typeof workflow === "function" ? workflow() : workflow;
  const instance = isObject(made) && "workflow" in made ? made : { workflow: made };
  checkWorkflow(instance.workflow as ScenarioInstance["workflow"]);
  return instance as ScenarioInstance;
}

export const idealOf = (scenario: Scenario, { workflow } = instanceOf(scenario)) =>
  scenario.idealIterations ?? workflow.requiredSteps.length + 1;

/** Called before the first run, so that a mistake in a scenario never counts against a model. */
export function checkScenarios(scenarios: readonly Scenario[]): void {
  const names = new Set<string>();
  for (const [index, scenario] of scenarios.entries()) {
    try {
      checkOptions(scenario, RULES);
      const missing = (["name", "userMessage", "workflow", "validate"] as const).find((name) => !scenario[name]);
      if (missing) throw new TypeError(`\`${missing}\` is required`);
      if (names.size === names.add(scenario.name).size) throw new TypeError("another has the same name");
      const { workflow } = instanceOf(scenario);
      if (!workflow.terminalTool) throw new TypeError("its workflow has no `terminalTool`, whose arguments are judged");
      workflow.buildSystemPrompt();
    } catch (cause) {
      const name = scenario?.name ? show(scenario.name) : `at index ${index}`;
      throw new TypeError(`The scenario ${name} is unusable: ${(cause as Error).message}`, { cause });
    }
  }
}
