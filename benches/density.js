// Peak memory on the densest inputs, as a multiple of their size.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { DENSE_INPUTS, OVER_THE_LIMIT } from "./dense-inputs.js";
import { printTable, ratio } from "./measure.js";

const LIMIT = 30;
const BYTES = 4e6;

const run = (args, options) => execFileSync(process.execPath, ["--expose-gc", import.meta.filename, ...args], options);

/** A process starts with its parent's peak as its own, so a small one stands between the benchmark and each input. */
export function density() {
  run([], { stdio: "inherit" });
}

function printAll() {
  const results = Object.keys(DENSE_INPUTS).map((name) => {
    return { name, multiple: Number(run([name, BYTES])), limit: OVER_THE_LIMIT[name] ?? LIMIT };
  });
  const rows = results.map(({ name, multiple, limit }) => ({
    Input: name,
    Memory: ratio(multiple),
    Limit: `${limit}×`,
  }));
  printTable(
    `Growth of peak resident memory beyond what is returned, as a multiple of ${BYTES / 1e6} MB of input`,
    rows,
  );
  const over = results.filter(({ multiple, limit }) => multiple > limit);
  assert.deepEqual(over, [], "These take too much memory");
}

function heapInUse() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

async function printOne(name, bytes) {
  const [write, work] = DENSE_INPUTS[name];
  await work(write(3000));
  const input = write(bytes);
  // A joined string is copied when it is first read.
  input.includes("\0");
  const [heap, resident] = [heapInUse(), process.memoryUsage.rss()];
  const result = await work(input);
  const peak = process.resourceUsage().maxRSS * 1024 - resident;
  const returned = heapInUse() - heap;
  assert.notEqual(result, undefined);
  console.log((peak - Math.max(0, returned)) / bytes);
}

if (process.argv[1] === import.meta.filename) {
  const [name, bytes] = process.argv.slice(2);
  await (name ? printOne(name, Number(bytes)) : printAll());
}
