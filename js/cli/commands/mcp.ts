import type { Command } from "commander";

const EXAMPLES = `
In an MCP client's settings:
  { "mcpServers": { "llmend": { "command": "npx", "args": ["--no-install", "llmend", "mcp"] } } }`;

export function addMcp(program: Command): void {
  program
    .command("mcp")
    .description("offer repair, analysis and rescue to an MCP client, over standard input and output")
    .addHelpText("after", EXAMPLES)
    // Import it only here, because the MCP SDK takes longer to load than other commands take to run.
    .action(async () => (await import("../mcp-server.js")).serve(program.version() ?? ""));
}
