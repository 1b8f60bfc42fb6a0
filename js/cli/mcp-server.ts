// The SDK checks each call's arguments against its schema, and turns a mismatch or a throw into `isError`.
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { analyzeInput } from "../repair/api.js";
import { RISKS, STRATEGIES } from "../repair/options.js";
import type { Options } from "../repair/types.js";
import { rescueAsText } from "../rescue/api.js";
import type { RescueOptions } from "../rescue/types.js";
import type { JsonSchema } from "../schema/types.js";
import { createRepairer } from "./repairer.js";
import { rescueDocument, resultDocument } from "./report/json.js";

const object = (properties: Record<string, object>, required: string[] = []) =>
  ({ type: "object", properties, required, additionalProperties: false }) as const;
const OUTPUT = { type: "string", description: "What the model wrote" };

function addTool<Args>(
  server: McpServer,
  name: string,
  description: string,
  schema: ReturnType<typeof object>,
  answer: (args: Args) => string,
): void {
  const annotations = { readOnlyHint: true, openWorldHint: false };
  server.registerTool(name, { description, annotations, inputSchema: fromJsonSchema<Args>(schema) }, (args) => ({
    content: [{ type: "text", text: answer(args) }],
  }));
}

function createServer(version: string): McpServer {
  const server = new McpServer({ name: "llmend", version });
  addTool<{ input: string; schema?: JsonSchema; options?: Options }>(
    server,
    "structured.repair",
    "Turns nearly-right JSON into data that satisfies a schema. Gives the data and each edit, or `success: false` and why.",
    object(
      {
        input: OUTPUT,
        schema: { type: "object", description: "A JSON Schema that guides the repair, and that the data must satisfy" },
        options: object({
          debug: { type: "boolean", description: "Log each edit to standard error" },
          strategies: { type: "array", items: { enum: STRATEGIES }, description: "The edits allowed. By default, all" },
          maxRisk: { enum: RISKS, description: "Refuse a riskier repair" },
          truncation: { enum: ["recover", "refuse"], description: "What to do with output that is cut off" },
        }),
      },
      ["input"],
    ),
    ({ input, schema, options = {} }) => [...resultDocument(createRepairer(schema, options)(input))].join(""),
  );
  addTool<{ input: string }>(
    server,
    "structured.analyze",
    "Lists what is wrong with nearly-right JSON, without repairing it.",
    object({ input: OUTPUT }, ["input"]),
    ({ input }) => JSON.stringify(analyzeInput(input), null, 2),
  );
  addTool<{ input: string; tools: unknown[]; options?: RescueOptions }>(
    server,
    "structured.rescue",
    "Finds the tool calls that a model wrote as text, and fits their arguments. Gives the calls, or why each is rejected.",
    object(
      {
        input: OUTPUT,
        tools: {
          type: "array",
          items: { anyOf: [{ type: "string" }, { type: "object" }] },
          description: "Tool names, or MCP, OpenAI or Anthropic tool definitions",
        },
        options: object({
          finishReason: { type: "string", description: "Why the model stopped, such as stop or length" },
          reasoning: { type: "string", description: "The backend's separate reasoning field" },
        }),
      },
      ["input", "tools"],
    ),
    ({ input, tools, options = {} }) => rescueDocument(rescueAsText(input, tools, options)),
  );
  return server;
}

export function serve(version: string): void {
  serveStdio(() => createServer(version), { onerror: ({ message }) => console.error("llmend mcp: %s", message) });
}
