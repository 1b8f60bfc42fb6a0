// node examples/mcp/chat.js [MODEL]
// Chat about a shopping list that an MCP server keeps. Try "Add two lemons", and end with Ctrl-D.
// With a model's name it uses Ollama, and without one llama-server. BASE_URL says where, if not on the usual port.
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createClient, mcpTools, RunnerError, Workflow, WorkflowRunner } from "llmend/runner";

const mcp = new Client({ name: "chat", version: "1.0.0" });
const server = fileURLToPath(new URL("server.js", import.meta.url));
await mcp.connect(new StdioClientTransport({ command: process.execPath, args: [server] }));

// With no terminal tool, a turn ends when the model answers in prose.
const workflow = new Workflow({
  name: "shopping",
  description: "You keep the user's shopping list.",
  tools: await mcpTools(mcp),
});
const history = [{ role: "system", content: workflow.buildSystemPrompt() }];

const [model] = process.argv.slice(2);
const runner = new WorkflowRunner({
  client: createClient({ backend: model ? "ollama" : "llamaserver", model, baseUrl: process.env.BASE_URL }),
  onMessage(message) {
    history.push(message);
    if (message.role === "tool") console.error(`  ${message.toolName}: ${message.content}`);
  },
});

console.error("What shall I put on the list?");
for await (const line of createInterface({ input: process.stdin })) {
  if (!line.trim()) continue;
  history.push({ role: "user", content: line });
  try {
    console.log(await runner.run(workflow, undefined, { initialMessages: history }));
  } catch (error) {
    // The history still says which tools ran, so the chat can go on.
    if (!(error instanceof RunnerError)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
}
await mcp.close();
