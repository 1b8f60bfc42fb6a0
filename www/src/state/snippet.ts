// The workspace as a TypeScript program. What the user wrote enters it only as JSON.
import {
  guardArguments,
  type RepairInput,
  repairOptions,
  type ToolsInput,
  toolNames,
  type Workspace,
} from "../../../js/playground/workspace.js";

const indented = (value: unknown) => JSON.stringify(value, null, 2);

/** In a literal, this key would set the prototype. */
const literal = (json: string) => indented(JSON.parse(json)).replace(/^(\s*)"__proto__":/gm, '$1["__proto__"]:');

/** The members of an object literal, for the options that are set. */
const members = (options: object) =>
  Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${JSON.stringify(value)}`));

const braced = (members: string[]) => `{ ${members.join(", ")} }`;

function repairParts(input: RepairInput): { constants: string[]; options: string[] } {
  const hasSchema = input.schema.trim() !== "";
  return {
    constants: [
      ...(hasSchema ? [`const schema = ${literal(input.schema)};`] : []),
      `const input = ${JSON.stringify(input.text)};`,
    ],
    options: [...(hasSchema ? ["schema"] : []), ...members(repairOptions(input))],
  };
}

function repairLines(input: RepairInput): string[] {
  const { constants, options } = repairParts(input);
  return [
    'import { repairOutput } from "llmend";\n',
    ...constants,
    `\nconst result = repairOutput(${braced(["input", ...options])});`,
    "console.log(result.success ? result.data : result.errors);",
  ];
}

function streamLines(input: RepairInput): string[] {
  const { constants, options } = repairParts(input);
  return [
    'import { createRepairStream } from "llmend";\n',
    ...constants,
    `\nconst stream = createRepairStream(${options.length > 0 ? braced(options) : ""});`,
    "for (const chunk of input.match(/.{1,4}/gs) ?? []) console.log(stream.push(chunk));",
    "const result = stream.end();",
    "console.log(result.success ? result.data : result.errors);",
  ];
}

function toolLines(input: ToolsInput): string[] {
  const { options, response, checkOptions } = guardArguments(input, toolNames(JSON.parse(input.tools)));
  const ending = members(checkOptions);
  return [
    'import { Guardrails } from "llmend";\n',
    `const tools = ${literal(input.tools)};`,
    `const reply = ${indented(response)};`,
    `\nconst guard = new Guardrails(${braced(["tools", ...members(options)])});`,
    `const { action, toolCalls, content, nudge } = guard.check(reply${ending.length > 0 ? `, ${braced(ending)}` : ""});`,
    "console.log(action, toolCalls ?? content ?? nudge);",
  ];
}

/** Throws a SyntaxError if the schema or the tools are not JSON. */
export function snippetOf({ view, repair, tools }: Workspace): string {
  const lines = view === "tools" ? toolLines(tools) : view === "repair" ? repairLines(repair) : streamLines(repair);
  return `${lines.join("\n")}\n`;
}
