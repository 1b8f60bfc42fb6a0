// A small MCP server that keeps a shopping list. chat.js starts it.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const list = new Map();
const say = (text) => ({ content: [{ type: "text", text }] });

serveStdio(() => {
  const server = new McpServer({ name: "shopping", version: "1.0.0" });
  server.registerTool(
    "add_item",
    {
      description: "Put an item on the shopping list",
      inputSchema: z.object({ item: z.string(), quantity: z.int().min(1).default(1) }),
    },
    ({ item, quantity }) => {
      list.set(item, (list.get(item) ?? 0) + quantity);
      return say(`The list now has ${list.get(item)} ${item}.`);
    },
  );
  server.registerTool(
    "remove_item",
    { description: "Take an item off the shopping list", inputSchema: z.object({ item: z.string() }) },
    ({ item }) => (list.delete(item) ? say(`Removed ${item}.`) : { ...say(`The list has no ${item}.`), isError: true }),
  );
  server.registerTool("show_list", { description: "Show the shopping list" }, () =>
    say(Array.from(list, ([item, quantity]) => `${quantity} ${item}`).join("\n") || "The list is empty."),
  );
  return server;
});
