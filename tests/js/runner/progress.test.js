import assert from "node:assert/strict";
import { test } from "node:test";
import { ToolMessage } from "@langchain/core/messages";
import { ToolResolutionError, tool, Workflow, WorkflowRunner } from "llmend/runner";
import { call, FINISH, PROSE, SEARCH, scriptedClient, start, workflowWith } from "./support.js";

const times = (count, value) => Array(count).fill(value);
const forcedIn = (requests) => requests.map(({ options }) => options.constraint?.tools.join());
const CHAT = { terminalTool: undefined, requiredSteps: [] };

test("prose is steered to the step, and then to the terminal tool", async () => {
  const replies = [PROSE, SEARCH, PROSE, PROSE, FINISH];
  const { result, requests } = start(replies);
  await result;
  assert.deepEqual(forcedIn(requests), [undefined, "search", undefined, undefined, "finish"]);
  assert.match(requests[1].messages.at(-1).content, /Call search now/);

  const unsteered = start(replies, { steeringEnabled: false });
  await unsteered.result;
  assert.equal(forcedIn(unsteered.requests)[1], "search,read,edit");
  assert.doesNotMatch(unsteered.requests[1].messages.at(-1).content, /search/);
});

test("prose after a tool's error is told that error", async () => {
  for (const error of [new TypeError("Write DD.MM.YYYY"), new ToolResolutionError("Write DD.MM.YYYY")]) {
    const { result, requests } = start([SEARCH, PROSE, PROSE], {
      callables: { search: () => Promise.reject(error) },
      maxIterations: 3,
    });
    await assert.rejects(result, { name: "MaxIterationsError" });
    assert.match(requests[2].messages.at(-1).content, /search.*"Write DD\.MM\.YYYY".*changed arguments/);
  }
});

test("a repeat runs and gets a nudge, and the run can still end well", async () => {
  const states = ["pending", "pending", "pending", "ready"];
  const { result, requests, types } = start([...times(4, SEARCH), FINISH], {
    callables: { search: () => states.shift() },
  });
  assert.equal(await result, "done");
  assert.equal(types().filter((type) => type === "repeat_nudge").length, 2);
  assert.match(requests[2].messages.at(-1).content, /already called search.*same/);
  assert.deepEqual(forcedIn(requests), times(5, undefined));
});

test("a cycle ends before any of its calls has run five times", async () => {
  const cycle = times(5, [SEARCH, [call("read", { path: "a" })]]).flat();
  const { result, ran } = start(cycle);
  await assert.rejects(result, { name: "RepeatedCallError", code: "REPEATED_CALL", toolName: "search" });
  assert.equal(ran.length, 7);
});

test("a new call that fails is no progress, and one that succeeds does not buy a fifth time", async () => {
  const read = ({ path }) => path === "found" || Promise.reject(new ToolResolutionError("No such file"));
  for (const paths of ["a a b b a c a", "a found a a a", "a a found a a"]) {
    const replies = paths.split(" ").map((path) => [call("read", { path })]);
    const { result, ran, types } = start(replies, { callables: { read } });
    await assert.rejects(result, { name: "RepeatedCallError", repeats: 3 });
    assert.deepEqual([ran.length, types().includes("repeat_nudge")], [replies.length, true]);
  }
});

test("results that cannot be compared are no loop", async () => {
  const circular = {};
  circular.self = circular;
  assert.equal(await start([...times(6, SEARCH), FINISH], { callables: { search: () => circular } }).result, "done");
});

test("with no terminal tool, a greeting costs one model call", async () => {
  const { result, requests, types } = start([{ content: "Hello! How can I help?" }], { workflow: CHAT });
  assert.deepEqual([await result, requests.length, types()], ["Hello! How can I help?", 1, ["text_response"]]);
});

test("an answer that is cut off is never the result", async () => {
  const cut = { content: "The three reasons are", finishReason: "length" };
  const { result, requests } = start(times(4, cut), { workflow: CHAT });
  await assert.rejects(result, { name: "ToolCallError", message: /cut off/, rawResponse: cut.content });
  assert.deepEqual(forcedIn(requests), times(4, undefined));
});

test("a conversation goes on from the messages of its earlier turns", async () => {
  const { workflow, ran } = workflowWith({}, { ...CHAT, systemPromptTemplate: undefined });
  const client = scriptedClient(times(5, [SEARCH, { content: "Found." }]).flat());
  const history = [{ role: "system", content: workflow.buildSystemPrompt() }];
  const runner = new WorkflowRunner({ client, onMessage: (message) => history.push(message) });
  for (const content of times(5, "Look again.")) {
    history.push({ role: "user", content });
    assert.equal(await runner.run(workflow, undefined, { initialMessages: history }), "Found.");
  }
  assert.deepEqual([ran.length, client.requests.at(-1).messages.length], [5, 20]);
  assert.doesNotMatch(history[0].content, /finish/);
});

test("circular prerequisites are refused when the workflow is made", () => {
  const needing = (name, needed) => tool({ name, prerequisites: [needed], callable() {} });
  assert.throws(() => new Workflow({ name: "stuck", tools: [needing("a", "b"), needing("b", "a")] }), {
    name: "TypeError",
    message: /circular.*"a" needs "b" needs "a"/,
  });
});

test("a refused reply is sent until the model has got past it, and no longer", async () => {
  const guess = [{ ...call("finish", { text: "a guess" }), reasoning: "Guessing" }, ...SEARCH];
  const replies = [PROSE, guess, SEARCH, SEARCH, [call("read", { path: "a" })], FINISH];
  const sentIn = async (replies, options) => {
    const { result, requests, messages } = start(replies, { reasoningReplay: "full", ...options });
    await result;
    assert.match(JSON.stringify(messages), /a guess/);
    return requests.map((request) => request.messages.map(({ role }) => role[0]).join(""));
  };
  assert.deepEqual(await sentIn(replies), ["su", "suau", "suauatt", "suat", "suatatu", "suatatat"]);

  const whole = "suauattatatuat";
  assert.equal((await sentIn(replies, { steeringEnabled: false })).at(-1), whole);
  const signed = Object.assign([...SEARCH], { thinkingBlocks: [{ type: "thinking", signature: "s" }] });
  assert.equal((await sentIn(replies.with(2, signed))).at(-1), whole);
});

test("the nudge to finish names the terminal tool's required arguments", async () => {
  const { result, requests } = start([SEARCH, PROSE, FINISH]);
  await result;
  assert.match(requests[2].messages.at(-1).content, /Call finish now.*arguments: text\./);
});

test("an MCP tool's different images are no loop, although the model is shown the same note for each", async () => {
  let frame = 0;
  const search = () => ({ content: [{ type: "image", mimeType: "image/png", data: btoa(frame++) }], isError: false });
  assert.equal(await start([...times(6, SEARCH), FINISH], { callables: { search } }).result, "done");
});

test("the error for a loop names the call that was repeated most", async () => {
  const both = [call("read", { path: "a" }), ...SEARCH];
  await assert.rejects(start([both, SEARCH, SEARCH, both]).result, { toolName: "search", repeats: 3 });
});

test("an answer's reasoning is set apart in the history", async () => {
  const { result, messages } = start([{ content: "<think>A greeting.</think>Hello." }], { workflow: CHAT });
  assert.equal(await result, "Hello.");
  assert.deepEqual(
    messages.slice(2).map(({ metadata, content }) => [metadata.type, content]),
    [
      ["reasoning", "A greeting."],
      ["text_response", "Hello."],
    ],
  );
});

test("a reply that the provider's filter stopped is no answer, and the error says so", async () => {
  const { result } = start([{ content: "First, you", finishReason: "content_filter" }], {
    workflow: CHAT,
    maxRetriesPerStep: 0,
  });
  await assert.rejects(result, { name: "ToolCallError", message: /filter/ });
  assert.equal(
    await start([{ content: "I cannot.", finishReason: "refusal" }], { workflow: CHAT }).result,
    "I cannot.",
  );
});

test("in a chat, a tool's error asks for no second call, since the model may report it", async () => {
  const callables = { search: () => Promise.reject(new Error("Offline")) };
  const { result, messages } = start([SEARCH, { content: "Search is down." }], { workflow: CHAT, callables });
  assert.deepEqual([await result, messages.at(-2).content], ["Search is down.", "[ToolError] Error: Offline"]);
});

test("a conversation that outgrows the window loses its oldest turns, each with its answer", async () => {
  const { workflow } = workflowWith({}, CHAT);
  const turns = Array.from({ length: 60 }, (_, turn) => turn);
  const client = scriptedClient(turns.flatMap((turn) => [SEARCH, { content: `Answer ${turn}`.padEnd(200) }]));
  client.getContextLength = async () => 1024;
  const history = [{ role: "system", content: "Work." }];
  const runner = new WorkflowRunner({ client, onMessage: (message) => history.push(message) });
  for (const turn of turns) {
    history.push({ role: "user", content: `Question ${turn}`.padEnd(200) });
    await runner.run(workflow, undefined, { initialMessages: history });
  }
  const said = client.requests
    .at(-1)
    .messages.flatMap(({ content }) => content.match(/^(Question|Answer) \d+/)?.[0] ?? []);
  const kept = turns.slice(-(said.length / 2), -1).flatMap((turn) => [`Question ${turn}`, `Answer ${turn}`]);
  assert.deepEqual(said, ["Question 0", ...kept, "Question 59"]);
  assert.ok(kept.length >= 6);
});

test("what came before signed reasoning is sent in later turns as it was when that was signed", async () => {
  const signed = Object.assign([call("read", { path: "a" })], {
    thinkingBlocks: [{ type: "thinking", signature: "s" }],
  });
  const first = start([PROSE, SEARCH, signed, FINISH]);
  await first.result;
  const next = start([SEARCH, FINISH], {
    run: { initialMessages: [...first.messages, { role: "user", content: "More." }] },
  });
  await next.result;
  const asSigned = first.requests[2].messages;
  assert.deepEqual(next.requests[1].messages.slice(0, asSigned.length), asSigned);
});

test("a user's message is never dropped with the refused reply that shares its step index", async () => {
  const first = start([PROSE, SEARCH, FINISH]);
  await first.result;
  const stored = first.messages.map((it) => ({ ...it, metadata: { stepIndex: 0, ...it.metadata } }));
  const { result, requests } = start([SEARCH, FINISH], { run: { initialMessages: stored } });
  await result;
  assert.equal(requests[0].messages.map(({ role }) => role[0]).join(""), "suatat");
});

test("replayed reasoning goes in one message with its answer", async () => {
  const options = { workflow: CHAT, reasoningReplay: "full" };
  const first = start([{ content: "Hello.", reasoning: "A greeting." }], options);
  await first.result;
  const initialMessages = [...first.messages, { role: "user", content: "Bye." }];
  const { result, requests } = start([{ content: "Bye." }], { ...options, run: { initialMessages } });
  await result;
  assert.deepEqual(requests[0].messages.slice(2, -1), [{ role: "assistant", content: "A greeting.\n\nHello." }]);
});

test("a call that was cancelled is not told to correct its arguments", async () => {
  const abort = new AbortController();
  const search = (_, { signal }) => {
    abort.abort(new Error("Stopped"));
    signal.throwIfAborted();
  };
  const { result } = start([SEARCH], { callables: { search }, run: { signal: abort.signal } });
  const { messages } = await result.catch((error) => error);
  assert.equal(messages.at(-1).content, "[ToolError] Error: Stopped");
});

test("an id or a time on a result's envelope hides no loop", async () => {
  let id = 0;
  const fromMcp = () => ({ content: [{ type: "text", text: "Nothing" }], _meta: { requestId: id++ } });
  const fromLangChain = () => new ToolMessage({ content: "Nothing", tool_call_id: String(id++) });
  for (const search of [fromMcp, fromLangChain]) {
    await assert.rejects(start([...times(6, SEARCH), FINISH], { callables: { search } }).result, {
      code: "REPEATED_CALL",
    });
  }
});
