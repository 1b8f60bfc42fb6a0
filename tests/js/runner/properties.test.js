// Seeded scripts of faults. LLMEND_SEEDS takes it further.
import assert from "node:assert/strict";
import { test } from "node:test";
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
  [[call("edit", { path: "a" })]],
  [FINISH],
];

/** The rules of docs/guardrails.md, written apart from llmend's own. Returns how a script ends, and when. */
function predict(script, limits) {
  const faults = { retries: 0, toolErrors: 0, premature: 0, prerequisites: 0 };
  const done = new Set();
  for (const [index, [reply, always]] of script.entries()) {
    if (!always) faults.retries = 0;
    const { tool, args } = reply[0] ?? {};
    const blocked =
      tool === "finish" && !done.has("search") ? "premature" : tool === "edit" && !done.has("a") && "prerequisites";
    const budget = always || blocked || (args.path === "throws" && "toolErrors");
    const error = always
      ? "ToolCallError"
      : { premature: "StepEnforcementError", prerequisites: "PrerequisiteError" }[blocked];
    if (budget && ++faults[budget] > limits[budget]) return [error ?? "ToolExecutionError", index + 1];
    if (budget) continue;
    if (tool === "finish") return ["done", index + 1];
    for (const it of reply) done.add(it.tool === "read" ? it.args.path : it.tool);
    Object.assign(faults, { toolErrors: 0, premature: 0, prerequisites: 0 });
  }
  return ["MaxIterationsError", script.length];
}

function read({ path }) {
  if (path === "throws") throw new Error("boom");
  if (path === "absent") throw new ToolResolutionError("No such file");
  return "x".repeat(600);
}

test("a run ends as its budgets say, however it is compacted, and every request is a valid transcript", async () => {
  const seen = new Set();
  for (let seed = 0; seed < SEEDS; seed += 1) {
    const { below, pick } = random(seed);
    const script = Array.from({ length: 5 + below(25) }, () => pick(below(3) ? REPLIES.slice(0, -1) : REPLIES));
    const limits = { retries: below(6), toolErrors: below(6), premature: 3, prerequisites: 2 };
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
    assert.deepEqual([ending, requests.length], predict(script, limits), `seed ${seed}`);
    for (const request of requests) {
      assert.equal(request.messages[0].content, "Work.");
      assert.ok(
        request.messages.some(({ content }) => content === "Go."),
        `seed ${seed}`,
      );
    }
    assert.equal(ran.length, messages.filter(({ metadata }) => metadata.type === "tool_result").length);
    seen.add(ending);
  }
  const errors = ["ToolCall", "ToolExecution", "Prerequisite", "MaxIterations"].map((name) => `${name}Error`);
  assert.deepEqual(
    [1, 2, 3, "sliding", "done", ...errors].filter((it) => !seen.has(it)),
    [],
  );
});
