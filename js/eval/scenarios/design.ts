import type { ToolDef } from "../../runner/tool.js";
import { Workflow } from "../../runner/workflow.js";
import type { Scenario, SolutionStep } from "./types.js";
import { type Fields, folded, TEXT, World } from "./world.js";

const TERMINAL = "finish";

/** What a scenario and its stateful twin share. */
export interface Design extends Pick<Scenario, "name" | "description" | "userMessage" | "maxIterations"> {
  tags: string[];
  role: string;
  tools(world: World): ToolDef[];
  /** The tools that must succeed before the answer. By default, they are all the tools in `steps`. */
  requiredSteps?: string[];
  /** The tools that must succeed before each tool, keyed by its name. */
  prerequisites?: Record<string, string[]>;
  /** The calls before the terminal one. */
  steps: SolutionStep[];
  /**
   * Schemas for the terminal tool's fields. A field with none is a string or an integer, like its value in `answer`.
   */
  fields?: Fields;
  answer: Record<string, string | number | boolean>;
  /** The solution's values for free-text fields, which are not checked. */
  unjudged?: Record<string, string>;
  /** The fields in which a plausible wrong answer differs from `answer`. */
  mistake: Record<string, unknown>;
  /** Checks a stateful run. By default, each step that does not throw must have found the record that it asked for. */
  validateState?(world: World): boolean;
}

export const step = (tool: string, args: SolutionStep["args"], mistake?: SolutionStep["args"]): SolutionStep => ({
  tool,
  args,
  mistake,
});

export function hasFound(world: World, steps: SolutionStep[]): boolean {
  return steps.every(({ tool, args, throws }) => throws || world.found(tool).includes(String(Object.values(args)[0])));
}

const schemaOf = (value: unknown) => (typeof value === "string" ? TEXT : { type: "integer" });

export function scenarioOf(design: Design, isStateful: boolean): Scenario {
  const { description, userMessage, maxIterations, steps, answer } = design;
  const requiredSteps = design.requiredSteps ?? [...new Set(steps.map(({ tool }) => tool))];
  const name = isStateful ? `${design.name}_stateful` : design.name;
  const written = { ...answer, ...design.unjudged };
  const fields = Object.fromEntries(Object.entries(written).map(([field, value]) => [field, schemaOf(value)]));
  const isRight = (expected: unknown, given: unknown) =>
    typeof expected === "string" ? typeof given === "string" && folded(given) === folded(expected) : given === expected;
  return {
    name,
    description,
    tags: isStateful ? [...design.tags, "stateful"] : design.tags,
    userMessage,
    maxIterations,
    idealIterations: steps.length + 1,
    solution: [...steps, step(TERMINAL, written, { ...written, ...design.mistake })],
    validate: (args) => Object.entries(answer).every(([field, expected]) => isRight(expected, args[field])),
    workflow() {
      const world = new World(isStateful, design.prerequisites);
      const finish = world.tool(TERMINAL, "Give the final answer.", { ...fields, ...design.fields }, (args) => args);
      const tools = [...design.tools(world), finish];
      // The prompt names no step, so that only a guardrail can enforce one.
      const systemPromptTemplate = `${design.role} Use the tools to find out what you need, then call ${TERMINAL}.`;
      const workflow = new Workflow({ name, tools, requiredSteps, terminalTool: TERMINAL, systemPromptTemplate });
      const validateState = () => design.validateState?.(world) ?? hasFound(world, steps);
      return isStateful ? { workflow, validateState } : workflow;
    },
  };
}
