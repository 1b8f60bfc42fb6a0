// A call that is quoted in a refusal is what the model would not do, by whichever way the refusal arrives.
import assert from "node:assert/strict";
import { test } from "node:test";
import { WorkflowRunner } from "llmend/runner";
import { ASK, completion, scripted } from "../client/support.js";
import { start, workflowWith } from "../runner/support.js";
import { guarded, tools } from "./support.js";

const text = 'This is the call:\n<tool_call>{"name": "search", "arguments": {"query": "x"}}</tool_call>';
const message = (stop_reason) => ({ type: "message", content: [{ type: "text", text }], stop_reason });
const REFUSALS = {
  openai: completion({ content: null, refusal: text }),
  vllm: completion({ content: text }, "content_filter"),
  anthropic: message("refusal"),
};

test("Guardrails rescues the call from an answer, and not from a refusal", () => {
  assert.equal(guarded().check(message("end_turn")).action, "execute");
  assert.equal(guarded().check(message("refusal")).action, "retry");
  assert.equal(guarded().check({ role: "assistant", refusal: text }, { finishReason: "stop" }).action, "retry");
});

for (const [backend, reply] of Object.entries(REFUSALS)) {
  const client = () => scripted({ backend, apiKey: "key" }, [reply]).client;

  test(`neither a run nor a check takes it from a client for ${backend}`, async () => {
    const { workflow, ran } = workflowWith();
    const run = new WorkflowRunner({ client: { send: (...args) => client().send(...args) }, maxRetriesPerStep: 0 });
    await assert.rejects(run.run(workflow, "Go."), { name: "ToolCallError" });
    assert.deepEqual(ran, []);
    assert.equal(guarded().check(await client().send(ASK, { tools, toolChoice: "required" })).action, "retry");
  });
}

test("nor from a client of one's own", async () => {
  const { result, ran } = start([{ content: "", refusal: text }], { maxRetriesPerStep: 0 });
  await assert.rejects(result, { name: "ToolCallError" });
  assert.deepEqual(ran, []);
});
