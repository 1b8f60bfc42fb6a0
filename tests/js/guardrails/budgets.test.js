import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Guardrails } from "llmend";
import {
  actions,
  BAD_ARGUMENTS,
  call,
  GOOD,
  guarded,
  options,
  PREMATURE,
  PROSE,
  times,
  UNKNOWN,
  UNMET,
} from "./support.js";

const faults = (guard) => guard.toJSON().faults;

const ROWS = [
  ["retries", "maxRetries", 3, PROSE],
  ["retries", "maxRetries", 3, UNKNOWN],
  ["toolErrors", "maxToolErrors", 2, BAD_ARGUMENTS],
  ["prematureAttempts", "maxPrematureAttempts", 3, PREMATURE],
  ["prereqViolations", "maxPrereqViolations", 2, UNMET],
];
for (const [budget, option, limit, fault] of ROWS) {
  test(`${option} forgives ${limit} of ${JSON.stringify(fault)}, and fatal is not sticky`, () => {
    const guard = guarded();
    assert.ok(!actions(guard, times(limit, fault)).includes("fatal"));
    const { action, reason, attempts, nudge, lastResponse, ...rest } = guard.check(fault);
    assert.deepEqual(
      [action, rest.budget, attempts, nudge, lastResponse],
      ["fatal", budget, limit + 1, undefined, fault],
    );
    assert.match(reason, new RegExp(option));
    assert.equal(guard.check(GOOD).action, "execute");
    assert.equal(guarded({ [option]: 0 }).check(fault).action, "fatal");
  });
}

test("a batch adds one, however many of its calls are faulty", () => {
  const guard = guarded();
  for (const fault of [BAD_ARGUMENTS, PREMATURE, UNMET, UNKNOWN]) guard.check([...fault, ...fault]);
  assert.deepEqual(faults(guard), { retries: 1, toolErrors: 1, prematureAttempts: 1, prereqViolations: 1 });
});

test("retries are reset by any valid response, even a blocked one", () => {
  for (const valid of [GOOD, PREMATURE, UNMET]) {
    assert.ok(!actions(guarded(), [...times(3, PROSE), valid, ...times(3, PROSE)]).includes("fatal"));
  }
  assert.equal(actions(guarded(), [...times(3, PROSE), BAD_ARGUMENTS, PROSE]).at(-1), "fatal");
});

for (const [budget, , , fault] of ROWS.slice(2)) {
  test(`${budget} is reset by record, and not by a valid response or an empty record`, () => {
    const guard = guarded();
    actions(guard, [fault, [call("read", { path: "b" })], fault]);
    guard.record([]);
    assert.equal(faults(guard)[budget], 2);
    guard.record([["read", { path: "b" }]]);
    assert.equal(faults(guard)[budget], 0);
  });
}

test("a batch in which a tool threw is one tool error, and the third is fatal", () => {
  const guard = guarded();
  const failBatch = () => {
    guard.check([...GOOD, ...GOOD]);
    return [guard.recordFailure().action, guard.recordFailure().action];
  };
  assert.deepEqual([failBatch(), failBatch()].flat(), times(4, "continue"));
  assert.deepEqual(failBatch(), ["fatal", "fatal"]);
});

test("one success beside a hard error resets nothing, in either order", () => {
  const outcomes = [(guard) => guard.record(["read"]), (guard) => guard.recordFailure()];
  for (const order of [outcomes, outcomes.toReversed()]) {
    const guard = guarded();
    actions(guard, [PREMATURE, BAD_ARGUMENTS, [...GOOD, call("read", { path: "a" })]]);
    for (const report of order) report(guard);
    assert.deepEqual(faults(guard), { retries: 0, toolErrors: 2, prematureAttempts: 1, prereqViolations: 0 });
  }
});

test("a soft failure is free, leaves the batch clean and completes nothing", () => {
  const guard = guarded({ maxToolErrors: 1 });
  actions(guard, [BAD_ARGUMENTS, GOOD]);
  assert.equal(guard.recordFailure({ soft: true }).action, "continue");
  assert.equal(faults(guard).toolErrors, 0);
  assert.equal(guard.check(PREMATURE).action, "step_blocked");
});

test("a task that is saved and restored at every step goes as one that is not", () => {
  const script = [PROSE, PREMATURE, UNMET, [call("read", { path: "a" })], UNMET, GOOD, BAD_ARGUMENTS, PREMATURE];
  const [kept, resave] = [guarded(), (guard) => Guardrails.restore(options, JSON.parse(JSON.stringify(guard)))];
  let saved = guarded();
  for (const response of script) {
    const result = kept.check(response);
    assert.deepEqual(saved.check(response), result);
    saved = resave(saved);
    assert.equal(saved.record(result.toolCalls ?? []), kept.record(result.toolCalls ?? []));
    saved = resave(saved);
  }
  assert.deepEqual(saved.toJSON().completed, ["read", "edit", "search", "finish"]);
});

test("state stored as version 1 opens whole", () => {
  const stored = JSON.parse(readFileSync(new URL("../../stored/guardrails-1.json", import.meta.url), "utf8"));
  const guard = Guardrails.restore(options, stored);
  assert.equal(guard.recordFailure().action, "fatal");
  assert.equal(guard.check(PREMATURE).nudge.tier, 2);
  assert.deepEqual(guard.check(UNMET).toolCalls, [{ ...UNMET[0], id: "call_000000009" }]);
});

test("state that is damaged or from a later version is refused", () => {
  const state = guarded().toJSON();
  const wrong = [
    [{ ...state, version: 3 }, /version 3/],
    [{ ...state, faults: 3 }, /damaged/],
    [null, /version/],
  ];
  for (const [saved, message] of wrong)
    assert.throws(() => Guardrails.restore(options, saved), { name: "TypeError", message });
});
