import assert from "node:assert/strict";
import { test } from "node:test";
import { followWithModel } from "./support.js";

test("the guide to an agent with MCP tools works as written", async (t) => {
  const { requests } = await followWithModel(t, "agent-with-mcp.md", [
    { calls: [["add_item", { item: "lemons", quantity: 2 }]] },
    "You have added 2 lemons to your shopping list.",
    { calls: [["show_list", {}]] },
    "You have 2 lemons on your shopping list.",
  ]);
  const { tools, messages } = requests.at(-1);
  assert.equal(tools.map((tool) => tool.function.name).join(" "), "add_item remove_item show_list");
  assert.equal(messages.map(({ role }) => role).join(" "), "system user assistant tool assistant user assistant tool");
});
