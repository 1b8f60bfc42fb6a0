// The MCP server of `llmend mcp`. The SDK checks each call's arguments, and turns a mismatch or a throw into `isError`.
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { analyzeInput } from "../repair/api.js";
import { DEFAULT_MAX_INPUT_BYTES, LENIENT_KINDS, RISKS, STRATEGIES } from "../repair/options.js";
import type { Options } from "../repair/types.js";
import { rescueAsText } from "../rescue/api.js";
import type { RescueOptions } from "../rescue/types.js";
import type { JsonSchema } from "../schema/types.js";
import { createRepairer } from "./repairer.js";
import { rescueDocument, resultDocument } from "./report/json.js";

const object = (properties: Record<string, object>, required: string[] = []) =>
  ({ type: "object", properties, required, additionalProperties: false }) as const;
/** This schema allows unknown options, because llmend's error names the misspelt one and the SDK's does not. */
const optionsOf = (properties: Record<string, object>) => ({ type: "object", properties });
/** Room for the largest input with each character escaped. Past it, the SDK closes the connection. */
const MAX_MESSAGE_BYTES = 8 * DEFAULT_MAX_INPUT_BYTES;
const OUTPUT = { type: "string", description: "What the model wrote" };
const FINISH_REASON = { type: "string", description: "Why the model stopped, such as stop or length" };

/** Refuses a result that is too large. The official MCP client closes the connection on a message of 10 MiB. */
function sendable(text: string): string {
  if (Buffer.byteLength(JSON.stringify(text)) <= 9 * 1024 * 1024) return text;
  throw new RangeError("The result is larger than 9 MiB, which a client may not take. Use the llmend command for it.");
}

function addTool<Args>(
  server: McpServer,
  name: string,
  description: string,
  schema: ReturnType<typeof object>,
  handle: (args: Args) => string,
): void {
  const annotations = { readOnlyHint: true, openWorldHint: false };
  server.registerTool(name, { description, annotations, inputSchema: fromJsonSchema<Args>(schema) }, (args) => ({
    content: [{ type: "text", text: sendable(handle(args)) }],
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
        options: optionsOf({
          debug: { type: "boolean", description: "Log each edit to standard error" },
          strategies: { type: "array", items: { enum: STRATEGIES }, description: "The edits allowed. By default, all" },
          maxRisk: { enum: RISKS, description: "Refuse a riskier repair" },
          truncation: { enum: ["recover", "refuse"], description: "What to do with output that is cut off" },
          lenient: {
            anyOf: [{ type: "boolean" }, { type: "array", items: { enum: LENIENT_KINDS } }],
            description: 'Read "yes", "$1,200.50", "N/A" and "March 3, 2025" as the schema asks, or only these kinds',
          },
          finishReason: FINISH_REASON,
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
        options: optionsOf({
          finishReason: FINISH_REASON,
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
  const transport = new StdioServerTransport(undefined, undefined, { maxBufferSize: MAX_MESSAGE_BYTES });
  serveStdio(() => createServer(version), {
    transport,
    onerror: ({ message }) => console.error("llmend mcp: %s", message),
  });
}
