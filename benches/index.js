// npm run bench [-- peers speed growth schemas memory density endurance stream rescue runner proxy load blocking unread package evaluation].
// `structured` needs real servers, so it runs only when it is named.
// Figures are ratios from this one run, so machines can be compared.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { repairOutput } from "llmend";
import { CONTENDERS } from "./contenders.js";
import { density } from "./density.js";
import { endurance } from "./endurance.js";
import { evaluation } from "./evaluation.js";
import { inTurn, printGrowth, printTable, ratio, sideBySide } from "./measure.js";
import { packaging } from "./package.js";
import { peers } from "./peers.js";
import { blocking } from "./proxy/blocking.js";
import { load } from "./proxy/load.js";
import { proxy } from "./proxy/overhead.js";
import { unread } from "./proxy/unread.js";
import { rescue } from "./rescue.js";
import { runner } from "./runner.js";
import { schemaGrowth } from "./schema-growth.js";
import { stream } from "./stream.js";
import { structured } from "./structured.js";
import { list, RUNS, records, SIZES, WORKLOADS, ZOD_SCHEMA } from "./workloads.js";

async function speed() {
  const rows = await inTurn(Object.entries(WORKLOADS), ([workload, { input: write, schema }]) =>
    inTurn(Object.entries(SIZES), async ([size, bytes]) => {
      const texts = records(bytes);
      const [clean, input] = [list(texts), write(texts)];
      const [ours, theirs] = [CONTENDERS.llmend(schema), CONTENDERS.jsonrepair(schema)];
      for (const repair of [ours, theirs]) assert.deepEqual(repair(input), JSON.parse(clean));
      const time = await sideBySide({
        parse: () => JSON.parse(clean),
        ours: () => ours(input),
        theirs: () => theirs(input),
      });
      return {
        Workload: workload,
        Size: size,
        llmend: ratio(time.ours / time.parse),
        jsonrepair: ratio(time.theirs / time.parse),
        "llmend is faster by": ratio(time.theirs / time.ours),
      };
    }),
  );
  printTable(
    "Time, as a multiple of JSON.parse of the clean text (jsonrepair with Ajv where there is a schema)",
    rows.flat(),
  );
  await withZod();
}

async function withZod() {
  const rows = await inTurn(Object.entries(SIZES), async ([size, bytes]) => {
    const texts = records(bytes);
    const [clean, input] = [list(texts), Object.values(WORKLOADS).at(-1).input(texts)];
    const [ours, theirs] = [
      () => repairOutput({ schema: ZOD_SCHEMA, input }).data,
      () => ZOD_SCHEMA.parse(JSON.parse(clean)),
    ];
    assert.deepEqual(ours(), theirs());
    const time = await sideBySide({ ours, theirs, parse: () => JSON.parse(clean) });
    return {
      Size: size,
      "Against JSON.parse": ratio(time.ours / time.parse),
      "Against that and Zod's parse": ratio(time.ours / time.theirs),
    };
  });
  printTable("The last workload with a Zod schema", rows);
}

function growth() {
  const workloads = Object.entries(WORKLOADS).map(([name, { input, schema }]) => [
    name,
    (bytes) => input(records(bytes)),
    schema,
  ]);
  return printGrowth(
    "repair",
    [...workloads, ...Object.entries(RUNS)].map(([name, write, schema]) => [
      name,
      write,
      (input) => repairOutput({ schema, input }),
    ]),
  );
}

function memory() {
  const folder = mkdtempSync(join(tmpdir(), "llmend-bench-"));
  const script = fileURLToPath(new URL("peak-memory.js", import.meta.url));
  const peak = (contender, workload, text) => {
    writeFileSync(join(folder, "input"), text);
    const megabytes = execFileSync(process.execPath, [
      "--expose-gc",
      script,
      contender,
      workload,
      join(folder, "input"),
    ]);
    return `${Number(megabytes).toFixed(0)} MB`;
  };
  const [oneMegabyte, tenMegabytes] = [records(1e6), records(1e7)];
  const rows = Object.entries(WORKLOADS).map(([workload, { input }]) => ({
    Workload: workload,
    "llmend, 1 MB": peak("llmend", workload, input(oneMegabyte)),
    "jsonrepair, 1 MB": peak("jsonrepair", workload, input(oneMegabyte)),
    "llmend, 10 MB": peak("llmend", workload, input(tenMegabytes)),
    "JSON.parse, 10 MB": peak("JSON.parse", workload, list(tenMegabytes)),
  }));
  rmSync(folder, { recursive: true });
  printTable("Growth of peak resident memory in one repair, the returned data included", rows);
}

const sections = {
  peers,
  speed,
  growth,
  schemas: schemaGrowth,
  memory,
  density,
  endurance,
  stream,
  rescue,
  runner,
  proxy,
  load,
  blocking,
  unread,
  package: packaging,
  evaluation,
};
const named = { ...sections, structured };
console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections)) {
  assert(Object.hasOwn(named, name), `The sections are ${Object.keys(named).join(", ")}`);
  await named[name]();
}
