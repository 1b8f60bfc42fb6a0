// Clients that open a stream and read none of it, from a backend that writes for as long as it is read.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, WEATHER } from "../../tests/js/proxy/support.js";
import { inTurn, printTable } from "../measure.js";
import { withProcesses } from "./processes.js";
import { ROUTES } from "./shapes.js";

const STREAMS = 100;
const WARMING_ROUNDS = 10;
const IDLE_MS = 10;
const ALLOWED_GROWTH_BYTES = 30e6;

async function open(url, route, script) {
  const messages = [{ role: "user", content: JSON.stringify(script) }];
  const body = JSON.stringify({ model: "m", stream: true, ...ROUTES[route]({ messages, tools: [WEATHER] }) });
  const [response] = await once(request(url + route, { method: "POST", agent: false }).end(body), "response");
  return response;
}

const openAll = (url, route, script) => Promise.all(Array.from({ length: STREAMS }, () => open(url, route, script)));

/** The sockets' buffers take megabytes before the proxy has to wait. */
async function untilIdle(proxy) {
  for (let before = -Infinity; ; await sleep(2000)) {
    const workedMs = await proxy.status("work");
    if (workedMs - before < IDLE_MS) return;
    before = workedMs;
  }
}

const growthWith = (route) =>
  withProcesses(async ({ mock, proxy }) => {
    // A proxy that is in use has compiled its code, and grown its heap to the size at which it works.
    const short = { replies: [" snow".repeat(200)] };
    for (let round = 0; round < WARMING_ROUNDS; round += 1) {
      await Promise.all((await openAll(proxy.url, route, short)).map(text));
    }
    await eventually(async () => (await mock.status()).open === 0);
    const before = await proxy.status();
    const streams = await openAll(proxy.url, route, { endless: " snow" });
    await untilIdle(proxy);
    const [after, { open: stillOpen }] = [await proxy.status(), await mock.status()];
    for (const stream of streams) stream.destroy();
    assert.equal(stillOpen, STREAMS, "a stream ended before the memory was measured");
    const held = ({ heapUsed, external }) => heapUsed + external;
    return { route, held: held(after) - held(before), resident: after.rss - before.rss };
  });

export async function unread() {
  const routes = Object.keys(ROUTES).slice(0, 3);
  const growths = await inTurn(routes, growthWith);
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;
  printTable(
    `Growth of the proxy's memory after a collection, with ${STREAMS} streams that are not read`,
    growths.map(({ route, held, resident }) => ({
      Route: route,
      "Heap, WebAssembly and buffers": megabytes(held),
      Resident: megabytes(resident),
    })),
  );
  // Resident memory also holds the collector's own free space, which comes and goes by tens of megabytes.
  assert.ok(
    growths.every(({ held }) => held <= ALLOWED_GROWTH_BYTES),
    "memory grew",
  );
}
