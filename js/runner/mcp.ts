// Turns an MCP client's tools into runner tools. The SDK's types are declared here, so that 1.x and 2.x both fit.
import { onAbort, SIGNAL } from "../abort.js";
import { checkOptions, rules, show } from "../arguments.js";
import { RunnerError } from "../client/errors.js";
import { member } from "../member.js";
import { mcpContent, mcpResults } from "./envelope.js";

/** A connected `Client` of `@modelcontextprotocol/client` 2 or `@modelcontextprotocol/sdk` 1. */
export interface McpClient {
  listTools(
    params?: { cursor?: string },
    options?: { signal?: AbortSignal; timeout?: number },
  ): Promise<{ tools: readonly ListedTool[]; nextCursor?: string }>;
  callTool(params: { name: string; arguments: Record<string, unknown> }, ...others: never[]): Promise<object>;
}

interface ListedTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: object;
  annotations?: McpTool["annotations"];
}

/** An MCP server's complete result for a call. */
export interface McpResult {
  content: { type: string; text?: string; [field: string]: unknown }[];
  structuredContent?: unknown;
}

/** An MCP tool. It is a plain object, so a copy such as `{ ...tool, name }` still calls the same tool on the server. */
export interface McpTool {
  name: string;
  description: string;
  parameters: object;
  /** The server's hints about the tool. llmend does not check them. */
  annotations: { readOnlyHint?: boolean; destructiveHint?: boolean; idempotentHint?: boolean; openWorldHint?: boolean };
  /** Calls the tool on the server. Rejects if the result has `isError`. */
  callable(args: Record<string, unknown>, context?: { signal?: AbortSignal }): Promise<McpResult>;
}

export interface McpToolsOptions {
  /** How many seconds the server has for each request. The SDK's default is 60. */
  timeout?: number;
  /** Cancels listing the tools. Calls to a tool use the signal of their run instead. */
  signal?: AbortSignal;
}

/** A longer delay overflows `setTimeout`, which then fires at once. */
const MAX_MILLISECONDS = 2 ** 31 - 1;
const MAX_PAGES = 1000;
const RULES = rules<McpToolsOptions>({
  timeout: ["a number of seconds above 0", (value) => typeof value === "number" && value > 0],
  signal: SIGNAL,
});

/**
 * The tools of an MCP server, for a `Workflow`.
 *
 * @example
 * const workflow = new Workflow({ name: "files", tools: [...(await mcpTools(client)), report], terminalTool: "report" });
 */
export async function mcpTools(client: McpClient, options: McpToolsOptions = {}): Promise<McpTool[]> {
  if (["listTools", "callTool"].some((method) => typeof member(client, method) !== "function")) {
    throw new TypeError(`\`client\` must be an MCP client, with \`listTools\` and \`callTool\`, not ${show(client)}`);
  }
  checkOptions(options, RULES);
  const timeout = options.timeout && Math.min(options.timeout * 1000, MAX_MILLISECONDS);
  const listed = await listAll(client, options.signal, timeout);
  return listed.map(({ name, title, description, inputSchema, annotations }) => ({
    name,
    description: description ?? title ?? "",
    // MCP lets a tool leave `properties` out, and OpenAI's API does not.
    parameters: { type: "object", properties: {}, ...inputSchema },
    annotations: annotations ?? {},
    callable: (args, context) => call(client, { name, arguments: args }, context?.signal, timeout),
  }));
}

async function listAll(client: McpClient, signal?: AbortSignal, timeout?: number): Promise<ListedTool[]> {
  const byName = new Map<string, ListedTool>();
  const cursors = new Set<string>();
  let params: { cursor: string } | undefined;
  for (let page = 0; page < MAX_PAGES; page += 1) {
    const { tools, nextCursor: cursor } = await within(signal, (signal) =>
      client.listTools(params, { signal, timeout }),
    );
    const known = byName.size;
    for (const tool of tools) byName.set(tool.name, tool);
    // A cursor is opaque, so a repeated one may bring new tools. If it brings none, the server is looping.
    if (typeof cursor !== "string" || (cursors.has(cursor) && byName.size === known)) return [...byName.values()];
    cursors.add(cursor);
    params = { cursor };
  }
  throw new RunnerError(`The MCP server's list of tools did not end within ${MAX_PAGES} pages.`, "MCP_PAGING");
}

async function call(
  client: McpClient,
  params: Parameters<McpClient["callTool"]>[0],
  signal?: AbortSignal,
  timeout?: number,
): Promise<McpResult> {
  const result = (await within(signal, (signal) => {
    // 2.x has `callTool(params, options)`, and 1.x `callTool(params, resultSchema = default, options)`.
    const others = client.callTool.length === 2 ? [{ signal, timeout }] : [undefined, { signal, timeout }];
    return client.callTool(params, ...(others as never[]));
  })) as McpResult & Record<string, unknown>;
  if (result.isError) throw new Error(mcpContent(result), { cause: result });
  mcpResults.add(result);
  return result;
}

/** Gives one request a signal of its own, since 1.x never removes its listener and would cancel finished requests. */
async function within<T>(signal: AbortSignal | undefined, request: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stopListening = onAbort(signal, () => controller.abort(signal?.reason));
  try {
    return await request(controller.signal);
  } finally {
    stopListening();
  }
}
