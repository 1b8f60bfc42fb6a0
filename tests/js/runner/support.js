import assert from "node:assert/strict";
import { tool, Workflow, WorkflowRunner } from "llmend/runner";
import { z } from "zod";

export const call = (name, args = {}) => ({ tool: name, args });
export const SEARCH = [call("search", { query: "x" })];
export const FINISH = [call("finish", { text: "done" })];
export const PROSE = { content: "I would search." };

/** `callables` replace the tools' own. `ran` lists what has run. */
export function workflowWith(callables = {}, options = {}) {
  const ran = [];
  const define = (name, shape, callable, prerequisites) =>
    tool({
      name,
      parameters: z.object(shape),
      prerequisites,
      callable(args, context) {
        ran.push([name, args]);
        return (callables[name] ?? callable)(args, context);
      },
    });
  const tools = [
    define("search", { query: z.string() }, () => "found"),
    define("read", { path: z.string() }, ({ path }) => ({ path })),
    define("edit", { path: z.string() }, () => "edited", [{ tool: "read", matchArg: "path" }]),
    define("finish", { text: z.string() }, ({ text }) => text),
  ];
  const defaults = { name: "test", requiredSteps: ["search"], terminalTool: "finish", systemPromptTemplate: "Work." };
  return { workflow: new Workflow({ ...defaults, tools, ...options }), ran };
}

/** A client of the caller's own, which gives the replies in turn. One that is a function is called. */
export function scriptedClient(replies) {
  const requests = [];
  const send = async (messages, options) => {
    assertValidTranscript(messages);
    const reply = replies[requests.push({ messages, options }) - 1];
    return typeof reply === "function" ? reply(options) : reply;
  };
  return { apiFormat: "openai", send, requests };
}

export function start(replies, { callables, workflow: more, run, ...options } = {}) {
  const [{ workflow, ran }, client, messages] = [workflowWith(callables, more), scriptedClient(replies), []];
  const runner = new WorkflowRunner({ client, onMessage: (message) => messages.push(message), ...options });
  const types = () => messages.map(({ metadata }) => metadata.type).slice(2);
  return { result: runner.run(workflow, "Go.", run), ran, requests: client.requests, messages, types };
}

/** Each call is answered at once and in order, no id is used twice, and the last word is not the assistant's. */
export function assertValidTranscript(messages) {
  const [awaited, ids] = [[], new Set()];
  for (const { role, content, tool_calls = [], tool_call_id } of messages) {
    assert.equal(tool_call_id, awaited.shift());
    assert.equal(role === "tool", tool_call_id !== undefined);
    assert.ok(content || tool_calls.length > 0 || role === "tool");
    for (const { id } of tool_calls) {
      assert.ok(!ids.has(id));
      ids.add(id);
      awaited.push(id);
    }
  }
  assert.deepEqual(awaited, []);
  assert.notEqual(messages.at(-1).role, "assistant");
}
