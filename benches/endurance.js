// Whether memory stays flat over many calls, and what a refusal past a limit costs.
import assert from "node:assert/strict";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createRepairStream, Guardrails, repairOutput, rescueToolCalls } from "llmend";
import { inTurn, printTable, ratio, sideBySide } from "./measure.js";
import { list, records } from "./workloads.js";

const schemaWith = (key) => ({ type: "object", properties: { [key]: { type: "integer" } }, required: [key] });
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
    const [heap, wasm] = used().map((bytes, index) => `${((bytes - before[index]) / 1e6).toFixed(1)} MB`);
    return { Calls: name, "JavaScript's heap": heap, "WebAssembly's memory": wasm };
  });
}

async function refusals() {
  const [clean, large, deep] = [list(records(1e6)), "[".repeat(2 ** 24 + 1), "[".repeat(2 ** 24)];
  const reasonOf = (input) => () => repairOutput({ input }).errors[0].reason;
  const tasks = [
    ["A repair of more than 16 MiB", "too-large", reasonOf(large)],
    ["A repair of 16 MiB of `[`", "too-deep", reasonOf(deep)],
    ["A rescue of more than 16 MiB", "too-large", () => rescueToolCalls(large, tools).rejected[0].reason],
  ];
  return inTurn(tasks, async ([name, reason, refuse]) => {
    assert.equal(refuse(), reason);
    const time = await sideBySide({ refuse, parse: () => JSON.parse(clean) }, 3);
    return { Refusing: name, "Against JSON.parse of 1 MB": ratio(time.refuse / time.parse) };
  });
}

export async function endurance() {
  printTable("Growth of memory over 100,000 calls, after the first 10,000", flatness());
  printTable("Past a limit", await refusals());
}
