import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Guardrails } from "llmend";
import { z } from "zod";
import { call, GOOD, guarded, options, PROSE, times } from "./support.js";

const read = (path) => [call("read", { path })];

/** Runs each batch that is let through, saving and restoring as it goes. Gives a letter for each action. */
function play(batches, resultOf = () => "same", more = {}) {
  let [guard, runs] = [guarded(more), 0];
  const letterOf = (batch) => {
    const { action, toolCalls = [] } = guard.check(batch);
    for (const it of toolCalls) {
      guard = Guardrails.restore({ ...options, ...more }, JSON.parse(JSON.stringify(guard)));
      const result = resultOf(it, runs++);
      if (result instanceof Error) guard.recordFailure({ soft: true, call: it, error: result });
      else guard.record([it], [result]);
    }
    return { execute: "x", retry: "n", fatal: "F" }[action];
  };
  return batches.map(letterOf).join("");
}

test("a call that keeps giving the same result gets nudges, and then is fatal", () => {
  assert.equal(play(times(8, GOOD)), "xxnxnxFF");
  assert.equal(
    play(times(7, GOOD), () => new Error("Not found")),
    "xxnxnxF",
  );
  assert.equal(play(times(3, GOOD), undefined, { maxRepeats: 0 }), "xxF");
  assert.equal(play(times(9, GOOD), undefined, { maxRepeats: Infinity }), "xxxxxxxxx");
});

test("the nudge says so, answers the call, and forces nothing", () => {
  const guard = guarded({ maxRepeats: 1 });
  for (const result of times(2, { hits: 0 })) guard.record(guard.check(GOOD).toolCalls, [result]);
  const { nudge, forcedTools, messages } = guard.check(GOOD);
  assert.deepEqual([nudge.kind, forcedTools, messages.map(({ role }) => role)], ["repeat", [], ["assistant", "tool"]]);
  assert.match(messages[1].content, /^\[RepeatedCallError\].*already called search.*same.*Call finish/);
  guard.record(guard.check(GOOD).toolCalls, [{ hits: 0 }]);
  const { budget, attempts, reason } = guard.check(GOOD);
  assert.deepEqual([budget, attempts], ["repeats", 2]);
  assert.match(reason, /maxRepeats is 1/);
  assert.equal(guard.check(read("a")).action, "execute");
});

test("a short cycle is a loop", () => {
  const cycle = (paths, length) => Array.from({ length }, (_, index) => read(paths[index % paths.length]));
  for (const paths of ["ab", "abc", "aab", "abcdefgh"]) assert.match(play(cycle(paths, 70)), /^x+n[xn]+F/);
});

test("the order of keys and of a batch's calls makes no difference", () => {
  const [one, other] = [call("finish", { a: 1, b: 2 }), call("finish", '{"b": 2.0, "a": 1}')];
  const batches = [
    [one, ...GOOD],
    [...GOOD, other],
    [other, ...GOOD],
  ];
  assert.equal(play(batches, undefined, { requiredSteps: [] }), "xxn");
});

test("progress is no loop", () => {
  const allRun = (batches, resultOf) => assert.equal(play(batches, resultOf), "x".repeat(batches.length));
  allRun(times(12, GOOD), (_, run) => `${run}% done`);
  allRun(times(12, GOOD), (_, run) => ["busy", "idle"][run % 2]);
  // The same check after each new piece of work.
  allRun([..."abcdefgh"].flatMap((path) => [read(path), GOOD]));
  allRun([..."abcdefgh"].map((path) => [...GOOD, ...read(path)]));
  // Equal calls in one batch are meant.
  allRun([times(6, GOOD[0]), GOOD]);
  // Nothing says whether these are the same.
  allRun(times(8, GOOD), () => /a pattern/);
});

test("without results nothing is taken for a loop, or remembered", () => {
  const guard = guarded();
  for (const batch of times(9, GOOD)) guard.record(guard.check(batch).toolCalls);
  assert.equal(guard.toJSON().recent, undefined);
  assert.throws(() => guard.record(GOOD, []), { name: "TypeError", message: /`results`/ });
});

test("the saved state stays small, and holds no argument or result", () => {
  const guard = guarded();
  for (let index = 0; index < 200; index += 1) {
    guard.record(guard.check([call("search", { query: `secret ${index}` })]).toolCalls, ["secret".repeat(999)]);
  }
  const saved = JSON.stringify(guard);
  assert.ok(saved.length < 5000 && !saved.includes("secret"));
});

test("state stored as version 2 opens whole", () => {
  const stored = JSON.parse(readFileSync(new URL("../../stored/guardrails-2.json", import.meta.url), "utf8"));
  const guard = Guardrails.restore(options, stored);
  assert.deepEqual(guard.toJSON(), stored);
  assert.match(guard.check(PROSE).nudge.content, /No such file/);
  assert.equal(guard.check(read("b")).nudge.kind, "repeat");
  assert.equal(guard.check([call("edit", { path: "a" })]).action, "execute");
});

test("failures whose arguments have no JSON form are not taken for one call", () => {
  const tools = [{ name: "grep", parameters: z.object({ pattern: z.string().transform((it) => new RegExp(it)) }) }];
  const guard = new Guardrails({ tools });
  for (const pattern of "abcdef") {
    const { action, toolCalls } = guard.check([call("grep", { pattern })]);
    assert.equal(action, "execute");
    guard.recordFailure({ soft: true, call: toolCalls[0], error: "No match" });
  }
});

test("a tool that rejects with no reason can be recorded", () => {
  const guard = new Guardrails({ toolNames: ["search"] });
  const [call] = guard.check([{ tool: "search", args: {} }]).toolCalls;
  assert.deepEqual(guard.recordFailure({ call, error: undefined }), { action: "continue" });
  assert.throws(() => guard.recordFailure({ call }), { name: "TypeError", message: /go together/ });
});
