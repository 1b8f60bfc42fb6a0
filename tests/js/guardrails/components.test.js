import assert from "node:assert/strict";
import { test } from "node:test";
import { ErrorTracker, ResponseValidator, StepEnforcer, StepTracker } from "llmend";
import { call, GOOD, PREMATURE, PROSE, UNKNOWN, UNMET } from "./support.js";

test("ResponseValidator sets either the calls or a nudge", () => {
  const validator = new ResponseValidator({ toolNames: ["search"], retryNudgeFn: (text) => text.toUpperCase() });
  assert.deepEqual(validator.validate(GOOD), { toolCalls: GOOD, needsRetry: false });
  assert.deepEqual(validator.validate({ content: 'search[ARGS]{"query": "x"}' }).toolCalls, GOOD);
  assert.deepEqual(validator.validate(PROSE), {
    nudge: { role: "user", content: PROSE.toUpperCase(), kind: "retry", tier: 0 },
    needsRetry: true,
  });
  assert.equal(validator.validate(UNKNOWN).nudge.kind, "unknown_tool");
});

test("StepEnforcer counts each fault, and resets only when told", () => {
  const enforcer = new StepEnforcer({
    requiredSteps: ["search", "read"],
    terminalTools: ["finish"],
    toolPrerequisites: { edit: ["read"] },
    maxPrematureAttempts: 1,
    maxPrereqViolations: 0,
  });
  assert.deepEqual(enforcer.check(GOOD), { needsNudge: false });
  assert.deepEqual([enforcer.check(PREMATURE).nudge.tier, enforcer.prematureExhausted], [1, false]);
  assert.deepEqual([enforcer.check(PREMATURE).nudge.tier, enforcer.prematureExhausted], [2, true]);
  assert.deepEqual([enforcer.checkPrerequisites(UNMET).needsNudge, enforcer.prereqExhausted], [true, true]);

  enforcer.record("read", { path: "a" });
  assert.deepEqual([enforcer.prematureAttempts, enforcer.prereqViolations], [2, 1]);
  assert.deepEqual([enforcer.pending(), enforcer.terminalReached(PREMATURE)], [["search"], false]);
  assert.equal(enforcer.checkPrerequisites(UNMET).needsNudge, false);

  enforcer.record("search");
  enforcer.resetPremature();
  enforcer.resetPrereqViolations();
  assert.deepEqual([enforcer.prematureAttempts, enforcer.prereqViolations], [0, 0]);
  assert.deepEqual([enforcer.isSatisfied(), enforcer.terminalReached(PREMATURE)], [true, true]);
  assert.deepEqual(enforcer.completedSteps, ["read", "search"]);
  assert.match(enforcer.summaryHint(), /read, search/);
});

test("ErrorTracker counts only hard failures, and success resets nothing", () => {
  const tracker = new ErrorTracker({ maxRetries: 1, maxToolErrors: 1 });
  tracker.recordRetry();
  tracker.recordResult(false);
  tracker.recordResult(false, true);
  tracker.recordResult(true);
  assert.deepEqual([tracker.consecutiveRetries, tracker.consecutiveToolErrors], [1, 1]);
  assert.deepEqual([tracker.retriesExhausted, tracker.toolErrorsExhausted], [false, false]);
  tracker.recordRetry();
  tracker.recordResult(false);
  assert.deepEqual([tracker.retriesExhausted, tracker.toolErrorsExhausted], [true, true]);
  tracker.resetRetries();
  assert.deepEqual([tracker.consecutiveRetries, tracker.consecutiveToolErrors], [0, 2]);
  tracker.resetErrors();
  assert.equal(tracker.toolErrorsExhausted, false);
});

test("StepTracker remembers each success with its arguments", () => {
  const tracker = new StepTracker({ requiredSteps: ["read"] });
  const entries = [{ tool: "read", matchArg: "path" }, "search"];
  assert.deepEqual([tracker.isSatisfied(), tracker.pending()], [false, ["read"]]);
  for (const { tool, args } of [call("read", { path: "a" }), call("read", { path: "b" })]) tracker.record(tool, args);
  assert.deepEqual(tracker.checkPrerequisites("edit", { path: "a" }, entries), {
    satisfied: false,
    missing: ["search"],
  });
  assert.deepEqual(tracker.checkPrerequisites("edit", { path: "c" }, entries).missing, ["read", "search"]);
  assert.deepEqual([tracker.isSatisfied(), tracker.completedSteps], [true, ["read"]]);
  assert.deepEqual(tracker.executedTools, { read: [{ path: "a" }, { path: "b" }] });
});
