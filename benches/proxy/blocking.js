// The proxy has one thread, so while it works on one request, every other waits.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { inTurn, printTable } from "../measure.js";
import { withProcesses } from "./processes.js";
import { bodyFor, ROUTES, SHAPES } from "./shapes.js";

const ROUNDS = 3;
const allowedMs = (parseMs) => Math.max(250, 10 * parseMs);
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

async function timed(task) {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

/** The longest that a health check takes while the request is under way. */
async function longestWait(url, route, body) {
  let [isOver, longest] = [false, 0];
  const asking = fetch(url + route, { method: "POST", body }).then(async (response) => {
    assert.equal(response.status, 200, await response.text());
  });
  const checking = async () => {
    for (; !isOver; await sleep(2)) {
      longest = Math.max(longest, await timed(async () => (await fetch(`${url}/llmend/health`)).text()));
    }
  };
  await Promise.all([asking.finally(() => (isOver = true)), checking()]);
  return longest;
}

async function measure(url, shape, route) {
  const rounds = await inTurn(Array(ROUNDS), async () => {
    const text = bodyFor(shape, route);
    const parseMs = await timed(() => JSON.parse(text));
    return { bytes: text.length, parseMs, waitMs: await longestWait(url, route, Buffer.from(text)) };
  });
  const [bytes, parseMs, waitMs] = ["bytes", "parseMs", "waitMs"].map((key) => median(rounds.map((it) => it[key])));
  return { route, bytes, waitMs, limitMs: allowedMs(parseMs) };
}

export const blocking = () =>
  withProcesses(async ({ proxy }) => {
    const over = [];
    const rows = await inTurn(Object.entries(SHAPES), async ([name, make]) => {
      const shape = make();
      const results = await inTurn(Object.keys(ROUTES), (route) => measure(proxy.url, shape, route));
      over.push(...results.filter((it) => it.waitMs > it.limitMs).map(({ route }) => `${name}, on ${route}`));
      return {
        Request: name,
        Body: `${(results[0].bytes / 1e6).toFixed(2)} MB`,
        Limit: `${Math.min(...results.map((it) => it.limitMs)).toFixed(0)} ms`,
        ...Object.fromEntries(results.map(({ route, waitMs }) => [route, `${waitMs.toFixed(0)} ms`])),
      };
    });
    printTable("The longest wait of a health check during one request, which is retried once", rows);
    assert.deepEqual(over, [], "a request held the others for too long");
  });
