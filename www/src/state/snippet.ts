// The workspace as a TypeScript program. What the user wrote enters it only as JSON.
import {
  DEFAULT_STRATEGIES,
  type RepairInput,
  repairOptions,
  stepsOf,
  type ToolsInput,
  toolNames,
  type Workspace,
} from "../../../js/playground/workspace.js";

const indented = (value: unknown) => JSON.stringify(value, null, 2);

/** In a literal, this key would set the prototype. */
const literal = (json: string) => indented(JSON.parse(json)).replace(/^(\s*)"__proto__":/gm, '$1["__proto__"]:');

function repairParts(input: RepairInput): { constants: string[]; options: string[] } {
  const { strategies, maxRisk, finishReason, lenient } = repairOptions(input);
  const isUsual = strategies.join() === DEFAULT_STRATEGIES.map(({ name }) => name).join();
  const hasSchema = input.schema.trim() !== "";
  return {
    constants: [
      ...(hasSchema ? [`const schema = ${literal(input.schema)};`] : []),
      `const input = ${JSON.stringify(input.text)};`,
    ],
    options: [
      ...(hasSchema ? ["schema"] : []),
      ...(isUsual ? [] : [`strategies: ${JSON.stringify(strategies)}`]),
      ...(maxRisk === "lossy" ? [] : [`maxRisk: "${maxRisk}"`]),
      ...(finishReason ? [`finishReason: "${finishReason}"`] : []),
      ...(lenient.length > 0 ? [`lenient: ${JSON.stringify(lenient)}`] : []),
    ],
  };
}

function repairLines(input: RepairInput): string[] {
  const { constants, options } = repairParts(input);
  return [
    'import { repairOutput } from "llmend";\n',
    ...constants,
    `\nconst result = repairOutput({ ${["input", ...options].join(", ")} });`,
    "console.log(result.success ? result.data : result.errors);",
  ];
}

function streamLines(input: RepairInput): string[] {
  const { constants, options } = repairParts(input);
  return [
    'import { createRepairStream } from "llmend";\n',
    ...constants,
    `\nconst stream = createRepairStream(${options.length > 0 ? `{ ${options.join(", ")} }` : ""});`,
    "for (const chunk of input.match(/.{1,4}/gs) ?? []) console.log(stream.push(chunk));",
    "const result = stream.end();",
    "console.log(result.success ? result.data : result.errors);",
  ];
}

function toolLines({ text, tools, finishReason, requiredSteps }: ToolsInput, terminalTool: string): string[] {
  return [
    'import { Guardrails } from "llmend";\n',
    `const tools = ${literal(tools)};`,
    `const text = ${JSON.stringify(text)};`,
    `\nconst guard = new Guardrails({ tools, terminalTool: ${JSON.stringify(terminalTool)}, requiredSteps: ${JSON.stringify(requiredSteps)} });`,
    `const { action, toolCalls, nudge } = guard.check(text${finishReason && `, { finishReason: "${finishReason}" }`});`,
    "console.log(action, toolCalls ?? nudge);",
  ];
}

/** Throws a SyntaxError if the schema or the tools are no JSON. */
export function snippetOf({ view, repair, tools }: Workspace): string {
  if (view !== "tools") return `${(view === "repair" ? repairLines(repair) : streamLines(repair)).join("\n")}\n`;
  const { terminalTool, requiredSteps } = stepsOf(tools, toolNames(JSON.parse(tools.tools)));
  return `${toolLines({ ...tools, requiredSteps }, terminalTool).join("\n")}\n`;
}
