import assert from "node:assert/strict";
import { createClient, Workflow, WorkflowRunner } from "llmend/runner";
import { printTable, ratio, sideBySide } from "./measure.js";
import { list, records } from "./workloads.js";

const ITERATIONS = 10;
const parameters = { type: "object", properties: { page: { type: "integer" } }, required: ["page"] };
// Each result differs from the last, or the run would end as a loop.
let results = 0;
const tools = ["read", "finish"].map((name) => ({ name, parameters, callable: () => `ok ${results++}` }));
const workflow = new Workflow({ name: "bench", tools, terminalTool: "finish" });

/** About 100 KB, in calls and their results. */
function history(resultBytes) {
  const turns = Array.from({ length: 1e5 / resultBytes }, (_, page) => [
    { role: "assistant", content: "", toolCalls: [{ name: "read", args: { page }, callId: `c${page}` }] },
    { role: "tool", content: list(records(resultBytes)), toolName: "read", toolCallId: `c${page}` },
  ]);
  return [{ role: "system", content: "Read it all." }, { role: "user", content: "Go." }, ...turns.flat()];
}

const REPLIES = {
  llamaserver: (name) => ({
    choices: [{ message: { tool_calls: [{ function: { name, arguments: '{"page": 1}' } }] } }],
  }),
  ollama: (name) => ({ message: { tool_calls: [{ function: { name, arguments: { page: 1 } } }] }, done: true }),
  anthropic: (name) => ({ type: "message", content: [{ type: "tool_use", name, input: { page: 1 } }] }),
};

/** The server is a `fetch` that answers at once, so all the time is llmend's and the `Response`'s. */
function runOn(backend, initialMessages) {
  let calls = 0;
  const fetch = (url) =>
    Response.json(/props|show/.test(url) ? {} : REPLIES[backend](++calls % ITERATIONS ? "read" : "finish"));
  const runner = new WorkflowRunner({ client: createClient({ backend, model: "m", contextLength: 1e6, fetch }) });
  return () => runner.run(workflow, undefined, { initialMessages });
}

export async function runner() {
  const rows = [];
  for (const [name, messages] of Object.entries({
    "10 results of 10 KB": history(1e4),
    "100 results of 1 KB": history(1e3),
  })) {
    const runs = Object.fromEntries(Object.keys(REPLIES).map((backend) => [backend, runOn(backend, messages)]));
    for (const run of Object.values(runs)) assert.match(await run(), /^ok/);
    const time = await sideBySide({ json: () => JSON.parse(JSON.stringify(messages)), ...runs });
    const ratios = Object.keys(runs).map((backend) => [backend, ratio(time[backend] / ITERATIONS / time.json)]);
    rows.push({ History: name, ...Object.fromEntries(ratios) });
  }
  printTable("One iteration of the runner, as a multiple of JSON.stringify plus JSON.parse of its history", rows);
}
