import { once } from "node:events";
import { test } from "node:test";
import { freePort } from "../live/servers.js";
import { assertPrinted, follow, guide } from "./follow.js";
import { scriptedModel } from "./model.js";

const REPLY = `<tool_call>{"name": "read_file", "arguments": {"path": 'README.md'}}</tool_call>`;
const LOG_LINE = /^time=.*\n/m;

test("the guide to the proxy under a coding agent works as written", async (t) => {
  const markdown = guide("proxy-for-a-coding-agent.md");
  const { port } = await scriptedModel(t, [REPLY], { "/api/version": { version: "0.24.0" } });
  const { jobs } = await follow(t, markdown, { replace: { 11434: port, 8081: await freePort() } });

  const proxy = jobs.find(({ command }) => command.includes("llmend proxy"));
  while (!LOG_LINE.test(proxy.printed)) await once(proxy.child.stdout, "data", { signal: AbortSignal.timeout(60_000) });
  assertPrinted(proxy.printed.match(LOG_LINE)[0], markdown.match(LOG_LINE)[0]);
});
