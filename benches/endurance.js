// Whether memory stays flat over many calls, and what a refusal past a limit costs.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createRepairStream, Guardrails, repairOutput } from "llmend";
import { printTable } from "./measure.js";
import { REFUSALS } from "./refusals.js";
import { list, records } from "./workloads.js";

const [CAP_MIB, CAP_SECONDS] = [128, 10];
const megabytes = (bytes, digits) => `${(bytes / 1e6).toFixed(digits)} MB`;

// `jsonschema` compiles the draft's own schema each time, and this draft's is the quicker.
const $schema = "http://json-schema.org/draft-07/schema#";
const schemaWith = (key) => ({ $schema, type: "object", properties: { [key]: { type: "integer" } }, required: [key] });
const tools = [{ name: "count", parameters: schemaWith("n") }];
const unfinished = list(records(1000)).slice(0, -20);

const WORK = {
  "Streams left unended": () => createRepairStream().push(unfinished),
  "A Guardrails for each": (n) => new Guardrails({ tools, terminalTool: "count" }).check(`[count(n='${n}')]`),
  "A new schema for each": (n) => repairOutput({ schema: schemaWith(`k${n}`), input: `{k${n}: '1'}` }),
};

/** In one synchronous loop, where no finaliser can run. */
function flatness() {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const used = () => {
    collect();
    const { heapUsed, external, arrayBuffers } = process.memoryUsage();
    return [heapUsed, external - arrayBuffers];
  };
  return Object.entries(WORK).map(([name, work]) => {
    for (let call = 0; call < 1e4; call += 1) work(-call);
    const before = used();
    for (let call = 0; call < 1e5; call += 1) work(call);
    const [heap, wasm] = used().map((bytes, index) => megabytes(bytes - before[index], 1));
    return { Calls: name, "JavaScript's heap": heap, "WebAssembly's memory": wasm };
  });
}

/** A process that passes a cap fails the benchmark. */
function refusals() {
  const script = fileURLToPath(new URL("refusals.js", import.meta.url));
  const caps = [`--max-old-space-size=${CAP_MIB}`, `--wasm-max-mem-pages=${CAP_MIB * 16}`];
  return Object.keys(REFUSALS).map((name) => {
    const report = execFileSync(process.execPath, [...caps, script, name], { timeout: CAP_SECONDS * 1000 });
    const { outcome, milliseconds, growth } = JSON.parse(report);
    return { Input: name, Outcome: outcome, Time: `${milliseconds.toFixed(0)} ms`, Memory: megabytes(growth, 0) };
  });
}

export function endurance() {
  printTable(`Refusals, each in a process with ${CAP_MIB} MiB for each heap and ${CAP_SECONDS} seconds`, refusals());
  printTable("Growth of memory over 100,000 calls, after the first 10,000", flatness());
}
