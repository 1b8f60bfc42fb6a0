import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { assertValidTranscript, call, FINISH, SEARCH, start } from "./support.js";

const READS = [..."abcd"].map((path) => call("read", { path }));
const resultsIn = (messages) => messages.filter(({ toolName }) => toolName === "read").map(({ content }) => content);

/** Starts a run whose reads each wait for `finish[path]()`. */
async function gated(options) {
  const finish = {};
  const read = ({ path }) => new Promise((resolve) => (finish[path] = () => setImmediate(resolve(path))));
  const run = start([READS, SEARCH, FINISH], { callables: { read }, ...options });
  await setImmediate();
  return { ...run, finish, started: () => Object.keys(finish).join("") };
}

test("by default a batch's calls run one at a time", async () => {
  const { finish, started, result } = await gated();
  for (const path of "abcd") {
    assert.equal(started().at(-1), path);
    await finish[path]();
  }
  assert.equal(await result, "done");
});

test("a slow call holds up the results after it, but not their calls", async () => {
  const { finish, started, result, messages } = await gated({ toolConcurrency: 2 });
  assert.equal(started(), "ab");
  await finish.b();
  await finish.c();
  assert.deepEqual([started(), resultsIn(messages)], ["abcd", []]);
  await finish.a();
  assert.deepEqual(resultsIn(messages), [..."abc"]);
  await finish.d();
  assert.equal(await result, "done");
});

const untilAborted =
  (ended) =>
  async ({ path }, { signal }) => {
    if (path !== "a") await once(signal, "abort");
    await setImmediate();
    ended.push(path);
    return path;
  };

test("an abort reaches each call that is running, which is awaited, and no other starts", async () => {
  const [abort, ended] = [new AbortController(), []];
  const callables = { read: untilAborted(ended) };
  const { result } = start([[...READS.slice(1), READS[0]]], {
    callables,
    toolConcurrency: 3,
    run: { signal: abort.signal },
  });
  await setImmediate();
  abort.abort();
  const error = await result.catch((error) => error);
  assert.deepEqual([error.name, ended], ["WorkflowCancelledError", [..."bcd"]]);
  assert.deepEqual(resultsIn(error.messages), [..."bcd", "This call was not run."]);
  const again = start([SEARCH, FINISH], { run: { initialMessages: error.messages } });
  await again.result;
  assertValidTranscript(again.requests[0].messages);
});

test("an error from `onMessage` aborts the other calls, and is thrown once they have ended", async () => {
  const [boom, ended] = [new Error("boom"), []];
  const onMessage = ({ role }) => role === "tool" && Promise.reject(boom);
  const { result } = start([READS.slice(0, 3)], {
    callables: { read: untilAborted(ended) },
    toolConcurrency: 3,
    onMessage,
  });
  await assert.rejects(result, boom);
  assert.deepEqual(ended, [..."abc"]);
});

test("`toolConcurrency` is at least 1", () => {
  assert.throws(() => start([], { toolConcurrency: 0 }), { name: "TypeError", message: /toolConcurrency/ });
});

test("calls that run side by side do not pile their listeners on one signal", async () => {
  const counts = [];
  const read = async (_, { signal }) => {
    signal.addEventListener("abort", () => {});
    await setImmediate();
    counts.push(getEventListeners(signal, "abort").length);
  };
  await start([READS, SEARCH, FINISH], { callables: { read }, toolConcurrency: 4 }).result;
  assert.deepEqual(counts, [1, 1, 1, 1]);
});
