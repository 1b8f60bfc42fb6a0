import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { promisify } from "node:util";
import { completion, PROPS } from "../client/support.js";
import { assertValidTranscript } from "./support.js";

test("the example chats over several turns with an MCP server on stdio", async (context) => {
  const replies = [
    "Hello! What do you need?",
    "[add_item(item='lemons', quantity='2'), add_item(item='milk')]",
    "Added both.",
    "[remove_item(item='Milk')]",
    "[remove_item(item='milk'), show_list()]",
    "Two lemons are left.",
  ];
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.url === "/props") return response.end(JSON.stringify(PROPS));
    requests.push(JSON.parse(Buffer.concat(await request.toArray())).messages);
    response.end(JSON.stringify(completion({ content: replies.shift() })));
  }).listen(0, "127.0.0.1");
  context.after(() => server.close());
  await once(server, "listening");

  const env = { ...process.env, BASE_URL: `http://127.0.0.1:${server.address().port}` };
  const chat = promisify(execFile)(process.execPath, ["examples/mcp/chat.js"], { env });
  chat.child.stdin.end("Hi.\r\n\r\nTwo lemons and milk.\nNo milk after all.");
  assert.equal((await chat).stdout, "Hello! What do you need?\nAdded both.\nTwo lemons are left.\n");

  for (const messages of requests) assertValidTranscript(messages);
  const said = (role) => requests.at(-1).flatMap((it) => (it.role === role ? it.content.split("\n")[0] : []));
  assert.deepEqual(said("user"), ["Hi.", "Two lemons and milk.", "No milk after all."]);
  assert.deepEqual(said("tool"), [
    "The list now has 2 lemons.",
    "The list now has 1 milk.",
    "[ToolError] Error: The list has no Milk.",
    "Removed milk.",
    "2 lemons",
  ]);
});
