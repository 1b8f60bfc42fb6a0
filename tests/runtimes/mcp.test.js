// `llmend mcp` from the packed tarball, with the official client.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { analyzeInput } from "llmend";
import { integer, object } from "../js/support.js";
import { stagedProject } from "./support.js";

const cli = join(stagedProject(), "node_modules/llmend/pkg/cli.js");
const client = new Client({ name: "test", version: "1.0.0" });
const faults = [];
client.onerror = (error) => faults.push(error);
await client.connect(new StdioClientTransport({ command: process.execPath, args: [cli, "mcp"], stderr: "ignore" }));
after(() => client.close());

const call = (name, args) => client.callTool({ name: `structured.${name}`, arguments: args });
async function answer(name, args) {
  const { isError, content } = await call(name, args);
  assert.ok(!isError, content[0].text);
  return JSON.parse(content[0].text);
}
const schema = object({ days: integer });

test("it lists three tools", async () => {
  const names = (await client.listTools()).tools.map(({ name }) => name);
  assert.deepEqual(names, ["structured.repair", "structured.analyze", "structured.rescue"]);
});

test("repair gives the result, and a refusal is no error", async () => {
  const { success, data, edits } = await answer("repair", { input: "Here: {days: '3'}", schema });
  assert.deepEqual([success, data, edits.length > 0], [true, { days: 3 }, true]);
  const isCut = async (options) => (await answer("repair", { input: "[1, 2", options })).truncated;
  assert.deepEqual([await isCut({}), await isCut({ finishReason: "stop" })], [true, false]);
  const restricted = await answer("repair", { input: "{days: 3}", schema, options: { strategies: ["strip-fences"] } });
  assert.equal(restricted.success, false);
  const lenient = await answer("repair", { input: '{"days": "1,200"}', schema, options: { lenient: ["numbers"] } });
  assert.deepEqual(lenient.data, { days: 1200 });
  assert.match(
    (await call("repair", { input: "[12345678901234567890,]" })).content[0].text,
    /\[12345678901234567890\]/,
  );
});

test("debugging stays out of the protocol's stream", async () => {
  await answer("repair", { input: "{days: 3}", schema, options: { debug: true } });
  assert.deepEqual(faults, []);
});

test("analyze gives the analysis", async () => {
  const input = "```json\n{'a': 1,}\n```";
  assert.deepEqual(await answer("analyze", { input }), JSON.parse(JSON.stringify(analyzeInput(input))));
});

test("rescue takes MCP's own tool definitions", async () => {
  const request = { input: "[forecast(days='3')]", tools: [{ name: "forecast", inputSchema: schema }] };
  const [{ tool, args }] = (await answer("rescue", request)).calls;
  assert.deepEqual([tool, args], ["forecast", { days: 3 }]);
});

test("a result too large for the client is an error, and the server goes on", async () => {
  const { isError, content } = await call("repair", { input: "x".repeat(17 * 2 ** 20) });
  assert.equal(isError, true);
  assert.match(content[0].text, /9 MiB/);
});

test("bad arguments give isError and name the cause, and the server goes on", async () => {
  const bad = [
    ["repair", {}, /input/],
    ["repair", { input: 3 }, /input/],
    ["repair", { input: "1", schema: { type: "whole" } }, /schema/],
    ["repair", { input: "1", options: { strategies: ["guess"] } }, /strategies/],
    ["repair", { input: "1", options: { maxrisk: "safe" } }, /maxrisk/],
    ["analyze", { text: "1" }, /input/],
    ["rescue", { input: "", tools: [{}] }, /name/],
    ["rescue", { input: "", tools: ["a"], options: { finish_reason: "length" } }, /finish_reason/],
  ];
  for (const [name, args, cause] of bad) {
    const { isError, content } = await call(name, args);
    assert.equal(isError, true, JSON.stringify(args));
    assert.match(content[0].text, cause);
  }
  await assert.rejects(call("guess", {}), /not found/);
  assert.deepEqual((await answer("repair", { input: "[1,]" })).data, [1]);
});
