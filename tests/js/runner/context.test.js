import assert from "node:assert/strict";
import { test } from "node:test";
import { ContextManager, defaultContextWarning, NoCompact, SlidingWindowCompact, TieredCompact } from "llmend/runner";
import { FINISH, PROSE, SEARCH, scriptedClient, start } from "./support.js";

const message = (role, type, content, stepIndex, more) => ({ role, content, ...more, metadata: { type, stepIndex } });
const batch = (step, type, content) => [
  message("assistant", "tool_call", "", step, { toolCalls: [{ name: "search", args: {}, callId: `c${step}` }] }),
  message("tool", type, content, step, { toolName: "search", toolCallId: `c${step}` }),
];
const OPENING = [message("system", "system_prompt", "Work"), message("user", "user_input", "Now.")];
const HISTORY = Object.freeze([
  ...OPENING,
  message("assistant", "text_response", "t".repeat(400), 0),
  message("user", "retry_nudge", "n".repeat(400), 0),
  ...batch(1, "step_nudge", "n".repeat(400)),
  message("assistant", "reasoning", "r".repeat(400), 2),
  ...batch(2, "tool_result", "x".repeat(1200)),
  ...batch(3, "tool_result", "y".repeat(400)),
]);
const outline = (messages) =>
  messages
    .slice(2)
    .map(({ metadata, content }) => `${metadata.type} ${content.length}`)
    .join(", ");
const manager = (options) => new ContextManager({ strategy: new NoCompact(), budgetTokens: 1000, ...options });
const withUsage = (response, promptTokens) => Object.assign([...response], { usage: { promptTokens } });

test("the tiers give up more, each only if its trigger is still met", () => {
  const recent = "tool_call 0, tool_result 400";
  const expected = [
    [2000, 0, outline(HISTORY)],
    [1000, 1, `text_response 400, reasoning 400, tool_call 0, tool_result 231, ${recent}`],
    [450, 2, `text_response 400, reasoning 400, tool_call 0, tool_result 30, ${recent}`],
    [300, 3, `tool_call 0, tool_result 30, ${recent}`],
  ];
  for (const [budget, phase, text] of expected) {
    const [compacted, reached] = new TieredCompact({ keepRecent: 1 }).compact(HISTORY, budget);
    assert.deepEqual([reached, outline(compacted)], [phase, text]);
    assert.deepEqual(compacted.slice(0, 2), OPENING);
  }
});

test("a cut result keeps its call, says how much went, and is not cut twice", () => {
  const strategy = new TieredCompact({ keepRecent: 1, phaseThresholds: [0, 1, 1] });
  const [once] = strategy.compact(HISTORY, 1e4);
  const { toolCallId, toolName, content } = once.at(-3);
  assert.deepEqual(
    [toolCallId, toolName, content],
    ["c2", "search", `${"x".repeat(200)}\n[Cut: 1000 characters removed]`],
  );
  assert.deepEqual(strategy.compact(once, 1e4)[0], once);
});

test("a later tier runs when the backend counts far more than the estimate", () => {
  assert.equal(new TieredCompact({ keepRecent: 1 }).compact(HISTORY, 1000, { tokens: 1800 })[1], 2);
});

test("a sliding window keeps the opening, the newest user message and whole recent iterations", () => {
  const history = [...HISTORY.slice(0, 6), message("user", "user_input", "Again"), ...HISTORY.slice(6)];
  const slid = (keepRecent) => outline(new SlidingWindowCompact({ keepRecent }).compact(history, 10)[0]);
  assert.equal(slid(0), "user_input 5");
  assert.equal(slid(2), "user_input 5, reasoning 400, tool_call 0, tool_result 1200, tool_call 0, tool_result 400");
});

test("the count is the backend's plus what came since, or an estimate with arguments and without unsent reasoning", () => {
  const context = manager();
  assert.deepEqual([context.estimateTokens(HISTORY), context.estimateTokens(HISTORY, "none")], [803, 703]);
  context.estimateTokens(OPENING);
  context.updateTokenCount(50);
  assert.deepEqual([context.estimateTokens(OPENING), context.estimateTokens(HISTORY)], [50, 851]);
  context.invalidateUsage();
  assert.equal(context.estimateTokens(OPENING), 2);
});

test("a threshold warns once, in one request, and again only after usage has fallen", async () => {
  const contextManager = manager({ contextThresholds: [0.5, 0.65, 0.8], onContextThreshold: defaultContextWarning });
  const replies = [withUsage(SEARCH, 850), withUsage(SEARCH, 860), SEARCH, withUsage(SEARCH, 700), FINISH];
  const { result, requests, types } = start(replies, { contextManager, maxRepeats: Infinity });
  await result;
  const warnings = requests.map(({ messages }) =>
    messages.filter(({ content }) => /% full/.test(content)).map(({ content }) => content),
  );
  assert.deepEqual(
    warnings.map(({ length }) => length),
    [0, 1, 0, 0, 1],
  );
  assert.match(warnings.join(), /85%.*finish.*70%.*brief/);
  assert.equal(types().filter((type) => type === "context_warning").length, 2);
});

test("a retry discards the backend's figure, and so does dropping the refused reply", async () => {
  const counts = [];
  const compact = (messages, _, { tokens }) => [messages, counts.push(tokens) && 0];
  const replies = [{ ...PROSE, usage: { promptTokens: 900 } }, withUsage(SEARCH, 900), withUsage(SEARCH, 900), FINISH];
  await start(replies, { contextManager: manager({ strategy: { compact } }) }).result;
  assert.deepEqual(
    counts.map((tokens) => tokens > 900),
    [false, false, false, true],
  );
});

test("a custom strategy is told the steps, and what it breaks is mended", async () => {
  const [hints, events] = [[], []];
  const compact = (messages, _, { stepHint }) => {
    hints.push(stepHint);
    return messages.length > 2 ? [messages.filter(({ role }) => role !== "tool"), 1] : [messages, 0];
  };
  await start([SEARCH, FINISH], {
    contextManager: manager({ strategy: { compact }, onCompact: (it) => events.push(it) }),
  }).result;
  assert.deepEqual(hints, ["[No steps completed yet]", "[Steps completed: search]"]);
  assert.deepEqual(events, [
    {
      stepIndex: 1,
      tokensBefore: 6,
      tokensAfter: 5,
      budgetTokens: 1000,
      messagesBefore: 4,
      messagesAfter: 3,
      phaseReached: 1,
    },
  ]);
});

test("a history that cannot fit is an error, under the default manager too, but not with NoCompact", async () => {
  const callables = { search: () => "x".repeat(8000) };
  const client = { ...scriptedClient([SEARCH]), getContextLength: async () => 1000 };
  await assert.rejects(start([], { client, callables }).result, {
    name: "ContextBudgetExceeded",
    budgetTokens: 1000,
    estimatedTokens: 2005,
  });
  assert.equal(await start([SEARCH, FINISH], { callables, contextManager: manager() }).result, "done");
  assert.throws(() => manager({ strategy: new TieredCompact(), budgetTokens: null }), /budgetTokens/);
});

test("runs that share a manager are each warned once", async () => {
  const contextManager = manager({ contextThresholds: [0.001], onContextThreshold: () => "Full" });
  const runs = [1, 2].map(() => start([SEARCH, FINISH], { contextManager }));
  await Promise.all(runs.map(({ result }) => result));
  for (const { types } of runs) assert.equal(types().filter((type) => type === "context_warning").length, 1);
});
