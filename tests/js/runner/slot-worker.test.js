import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { SlotWorker, WorkflowRunner } from "llmend/runner";
import { call, workflowWith } from "./support.js";

const CANCELLED = { name: "WorkflowCancelledError" };

/** The model finishes with the user's text, but hangs on "hang" and fails on "fail". */
function setUp(callables) {
  const { workflow, ran } = workflowWith(callables, { requiredSteps: [] });
  const send = async ([, { content: text }]) => {
    if (text === "fail") throw new Error("down");
    return text === "hang" ? new Promise(() => {}) : [call("finish", { text })];
  };
  const worker = new SlotWorker(new WorkflowRunner({ client: { send } }));
  return {
    worker,
    order: () => ran.map(([, { text }]) => text).join(" "),
    submit: (text, options) => worker.submit(workflow, text, options),
  };
}

test("a lower number runs first, ties in order of arrival, and a failure stops nothing", async () => {
  const { worker, submit, order } = setUp();
  const tasks = Object.entries({ c: 1, fail: 0, a: -1, d: 1, b: 0 }).map(([text, priority]) =>
    submit(text, { priority }),
  );
  await turn();
  assert.deepEqual([worker.pending, worker.runningPriority], [5, null]);
  worker.start();
  worker.start();
  assert.deepEqual(
    (await Promise.allSettled(tasks)).map((it) => it.value ?? it.reason.message),
    ["c", "down", "a", "d", "b"],
  );
  assert.deepEqual([order(), worker.pending, worker.runningPriority], ["a b c d", 0, null]);
});

test("only a strictly lower number preempts, and the task is not queued again", async () => {
  const { worker, submit, order } = setUp();
  worker.start();
  const preempted = assert.rejects(submit("hang", { priority: 1 }), CANCELLED);
  await turn();
  const equal = submit("equal", { priority: 1 });
  await turn();
  assert.deepEqual([worker.runningPriority, worker.pending], [1, 1]);
  await Promise.all([submit("urgent"), preempted, equal]);
  assert.equal(order(), "urgent equal");
});

test("a task that finishes first keeps its result", async () => {
  const { worker, submit } = setUp({ finish: () => worker.cancelCurrent() ?? "kept" });
  worker.start();
  assert.equal(await submit("a"), "kept");
});

test("a withdrawn task is skipped, and stop rejects all that is unfinished, even in a tool that hangs", async () => {
  const { worker, submit, order } = setUp({ finish: () => new Promise(() => {}) });
  worker.start();
  const controller = new AbortController();
  const tasks = [submit("stuck"), submit("withdrawn", { signal: controller.signal }), submit("waiting")];
  const rejections = tasks.map((task) => assert.rejects(task, CANCELLED));
  await turn();
  controller.abort();
  await rejections[1];
  assert.equal(worker.pending, 1);
  await worker.stop();
  await Promise.all([...rejections, assert.rejects(submit("late"), CANCELLED)]);
  assert.equal(order(), "stuck");
});
