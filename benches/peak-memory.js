// Prints how many MB the peak resident memory grows by in one repair: node peak-memory.js CONTENDER WORKLOAD FILE
import { readFileSync } from "node:fs";
import { CONTENDERS } from "./contenders.js";
import { WORKLOADS } from "./workloads.js";

const [contender, workload, file] = process.argv.slice(2);
const repair = CONTENDERS[contender]?.(WORKLOADS[workload].schema) ?? JSON.parse;
const input = readFileSync(file, "utf8");
repair("[]");
globalThis.gc();
const before = process.memoryUsage.rss();
if (!repair(input)) throw new Error(`${contender} did not repair the input`);
console.log((process.resourceUsage().maxRSS * 1024 - before) / 1e6);
