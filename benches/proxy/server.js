import { setTimeout as sleep } from "node:timers/promises";
import { ProxyServer } from "llmend/node";

const server = new ProxyServer({ backend: "openai", backendUrl: process.argv[2], port: 0 });
await server.start();
process.send(server.url);
process.on("disconnect", () => server.stop());
process.on("message", async (topic) => {
  if (topic === "work") return process.send(performance.eventLoopUtilization().active);
  // Buffers are given back some time after a collection.
  for (let round = 0; round < 2; round += 1) await sleep(100, globalThis.gc());
  process.send(process.memoryUsage());
});
