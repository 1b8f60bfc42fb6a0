// Every request has a mark of its own, which has to come back in its reply and in no other.
import assert from "node:assert/strict";
import { eventually, pairs, reading, sdks, tagged, WAYS } from "../../tests/js/proxy/support.js";
import { random } from "../../tests/js/support.js";
import { printTable } from "../measure.js";
import { withProcesses } from "./processes.js";

const [REQUESTS, CONCURRENT, ROUNDS] = [20_000, 200, 10];
const PADDING = { role: "user", content: "Some history. ".repeat(300) };
/** What is left after a collection may grow by this much from the second round to the last. */
const ALLOWED_GROWTH_BYTES = 4e6;

const call = (mark) => ["get_weather", { city: mark }];
const isCall = (mark, text) => async (asking) => {
  const reply = await asking;
  assert.deepEqual([reply.text, pairs(reply)], [text, [call(mark)]]);
};

/** Each gives the backend's script, and the check of what the client gets. */
const KINDS = {
  prose: (mark) => [{ replies: [mark] }, async (asking) => assert.equal((await asking).text, mark)],
  rescued: (mark) => [{ replies: [`${mark}\n${tagged(...call(mark))}`] }, isCall(mark, mark)],
  retried: (mark) => [{ replies: [{ calls: [["get_weather", {}]] }, { calls: [call(mark)] }] }, isCall(mark, "")],
  refused: () => [{ fault: "refuse" }, (asking) => assert.rejects(asking, /status 500/)],
  died: (mark) => [{ replies: [mark], fault: "die" }, (asking) => assert.rejects(asking, /stopped before/)],
  left: (mark) => [{ replies: [mark], fault: "hang" }],
};
const MIX = ["prose", "prose", "prose", "rescued", "rescued", "rescued", "retried", "refused", "died", "left"];
const STREAMED = WAYS.filter(({ isStreamed }) => isStreamed);

async function send(url, clients, number) {
  const rng = random(number);
  const kind = rng.pick(MIX);
  const [script, check] = KINDS[kind](`Request number ${number}.`);
  const messages = [{ role: "user", content: JSON.stringify({ ...script, pauseMs: 2 }) }, PADDING];
  if (check) {
    await check(rng.pick(STREAMED).ask(clients, { messages }));
  } else {
    const body = JSON.stringify({ model: "m", stream: true, messages });
    const stream = reading(await fetch(`${url}/v1/messages`, { method: "POST", body }));
    assert.match(await stream.until(/Requ/), /Requ/);
    await stream.cancel();
  }
  return kind;
}

export const load = () =>
  withProcesses(async ({ mock, proxy }) => {
    const [clients, counts, samples] = [sdks(proxy.url), {}, []];
    const metrics = async () => (await fetch(`${proxy.url}/llmend/metrics`)).text();
    for (let next = 0; next < REQUESTS; ) {
      const end = next + REQUESTS / ROUNDS;
      const worker = async () => {
        while (next < end) {
          const kind = await send(proxy.url, clients, next++);
          counts[kind] = (counts[kind] ?? 0) + 1;
        }
      };
      await Promise.all(Array.from({ length: CONCURRENT }, worker));
      await eventually(async () => /in_flight 0$/m.test(await metrics()) && (await mock.status()).open === 0);
      samples.push({ requests: end, ...(await proxy.status()) });
    }

    const counted = (await metrics()).matchAll(/^llmend_requests_total.*outcome="(\w+)"\} (\d+)$/gm);
    const outcomes = {};
    for (const [, outcome, count] of counted) outcomes[outcome] = (outcomes[outcome] ?? 0) + Number(count);
    const { prose, rescued, retried, refused, died, left } = counts;
    assert.deepEqual(outcomes, { passed: prose, mended: rescued + retried, failed: refused + died, abandoned: left });
    printTable(`${REQUESTS} streams, ${CONCURRENT} at a time, each of which ended as its script says`, [counts]);

    const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
    printTable(
      "The proxy's memory after a collection",
      samples.map(({ requests, heapUsed, external, rss }) => ({
        Requests: requests,
        Heap: megabytes(heapUsed),
        "WebAssembly and buffers": megabytes(external),
        Resident: megabytes(rss),
      })),
    );
    const [early, last] = [samples[1], samples.at(-1)].map(({ heapUsed, external }) => heapUsed + external);
    assert.ok(last - early < ALLOWED_GROWTH_BYTES, "memory grew");
  });
