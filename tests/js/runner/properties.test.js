// Seeded scripts of faults. LLMEND_SEEDS takes it further.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { ContextManager, RunnerError, SlidingWindowCompact, TieredCompact, ToolResolutionError } from "llmend/runner";
import { random } from "../support.js";
import { call, FINISH, PROSE, SEARCH, start } from "./support.js";

const SEEDS = Number(process.env.LLMEND_SEEDS ?? 400);

/** Each reply, with the budget that it spends whatever the state. */
const REPLIES = [
  [PROSE, "retries"],
  [{ content: "" }, "retries"],
  [{ content: "", loss: "swallowed-call" }, "retries"],
  [[...SEARCH, call("browse")], "retries"],
  [[call("search", '{"query": "cu')], "toolErrors"],
  [[call("read", { path: "a" }), call("search", { wrong: 1 })], "toolErrors"],
  [SEARCH],
  [[{ ...SEARCH[0], reasoning: "r".repeat(300) }, call("read", { path: "a" })]],
  [[call("read", { path: "throws" })]],
  [[call("read", { path: "absent" }), call("read", { path: "b" })]],
  [[..."bcab"].map((path) => call("read", { path }))],
  [[call("read", { path: "clock" })]],
  [[call("edit", { path: "a" })]],
  [FINISH],
];

/** How often the last batch's most repeated call counts as repeated. Its repeated calls are added to `nudged`. */
function repeatsOf(batches, nudged) {
  const keys = batches.map((batch) => batch.map(({ tool, args }) => `${tool} ${args.path}`));
  const isNew = (key, index) => key === "read clock" || !keys.slice(0, index).flat().includes(key);
  const isProgress = (key, index) => isNew(key, index) && !/throws|absent/.test(key);
  const start = keys.findLastIndex((batch, index) => batch.some((key) => isProgress(key, index)));
  const timesFrom = (index, key) => keys.slice(Math.max(index, 0)).filter((batch) => batch.includes(key)).length;
  const repeated = keys.at(-1).filter((key) => timesFrom(start, key) > 1);
  const repeats = repeated.map((key) => timesFrom(nudged.has(key) ? 0 : start, key) - 1);
  for (const key of repeated) nudged.add(key);
  return Math.max(0, ...repeats);
}

/** The rules of docs/guardrails.md, written apart from llmend's own. Returns how a script ends, when, and what ran. */
function predict(script, limits, isChat) {
  const faults = { retries: 0, toolErrors: 0, premature: 0, prerequisites: 0 };
  const [done, nudged, batches] = [new Set(), new Set(), []];
  let repeatNudges = 0;
  const end = (ending, requests) => ({ ending, requests, ran: batches.flat().map(({ tool }) => tool), repeatNudges });
  for (const [index, [reply, always]] of script.entries()) {
    if (isChat && reply === PROSE && done.has("search")) return end(PROSE.content, index + 1);
    if (!always) faults.retries = 0;
    const { tool, args } = reply[0] ?? {};
    const isTerminal = tool === "finish" && !isChat;
    const blocked =
      isTerminal && !done.has("search") ? "premature" : tool === "edit" && !done.has("a") && "prerequisites";
    if (!always && !blocked) batches.push(reply);
    const budget = always || blocked || (args.path === "throws" && "toolErrors");
    const error = always
      ? "ToolCallError"
      : { premature: "StepEnforcementError", prerequisites: "PrerequisiteError" }[blocked];
    if (budget && ++faults[budget] > limits[budget]) return end(error ?? "ToolExecutionError", index + 1);
    if (always || blocked) continue;
    if (isTerminal) return end("done", index + 1);
    const repeats = repeatsOf(batches, nudged);
    if (repeats > limits.repeats) return end("RepeatedCallError", index + 1);
    if (repeats > 0 && limits.repeats < Infinity) repeatNudges += 1;
    if (budget) continue;
    for (const it of reply) done.add(it.tool === "read" ? it.args.path : it.tool);
    Object.assign(faults, { toolErrors: 0, premature: 0, prerequisites: 0 });
  }
  return end("MaxIterationsError", script.length);
}

/** A `read` whose calls take unequal times, and which notes how many of them have run at once. */
function reader(below) {
  const load = { now: 0, most: 0, ticks: 0 };
  async function read({ path }) {
    load.most = Math.max(load.most, ++load.now);
    for (let turns = below(4); turns > 0; turns -= 1) await setImmediate();
    load.now -= 1;
    if (path === "throws") throw new Error("boom");
    if (path === "absent") throw new ToolResolutionError("No such file");
    return path === "clock" ? load.ticks++ : path.repeat(600);
  }
  return { read, load };
}

test("a run ends as its budgets say, however it is compacted, and every request is a valid transcript", async () => {
  const seen = new Set();
  for (let seed = 0; seed < SEEDS; seed += 1) {
    const { below, pick } = random(seed);
    const script = Array.from({ length: 5 + below(25) }, () => pick(below(3) ? REPLIES.slice(0, -1) : REPLIES));
    const repeats = pick([0, 1, 2, 2, Infinity]);
    const limits = { retries: below(6), toolErrors: below(6), premature: 3, prerequisites: 2, repeats };
    const [isChat, toolConcurrency, { read, load }] = [below(3) === 0, pick([1, 2, 3, Infinity]), reader(below)];
    const keepRecent = below(3);
    const phaseThresholds = [below(4), below(12), below(20)].map((thousandths) => thousandths / 1000);
    const isTiered = below(4) > 0;
    const strategy = isTiered
      ? new TieredCompact({ keepRecent, phaseThresholds })
      : new SlidingWindowCompact({ keepRecent, compactThreshold: 0.002 });
    const onCompact = ({ phaseReached }) => seen.add(isTiered ? phaseReached : "sliding");
    const earlier = below(2)
      ? [
          { role: "user", content: "Before." },
          { role: "assistant", content: "Yes." },
        ]
      : [];
    const { result, requests, ran, messages } = start(
      script.map(([reply]) => reply),
      {
        callables: { read },
        workflow: isChat ? { terminalTool: undefined } : {},
        toolConcurrency,
        maxRepeats: limits.repeats,
        contextManager: new ContextManager({ strategy, budgetTokens: 30_000, onCompact }),
        maxIterations: script.length,
        maxRetriesPerStep: limits.retries,
        maxToolErrors: limits.toolErrors,
        reasoningReplay: pick(["none", "keep-last", "full"]),
        run: { initialMessages: [{ role: "system", content: "Work." }, ...earlier, { role: "user", content: "Go." }] },
      },
    );

    // The client checks each transcript, and its assertions are no RunnerError.
    const ending = await result.catch((error) =>
      error instanceof RunnerError ? error.name : assert.fail(`${seed}: ${error.stack}`),
    );
    const repeatNudges = messages.filter(({ metadata }) => metadata.type === "repeat_nudge").length;
    const outcome = { ending, requests: requests.length, ran: ran.map(([tool]) => tool), repeatNudges };
    assert.deepEqual(outcome, predict(script, limits, isChat), `seed ${seed}`);
    assert.ok(load.now === 0 && load.most <= toolConcurrency, `seed ${seed}`);
    seen.add(`${load.most} at once`);
    for (const request of requests) {
      assert.equal(request.messages[0].content, "Work.");
      assert.match(
        request.options.constraint?.tools.join() ?? "free",
        isChat ? /^(search|free)$/ : /^(search|finish|free)$/,
      );
      assert.ok(
        request.messages.some(({ content }) => content === "Go."),
        `seed ${seed}`,
      );
    }
    assert.equal(ran.length, messages.filter(({ metadata }) => metadata.type === "tool_result").length);
    seen.add(ending);
  }
  const errors = ["ToolCall", "ToolExecution", "Prerequisite", "RepeatedCall", "MaxIterations"].map(
    (name) => `${name}Error`,
  );
  assert.deepEqual(
    [1, 2, 3, "sliding", "done", PROSE.content, "4 at once", ...errors].filter((it) => !seen.has(it)),
    [],
  );
});
